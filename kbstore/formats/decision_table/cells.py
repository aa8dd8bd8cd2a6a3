"""The syntax of one cell, apart from the column that it stands in."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from math import inf
from string import ascii_letters

from kbstore.errors import InputError
from kbstore.formats.decision_table import wording
from kbstore.formats.decision_table.refusals import AS_TEXT, refusal
from kbstore.formats.decision_table.wording import NUMBER
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import Numbers, is_written_number
from kbstore.formats.sheets.sheet import FAILED_FORMULA
from kbstore.rules import Interval, intervals
from kbstore.rules.amounts import Amount
from kbstore.rules.frozen import quickly_built
from kbstore.rules.intervals import Intervals
from kbstore.rules.values import Quoted, canonical, is_number

ANY = frozenset({"", "-", "–", "—", "−"})

_QUOTED = r'"(?:[^"\\]|\\.)*+"|[“„][^“”]*+[”“]'
_WHOLLY_QUOTED = lazy_regex(_QUOTED, re.DOTALL)
_ESCAPES = lazy_regex(r'(?:\\u[0-9a-fA-F]{4}|\\["\\bfnrt])+')
_PIECE = lazy_regex(rf'{_QUOTED}|[^,;"“„()\[\]]++|.', re.DOTALL)
_ENCLOSED = lazy_regex(rf"{_QUOTED}|\([^()]*+\)", re.DOTALL)
_NEGATION = lazy_regex(r"not\s*+\((.*)\)|(?:!=|<>|≠)\s*+(.+)", re.IGNORECASE | re.DOTALL)
_STATE = lazy_regex(
    r"""(null | is\s++(?:missing|null) | \((?:blank|empty)\))
      | not\s*+\(\s*+null\s*+\) | is\s++known | (?:is\s++)?not\s++(?:null|blank)""",
    re.IGNORECASE | re.VERBOSE,
)

_MISSING = r"(?:is\s++)?(?:missing|null|blank)"
_OR_MISSING = lazy_regex(
    rf"(?:[,;]\s*+(?:or\s++)?|(?<!\s)\s++or\s++){_MISSING}(?=\s*+(?:[,;]|$)|\s++or\s)|^{_MISSING}(?:\s*+[,;]|\s++or\s)",
    re.IGNORECASE,
)

# A pattern with numbers in it is slow to compile, so each is tried only on text that has its marks.
_FIGURE = lazy_regex("[0-9]|inf", re.IGNORECASE)
_LINK = lazy_regex(r"[-–—]|\.\.|to|through|between", re.IGNORECASE)
_N = rf"\s*+({NUMBER}|[+-]?inf)\s*+"
_COMPARISON = lazy_regex(rf"(<\s*+=|>\s*+=|=<|=>|==|[<>=≤≥]){_N}", re.IGNORECASE)
_SIGNS = {"=<": "<=", "=>": ">=", "==": "=", "≤": "<=", "≥": ">="}
_AND = lazy_regex(r"&&?|\band\b", re.IGNORECASE)
_OR = lazy_regex(r"\|\|?|\bor\b", re.IGNORECASE)
_DOTS = r"\.\.(?!\.)"  # Or 0...5 would end at 0.5.
_BRACKETED = lazy_regex(rf"([\[(\]]){_N}{_DOTS}{_N}([\])\[])", re.IGNORECASE)
_SPAN = lazy_regex(rf"{_N}(?:{_DOTS}|to){_N}|between{_N}and{_N}", re.IGNORECASE)
LOOSE = lazy_regex(rf"(?:from )?({NUMBER})\s*+(?:[-–—]|to|through)\s*+({NUMBER})", re.IGNORECASE)
_JOINT = lazy_regex(r" (?:and |but )?", re.IGNORECASE)
_SCALED = lazy_regex(wording.SCALED)
_POWERS = {"k": 3, "m": 6, "b": 9}
_LIKE_A_TEST = lazy_regex(
    r"""[<>≤≥=≠]|!=|not\s*+\(                                    # <18 years, or a formula
      | [\[(\]]?\s*+[-+$£€]?[0-9][0-9.,]*?%?\s*+\.\.             # [5..8
      | [\[(\]]\s*+[-+]?[0-9][0-9.]*+\s*+[,;][-+0-9.,\s]++[\])\[]$ # (5, 8]
      | [?x]\s*+[<>≤≥]\s*+=?\s*+[-+]?[0-9] | [-+]?[0-9][0-9.,]*+%?\s*+[<>≤≥]  # x > 5, or 5 < x
      | [a-z][a-z_ ]*+[<>≤≥]=?\s*+[-+$£€]?[0-9][0-9.,]*+%?$      # age > 5
      | [a-z][a-z ]*+\(\s*+["?]                                  # date("2020-01-01")
      | ["“„]""",
    re.IGNORECASE | re.VERBOSE,
)


@quickly_built
@dataclass(frozen=True, slots=True)
class Cell:
    """Any of some values and ranges, or none of them."""

    values: tuple[str, ...] = ()
    ranges: Intervals = ()
    negated: bool = False
    missing: bool = False
    tests: tuple[str, ...] = ()
    """These are further alternatives, as FEEL that tests `?`."""


def literal(text: str) -> str:
    """Text that is one value whatever it holds. Quotes around it mark it as text, and are taken off."""
    if text[:1] not in '#"“„':
        return text
    if FAILED_FORMULA.fullmatch(text):
        raise InputError(
            f"{text} is a spreadsheet's error, not a value; mend its formula, and save the file again"
        )
    if not _WHOLLY_QUOTED.fullmatch(text):
        return text
    return Quoted(_ESCAPES.sub(lambda match: json.loads(f'"{match[0]}"'), text[1:-1]))


def value(text: str, numbers: Numbers) -> str:
    return numbers.plain(text) or literal(text)


def truth(text: str) -> str:
    """A spreadsheet respells true as TRUE, but expressions know only the first."""
    return text.lower() if type(text) is str and text.lower() in ("true", "false") else text


def state(text: str) -> Cell | None:
    """The test for a missing value, a known one, or none at all, if the text is one."""
    if text == "()":
        return Cell()
    match = _STATE.fullmatch(text)
    return match and (Cell(missing=True) if match[1] else Cell(negated=True))


def without_missing(text: str) -> tuple[str, bool]:
    """The rest of a cell such as north, missing, and whether it accepts a missing value too."""
    match = _OR_MISSING.search(text) and _OR_MISSING.search(_unenclosed(text))
    rest = (text[: match.start()] + text[match.end() :]).strip() if match else ""
    return rest or text, bool(rest)


def _unenclosed(text: str) -> str:
    return _ENCLOSED.sub(lambda match: "_" * len(match[0]), text)


def without_negation(text: str) -> tuple[str, bool]:
    match = _NEGATION.fullmatch(text)
    if not match:
        return text, False
    inner = (match[1] or match[2] or "").strip()
    if not inner or (match[1] and re.match(r'[^()"]*+\)', inner) and ".." not in inner):
        raise refusal(text, "cannot be read; write not(a, b)")
    return inner, True


def split(text: str, keep: re.Pattern[str] | None = None) -> list[str]:
    """The items of a list: commas and semicolons count outside quotes, brackets and what `keep` matches."""
    kept = {at for match in (keep.finditer(text) if keep else ()) for at in range(*match.span())}
    items: list[list[str]] = [[]]
    depth = 0
    nests = ".." not in text  # The brackets of ranges do not pair up.
    for match in _PIECE.finditer(text):
        piece = match[0]
        if piece in ",;" and not depth and match.start() not in kept:
            items.append([])
            continue
        if nests and piece in ("(", "[", ")", "]"):
            depth = depth + 1 if piece in "([" else max(0, depth - 1)
        items[-1].append(piece)
    return ["".join(item).strip() for item in items]


def alternatives(text: str) -> list[str]:
    """The parts of a or b. The word counts outside quotes and brackets."""
    cuts = [0, *(end for match in wording.OR.finditer(_unenclosed(text)) for end in match.span()), len(text)]
    return [text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def item(text: str, numbers: Numbers) -> str | Intervals:
    """One value, or the numbers that one test accepts."""
    if (found := ranges(text, numbers)) is not None:
        return found
    if text.startswith('="'):
        text = text[1:]  # How some programs keep Excel from changing a value.
    read = value(text, numbers)
    if not isinstance(read, Quoted) and _LIKE_A_TEST.match(text):
        forms = "<18, >=10 & <=30, [5..8], 1 to 50 or not(a, b)"
        raise InputError(f"{text[:60]!r} is not a test such as {forms}; {AS_TEXT}")
    return read


def ranges(text: str, numbers: Numbers) -> Intervals | None:
    """None unless all of the text is comparisons and ranges."""
    if (sole := _comparison(text, numbers) or _range(text, numbers)) and (whole := intervals.union([sole])):
        return whole
    found: list[Interval] = []
    for alternative in _OR.split(text):
        span = _range(alternative.strip(), numbers)
        parts = [span] if span else [_comparison(part.strip(), numbers) for part in _AND.split(alternative)]
        tests = [intervals.union([part]) for part in parts if part]
        if len(tests) < len(parts):
            return None
        accepted = reduce(intervals.intersection, tests)
        if not accepted:
            raise InputError(
                f"no number satisfies {text[:60]!r}; check its ends, or put a comma between alternatives"
            )
        found += accepted
    return intervals.union(found)


def loose_range(text: str, numbers: Numbers) -> Interval | None:
    """18-35, 65+ or under 18, which are ranges only among numbers."""
    if bound := _bound(text, numbers):
        return bound
    for joint in _JOINT.finditer(text[:100]):
        above, below = _bound(text[: joint.start()], numbers), _bound(text[joint.end() :], numbers)
        if above and below and -inf < above.low < below.high < inf:
            return Interval(above.low, below.high, above.low_closed, below.high_closed)
    match = _could_span(text) and LOOSE.fullmatch(text)
    if not match or not all(is_quantity(end, numbers) for end in match.groups()):
        return None
    low, high = _ends(match[1], match[2], numbers)
    return Interval(low, high, True, True) if low < high else None


def is_band(text: str, numbers: Numbers) -> bool:
    """Whether the text is a comparison or a range, even one that will be refused."""
    try:
        return bool(ranges(text, numbers) or loose_range(text, numbers))
    except InputError:
        return True


def _bound(text: str, numbers: Numbers) -> Interval | None:
    if (found := wording.bound(text)) and is_quantity(found[1], numbers):
        return Interval.compared(found[0], _number(found[1], numbers))
    return None


def is_amount(text: str) -> bool:
    return bool(Amount.of(text) or (text[:1] in "$£€" and _SCALED.fullmatch(text)))


def amount(text: str, numbers: Numbers) -> str | None:
    """What a percentage or a sum of money is worth, in plain form."""
    if not _SCALED.fullmatch(text):
        return numbers.amount(text)
    figures = text.rstrip(ascii_letters)
    return canonical(float(Decimal(figures.lstrip("$£€")).scaleb(_POWERS[text[len(figures)].lower()])))


def _number(text: str, numbers: Numbers) -> float:
    return float(amount(text, numbers) or "") if _SCALED.fullmatch(text) else numbers.number(text)


def is_quantity(text: str, numbers: Numbers) -> bool:
    """A number that is no code such as 007, a percentage or a sum of money."""
    return is_number(numbers.plain(text) or amount(text, numbers) or "")


def _ends(low: str, high: str, numbers: Numbers) -> tuple[float, float]:
    """In 10 to 20%, the sign is for both."""
    shared = "%" if high.endswith("%") and is_written_number(low) else ""
    if _SCALED.fullmatch(high) and not _SCALED.fullmatch(low) and 0 < _number(low, numbers) < 1000:
        raise InputError(f"{low[:60]} may be in the same thousands as {high[:60]}; write both in full")
    return _number(low + shared, numbers), _number(high, numbers)


def _comparison(text: str, numbers: Numbers) -> Interval | None:
    match = text[:1] in "<>=≤≥" and _COMPARISON.fullmatch(text)
    if not match:
        return None
    sign, end = "".join(match[1].split()), _number(match[2], numbers)
    sign = _SIGNS.get(sign, sign)
    return Interval.point(end) if sign == "=" else Interval.compared(sign, end)


def _could_span(text: str) -> bool:
    return bool(_LINK.search(text) and _FIGURE.search(text))


def _range(text: str, numbers: Numbers) -> Interval | None:
    if not _could_span(text):
        return None
    if text[0] in "[(]":
        match = _BRACKETED.fullmatch(text)
        return match and Interval(*_ends(match[2], match[3], numbers), match[1] == "[", match[4] == "]")
    if match := _SPAN.fullmatch(text):
        low, high = filter(None, match.groups())
        return Interval(*_ends(low, high, numbers), True, True)
    return None
