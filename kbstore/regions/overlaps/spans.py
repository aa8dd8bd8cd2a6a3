"""Every condition becomes stretches of one number line, so that one comparison serves all kinds of test."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from math import inf, nextafter
from operator import itemgetter

from kbstore.rules import Attribute, Condition, Interval, Value, intervals

Spans = tuple[tuple[float, float], ...]
"""These are closed stretches, sorted and apart. Infinity stands for a missing value."""

_LOW, _HIGH = itemgetter(0), itemgetter(1)
_LARGEST = sys.float_info.max
KNOWN: Spans = ((-_LARGEST, _LARGEST),)
MISSING: Spans = ((inf, inf),)


class Line:
    """This places an attribute's values. The room between symbols stands for values that no rule names."""

    def __init__(self, attribute: Attribute) -> None:
        self._attribute = attribute
        self._symbols: dict[Value, float] = {}

    def place(self, value: Value) -> float:
        if (place := self._attribute.kind.place(value)) is not None:
            return float(place)
        return self._symbols.setdefault(value, float(len(self._symbols)))

    def spans(self, condition: Condition) -> Spans:
        return self._accepted(condition) + MISSING * (condition.missing and not self._attribute.required)

    def points(self, values: Iterable[Value]) -> Spans:
        return tuple(self._stretch(place, place) for place in sorted(set(map(self.place, values))))

    def _accepted(self, condition: Condition) -> Spans:
        if condition.is_finite:
            return self.points(condition.values)
        if declared := [value for value in domain(self._attribute) if condition.holds((value,))]:
            return self.points(declared)
        accepted = condition.intervals or intervals.complement(
            intervals.union(Interval.point(self.place(value)) for value in condition.values)
        )
        if self._attribute.range:
            accepted = intervals.intersection(accepted, (self._attribute.range,)) or accepted
        ends = map(self._attribute.kind.ends, accepted)
        return tuple(self._stretch(first, last) for first, last in ends if first <= last)

    def _stretch(self, first: float, last: float) -> tuple[float, float]:
        """It runs up to the next value, so that 4 and 5 leave no gap among whole numbers."""
        return float(first), nextafter(self._attribute.kind.step(float(last), inf), -inf)


def domain(attribute: Attribute) -> tuple[Value, ...]:
    """Return all the values that an attribute can take, or none if they are not listed."""
    return attribute.values or attribute.kind.all_values[::-1]


def common(first: Spans, second: Spans) -> Spans:
    few, many = sorted((first, second), key=len)
    found: list[tuple[float, float]] = []
    for low, high in few:
        met = list(many[bisect_left(many, low, key=_HIGH) : bisect_right(many, high, key=_LOW)])
        if met:
            met[0] = max(met[0][0], low), met[0][1]
            met[-1] = met[-1][0], min(met[-1][1], high)
            found += met
    return tuple(found)


def outside(spans: Spans) -> Spans:
    gaps = []
    start = -_LARGEST
    for low, high in spans:
        if start < low:
            gaps.append((start, nextafter(low, -inf)))
        start = nextafter(high, inf)
    return tuple(gaps) if spans and spans[-1][1] == inf else (*gaps, (start, inf))
