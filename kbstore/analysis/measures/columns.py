"""Rules are seen one attribute at a time, so that a measure compares each pair of distinct tests only once.

Outside the default `gower`, a test such as `colour != red` is the set of all other values that the base
names, and one more for all that it does not. A numeric test stands at its centre, which is the mean of its
ends. An open end, as in `size > 6`, stops at the furthest number that the base tests. `IS MISSING` is a value
of its own, and lies the whole range away from any number.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isfinite, nan

import numpy as np
from numpy.typing import NDArray

from kbstore.analysis.measures import Floats, Integers
from kbstore.rules import Condition, Kind, Rule, RuleBase, Value
from kbstore.rules.conditions import by_attribute, intervals_of, joint_intervals
from kbstore.rules.intervals import Intervals

Test = tuple[Condition, ...]
"""A test is all that one rule asks of one attribute: nearly always a single condition."""

# No value can hold a NUL, so these two clash with none.
_MISSING = "\0missing"
_UNNAMED = "\0any other value"


@dataclass(frozen=True)
class Column:
    """A column holds the tests on one attribute in a fixed list of rules, which no edit patches."""

    tests: list[Test]
    """These are the distinct tests."""
    rows: Integers
    """These rules test the attribute."""
    codes: Integers
    """This says which test each of those makes."""


def columns(rules: Sequence[Rule]) -> dict[str, Column]:
    """Return each attribute's column, in the order of their names."""
    made: defaultdict[str, dict[int, Test]] = defaultdict(dict)
    for row, rule in enumerate(rules):
        for name, test in by_attribute(rule.conditions).items():
            made[name][row] = tuple(sorted(test, key=lambda c: c.signature)) if test[1:] else test
    return {name: _column(made[name]) for name in sorted(made)}


def _column(tests: dict[int, Test]) -> Column:
    distinct: dict[Test, int] = {}
    codes = [distinct.setdefault(test, len(distinct)) for test in tests.values()]
    return Column(list(distinct), np.array(list(tests)), np.array(codes))


class Domain:
    """A domain says how the whole base uses one attribute."""

    def __init__(self, base: RuleBase, name: str, column: Column) -> None:
        self.name, self.rules = name, len(base)
        self.kind = base.attributes[name].kind
        self.numeric = numeric = self.kind.is_ordered
        self.uses = len(column.rows)
        conditions = [condition for test in column.tests for condition in test]
        self.named = frozenset(v for c in conditions for v in c.values)
        self.counts: Counter[Value] = Counter()
        """This says how many rules accept each symbolic value."""
        if not numeric:
            for test, count in zip(column.tests, np.bincount(column.codes).tolist(), strict=True):
                self.counts.update(dict.fromkeys(self.values(test), count))
        ends = [float(end) for c in conditions if numeric for i in intervals_of(c) for end in i[:2]]
        self.low = min(filter(isfinite, ends), default=0.0)
        self.high = max(filter(isfinite, ends), default=0.0)
        self.span = self.high - self.low or 1.0

    def values(self, test: Test) -> frozenset[Value]:
        """Return the symbolic values that a test asks for. A complement holds all that it does not rule out."""
        missing = [_MISSING] * all(c.missing for c in test)
        if wanted := [c.values for c in test if c.is_finite and not c.only_missing]:
            return frozenset(missing).union(*wanted)
        if any(c.only_missing for c in test):
            return frozenset({_MISSING})
        return self.named.union([_UNNAMED], missing).difference(*(c.values for c in test))

    def centres(self, tests: Sequence[Test]) -> Floats:
        """Return the mean of each numeric test, with open ends at the base's extremes, or NaN for "is missing"."""

        def centre(intervals: Intervals) -> float:
            ends = [min(max(end, self.low), self.high) for interval in intervals for end in interval[:2]]
            return sum(end / len(ends) for end in ends) if ends else nan

        return np.array([centre(joint_intervals(test)) for test in tests])

    def gaps(self, first: Sequence[Test], second: Sequence[Test]) -> Floats:
        """Say how far apart numeric tests are. "Is missing" is the whole range away from any number."""
        left, right = self.centres(first)[:, None], self.centres(second)
        missing = np.isnan(left), np.isnan(right)
        return np.where(missing[0] | missing[1], self.span * (missing[0] != missing[1]), np.abs(left - right))

    def shared(
        self, first: Sequence[Test], second: Sequence[Test]
    ) -> Iterator[tuple[Value, tuple[Integers, ...]]]:
        """Yield each symbolic value on both sides, with an index of the pairs of tests that share it."""
        left, right = self._holders(first), self._holders(second)
        return ((value, np.ix_(left[value], right[value])) for value in left if value in right)

    def overlap(self, first: Sequence[Test], second: Sequence[Test]) -> NDArray[np.bool_]:
        """Say whether some value passes both tests."""
        if not self.numeric:
            meet = np.zeros((len(first), len(second)), dtype=bool)
            for _, pairs in self.shared(first, second):
                meet[pairs] = True
            return meet
        (left, left_starts), (right, right_starts) = _closed(first, self.kind), _closed(second, self.kind)
        meet = (left[:, :1] <= right[:, 1]) & (right[:, 0] <= left[:, 1:])
        return np.logical_or.reduceat(np.logical_or.reduceat(meet, left_starts), right_starts, axis=1)

    def _holders(self, tests: Sequence[Test]) -> dict[Value, list[int]]:
        holders: dict[Value, list[int]] = {}
        for number, test in enumerate(tests):
            for value in self.values(test):
                holders.setdefault(value, []).append(number)
        return holders


def domains(base: RuleBase) -> dict[str, Domain]:
    return {name: Domain(base, name, column) for name, column in columns(base.rules).items()}


def _closed(tests: Sequence[Test], kind: Kind) -> tuple[Floats, list[int]]:
    """Return every interval with closed ends, and where each test's begin. "Is missing" is the point at infinity."""
    ends: list[tuple[float, float]] = []
    starts = []
    for test in tests:
        starts.append(len(ends))
        spans = list(map(kind.ends, joint_intervals(test)))
        ends += spans + [(inf, inf)] * (not spans or all(c.missing for c in test))
    return np.array(ends, dtype=float), starts


Term = Callable[[Domain, Sequence[Test], Sequence[Test]], Floats]
"""A term is what one attribute adds for each pair of its tests."""


class Comparison:
    """A comparison sets two lists of rules side by side."""

    def __init__(self, known: Mapping[str, Domain], first: Sequence[Rule], second: Sequence[Rule]) -> None:
        self.shape = len(first), len(second)
        self._known = known
        self._left, self._right = columns(first), columns(second)

    def sum_over_shared(self, term: Term) -> Floats:
        total = np.zeros(self.shape)
        for name, left in self._left.items():
            if right := self._right.get(name):
                terms = term(self._known[name], left.tests, right.tests)
                total[np.ix_(left.rows, right.rows)] += terms[np.ix_(left.codes, right.codes)]
        return total

    def weight_of_either(self, weights: Mapping[str, float]) -> Floats:
        """Return the summed weight of the attributes that one rule or the other tests."""
        total = np.zeros(self.shape)
        for _, name, left, right in self._each():
            total += weights.get(name, 1.0) * ((left >= 0)[:, None] | (right >= 0))
        return total

    def each_attribute(
        self, term: Term, alone: Callable[[Domain, Sequence[Test]], Floats | float]
    ) -> Iterator[tuple[str, Floats]]:
        """Yield a term where both rules test an attribute, `alone` where one does, and 0 where neither does."""
        for (first, second), name, left, right in self._each():
            domain = self._known[name]
            terms = np.zeros((len(first) + 1, len(second) + 1))  # The code -1 reads the last row or column.
            terms[:-1, -1], terms[-1, :-1] = alone(domain, first), alone(domain, second)
            if first and second:
                terms[:-1, :-1] = term(domain, first, second)
            yield name, terms[left][:, right]

    def _each(self) -> Iterator[tuple[list[list[Test]], str, Integers, Integers]]:
        for name in sorted({*self._left, *self._right}):
            sides = self._left.get(name), self._right.get(name)
            left, right = (np.full(size, -1) for size in self.shape)
            for codes, column in zip((left, right), sides, strict=True):
                if column:
                    codes[column.rows] = column.codes
            yield [column.tests if column else [] for column in sides], name, left, right


def ratio(part: Floats, whole: Floats, empty: float = 0.0) -> Floats:
    quotient: Floats = np.divide(part, whole, out=np.full(part.shape, empty), where=whole > 0)
    return quotient


def unequal(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
    """This term takes each distinct test as a category."""
    codes = {test: code for code, test in enumerate(second)}
    return np.not_equal.outer([codes.get(test, -1) for test in first], range(len(second))).astype(float)
