"""Splits one line of rule text into tokens, and steps through them."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple, NoReturn

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules.formulas import Formula, closing_brace, formula
from kbstore.rules.intervals import Interval, union
from kbstore.rules.kinds import Kind
from kbstore.rules.values import Quoted, parse_figure, parse_number

_ORDERED = [kind for kind in Kind if kind.is_ordered and kind.undeclared is kind]
_END = rf"(?:{'|'.join(kind.literal for kind in _ORDERED)}|[+-]?inf)"
_TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<range>(?P<opening>[\[(])\s*(?P<low>{_END})\s*\.\.\s*(?P<high>{_END})\s*(?P<closing>[\])]))
      | (?P<quoted>"(?:[^"\\]|\\.)*+"|[“„][^“”]*+[”“])
      | (?P<sign><=|>=|!=|<>|==|[=<>≤≥≠(),:\[\]])
      | (?P<word>(?!['‘])[^\s"“”„\#=<>≤≥≠!(),:;&|{{}}\[\]]+)
      | (?P<formula>\{{)
      | (?P<end>\#|$)
      | (?P<stray>.)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\bfnrt])+')
_SAME_SIGN = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_STRAY_HINTS = {
    **dict.fromkeys('"“„', "a quotation mark is never closed"),
    **dict.fromkeys("'‘", "quote with \", not with '"),
    "&": "join conditions with AND, and put a value that holds & in quotes",
}

Range = tuple[Interval, Kind | None]
"""A range comes with the kind of its ends, unless it has none."""


class Token(NamedTuple):
    kind: str
    text: str
    column: int
    interval: Interval | None = None
    ends: Kind | None = None
    """The kind of a range's ends, unless it has none."""


class Tokens:
    def __init__(self, line: str) -> None:
        limits.require(len(line), limits.LINE_CHARACTERS, "characters in one line")
        self._tokens: list[Token] = []
        self._at = 0
        at = 0
        while match := _TOKEN.search(line, at):
            if match.lastgroup == "formula":
                token, at = _braced(line, match.end() - 1)
            else:
                token, at = _token(match), match.end()
            self._tokens.append(token)
            if token.kind == "end":
                break

    def peek(self, ahead: int = 0) -> Token:
        at = self._at + ahead
        return self._tokens[at if at < len(self._tokens) else -1]

    def at(self, *expected: str, ahead: int = 0) -> bool:
        """Whether one of these signs, or keywords in any letter case, comes next."""
        token = self.peek(ahead)
        return token.kind in ("sign", "word") and token.text.upper() in expected

    def take(self, *expected: str) -> str | None:
        if not self.at(*expected):
            return None
        return self.next().text.upper()

    def next(self) -> Token:
        token = self.peek()
        self._at += 1
        return token

    def expect(self, sign: str, wanted: str = "") -> None:
        if not self.take(sign):
            self.fail(wanted or sign)

    def text(self, wanted: str) -> str:
        """A name or a value."""
        if self.peek().kind not in ("word", "quoted") or self.at("AND", "THEN"):
            self.fail(wanted)
        return self.next().text

    def formula(self) -> Formula | None:
        """An expression in braces, if one comes next."""
        text = self.peek().text
        if not isinstance(text, Formula):
            return None
        self.next()
        return text

    def attribute(self) -> str:
        """The name of a plain or a computed attribute."""
        found = self.formula()
        return found.attribute if found else str(self.text("an attribute"))

    def number(self, wanted: str = "a number", *, infinite: bool = False) -> float:
        text = self.peek().text
        number = parse_figure(text) if infinite else parse_number(text)
        if number is None:
            self.fail(wanted)
        self.next()
        return number

    def place(self, wanted: str) -> tuple[float, Kind]:
        """A value that can be compared, as its place on the number line and its kind."""
        place = place_of(self.peek().text)
        if place is None:
            self.fail(wanted)
        self.next()
        return place

    def interval(self) -> Range:
        interval = self.peek().interval
        if interval is None:
            self.fail("a range such as [0..100]")
        return interval, self.next().ends

    @property
    def done(self) -> bool:
        return self.peek().kind == "end"

    def fail(self, wanted: str, hint: str = "") -> NoReturn:
        found = "the end of the line" if self.done else repr(self.peek().text[:60])
        if self.peek().kind == "formula":
            hint = "an expression is tested, as in {a > b} or {a / b} > 2, or concluded, as in a = {b * 2}"
        cause = f"expected {wanted}, found {found}" + (f"; {hint}" if hint else "")
        raise InputError(cause, column=self.peek().column)


def _braced(line: str, start: int) -> tuple[Token, int]:
    """The expression that opens here, and where the next token may start."""
    end = closing_brace(line, start)
    if end is None:
        raise InputError("a { is never closed; put a name or value that holds it in quotes", column=start + 1)
    try:
        return Token("formula", formula(line[start + 1 : end]), start + 1), end + 1
    except InputError as error:
        error.cause = f"in {line[start : end + 1][:80]}, {error.cause}"
        error.column = start + 1 + (error.column or 0)
        raise


def _token(match: re.Match[str]) -> Token:
    kind = str(match.lastgroup)
    text, column = match[kind], match.start(kind) + 1
    if kind == "stray":
        hint = _STRAY_HINTS.get(text, f"unexpected {text!r}; put a name or value that holds it in quotes")
        raise InputError(hint, column=column)
    if kind == "quoted":
        return Token(kind, Quoted(_ESCAPES.sub(lambda m: json.loads(f'"{m[0]}"'), text[1:-1])), column)
    if kind == "range":
        try:
            return Token(kind, text, column, *_range(match))
        except InputError as error:
            error.column = column
            raise
    return Token(kind, _SAME_SIGN.get(text, text), column)


def _range(match: re.Match[str]) -> Range:
    (low, first), (high, second) = (place_of(end) or (float(end), None) for end in match.group("low", "high"))
    kind = sole_kind([first, second], match["range"])
    spans = union([Interval(low, high, match["opening"] == "[", match["closing"] == "]")])
    if not spans:
        raise empty_range(match["range"], kind)
    return spans[0], kind


def empty_range(text: str, kind: Kind | None) -> InputError:
    return InputError(f"the range {text} holds no {'number' if kind is None or kind.is_number else kind}")


def sole_kind(kinds: Iterable[Kind | None], what: str) -> Kind | None:
    """Return the one kind of some literals, and refuse a mixture."""
    found = sorted({kind for kind in kinds if kind})
    if found[1:]:
        raise InputError(f"{what} mixes {found[0]} and {found[1]} values")
    return found[0] if found else None


def place_of(text: str) -> tuple[float, Kind] | None:
    """Find a literal's place and kind, if it is of an ordered one."""
    for kind in _ORDERED:
        if re.fullmatch(kind.literal, text):
            try:
                place = kind.place(kind.parse(text, ""))
            except InputError:
                if kind.is_number:  # It is too large, and the end of a range takes it as infinite.
                    return None
                raise InputError(f"there is no {kind} {text}") from None
            return None if place is None else (place, kind)
    return None
