"""The test that a rule makes on an attribute, in one normal form, and the algebra of such tests.

`OR MISSING` goes with all the tests on its attribute that stand just before it, and never reaches another attribute.
It is refused where it could have no effect, because another test on that attribute needs a value.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from math import inf

from kbstore.rules import intervals as numbers
from kbstore.rules.formulas import Computed
from kbstore.rules.frozen import quickly_built
from kbstore.rules.intervals import Interval, Intervals
from kbstore.rules.kinds import Kind
from kbstore.rules.values import Value, canonical, in_order, quote

_NO_VALUES = frozenset[Value]()


@quickly_built
@dataclass(frozen=True, slots=True)
class Condition:
    """A test that accepts some values of an attribute, and perhaps its absence.

    It accepts the named `values`, or all others if it is `negated`, or else some `intervals`. An attribute
    with several values passes if any is accepted, but fails a negated test if any is named. So `x IS KNOWN`
    is `Condition("x", negated=True)`, and `x IS MISSING` is `Condition("x", missing=True)`.
    """

    attribute: str
    values: frozenset[Value] = _NO_VALUES
    negated: bool = False
    missing: bool = False
    intervals: Intervals = ()
    """They are never mere points, nor all but some points. `in_range` sees to that."""
    kind: Kind = field(default=Kind.NUMERIC, compare=False, repr=False)
    """The kind on whose number line the intervals lie."""
    repeats: tuple[Value, ...] = field(default=(), compare=False, repr=False)
    """Its author listed these values again. That changes no answer, but another value was often meant."""
    _text: str = field(default="", init=False, compare=False, repr=False)
    _signature: str = field(default="", init=False, compare=False, repr=False)

    def holds(self, known: Collection[Value]) -> bool:
        """Whether an attribute passes, given all the values that it has: none when it is unknown."""
        if not known:
            return self.missing
        if self.intervals:
            return any(
                p is not None and i.holds(p) for p in map(self.kind.place, known) for i in self.intervals
            )
        return self.values.isdisjoint(known) == self.negated

    @property
    def is_finite(self) -> bool:
        """Whether it accepts no values but those that it names."""
        return not (self.negated or self.intervals)

    @property
    def only_missing(self) -> bool:
        """Whether it is `IS MISSING`."""
        return self.missing and self.is_finite and not self.values

    @property
    def text(self) -> str:
        """The condition as rule text, with numbers as their author spelt them."""
        if not self._text:
            name = quote(self.attribute)
            text = (
                f"{name} IS MISSING"
                if self.only_missing
                else self._spelt(name) + " OR MISSING" * self.missing
            )
            object.__setattr__(self, "_text", text)
        return self._text

    @property
    def signature(self) -> str:
        """A text that is the same for all equal conditions, in every process."""
        if not self._signature:
            same = self
            if self.values and not self._is_bare:
                plain = frozenset(v if isinstance(v, str) else canonical(v) for v in self.values)
                same = Condition(self.attribute, plain, self.negated, self.missing)
            object.__setattr__(self, "_signature", same.text)
        return self._signature

    @property
    def _is_bare(self) -> bool:
        """Whether it is an expression that must be true, which needs no `= true`."""
        is_true = len(self.values) == 1 and next(iter(self.values)) is True
        return is_true and not self.negated and isinstance(self.attribute, Computed)

    def _spelt(self, name: str) -> str:
        if self._is_bare:
            return name
        if len(self.intervals) == 1:
            low, high, low_closed, high_closed = self.intervals[0]
            spell = self.kind.spell_place
            above = f"{name} {'>=' if low_closed else '>'} {spell(low)}" if abs(low) != inf else ""
            below = f"{name} {'<=' if high_closed else '<'} {spell(high)}" if abs(high) != inf else ""
            if not (above and below):
                return above or below
            if not self.missing:
                return f"{above} AND {below}"
            return f"{name} IN {self.intervals[0].text(spell)}"
        spans = [
            self.kind.spell_place(i.low) if i.is_point else i.text(self.kind.spell_place)
            for i in self.intervals
        ]
        members = in_order([*self.values, *(value for value in self.repeats if value in self.values)])
        listed = ", ".join(spans or map(quote, members))
        if len(members) == 1:
            return f"{name} {'!=' if self.negated else '='} {listed}"
        if self.negated:
            return f"{name} NOT IN ({listed})" if self.values else f"{name} IS KNOWN"
        return f"{name} IN ({listed})"

    def __str__(self) -> str:
        return self.text


def equals(attribute: str, value: Value) -> Condition:
    """Make the condition `attribute = value`."""
    return Condition(attribute, frozenset((value,)))


def among(attribute: str, values: Sequence[Value], negated: bool = False, missing: bool = False) -> Condition:
    """The test for a list as its author wrote it."""
    members = frozenset(values)
    counts = Counter((type(v) is bool, v) for v in values) if len(members) < len(values) else {}
    repeats = tuple(in_order([value for (_, value), count in counts.items() if count > 1]))
    return Condition(attribute, members, negated, missing, repeats=repeats)


def in_range(
    attribute: str, intervals: Iterable[Interval], missing: bool = False, kind: Kind = Kind.NUMERIC
) -> Condition:
    """The normal form of the test for some numbers: a set of points, or all but some, where it is that."""
    inside = tuple(intervals)
    if len(inside) == 1 and not kind.is_discrete and inside[0].is_plain:
        return Condition(attribute, _NO_VALUES, False, missing, inside, kind)
    inside = numbers.union(inside)
    if kind.is_discrete:
        inside = tuple(interval for interval in inside if not kind.is_empty(interval))
    if all(interval.is_point for interval in inside):
        return Condition(attribute, frozenset(kind.value_at(i.low) for i in inside), missing=missing)
    if inside[0].low == -inf and inside[-1].high == inf:
        outside = numbers.complement(inside)
        if all(interval.is_point for interval in outside):
            return Condition(
                attribute, frozenset(kind.value_at(i.low) for i in outside), negated=True, missing=missing
            )
    return Condition(attribute, missing=missing, intervals=inside, kind=kind)


def is_negative(condition: Condition) -> bool:
    """Whether a further fact can make a test that held fail."""
    return bool(condition.values) if condition.negated else condition.missing


def intervals_of(condition: Condition) -> Intervals:
    """The numbers that a test on an ordered attribute accepts."""
    if condition.intervals:
        return condition.intervals
    places = (v if isinstance(v, int | float) else Kind.of(v).place(v) for v in condition.values)
    points = numbers.union(Interval.point(place) for place in places if place is not None)
    return numbers.complement(points) if condition.negated else points


def joint_intervals(conditions: Iterable[Condition]) -> Intervals:
    """The numbers that all the tests accept or, if only several values can pass them, that any does."""
    each = list(map(intervals_of, conditions))
    return reduce(numbers.intersection, each) or numbers.union(i for one in each for i in one)


def by_attribute(conditions: Iterable[Condition]) -> dict[str, tuple[Condition, ...]]:
    tests: dict[str, tuple[Condition, ...]] = {}
    for condition in conditions:
        name = condition.attribute
        tests[name] = (*tests[name], condition) if name in tests else (condition,)
    return tests


def both(first: Condition, second: Condition) -> Condition | None:
    """The one test that equals two on an attribute with a single value, or None if nothing passes both."""
    name, missing = first.attribute, first.missing and second.missing
    if len(first.intervals) == len(second.intervals) == 1:
        shared = first.intervals[0].within(second.intervals[0])  # By far the commonest case.
        if shared.low < shared.high and not first.kind.is_discrete:
            return Condition(name, first.values, False, missing, (shared,), first.kind)
    if first.is_finite:
        merged = Condition(name, frozenset(v for v in first.values if second.holds((v,))), missing=missing)
    elif second.is_finite:
        return both(second, first)
    elif first.negated and second.negated:
        return Condition(name, first.values | second.values, negated=True, missing=missing)
    else:
        inside = numbers.intersection(intervals_of(first), intervals_of(second))
        merged = in_range(name, inside, missing, (first if first.intervals else second).kind)
    return merged if missing or merged.values or not merged.is_finite else None


def opposite(condition: Condition) -> Condition:
    """The test that an attribute with at most one value passes exactly when it fails this one."""
    name, missing = condition.attribute, not condition.missing
    if condition.intervals:
        return in_range(name, numbers.complement(condition.intervals), missing, condition.kind)
    return Condition(name, condition.values, not condition.negated, missing)


def either(first: Condition, second: Condition) -> Condition:
    """The one test that an attribute with at most one value passes when it passes one of two."""
    name, missing = first.attribute, first.missing or second.missing
    if first.negated or second.negated:
        return opposite(both(opposite(first), opposite(second)) or Condition(name))
    if first.is_finite and second.is_finite:
        return Condition(name, first.values | second.values, missing=missing)
    kind = (first if first.intervals else second).kind
    return in_range(name, intervals_of(first) + intervals_of(second), missing, kind)


def implies(first: Condition, second: Condition) -> bool:
    """Whether every single value that passes the first test passes the second."""
    return both(first, opposite(second)) is None
