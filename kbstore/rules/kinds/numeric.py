"""Finite numbers, whole or not.

An undeclared kind follows the rules as they are edited, and a number keeps its spelling meanwhile: `250.10` equals
`250.1` only while its attribute is numeric.
"""

from collections.abc import Collection
from itertools import count
from math import ceil, floor, inf, isfinite, nextafter

from kbstore.errors import InputError
from kbstore.rules.amounts import parse_amount
from kbstore.rules.intervals import Interval
from kbstore.rules.kinds.kind import Context, Kind
from kbstore.rules.values import NUMBER, Spelt, Value, parse_number, quote


class Numeric(Kind):
    is_ordered = is_number = True
    noun = "a number"
    literal = NUMBER
    ready_types = frozenset[type]({int, float, Spelt})
    ready_dtypes = "iuf"

    def has(self, value: Value) -> bool:
        return isinstance(value, int | float) and not isinstance(value, bool)

    def parse(self, value: Value, name: str) -> float:
        number = parse_number(value) if isinstance(value, str) else value
        if not isinstance(number, int | float) or isinstance(number, bool) or not abs(number) < inf:
            raise InputError(f"{quote(name)} is {self}, and {quote(value)} is not {self.noun}")
        return number

    def _read(self, fact: Value, context: Context) -> Value:
        if isinstance(fact, str | bool) and (word := str(fact).lower()) in ("true", "false"):
            fact = int(word == "true") if context.is_indicator else fact
        if isinstance(fact, str) and parse_number(fact) is None:
            if (amount := parse_amount(fact)) is not None:
                fact = amount
            elif context.admits_words:
                return fact
        return self.parse(fact, context.name)

    def other(self, known: Collection[Value]) -> Value:
        return next(number for number in count() if number not in known)

    def place(self, value: Value) -> float | None:
        return value if isinstance(value, int | float) else None  # A word may have been admitted as a fact.

    def example(self, span: Interval) -> Value | None:
        low, high = span.low, span.high
        middle = low / 2 + high / 2
        rounded = [round(middle), *(round(middle, n) for n in range(1, 7))] if isfinite(middle) else []
        plain = low, high, *rounded, low + 1, high - 1, 0, middle
        return next(filter(span.holds, (*plain, *self.ends(span))), None)

    def example_at_edge(self, span: Interval) -> Value | None:
        low, high = span.low, span.high
        middle = low / 2 + high / 2
        if low == -inf:
            plain = [0] if high == inf else [high, ceil(high) - 1, nextafter(high, low)]
        else:
            plain = [int(low) if low == int(low) else low, floor(low) + 1, round(middle, 6), middle]
        return next(filter(span.holds, plain), None)
