"""What `value.name` gives. It reads a context's entries and the properties listed here, and nothing else."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.temporal import seconds
from kbstore.feel.runtime.values import DECIMAL, Months, Range, Value

Properties = dict[str, Callable[[Value], Value]]


def _signed(size: int | Decimal, negative: bool) -> Decimal:
    return DECIMAL.minus(size) if negative else Decimal(size)


_OF_DATES: Properties = {
    "year": lambda day: Decimal(day.year),
    "month": lambda day: Decimal(day.month),
    "day": lambda day: Decimal(day.day),
    "weekday": lambda day: Decimal(day.isoweekday()),
}
_OF_TIMES: Properties = {
    "hour": lambda clock: Decimal(clock.hour),
    "minute": lambda clock: Decimal(clock.minute),
    "second": lambda clock: seconds(clock.second, clock.microsecond),
    "time offset": lambda clock: clock.utcoffset(),
    "timezone": lambda clock: clock.tzinfo.key if isinstance(clock.tzinfo, ZoneInfo) else None,
}
PROPERTIES: dict[type, Properties] = {
    date: _OF_DATES,
    time: _OF_TIMES,
    datetime: _OF_DATES | _OF_TIMES,
    Months: {
        "years": lambda span: _signed(abs(span.months) // 12, span.months < 0),
        "months": lambda span: _signed(abs(span.months) % 12, span.months < 0),
    },
    timedelta: {
        "days": lambda span: _signed(abs(span).days, span.days < 0),
        "hours": lambda span: _signed(abs(span).seconds // 3600, span.days < 0),
        "minutes": lambda span: _signed(abs(span).seconds // 60 % 60, span.days < 0),
        "seconds": lambda span: _signed(
            seconds(abs(span).seconds % 60, abs(span).microseconds), span.days < 0
        ),
    },
    Range: {
        "start": lambda span: span.start,
        "end": lambda span: span.end,
        "start included": lambda span: span.start_included,
        "end included": lambda span: span.end_included,
    },
}


def member(value: Value, name: str, run: Run) -> Value:
    kind = type(value)
    if kind is dict:
        return value.get(name)
    if kind is list:
        run.spend(len(value) + 1)
        return [item.get(name) if type(item) is dict else member(item, name, run) for item in value]
    read = PROPERTIES.get(kind, {}).get(name)
    return read(value) if read else None


def has_member(value: Value, name: str) -> bool:
    kind = type(value)
    return name in value if kind is dict else kind is list or name in PROPERTIES.get(kind, ())


def offset(position: Decimal, length: int) -> int | None:
    """The index of a position, which counts from 1, or from -1 at the end; None if there is no such place."""
    place = clamped(position)
    return None if not 0 < abs(place) <= length else place - 1 if place > 0 else length + place


def clamped(number: Decimal) -> int:
    """The whole part of a number, cut off far beyond any size, since building a huge integer is slow."""
    return int(number) if number.adjusted() < 18 or not number else 10**18 if number > 0 else -(10**18)
