"""A premise as the distance sees it: one term for each attribute that it tests."""

from collections.abc import Hashable, Sequence
from functools import reduce
from math import inf, nan
from typing import NamedTuple

from kbstore.rules import Condition, InRange, NoneOf, OneOf, Rule, intervals
from kbstore.rules.conditions import intervals_of


class Several(NamedTuple):
    """All tests of one rule on an attribute that can hold several values."""

    attribute: str
    signature: str
    conditions: tuple[Condition, ...]


Term = Condition | Several


def terms_of(rule: Rule) -> Sequence[Term]:
    conditions = rule.conditions
    if len({condition.attribute for condition in conditions}) == len(conditions):
        return conditions
    by_attribute: dict[str, list[Condition]] = {}
    for condition in sorted(conditions, key=lambda condition: condition.signature):
        by_attribute.setdefault(condition.attribute, []).append(condition)
    return [
        tests[0] if len(tests) == 1 else Several(name, " AND ".join(t.signature for t in tests), tuple(tests))
        for name, tests in by_attribute.items()
    ]


def named_values(term: Term) -> tuple[frozenset[Hashable], bool]:
    """What a symbolic term names, and whether it accepts everything else instead. None is "missing"."""
    if isinstance(term, OneOf):
        return term.values, False
    tests = term.conditions if isinstance(term, Several) else (term,)
    refused = {value for test in tests if isinstance(test, NoneOf) for value in test.values}
    if all(isinstance(test, NoneOf) for test in tests):
        return frozenset({*refused, None}), True
    wanted: set[Hashable] = {("not", value) for value in refused}
    for test in tests:
        if not isinstance(test, NoneOf):
            wanted.update(test.values if isinstance(test, OneOf) else (None,))
    return frozenset(wanted), False


class Extent(NamedTuple):
    """The outer ends of what a numeric term accepts. They are NaN if it accepts no number."""

    low: float
    high: float
    has_holes: bool


def extent(term: Term) -> Extent:
    if isinstance(term, InRange):
        accepted = term.intervals
    elif isinstance(term, Several):
        each = [intervals_of(condition) for condition in term.conditions]
        accepted = reduce(intervals.intersection, each) or intervals.union(i for one in each for i in one)
    else:
        accepted = intervals_of(term)
    return (
        Extent(accepted[0].low, accepted[-1].high, len(accepted) > 1) if accepted else Extent(nan, nan, False)
    )


class Span(NamedTuple):
    """The range by which a numeric attribute's differences are divided."""

    low: float = inf
    high: float = -inf

    @property
    def half(self) -> float:
        """Half of the width, since the whole may overflow."""
        return max(self.high / 2 - self.low / 2, 0.0)

    def stretch(self, other: "Span") -> float:
        """How unlike two widths are, from 0 to 1."""
        narrow, wide = sorted([self.half, other.half])
        return 1 - narrow / wide if wide else 0.0
