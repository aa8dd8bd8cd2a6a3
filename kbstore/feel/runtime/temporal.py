"""Dates, times and durations: their text, and the calendar."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from typing import TypeVar
from zoneinfo import ZoneInfo, available_timezones

from kbstore.feel.runtime.values import DECIMAL, Months, Value

Day = TypeVar("Day", date, datetime)
MICROSECOND = timedelta(microseconds=1)

_DATE = re.compile(r"(-?(?:[1-9]\d{4,8}|\d{4}))-(\d\d)-(\d\d)", re.ASCII)
_TIME = re.compile(
    r"(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?([Zz]|[+-]\d\d:[0-5]\d(?::[0-5]\d)?|@.+)?", re.ASCII
)
_MONTHS = re.compile(r"(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?", re.ASCII)
_DAYS = re.compile(r"(-?)P(?=.)(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d*))?S)?)?", re.ASCII)
_zone_names = cache(available_timezones)


def make_date(year: int, month: int, day: int) -> date:
    """A date. One that FEEL has but Python lacks is an overflow, so that it is refused and not taken for null."""
    if 9999 < year <= 999_999_999 or -999_999_999 <= year < 0:
        date(2000 + year % 400, month, day)
        raise OverflowError
    if not (0 < year <= 9999 and 0 < month <= 12 and 0 < day <= 31):
        raise ValueError
    return date(year, month, day)


def fixed_zone(offset: timedelta) -> tzinfo:
    if abs(offset) > timedelta(hours=18):
        raise ValueError
    return timezone(offset)


def zone(text: str) -> tzinfo:
    """The zone of `Z`, `+01:00` or `Europe/Paris`. Only a listed name is looked up, so none is taken as a path."""
    if text in ("Z", "z"):
        return UTC
    if found := re.fullmatch(r"([+-])(\d\d):(\d\d)(?::(\d\d))?", text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3]), seconds=int(found[4] or 0))
        return fixed_zone(-offset if found[1] == "-" else offset)
    if text not in _zone_names():
        raise ValueError
    return ZoneInfo(text)


def _microseconds(fraction: str | None) -> int:
    return int((fraction or "")[:6].ljust(6, "0"))


def _read_time(text: str) -> tuple[time, bool]:
    """A time, and whether it was written as the end of a day."""
    if not (found := _TIME.fullmatch(text)):
        raise ValueError
    hour, *rest = int(found[1]), int(found[2]), int(found[3] or 0), _microseconds(found[4])
    next_day = hour == 24 and not any(rest)
    place = zone(found[5].removeprefix("@")) if found[5] else None
    return time(0 if next_day else hour, rest[0], rest[1], rest[2], place), next_day


def _read(text: str) -> Value:
    if found := _DATE.match(text):
        rest = text[found.end() :]
        if rest and rest[0] != "T":
            return None
        clock, next_day = _read_time(rest[1:]) if rest else (None, False)
        day = make_date(*map(int, found.groups()))
        return day if clock is None else datetime.combine(day, clock) + timedelta(days=next_day)
    if found := _MONTHS.fullmatch(text):
        months = 12 * int(found[2] or 0) + int(found[3] or 0)
        return Months(-months if found[1] else months)
    if found := _DAYS.fullmatch(text):
        days, hours, minutes, seconds = (int(part or 0) for part in found.groups()[1:5])
        span = timedelta(days, seconds, _microseconds(found[6]), minutes=minutes, hours=hours)
        return -span if found[1] else span
    return _read_time(text)[0]


@lru_cache(maxsize=1024)
def _read_short(text: str) -> Value:
    try:
        return _read(text)
    except ValueError:
        return None


def read(text: str) -> Value:
    """The date, time, date-time or duration that ISO text spells, or None."""
    return _read_short(text) if len(text) < 100 else None


def _fraction(microseconds: int) -> str:
    return f".{microseconds:06}".rstrip("0") if microseconds else ""


def write(value: date | time | timedelta | Months) -> str:
    if isinstance(value, datetime):
        return f"{value.date()}T{write(value.timetz())}"
    if isinstance(value, time):
        text = f"{value:%H:%M:%S}{_fraction(value.microsecond)}"
        if isinstance(value.tzinfo, ZoneInfo):
            return f"{text}@{value.tzinfo.key}"
        return text + value.isoformat("seconds")[8:].replace("+00:00", "Z")
    if isinstance(value, timedelta):
        span = abs(value)
        hours, minutes, seconds = span.seconds // 3600, span.seconds // 60 % 60, span.seconds % 60
        clock = f"{hours}H" * bool(hours) + f"{minutes}M" * bool(minutes)
        clock += f"{seconds}{_fraction(span.microseconds)}S" * bool(seconds or span.microseconds or not span)
        return f"{'-' * (value.days < 0)}P" + f"{span.days}D" * bool(span.days) + f"T{clock}" * bool(clock)
    return str(value)


def midnight(day: date, place: tzinfo | None = UTC) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=place)


def add_months(day: Day, months: int) -> Day:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    if not 0 < year <= 9999:
        raise OverflowError
    return day.replace(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def add_span(moment: datetime, span: timedelta) -> datetime:
    """Add elapsed time. Python's own sum would move the wall clock, which differs when the clocks change."""
    if isinstance(moment.tzinfo, ZoneInfo):
        return (moment.astimezone(UTC) + span).astimezone(moment.tzinfo)
    return moment + span


def between(later: datetime, earlier: datetime) -> timedelta | None:
    """The elapsed time, which is unknown when only one of the two has a zone."""
    if type(later.tzinfo) is type(earlier.tzinfo) is timezone:
        return later - earlier
    first, second = later.utcoffset(), earlier.utcoffset()
    if first is None or second is None:
        return later - earlier if first is second else None
    return later.replace(tzinfo=None) - earlier.replace(tzinfo=None) - first + second


def on_a_day(clock: time) -> datetime:
    """A time on a fixed day, which also fixes the offset of a named zone."""
    return datetime.combine(date(2001, 1, 15), clock)


def ticks(span: timedelta | Months) -> Decimal:
    """The length of a duration in its smallest unit."""
    return Decimal(span.months if isinstance(span, Months) else span // MICROSECOND)


def seconds(whole: int, microseconds: int) -> Decimal:
    return DECIMAL.divide(whole * 10**6 + microseconds, 10**6)
