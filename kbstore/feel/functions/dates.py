"""Functions of dates, times and durations.

Text is read in ISO form, as in `date("2027-03-01")` and `duration("P1Y6M")`. Days and months have their English
names, and weeks are ISO weeks. A date lies in the years 1 to 9999, and a time is exact to the microsecond. A date
compares with a date and time as its midnight. Comparing a time that has a zone with one that has none gives null.
"""

from calendar import monthrange
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

from kbstore.feel.functions.registry import builtin, declare
from kbstore.feel.runtime import temporal
from kbstore.feel.runtime.members import clamped
from kbstore.feel.runtime.values import DECIMAL, Months, Value

CLOCK_FUNCTIONS = frozenset({"now", "today"})

# The standard fixes these in English, whatever the locale.
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def _read(kinds: tuple[type, ...], text: str) -> Value:
    value = temporal.read(text)
    return value if type(value) in kinds else None


def _whole(number: Decimal) -> int:
    if clamped(number) != number or number.adjusted() > 9:
        raise ValueError
    return int(number)


def _time(hour: Decimal, minute: Decimal, second: Decimal, offset: timedelta | None = None) -> time | None:
    if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60):
        return None
    seconds, microseconds = divmod(int(DECIMAL.scaleb(second, 6)), 10**6)
    return time(
        _whole(hour),
        _whole(minute),
        seconds,
        microseconds,
        None if offset is None else temporal.fixed_zone(offset),
    )


def _moment(text: str) -> Value:
    value = _read((date, datetime), text)
    return temporal.midnight(value, None) if type(value) is date else value


def _in_zone(moment: datetime, name: str) -> datetime:
    place = temporal.zone(name)
    return moment.astimezone(place) if moment.tzinfo else moment.replace(tzinfo=place)


@builtin("years and months duration(from: date and time, to: date and time) -> years and months duration")
def _whole_months(start: datetime, end: datetime) -> Months:
    months = (end.year - start.year) * 12 + end.month - start.month
    if months > 0 and end.day < start.day:
        return Months(months - 1)
    return Months(months + (months < 0 and end.day > start.day))


_OF_A_DAY: dict[str, Callable[[date], Value]] = {
    "day of year({}) -> number": lambda day: Decimal(day.timetuple().tm_yday),
    "week of year({}) -> number": lambda day: Decimal(day.isocalendar().week),
    "day of week({}) -> string": lambda day: _DAYS[day.weekday()],
    "month of year({}) -> string": lambda day: _MONTHS[day.month - 1],
    "last day of month({}) -> date": lambda day: date(
        day.year, day.month, monthrange(day.year, day.month)[1]
    ),
}
declare({signature.format("date: date and time"): body for signature, body in _OF_A_DAY.items()}, steps=3)
declare(
    {
        "date(from: string) -> date": partial(_read, (date,)),
        "date(from: date and time) -> date": datetime.date,
        "date(year: number, month: number, day: number) -> date": lambda *parts: temporal.make_date(
            *map(_whole, parts)
        ),
        "time(from: string) -> time": partial(_read, (time,)),
        "time(from: time) -> time": lambda clock: clock,
        "time(from: date and time) -> time": datetime.timetz,
        "time(hour: number, minute: number, second: number, offset?: days and time duration?) -> time": _time,
        "date and time(from: string) -> date and time": _moment,
        "date and time(from: date and time) -> date and time": lambda moment: moment,
        "date and time(date: date and time, time: time) -> date and time": datetime.combine,
        "date and time(date: date and time, timezone: string) -> date and time": _in_zone,
        "duration(from: string) -> Any": partial(_read, (timedelta, Months)),
    },
    steps=3,
)
declare(
    {"now() -> date and time": lambda run: run.now(), "today() -> date": lambda run: run.now().date()},
    run=True,
)
