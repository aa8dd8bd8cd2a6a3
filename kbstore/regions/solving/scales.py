"""Numbers, moments and durations have places on one number line, on which a day counts 1."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from kbstore.rules import Kind

_DAY = 86_400
_MOST_DIGITS = 400


def place_of(value: Any) -> Fraction | None:
    match value:
        case Decimal() if abs(value.adjusted()) < _MOST_DIGITS:
            return Fraction(value)
        case datetime():
            return value.toordinal() + _days(value.time()) - _days(value.utcoffset() or timedelta())
        case date():
            return Fraction(value.toordinal())
        case time() | timedelta():
            return _days(value)
    return None


def value_at(place: Fraction, like: Any = None) -> Any:
    """Undo `place_of`, for the type of a given value. What that type cannot hold is null."""
    try:
        match like:
            case datetime():
                moment = datetime.min + timedelta(seconds=round((place - 1) * _DAY))
                return moment.replace(tzinfo=like.tzinfo) + (like.utcoffset() or timedelta())
            case date():
                return Kind.DATE.value_at(round(place))
            case time():
                return (
                    (datetime.min + timedelta(seconds=round(place * _DAY))).time().replace(tzinfo=like.tzinfo)
                )
            case timedelta():
                return timedelta(seconds=round(place * _DAY))
        return Decimal(place.numerator) if place.denominator == 1 else Decimal(repr(float(place)))
    except OverflowError:
        return None


def _days(span: time | timedelta) -> Fraction:
    if isinstance(span, time):
        span = datetime.combine(date.min, span, None) - datetime.min
    return Fraction(span // timedelta(microseconds=1), _DAY * 10**6)
