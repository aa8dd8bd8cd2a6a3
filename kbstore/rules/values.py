"""Values, and how they are spelt."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date
from functools import lru_cache
from typing import Any

from kbstore import limits
from kbstore.errors import InputError

Value = str | int | float | bool | date
"""This is one value of an attribute."""

UNKNOWN = "?"
GAPS = frozenset({UNKNOWN, "na", "n/a", "#n/a", "nan", "null"})
"""How data sets, R, Excel and databases mark a gap among numbers. Among words, NA may be a real value."""

NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(NUMBER)
_LEADING_ZERO = re.compile(r"[+-]?0[0-9]")
_WHOLE = re.compile(r"([+-]?[0-9]+)\.0+")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Normalising takes quadratic time on a long run of accents, so it is done in pieces.
_ACCENTED = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]{1,256}")
_KEYWORDS = frozenset({"if", "then", "and", "or", "not", "in", "is", "with"})


class Quoted(str):
    """Text that its source marked as text, so that "3" makes an undeclared attribute symbolic."""

    __slots__ = ()


class Verbatim(str):
    """Text that is already rule text, such as an expression in its braces. `str` keeps its class."""

    def __str__(self) -> str:
        return self

    def rule_text(self) -> str:
        return self[:]


class Distinct(Verbatim):
    """Something that only goes by a text, and does not equal that text as a plain value."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def plain(self) -> Any:
        """Return what a caller gets in its place."""
        return self[:]


class Ambiguous(Quoted, Verbatim):
    """Text that keeps its quotes, since its attribute would read it bare as a number or a truth."""

    def rule_text(self) -> str:
        return quoted(self)


class Spelt(float):
    """A number that remembers an unusual spelling, such as 250.10, in case its attribute turns symbolic."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> "Spelt":
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __reduce__(self) -> tuple[type["Spelt"], tuple[str]]:
        return Spelt, (self.text,)


def parse_number(text: str) -> int | float | None:
    """The finite number that the text spells, if it does."""
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        return None
    if text.lstrip("-").isdigit() and not _LEADING_ZERO.match(text):
        return int(text)
    return float(text) if canonical(float(text)) == text else Spelt(text)


def parse_figure(text: str) -> float | None:
    """As `parse_number`, for a figure of a rule, which may be infinite."""
    return float(text) if text.lower() in ("inf", "-inf") else parse_number(text)


def is_number(value: Value) -> bool:
    """Whether a value counts towards a numeric attribute. A leading zero marks a code, as in 007."""
    if isinstance(value, str | Spelt):
        return parse_number(spell(value)) is not None and not _LEADING_ZERO.match(spell(value))
    return not isinstance(value, bool | date)


def canonical(value: Value) -> str:
    """One spelling for all equal values."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def spell(value: Value) -> str:
    """The value as its author wrote it."""
    return value.text if isinstance(value, Spelt) else canonical(value)


def jsonable(item: Any) -> Any:
    """A value, or lists and mappings of values, with each date, time and duration as ISO text."""
    if isinstance(item, Distinct):
        item = item.plain()
    if item is None or isinstance(item, str | int | float):
        return item
    if isinstance(item, Mapping):
        return {key: jsonable(part) for key, part in item.items()}
    if type(item) in (list, tuple):
        return type(item)(map(jsonable, item))
    if isinstance(item, date):
        return item.isoformat()
    from kbstore import feel

    return feel.as_text(item)


def in_order(values: Iterable[Value]) -> list[Value]:
    """Numbers or dates by size, then text by code point."""
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def composed(text: str) -> str:
    """Each accent joined to its letter. macOS may store them apart, which looks the same."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return _ACCENTED.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)


def fold(text: str) -> str:
    """Text without what a match ignores: case, outer spaces, how accents are encoded, a whole number's `.0`."""
    text = composed(text.strip().casefold())
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def quoted(text: str) -> str:
    """In quotes, with JSON's escapes for whatever would not be read back as it is."""
    escaped = "".join(c if c.isprintable() and c not in '"\\' else json.dumps(c)[1:-1] for c in text)
    return f'"{escaped}"' if composed(escaped) == escaped else json.dumps(text)


def quote(value: Value) -> str:
    """A name or value as rule text: bare where it can be, and never with a raw control character."""
    if not isinstance(value, str):
        return spell(value)
    return value.rule_text() if isinstance(value, Verbatim) else _quote_text(value)


@lru_cache(maxsize=2**14)
def _quote_text(text: str) -> str:
    plain = text.isalnum() or all(c in "._-/" or unicodedata.category(c)[0] in "LMN" for c in text)
    if text and plain and ".." not in text and text.lower() not in _KEYWORDS and composed(text) == text:
        return str(text)
    return quoted(text)


def printable(text: str) -> str:
    """Text that is safe to show on a terminal: control characters appear as escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)


def check_text(text: str, what: str = "value", limit: int = limits.VALUE_CHARACTERS) -> str:
    """Refuse text that is too long, or that one of the databases cannot hold."""
    if not isinstance(text, str):
        raise InputError(f"the {what} must be text, not {text!r}")
    limits.require(len(text), limit, f"characters in one {what}")
    if _UNSTORABLE.search(text):
        raise InputError(f"the {what} {text[:60]!r} holds a NUL or a broken Unicode character")
    return text


def check_name(name: str, what: str) -> str:
    if not check_text(name, what, limits.NAME_CHARACTERS).strip():
        raise InputError(f"the {what} is empty")
    return name
