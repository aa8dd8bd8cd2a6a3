"""What the kinds share whose places are whole numbers, with nothing between one and the next."""

from collections.abc import Collection, Iterable
from itertools import count
from math import ceil, floor, inf

from kbstore.rules.intervals import Interval, Intervals, union
from kbstore.rules.kinds.kind import Kind
from kbstore.rules.values import Value


class Discrete(Kind):
    is_ordered = is_discrete = True
    origin = 0
    """The place of the example that serves where any value would."""

    def other(self, known: Collection[Value]) -> Value:
        return next(value for value in map(self.value_at, count(self.origin)) if value not in known)

    def step(self, place: float, towards: float) -> float:
        if isinstance(place, float) and abs(place) >= 2**53:
            return super().step(place, towards)  # Out here, floats lie further apart than whole numbers.
        return floor(place) + 1 if towards > place else ceil(place) - 1

    def example_at_edge(self, span: Interval) -> Value | None:
        if (span.low, span.high) == (-inf, inf):
            return self.value_at(self.origin)
        return Kind.example_at_edge(self, span)

    example = example_at_edge

    def plainest(self, spans: Iterable[Interval]) -> Intervals:
        ends = [(span, *self.ends(span)) for span in spans]
        # Each runs up to the next value, so that neighbours join.
        joined = union(
            Interval(-inf if span.low == -inf else first, inf if span.high == inf else last + 1, True)
            for span, first, last in ends
            if first <= last
        )
        return union(Interval(low, high - 1, True, True) for low, high, _, _ in joined)
