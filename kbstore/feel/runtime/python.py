"""Values from and to Python."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from math import isfinite
from numbers import Integral, Real
from typing import Any
from zoneinfo import ZoneInfo

from kbstore import limits
from kbstore.errors import InputError
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.values import DECIMAL, Function, Months, Range, Value, too_large

# The evaluation that is calling out to Python. One that starts meanwhile shares its clock and its limits.
CALLER: ContextVar[Run | None] = ContextVar("caller", default=None)
_SHORT = 10**18  # Integers below this need no rounding.
_SAME = frozenset({type(None), bool, str, date, timedelta, Months, Function})
SINGLE = _SAME | {int, float, Decimal}


def from_python(value: Any, depth: int = 0) -> Value:
    """The FEEL value of a Python one. A float means the decimal that it prints as, and NaN means null."""
    kind = type(value)
    if kind in _SAME:
        return value
    if kind is int:
        if -_SHORT < value < _SHORT:
            return Decimal(value)
        if value.bit_length() > 21_000:
            raise too_large()
        return DECIMAL.create_decimal(value)
    if kind is float:
        return Decimal(repr(value)) if isfinite(value) else None
    if kind is Decimal:
        return DECIMAL.plus(value) if value.is_finite() else None
    limits.require(depth, limits.NESTING, "levels in a value")
    if isinstance(value, (list, tuple)):
        return [item if type(item) is str else from_python(item, depth + 1) for item in value]
    if kind is dict or isinstance(value, Mapping):
        return {
            str(key): part if type(part) is str else from_python(part, depth + 1)
            for key, part in value.items()
        }
    return _from_other(value)


def _from_other(value: Any) -> Value:
    if isinstance(value, datetime | time):
        if value != value:  # A missing timestamp of pandas.
            return None
        place = value.tzinfo
        if place is not None and not isinstance(place, ZoneInfo | timezone):
            shift = value.utcoffset()
            place = None if shift is None else timezone(shift)
        clock = time(value.hour, value.minute, value.second, value.microsecond, place, fold=value.fold)
        return datetime.combine(value.date(), clock) if isinstance(value, datetime) else clock
    if isinstance(value, Range):
        ends = from_python(value.start), from_python(value.end)
        return Range(*ends, value.start_included, value.end_included, value.operator)
    for kind, plain in _PLAIN:
        if isinstance(value, kind):
            return from_python(plain(value))
    if callable(value):
        return function(value)
    raise InputError(
        f"an expression cannot read a value of type {type(value).__name__}; "
        "give numbers, text, booleans, dates, times, durations, lists and dicts"
    )


_PLAIN: list[tuple[type, Callable[[Any], Any]]] = [
    (str, str.__str__),
    (Integral, int),
    (Real, float),
    (Decimal, Decimal),
    (date, lambda day: date(day.year, day.month, day.day)),
    (timedelta, lambda span: timedelta(span.days, span.seconds, span.microseconds)),
]


def read_fact(value: Any, run: Run) -> Value:
    """Like `from_python`, but a list or dict is converted only once in an evaluation."""
    if type(value) in SINGLE:
        return from_python(value)
    if run.converted is None:
        run.converted = {}
    if id(value) not in run.converted:
        run.converted[id(value)] = value, from_python(value)  # Holding the value keeps its id taken.
    return run.converted[id(value)][1]


def to_python(value: Value, exact: bool = False) -> Any:
    """A copy of a FEEL value, with numbers as int or float unless they are to stay exact."""
    kind = type(value)
    if kind is Decimal and not exact:
        if value.adjusted() >= 308 and value:
            raise too_large("for a result", "1e308")
        return int(value) if value == DECIMAL.to_integral_value(value) else float(value)
    if kind is list:
        if _SAME.issuperset(map(type, value)):
            return value.copy()
        return [item if type(item) is str else to_python(item, exact) for item in value]
    if kind is dict:
        if _SAME.issuperset(map(type, value.values())):
            return value.copy()
        return {key: part if type(part) is str else to_python(part, exact) for key, part in value.items()}
    if kind is Range:
        ends = to_python(value.start, exact), to_python(value.end, exact)
        return Range(*ends, value.start_included, value.end_included, value.operator)
    return value


def hand_over(value: Value, exact: bool, run: Run) -> Any:
    """Like `to_python`, for a value that may be too large to copy."""
    run.weigh(value)
    return to_python(value, exact)


def function(
    body: Callable[..., Any], parameters: Iterable[str] | None = None, *, exact: bool = False
) -> Function:
    """A Python callable as a FEEL function. With `parameters`, expressions may also name their arguments.

    The callable gets its arguments by position, with numbers as int or float, or as Decimal if `exact`.
    """

    def call(run: Run, arguments: list[Value]) -> Value:
        token = CALLER.set(run)
        try:
            result = from_python(body(*(hand_over(argument, exact, run) for argument in arguments)))
        finally:
            CALLER.reset(token)
        run.weigh(result)
        return result

    return Function(None if parameters is None else tuple(parameters), call)
