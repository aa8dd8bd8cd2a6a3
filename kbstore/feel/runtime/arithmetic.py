"""What the arithmetic operators do, by the types of their operands. Any other pair gives null."""

import operator
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal, DivisionByZero, InvalidOperation

from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.temporal import add_months, add_span, between, midnight, on_a_day, ticks
from kbstore.feel.runtime.values import DECIMAL, Months, Value

Table = dict[tuple[type, type], Callable[[Value, Value], Value]]
DAY = timedelta(days=1)
SLOW_STEPS = 100  # What a power, a logarithm or the like costs.


def minus(value: Value) -> Value:
    kind = type(value)
    if kind is Decimal:
        return DECIMAL.minus(value)
    return -value if kind is timedelta else Months(-value.months) if kind is Months else None


def _resized(span: Value, length: Decimal) -> Value:
    if length.adjusted() > 30:
        raise OverflowError
    return Months(int(length)) if type(span) is Months else timedelta(microseconds=int(length))


def _either_way(table: Table) -> Table:
    def swapped(function: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
        return lambda a, b: function(b, a)

    return {(b, a): swapped(function) for (a, b), function in table.items()} | table


def _subtracting(add: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
    return lambda a, b: add(a, minus(b))


_SHIFTS: Table = {
    (timedelta, timedelta): operator.add,
    (Months, Months): lambda a, b: Months(a.months + b.months),
    (date, timedelta): operator.add,
    (date, Months): lambda a, b: add_months(a, b.months),
    (datetime, timedelta): add_span,
    (datetime, Months): lambda a, b: add_months(a, b.months),
    (time, timedelta): lambda a, b: (on_a_day(a) + b % DAY).timetz(),
}
_DIFFERENCES: Table = {
    (date, date): operator.sub,
    (datetime, datetime): between,
    (date, datetime): lambda a, b: between(midnight(a), b),
    (datetime, date): lambda a, b: between(a, midnight(b)),
    (time, time): lambda a, b: between(on_a_day(a), on_a_day(b)),
}
_SPANS = (timedelta, Months)
OPERATIONS: dict[str, Table] = {
    "+": {(Decimal, Decimal): DECIMAL.add, (str, str): operator.add, **_either_way(_SHIFTS)},
    "-": {
        (Decimal, Decimal): DECIMAL.subtract,
        **{kinds: _subtracting(add) for kinds, add in _SHIFTS.items()},
        **_DIFFERENCES,
    },
    "*": {
        (Decimal, Decimal): DECIMAL.multiply,
        **_either_way(
            {(span, Decimal): lambda a, b: _resized(a, DECIMAL.multiply(ticks(a), b)) for span in _SPANS}
        ),
    },
    "/": {
        (Decimal, Decimal): DECIMAL.divide,
        **{(span, Decimal): lambda a, b: _resized(a, DECIMAL.divide(ticks(a), b)) for span in _SPANS},
        **{(span, span): lambda a, b: DECIMAL.divide(ticks(a), ticks(b)) for span in _SPANS},
    },
    "**": {(Decimal, Decimal): lambda a, b: DECIMAL.power(a, b) if a or b > 0 else None if b else Decimal(1)},
}


def calculate(symbol: str, a: Value, b: Value, run: Run) -> Value:
    operation = OPERATIONS[symbol].get((type(a), type(b)))
    if operation is None:
        return None
    if type(a) is str:
        run.make_text(len(a) + len(b))
    else:
        run.spend(SLOW_STEPS if symbol == "**" else 3)
    try:
        return operation(a, b)
    except (DivisionByZero, InvalidOperation):
        return None
