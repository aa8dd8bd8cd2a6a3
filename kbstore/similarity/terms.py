"""The distance sees a premise as one term for each attribute that it tests."""

from collections.abc import Hashable, Sequence
from math import inf, nan
from typing import NamedTuple

from kbstore.rules import Condition, Rule
from kbstore.rules.conditions import by_attribute, intervals_of, joint_intervals


class Several(NamedTuple):
    """These are all tests of one rule on an attribute that can hold several values."""

    attribute: str
    signature: str
    conditions: tuple[Condition, ...]


Term = Condition | Several


def terms_of(rule: Rule) -> Sequence[Term]:
    conditions = rule.conditions
    if len({condition.attribute for condition in conditions}) == len(conditions):
        return conditions
    groups = by_attribute(sorted(conditions, key=lambda condition: condition.signature))
    return [
        tests[0] if len(tests) == 1 else Several(name, " AND ".join(t.signature for t in tests), tests)
        for name, tests in groups.items()
    ]


def named_values(term: Term) -> tuple[frozenset[Hashable], bool]:
    """Return what a symbolic term names, and whether it accepts everything else instead. None is "missing"."""
    if not isinstance(term, Several) and not (term.negated or term.missing):
        return term.values, False
    tests = term.conditions if isinstance(term, Several) else (term,)
    refused = {value for test in tests if test.negated for value in test.values}
    if all(test.negated for test in tests):
        return frozenset(refused if all(test.missing for test in tests) else {*refused, None}), True
    wanted: set[Hashable] = {("not", value) for value in refused}
    for test in tests:
        if not test.negated:
            wanted.update(test.values, [None] * test.missing)
    return frozenset(wanted), False


class Extent(NamedTuple):
    """These are the outer ends of what a numeric term accepts. They are NaN if it accepts no number."""

    low: float
    high: float
    has_holes: bool
    """This says whether it is in several pieces, of which "missing" may be one."""


def extent(term: Term) -> Extent:
    if isinstance(term, Several):
        accepted, missing = joint_intervals(term.conditions), all(test.missing for test in term.conditions)
    else:
        accepted, missing = intervals_of(term), term.missing
    if not accepted:
        return Extent(nan, nan, False)
    return Extent(accepted[0].low, accepted[-1].high, len(accepted) + missing > 1)


class Span(NamedTuple):
    """A span is the range by which a numeric attribute's differences are divided."""

    low: float = inf
    high: float = -inf

    @property
    def half(self) -> float:
        """This is half of the width, since the whole may overflow."""
        return max(self.high / 2 - self.low / 2, 0.0)

    def stretch(self, other: "Span") -> float:
        """Say how unlike two widths are, from 0 to 1."""
        narrow, wide = sorted([self.half, other.half])
        return 1 - narrow / wide if wide else 0.0
