"""This module finds facts that pass a set of conditions."""

from collections.abc import Mapping, Sequence

from kbstore.regions.overlaps.spans import domain
from kbstore.rules import Attribute, Condition, Interval, RuleBase, Value
from kbstore.rules.conditions import both, intervals_of
from kbstore.rules.intervals import intersection
from kbstore.rules.values import in_order

Tests = Mapping[str, tuple[Condition, ...]]
"""These are conditions that must all hold, by attribute."""
Case = dict[str, Value | list[Value]]


def takes_many(attribute: Attribute) -> bool:
    """Say whether several values at once are right, rather than a conflict."""
    return attribute.many or attribute.policy.collects


def joined(base: RuleBase, first: Tests, second: Tests) -> Tests | None:
    """Return both sets of tests, or None if they contradict each other."""
    shared = {}
    for name in first.keys() & second.keys():
        if (ours := first[name]) != (theirs := second[name]):
            attribute = base.attributes[name]
            many = takes_many(attribute)
            # Most joins fail, and nearly all of those on two plain tests.
            a, b = ours[0], theirs[0]
            if (
                not (many or a.missing or a.negated or b.negated)
                and a.values
                and b.values
                and a.values.isdisjoint(b.values)
            ):
                return None
            shared[name] = tuple(dict.fromkeys(ours + theirs))
            if passing(attribute, shared[name], many) is None:
                return None
    return {**first, **second, **shared}


def case_for(base: RuleBase, tests: Tests) -> Case | None:
    """Return inputs that pass the tests, and all that are required. What rules conclude is left for them to derive."""
    case: Case = {}
    attributes, concluded = base.attributes, base.usage.concluded
    for name in sorted({*tests, *base.required}):
        if name not in concluded:
            attribute = attributes[name]
            values = passing(attribute, tests.get(name, ()), attribute.many)
            if values is None:
                return None
            if values:
                case[name] = values if len(values) > 1 else values[0]
    return case


def passing(attribute: Attribute, tests: Sequence[Condition], many: bool) -> list[Value] | None:
    """Return values that pass all the tests on one attribute: none for "missing", and None if that cannot be."""
    if len(tests) == 1 and len(tests[0].values) == 1 and not tests[0].negated:
        return list(tests[0].values)
    if attribute.required:
        tests = [*tests, Condition(attribute.name, negated=True)]
    if all(test.missing for test in tests):
        return []
    groups = [list(tests)]
    if many:
        # Each positive test may have a value of its own, but every value must pass the negative ones.
        negative = [test for test in tests if test.negated]
        groups = [[test, *negative] for test in tests if not test.negated] or groups
    values = set()
    for first, *rest in groups:
        merged: Condition | None = first
        for test in rest:
            merged = merged and both(merged, test)
        if merged is None or (value := _value(attribute, merged)) is None:
            return None
        values.add(value)
    return in_order(values)


def _value(attribute: Attribute, test: Condition) -> Value | None:
    listed = domain(attribute)
    declared = next((value for value in listed if test.holds((value,))), None)
    if test.is_finite and declared is None:
        return next(iter(in_order(test.values)), None)
    if listed:
        return declared
    if not attribute.kind.is_ordered:
        return attribute.kind.other(test.values)
    accepted = intersection(intervals_of(test), (attribute.range or Interval(),))
    return next((value for value in map(attribute.kind.example_at_edge, accepted) if value is not None), None)
