"""A tally holds counts of what a group of rules tests, which can be merged and undone exactly."""

from collections.abc import Callable
from functools import partial
from math import floor, inf
from typing import NamedTuple

from kbstore.rules import Condition, Interval, Kind, in_range
from kbstore.rules.conditions import intervals_of

_UNIT = 2**256  # Sums are whole numbers of its inverse, so they do not depend on their order.
_DIGITS = 6
_NONE = 0, 0, 0


Sums = tuple[int, int, int]
"""These are the sums of the lower ends and of the upper ends, and the count of tests with a fractional end."""


class Entry(NamedTuple):
    """An entry is what one condition adds to a tally."""

    attribute: str
    label: str
    """This is the condition's signature or, where numbers are averaged, its form."""
    sums: Sums | None = None


class Tally:
    __slots__ = ("labels", "size", "sums", "tested")

    def __init__(self) -> None:
        self.size = 0
        self.tested: dict[str, int] = {}
        """This says how many rules test each attribute."""
        self.labels: dict[str, dict[str, int]] = {}
        """This counts, for each attribute, the conditions that have each label."""
        self.sums: dict[tuple[str, str], Sums] = {}
        """These are the sums for each attribute and form of test."""

    def merge(self, other: "Tally", sign: int = 1) -> None:
        """Count in a group of other rules or, with -1, count out some of its own."""
        self.size += sign * other.size
        for name, theirs in other.labels.items():
            ours = self.labels.get(name)
            if ours is None:
                self.tested[name], self.labels[name] = other.tested[name], theirs.copy()
                continue
            self.tested[name] += sign * other.tested[name]
            for label, count in theirs.items():
                ours[label] = left = ours.get(label, 0) + sign * count
                if not left:
                    del ours[label]
            if not ours:
                del self.labels[name], self.tested[name]
        for form, sums in other.sums.items():
            self.add_ends(form, sums, sign)

    def add_ends(self, form: tuple[str, str], sums: Sums, sign: int = 1) -> None:
        lows, highs, fractional = self.sums.get(form, _NONE)
        self.sums[form] = lows + sign * sums[0], highs + sign * sums[1], fractional + sign * sums[2]


def averaged(condition: Condition) -> Entry | None:
    """Return the entry of a numeric test for one number or one interval.

    Its form says how the interval ends: closed, open or, with an angle, not at all. No signature looks like one.
    """
    intervals = intervals_of(condition)
    if len(intervals) != 1 or len(condition.values) > 1 or condition.negated or condition.missing:
        return None
    low, high, low_closed, high_closed = intervals[0]
    opening = "<" if low == -inf else "(["[low_closed]
    closing = ">" if high == inf else ")]"[high_closed]
    ends = _whole(low), _whole(high)
    return Entry(condition.attribute, opening + closing, (*ends, any(end % _UNIT for end in ends)))


def mean(tally: Tally, name: str, form: str, rounded: bool, kind: Kind) -> Condition:
    """Return the test whose ends are the means of those with this form. If `rounded`, whole ends stay whole."""
    count = tally.labels[name][form]
    lows, highs, fractional = tally.sums[name, form]
    low = -inf if form[0] == "<" else lows / (count * _UNIT)
    high = inf if form[1] == ">" else highs / (count * _UNIT)
    shorten: Callable[[float], float] = partial(round, ndigits=0) if rounded and not fractional else _short
    if kind.is_discrete:
        low, high = (end if abs(end) == inf else floor(end + 0.5) for end in (low, high))
    elif shorten(low) < shorten(high) or low == high:
        low, high = shorten(low), shorten(high)
    return in_range(name, [Interval(low, high, form[0] == "[", form[1] == "]")], kind=kind)


def _whole(number: float) -> int:
    if abs(number) == inf:
        return 0
    numerator, denominator = number.as_integer_ratio()
    return numerator * _UNIT // denominator


def _short(number: float) -> float:
    """A long tail is cut to six digits. A number that someone may have typed stays as it is."""
    if float(f"{number:.12g}") == number:
        return number
    return round(number, 0) if abs(number) >= 10**_DIGITS else float(f"{number:.{_DIGITS}g}")
