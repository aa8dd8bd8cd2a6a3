"""Dates as people write them in tables: in ISO form, in figures in either order, or with the month's name.

A day past the twelfth shows whether a column has its day or its month first, and dates with points have the day
first. A year of two digits is 2000 to 2029 or 1969 to 1999, and any other must be written in full. Alone, `10-10-20`
is a code, unless its header names a date or `--dates` is given.
"""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from kbstore.errors import InputError, one_of
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.guard import MONTH

ORDERS = ("dmy", "mdy", "ymd", "text")
"""What --dates takes. The last leaves dates as they are written."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NAMED_MONTH = rf"(?<![^\W\d]){MONTH}(?![^\W\d])\.?"
DAY = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?"
_FIGURES = "|".join(
    rf"[0-9]{{4}}{mark}[0-9][0-9]?{mark}[0-9][0-9]?|[0-9][0-9]?{mark}[0-9][0-9]?{mark}(?:[0-9]{{4}}|[0-9][0-9])"
    for mark in ("-", "/", r"\. ?")
)
_WORDED = (
    rf"{DAY}(?: of |[-/ ])?{NAMED_MONTH}(?:,? |[-/])?[0-9]{{4}}|{DAY}[-/ ]{NAMED_MONTH}[-/ ][0-9][0-9](?![ -]?{MONTH})"
    rf"|{NAMED_MONTH}[-/ ]{DAY}(?:, ?|[-/ ])[0-9]{{4}}|{NAMED_MONTH} {DAY}, [0-9][0-9]"
    rf"|[0-9]{{4}}[-/ ]{NAMED_MONTH}[-/ ][0-9][0-9]?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,? "
_DATE = rf"(?:{_WEEKDAY})?({_FIGURES}|{_WORDED})"
DATE = lazy_regex(rf"(?<!\w)(?<![0-9]\.){_DATE}(?![\w:]|\.[0-9])", re.IGNORECASE)
"""One day, anywhere in a text."""
WHOLE_MONTH = lazy_regex(
    rf"(?<![\w/.]){NAMED_MONTH},?[- ][0-9]{{4}}(?!\w)|(?<![\w/])[0-9]{{4}}-(?:0[1-9]|1[0-2])(?!\w|-[0-9])",
    re.IGNORECASE,
)
MOMENT = lazy_regex(
    rf"{_DATE}(?:(?:,? |T)([0-9][0-9]?)(:[0-9][0-9](?::[0-9][0-9](?:\.[0-9]+)?)?) ?([ap]m)?(Z|[-+][0-9:]{{4,5}})?)?",
    re.IGNORECASE,
)
"""A day, perhaps with a time."""

_PART = lazy_regex(rf"[0-9]+|{MONTH}", re.IGNORECASE)
_LIKE_A_CODE = lazy_regex(r"[0-9][0-9]?[-/.][0-9][0-9]?[-/.][0-9][0-9]")
_NAMES_A_DATE = lazy_regex(
    r"date|(?:day|dob|birth|born|effective|valid|expir[a-z]+|since|until|due|signed|start|end|[_ ]on|[_ ]at)(?![a-z])",
    re.IGNORECASE,
)
_UNCLEAR_YEARS = range(30, 69)
"""Spreadsheets put these in the last century, and other programs in this one."""


@dataclass(frozen=True)
class Dates:
    """This is how one column writes its dates."""

    order: str | None = None
    """It is None if the column does not show which order it has."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, texts: Iterable[str], given: str | None) -> "Dates":
        """Learn the order from the dates in some texts. A day past the twelfth shows it."""
        written = [found for text in texts for found in DATE.findall(text)]
        order = given or _shown_order([text for text in written if _has_open_order(text)])
        dates = cls(order)
        return cls(order, tuple(dates._assumptions(name, written)))

    def _assumptions(self, name: str, written: list[str]) -> Iterator[str]:
        short = (text for text in written if not re.search("[0-9]{4}", text))
        text = next(short, None) or next(filter(_has_open_order, written), None)
        if text and (day := self._read(text)):
            yield f"In {name!r}, a date such as {text} was read as {day}; --dates gives another order."

    def day(self, text: str) -> date:
        """Read what `DATE` has matched."""
        if day := self._read(text):
            return day
        parts = _parts(text)
        if self.is_ambiguous(text):
            fix = "give --dates dmy or --dates mdy, or --dates text if it is no date"
            raise InputError(f"{text} may have its day or its month first; {fix}")
        if all(len(part) < 4 for part in parts) and int(self._arranged(parts)[0]) in _UNCLEAR_YEARS:
            raise InputError(f"{text} may be in this century or the last; write its year in full")
        hint = (
            f", in the order {self.order} that its column has" if self.order and _has_open_order(text) else ""
        )
        raise InputError(
            f"the calendar has no {text}{hint}; correct it, or give --dates text if it is no date"
        )

    def is_ambiguous(self, text: str) -> bool:
        return self.order is None and traits(text).reads_two_ways

    def _read(self, text: str) -> date | None:
        parts = _parts(text)
        if self.order is None and _has_open_order(text) and int(parts[0]) != int(parts[1]):
            return None
        year, month, day = self._arranged(parts)
        number = int(year)
        if len(year) < 4:
            if number in _UNCLEAR_YEARS:
                return None
            number += 2000 if number < _UNCLEAR_YEARS.start else 1900
        try:
            return date(number, _month(month), int(day))
        except ValueError:
            return None

    def _arranged(self, parts: list[str]) -> tuple[str, str, str]:
        """Put the year, the month and the day in that order."""
        first, second, third = parts
        if first.isalpha() or (self.order == "mdy" and second.isdigit() and len(first) < 4):
            return third, first, second
        if len(first) == 4 or (self.order == "ymd" and len(third) < 4):
            return first, second, third
        return third, second, first

    def iso(self, text: str) -> str:
        """Respell what `MOMENT` matches."""
        match = MOMENT.fullmatch(text)
        assert match
        day, hour, rest, half, zone = match.groups("")
        if not hour or (re.match("[0-9]{4}-[0-9][0-9]-[0-9][0-9][T ][0-9][0-9]:", text) and not half):
            return self.day(day).isoformat() + (text[10:] if hour else "")
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        return f"{self.day(day)} {hours:02}{rest}{zone}"


class Traits(NamedTuple):
    """A column is read the same if it is cut down to its first date with each set of traits."""

    has_open_order: bool
    shows_order: bool
    reads_two_ways: bool
    has_points: bool
    has_full_year: bool


def traits(text: str) -> Traits:
    is_open = _has_open_order(text)
    pair = {int(part) for part in _parts(text)[:2]} if is_open else {0}
    shows = max(pair) > 12
    return Traits(is_open, shows, len(pair) > 1 and not shows, "." in text, bool(re.search("[0-9]{4}", text)))


def checked_order(given: str | None) -> str | None:
    return given and one_of("order of dates", given, ORDERS)


def are_dates(name: str, texts: Iterable[str], given: str | None) -> bool:
    """Say whether texts that look like dates are meant so. Alone, 10-10-20 and 1.2.10 may as well be codes."""
    if given:
        return given != "text"
    return bool(_NAMES_A_DATE.search(name)) or not all(map(_LIKE_A_CODE.fullmatch, texts))


def month_of(text: str) -> tuple[date, date]:
    """Find the first and last days of what `WHOLE_MONTH` has matched."""
    year, month = sorted(_parts(text), key=lambda part: not (part.isdigit() and len(part) == 4))
    first = date(max(int(year), 1), _month(month), 1)
    return first, first.replace(day=monthrange(first.year, first.month)[1])


def _parts(text: str) -> list[str]:
    return _PART.findall(text)


def _month(part: str) -> int:
    return int(part) if part.isdigit() else _MONTHS.index(part[:3].lower()) + 1


def _has_open_order(text: str) -> bool:
    parts = _parts(text)
    return len(parts[0]) < 4 and all(map(str.isdigit, parts))


def _shown_order(texts: list[str]) -> str | None:
    """The first date that shows the order settles it, and a later one that disagrees is then refused."""
    for text in texts:
        first, second, _ = map(int, _parts(text))
        if max(first, second) > 12:
            return "dmy" if first > 12 else "mdy"
    # Where dates have points, the day comes first.
    return "dmy" if texts and all("." in text for text in texts) else None
