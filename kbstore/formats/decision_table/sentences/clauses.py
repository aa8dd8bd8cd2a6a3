"""Takes a cell such as age > 18 AND region = north apart, into the cells that a decision table would have.

A condition may use `=`, `==`, `!=`, `<>`, `<`, `>=`, `is`, `is not`, `in (a, b)`, `between 1 and 5` and `1 <= x < 5`,
joined by `and`, `or`, `not` and brackets in any letter case. Text that holds one of these words goes in quotes. A
conclusion is `name = value`, several of those joined by `and`, or a plain value of the attribute that heads its
column.
"""

import re
from collections.abc import Container, Iterator
from itertools import product
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decision_table import cells
from kbstore.formats.decision_table.layout import likeness
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.dates import DATE
from kbstore.formats.sheets.numbers import is_written_number
from kbstore.rules.values import quoted

_ALTERNATIVES = 64
"""A cell in a column of conditions has at most this many alternatives."""
_LONGEST = 4_000
"""A cell in a column of conditions or conclusions has at most this many characters."""
_NAME = r"""(?:\{_*+\}|["“„`]_*+["”“`]|[^\W\d][\w.%/*+#?'’ -]{0,100}?(?:\(_*+\))?)"""
_SIGN = r"<=|>=|=<|=>|==|!=|<>|[<>=≤≥≠]"
_WORDS = (
    r"(?:is )?(?:not )?(?:in|one of|between)|(?:is )?(?:(?:greater|less|more) than(?: or equal to)?|at (?:least|most))"
    r"|is not|is|equals|starts with|ends with|contains|like"
)
_SIGNED = lazy_regex(rf"({_NAME}) ?({_SIGN}) ?(.+)")
_WORDED = lazy_regex(rf"({_NAME}) ({_WORDS})(?: |(?=[(\[]))(.+)", re.IGNORECASE)
_BETWEEN = lazy_regex(rf"(\W?[0-9][^<>=≤≥]*?) ?(<=?|≤) ?({_NAME}) ?(<=?|≤) ?(.+)")
_OPENING = lazy_regex(r"(?:if|when|then|set)\b:? ", re.IGNORECASE)
_OR = lazy_regex(r" or | ?\|\|? ?", re.IGNORECASE)
_AND = lazy_regex(rf",? and | ?&& ?| & |[,;] ?(?={_NAME} ?(?:{_SIGN}))", re.IGNORECASE)
_GOES_ON = lazy_regex(
    r"(?:more|less|over|under|above|below|older|younger|higher|lower|later|earlier|equal to)\b", re.I
)
_QUOTED = lazy_regex(
    r"""
    "(?:[^"\\]|\\.)*+" | [“„][^“”]*+[”“] | (?<!\w)'[^']*+'(?!\w) | `[^`]*+` | \{[^{}]*+\}
    | [\[(\]][^()\[\]"]*?\.\.[^()\[\]"]*+[\])\[]""",
    re.VERBOSE,
)
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "≤": ">", "≥": "<", "=<": ">", "=>": "<"}
_IN_WORDS = {"greater than": ">", "more than": ">", "less than": "<", "at least": ">=", "at most": "<="}
_EXAMPLE = "write conditions such as age > 18 AND region = north, with text that holds and or or in quotes"


class Clause(NamedTuple):
    name: str
    cell: str


def is_comparison(text: str) -> bool:
    """Say whether a text begins with a name and a test of it."""
    masked = _masked(re.sub(r"^(?:not\b|[( ])+", "", _bare(text[:200]), flags=re.IGNORECASE))
    return bool(_SIGNED.match(masked) or _BETWEEN.match(masked))


def is_worded(text: str) -> bool:
    return bool(_WORDED.match(_masked(_bare(text[:200]))))


def names_in(text: str) -> Iterator[str]:
    for part in (part for each in _split(_bare(text), _OR) for part in _split(each, _AND)):
        if found := _parts(part):
            yield likeness(found[0])


def conclusions(text: str) -> list[Clause]:
    """A plain value has no name."""
    text = _bare(text.replace(":=", "="))
    parts = [_parts(part) for part in _split(text, _AND)]
    if not parts[0] or parts[0][1] not in ("=", "=="):
        return [Clause("", _requoted(text))]
    if not all(part and part[1] in ("=", "==") for part in parts):
        fix = "write offer = standard AND rate = 5, with text that holds and in quotes"
        raise InputError(f"{text[:60]!r} cannot be read as conclusions; {fix}")
    return [Clause(name, _requoted(value)) for name, _, value in filter(None, parts)]


class Conditions:
    """This reads conditions. It knows the names in the table, which a value may stand for."""

    def __init__(self, names: Container[str]) -> None:
        self._names = names
        self._last: tuple[str, str] | None = None
        """This is the name and the sign of the test before, which the next may leave out."""

    def read(self, text: str) -> list[list[Clause]]:
        """List the alternatives, in each of which all clauses must hold."""
        self._last = None
        return self._any(re.sub(r",? then$", "", _bare(text), flags=re.IGNORECASE), False, 0)

    def _any(self, text: str, negated: bool, depth: int) -> list[list[Clause]]:
        limits.require(depth, limits.NESTING, "levels of nesting")
        for joint in (_OR, _AND):
            if len(parts := _split(text, joint)) > 1:
                read = [self._part(part, joint, negated, depth + 1) for part in parts]
                return _either(read) if (joint is _OR) != negated else _all(read)
        if opposite := re.match(r"not\b ?|!(?!=)", text, re.IGNORECASE):
            return self._any(text[opposite.end() :], not negated, depth + 1)
        if re.fullmatch(r"\(_*+\)", _masked(text)):
            self._last = None
            return self._any(text[1:-1].strip(), negated, depth + 1)
        if match := _BETWEEN.fullmatch(text):
            low = ">" if match[2] == "<" else ">="
            return self._any(
                f"{match[3]} {low} {match[1]} and {match[3]} {match[4]} {match[5]}", negated, depth + 1
            )
        if found := _parts(text):
            self._last = found[:2]
            return [[Clause(found[0], self._cell(found[1], found[2], negated))]]
        if likeness(text) in self._names or re.fullmatch(r"[^\W\d]\w*+", text):
            return [[Clause(text, str(not negated).lower())]]
        raise InputError(f"{text[:60]!r} is no condition; {_EXAMPLE}")

    def _part(self, text: str, joint: re.Pattern[str], negated: bool, depth: int) -> list[list[Clause]]:
        """Fill in what is left out of "age > 18 and < 65" and "region = north or south"."""
        start = _split(text, _AND)[0]
        if self._last and re.match(_SIGN, text):
            text = f"{self._last[0]} {text}"
        elif self._last and not (_parts(start) or is_comparison(start) or re.match(r"(?i)not\b|[(!]", start)):
            name, sign = self._last
            is_known = likeness(start) in self._names
            if joint is _OR and start.lower() in ("missing", "blank", "null"):
                text = f"{name} is {text}"
            elif joint is _OR and sign in ("=", "==", "is", "equals") and not is_known and start == text:
                text = f"{name} = {text}"
            elif sign not in _OPPOSITES and not is_known:
                raise InputError(f"{start[:60]!r} may be a condition or part of a value; {_EXAMPLE}")
        return self._any(text, negated, depth)

    def _cell(self, sign: str, value: str, negated: bool) -> str:
        negated ^= sign in ("!=", "<>", "≠") or "not" in sign.split()
        sign = re.sub(r"^(?:is )?(?:not )?", "", sign)
        words, _, equal = sign.partition(" or ")
        sign = _IN_WORDS[words] + "=" * bool(equal) if words in _IN_WORDS else sign
        if re.search(_SIGN, _masked(value)):
            raise InputError(f"{value[:60]!r} holds another comparison; {_EXAMPLE}")
        if sign in _OPPOSITES:
            return f"{_OPPOSITES[sign] if negated else sign} {_unquoted_date(value)}"
        if value.lower() in ("missing", "null", "blank", "empty", "known"):
            return "is known" if (value.lower() == "known") != negated else "is missing"
        if sign in ("between", "starts with", "ends with", "contains", "like"):
            cell = f"{sign} {value if sign == 'between' else quoted(cells.literal(_requoted(value)))}"
        elif sign in ("=", "==", "!=", "<>", "≠") and (
            likeness(value) in self._names or " * " in _masked(value)
        ):
            return f"{'!=' if negated else '='} {value}"
        elif re.fullmatch(r"[\[(\]].*\.\..*[\])\[]", value):
            cell = value
        else:
            inner = (
                value[1:-1]
                if value[0] + value[-1] in ("()", "[]", "{}") and sign in ("in", "one of")
                else value
            )
            items = [inner] if _is_figure(inner) and inner == value else _split(inner, lazy_regex("[,;]"))
            cell = ", ".join(map(_value, items))
        return f"not({cell})" if negated else cell


def _bare(text: str) -> str:
    limits.require(len(text), _LONGEST, "characters in one cell of conditions or conclusions")
    masked = _QUOTED.sub(lambda match: "_" * len(match[0]), text)
    for gap in reversed(list(re.finditer(r"\s\s+|[^\S ]", masked))):
        text = f"{text[: gap.start()]} {text[gap.end() :]}"
    return text[opening.end() :] if (opening := _OPENING.match(text)) else text


def _masked(text: str) -> str:
    """Blank out what stands in quotes and brackets, so that its words and signs do not count."""

    def blanked(match: re.Match[str]) -> str:
        marks = "``" if ".." in match[0] and match[0][0] in "[](" else match[0][0] + match[0][-1]
        return marks[0] + "_" * (len(match[0]) - 2) + marks[1]

    depth, kept = 0, []
    for character in _QUOTED.sub(blanked, text):
        depth -= depth > 0 and character in ")]"
        kept.append("_" if depth else character)
        depth += character in "(["
    return "".join(kept)


def _split(text: str, joint: re.Pattern[str]) -> list[str]:
    masked, parts, start = _masked(text), [], 0
    for match in joint.finditer(masked):
        before = masked[start : match.start()].lower()
        is_open_range = joint is _AND and " between " in before and " and " not in before
        follows = _GOES_ON.match(masked, match.end())
        is_phrase = follows and (follows[0].lower() == "equal to" or masked[follows.end() :].strip() == "")
        if not (is_open_range or is_phrase):
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]


def _parts(text: str) -> tuple[str, str, str] | None:
    """Find the name, the sign and the value of one test."""
    masked = _masked(text)
    if not (match := _SIGNED.fullmatch(masked) or _WORDED.fullmatch(masked)):
        return None
    name = text[: match.end(1)].strip()
    return str(cells.literal(name.strip("`"))), match[2].lower(), text[match.start(3) :]


def _either(parts: list[list[list[Clause]]]) -> list[list[Clause]]:
    """Alternatives for one attribute are one cell."""
    found = [clauses for part in parts for clauses in part]
    listed = [
        own[0] for own in found if len(own) == 1 and not own[0].cell.startswith(("not(", "!", "is k", "bet"))
    ]
    if len(listed) == len(found) and len({likeness(clause.name) for clause in listed}) == 1:
        return [[Clause(listed[0].name, ", ".join(clause.cell for clause in listed))]]
    limits.require(len(found), _ALTERNATIVES, "alternatives in one cell")
    return found


def _all(parts: list[list[list[Clause]]]) -> list[list[Clause]]:
    found: list[list[Clause]] = [[]]
    for part in parts:
        found = [before + after for before, after in product(found, part)]
        limits.require(len(found), _ALTERNATIVES, "alternatives in one cell")
    return found


def _requoted(text: str) -> str:
    return quoted(text[1:-1]) if re.fullmatch(r"'[^']*+'|‘.*’", text) else text


def _unquoted_date(text: str) -> str:
    return text[1:-1] if text[0] in "\"'" and DATE.fullmatch(text[1:-1]) else text


def _is_figure(text: str) -> bool:
    return is_written_number(text) or cells.is_amount(text) or bool(DATE.fullmatch(text))


def _value(text: str) -> str:
    """After an equals sign, a word such as any or 18-35 is only itself."""
    if not text:
        raise InputError(f"a list has an empty item; {_EXAMPLE}")
    text = _requoted(text)
    is_plain = _is_figure(text) or text.lower() in ("true", "false") or text[0] in '"“„'
    return text if is_plain else quoted(text)
