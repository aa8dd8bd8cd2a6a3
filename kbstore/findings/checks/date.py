from calendar import isleap
from collections.abc import Iterator
from datetime import date

from kbstore.findings import Column, Finding, Severity, Suspect
from kbstore.findings.wording import shown

_LEAST_DATES = 4
_LEAST_DAYS = 3650
_STRETCH = 3
"""A slip lies so many times as far from the other dates as they do from each other."""
_SENTINELS = {(1, 1, 1), (1753, 1, 1), (1899, 12, 30), (1899, 12, 31), (1900, 1, 1), (1970, 1, 1)}
"""Systems write these for "since always". For "until further notice" they take the turn of a century."""


class Date(Finding):
    """The rule has a date that lies decades from the other dates of its attribute.

    Dates that stand for "always", such as 1900-01-01 and 9999-12-31, are passed over. The fix takes a year that the
    other dates span, if just one is a single slip of the finger away.

    Bad, with one rule for each choice in braces:
        ATTRIBUTE day DATE
        IF day = {2026-01-01|2026-04-03|2026-05-04|2026-08-31} THEN open = no
        IF day = 2062-12-25 THEN open = no

    Good, with one rule for each choice in braces:
        ATTRIBUTE day DATE
        IF day = {2026-01-01|2026-04-03|2026-05-04|2026-08-31} THEN open = no
        IF day = 2026-12-25 THEN open = no
    """

    name = "date"
    title = "Unlikely date"
    severity = Severity.WARNING
    replaces = ("lone-value",)

    def check_values(self, column: Column) -> Iterator[Suspect]:
        days = sorted(day for day in column.uses if isinstance(day, date) and not _is_sentinel(day))
        while len(days) >= _LEAST_DATES and not column.attribute.values:
            day = days.pop(0 if days[1] - days[0] > days[-1] - days[-2] else -1)
            first, last = days[0], days[-1]
            away = max(first - day, day - last).days
            if away < max(_LEAST_DAYS, _STRETCH * (last - first).days) or len(column.keys(day)) > 2:
                return
            message = (
                f"{day} is far from the rest: {shown(column.name)} otherwise runs from {first} to {last}."
            )
            meant = _meant(day, range(first.year, last.year + 1))
            yield Suspect(day, self.reason(message, strength=0.8 if meant else 0.5), meant)


def _is_sentinel(day: date) -> bool:
    turn = (day.year % 100, day.month, day.day) in ((99, 12, 31), (99, 1, 1), (0, 1, 1), (0, 12, 31))
    return (turn and day.year >= 2099) or (day.year, day.month, day.day) in _SENTINELS


def _meant(day: date, years: range) -> date | None:
    """Find the date in the one year that differs by one digit, or by two that changed places."""
    typed, found = f"{day.year:04}", []
    for year in years:
        wrong = sum(a != b for a, b in zip(typed, f"{year:04}", strict=True))
        is_near = wrong == 1 or (wrong == 2 and sorted(typed) == sorted(f"{year:04}"))
        if is_near and (isleap(year) or (day.month, day.day) != (2, 29)):
            found.append(year)
    return day.replace(year=found[0]) if len(found) == 1 else None
