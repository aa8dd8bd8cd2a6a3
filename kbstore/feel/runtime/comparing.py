"""Equality, order and membership, in three-valued logic: None is "unknown"."""

import operator
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

from kbstore.feel.runtime import temporal
from kbstore.feel.runtime.run import SIZED, Run
from kbstore.feel.runtime.values import DECIMAL, Months, Range, Value

ORDERS: dict[str, Callable[[Value, Value], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PLAINLY_ORDERED = frozenset({Decimal, str, date, timedelta, Months})


def any_of(values: Iterable[Value], decisive: bool = True) -> bool | None:
    """The `or` of some values, or their `and` if false is decisive."""
    result: bool | None = not decisive
    for value in values:
        if type(value) is not bool:
            result = None
        elif value == decisive:
            return decisive
    return result


def all_of(values: Iterable[Value]) -> bool | None:
    return any_of(values, decisive=False)


def negate(value: Value) -> bool | None:
    return not value if type(value) is bool else None


def order(a: Value, b: Value) -> int | None:
    """-1, 0 or 1 as `a` is less, the same or more; None if the two have no order."""
    if type(a) is type(b) and type(a) in _PLAINLY_ORDERED:
        return -1 if a < b else 1 if a > b else 0
    if type(a) is time and type(b) is time:
        a, b = temporal.on_a_day(a), temporal.on_a_day(b)
    elif type(a) is date and type(b) is datetime:
        a = temporal.midnight(a, b.tzinfo and UTC)
    elif type(a) is datetime and type(b) is date:
        b = temporal.midnight(b, a.tzinfo and UTC)
    elif type(a) is not datetime or type(b) is not datetime:
        return None
    return order(temporal.between(a, b), timedelta())


def equal(a: Value, b: Value) -> bool | None:
    """Whether two values are equal. Null equals only null; other values of different types are not comparable."""
    if a is None or b is None:
        return a is b
    kind = type(a)
    if kind in (datetime, time) or kind is not type(b):
        sign = order(a, b)
        return None if sign is None else sign == 0
    if kind is list:
        return len(a) == len(b) and all_of(map(equal, a, b))
    if kind is dict:
        return a.keys() == b.keys() and all_of(equal(a[key], b[key]) for key in a)
    return identity(a) == identity(b) if kind is Range else bool(a == b)


def identity(value: Value) -> object:
    """A key that equal values share, so that duplicates are found by hashing."""
    kind = type(value)
    if kind is list:
        return kind, tuple(map(identity, value))
    if kind is dict:
        return kind, frozenset((key, identity(part)) for key, part in value.items())
    if kind is Range:
        return (
            identity(value.start),
            identity(value.end),
            value.start_included,
            value.end_included,
            value.operator,
        )
    if kind in (time, datetime):
        moment = temporal.on_a_day(value) if kind is time else value
        epoch = temporal.midnight(date.min, moment.tzinfo and UTC)
        return kind, moment.tzinfo is None, temporal.between(moment, epoch)
    # Numbers that share a hash are easy to write, and would make a set slow; their text hashes well.
    return kind, DECIMAL.normalize(value).to_eng_string() if kind is Decimal and value else value


def compare(symbol: str, a: Value, b: Value, run: Run) -> bool | None:
    """What one of the six comparison operators gives."""
    if type(a) in SIZED:
        run.weigh(a)
    if (a is None or b is None) and type(a) is not Range:
        return None if symbol in ORDERS else (a is b) == (symbol == "=")
    if symbol in ORDERS:
        sign = order(a, b)
        return None if sign is None else ORDERS[symbol](sign, 0)
    if type(a) is Range:
        run.weigh(b)
    return equal(a, b) if symbol == "=" else negate(equal(a, b))


def within(value: Value, span: Range, run: Run) -> bool | None:
    if span.operator:
        return compare(span.operator, value, span.operand, run)
    above = compare(">=" if span.start_included else ">", value, span.start, run)
    below = compare("<=" if span.end_included else "<", value, span.end, run)
    return None if above is None or below is None else above and below


def satisfies(value: Value, test: Value, run: Run) -> bool | None:
    """What `value in test` gives: the test is a range, a list of values and ranges, or one value."""
    if type(test) is Range:
        return within(value, test, run)
    if type(test) is not list:
        return compare("=", value, test, run)
    run.spend(2 * len(test))
    for item in test:
        if within(value, item, run) if type(item) is Range else compare("=", value, item, run):
            return True
    return compare("=", value, test, run) is True
