"""Finds the rules that a fix can bear on, with the engine's index, which needs no heavy library."""

from collections.abc import Iterator

from kbstore.inference.bitsets import without
from kbstore.inference.index import Index
from kbstore.rules import Condition, Rule, RuleBase
from kbstore.rules.conditions import both


def may_meet(base: RuleBase, first: Rule, second: Rule) -> bool:
    """Whether their conditions let one case fire both."""
    return all(
        _overlap(own, other)
        for own in first.conditions
        for other in second.conditions
        if own.attribute == other.attribute and _is_single(base, own.attribute)
    )


def _overlap(first: Condition, second: Condition) -> bool:
    # This is far quicker than working out what two ranges share.
    if first.intervals and second.intervals and not first.missing:
        return any(
            not first.kind.is_empty(one.within(other))
            for one in first.intervals
            for other in second.intervals
        )
    return both(first, second) is not None


def _is_single(base: RuleBase, name: str) -> bool:
    return name in base.attributes and base.holds_one(name)


def peers(index: Index, rule: Rule) -> int:
    """The rules that conclude one of its attributes."""
    found = 0
    for conclusion in rule.conclusions:
        found |= index.concluding.get(conclusion.attribute, 0)
    return found


def meeting(index: Index, rule: Rule, among: int) -> Iterator[Rule]:
    """Those of some other rules that may fire along with it."""
    tests = {c.attribute: c for c in rule.conditions if _is_single(index.base, c.attribute)}
    for name, test in tests.items():
        if test.is_finite and not test.missing and len(test.values) == 1:
            among = without(among, index.rejected(name, test.values, test.values))

    def allows(condition: Condition) -> bool:
        return condition.attribute not in tests or _overlap(tests[condition.attribute], condition)

    for _, other in index.rules(among):
        if other.key != rule.key and all(map(allows, other.conditions)):
            yield other


def linked(index: Index, rule: Rule) -> int:
    """The rules that it feeds or is fed by, and so on along the chain."""
    names = {part.attribute for part in rule.parts}
    links = [{tested, concluded} for tested, concluded, _ in index.base.usage.links]
    links = [link for link in links if link <= index.concluding.keys()]
    while more := {name for link in links if link & names for name in link} - names:
        names |= more
    found = 0
    for name in names:
        found |= index.concluding.get(name, 0)
    return found
