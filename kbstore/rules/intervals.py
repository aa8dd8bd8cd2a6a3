"""Sets of numbers, as sorted unions of disjoint intervals."""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from kbstore.rules.values import canonical


class Interval(NamedTuple):
    low: float = -inf
    high: float = inf
    low_closed: bool = False
    high_closed: bool = False

    @classmethod
    def point(cls, number: float) -> "Interval":
        return cls(number, number, True, True)

    @classmethod
    def compared(cls, operator: str, number: float) -> "Interval":
        """The numbers that are `<`, `<=`, `>` or `>=` the given one."""
        closed = operator.endswith("=")
        return cls(high=number, high_closed=closed) if operator[0] == "<" else cls(number, low_closed=closed)

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and not (self.low_closed and self.high_closed))

    @property
    def is_point(self) -> bool:
        return self.low == self.high

    @property
    def is_plain(self) -> bool:
        """Whether it is in canonical form, and neither a point nor everything."""
        low, high, low_closed, high_closed = self
        if low == -inf:
            return low < high < inf and not low_closed
        return low < high and (high < inf or not high_closed)

    def holds(self, number: float) -> bool:
        above = self.low < number or (self.low_closed and self.low == number)
        return above and (number < self.high or (self.high_closed and self.high == number))

    def within(self, other: "Interval") -> "Interval":
        """The part that the two share, which may be empty."""
        low, high, low_closed, high_closed = self
        start, end, start_closed, end_closed = other
        if start > low or (start == low and low_closed and not start_closed):
            low, low_closed = start, start_closed
        if end < high or (end == high and high_closed and not end_closed):
            high, high_closed = end, end_closed
        return Interval(low, high, low_closed, high_closed)

    def text(self, spell: Callable[[float], str] = canonical) -> str:
        opening, closing = "[" if self.low_closed else "(", "]" if self.high_closed else ")"
        return f"{opening}{spell(self.low)}..{spell(self.high)}{closing}"

    def __str__(self) -> str:
        return self.text()


Intervals = tuple[Interval, ...]


def union(intervals: Iterable[Interval]) -> Intervals:
    """The canonical form: no empty interval, no closed infinity, and none that touch."""
    merged: list[Interval] = []
    for low, high, low_closed, high_closed in sorted(intervals, key=lambda i: (i.low, not i.low_closed)):
        interval = Interval(low, high, low_closed and low != -inf, high_closed and high != inf)
        if interval.is_empty:
            continue
        last = merged[-1] if merged else None
        if last is None or last.high < low or (last.high == low and not (last.high_closed or low_closed)):
            merged.append(interval)
        elif (high, interval.high_closed) > (last.high, last.high_closed):
            merged[-1] = last._replace(high=high, high_closed=interval.high_closed)
    return tuple(merged)


def complement(intervals: Intervals) -> Intervals:
    """Everything outside a canonical union."""
    gaps = []
    low, low_closed = -inf, False
    for interval in intervals:
        gaps.append(Interval(low, interval.low, low_closed, not interval.low_closed))
        low, low_closed = interval.high, not interval.high_closed
    return union([*gaps, Interval(low, inf, low_closed)])


def intersection(first: Intervals, second: Intervals) -> Intervals:
    return complement(union(complement(first) + complement(second)))
