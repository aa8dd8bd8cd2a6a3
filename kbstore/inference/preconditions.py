"""A cluster's precondition is a set of tests that hold whenever any of its rules fires."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from kbstore.inference.hierarchy import Node
from kbstore.rules import Condition, RuleBase, in_range
from kbstore.rules.conditions import either

_WIDEST = 64
"""A test has at most so many values or intervals, or a deep tree's memory would grow with its square."""


class Precondition(NamedTuple):
    tests: tuple[Condition, ...]
    levels: int
    """Bit n is set if a member has its turn in stratum n."""


def preconditions(base: RuleBase, nodes: Mapping[int, Node]) -> dict[int, Precondition]:
    """Find the precondition of each node. Children must come first, and a leaf has its rule's conditions."""
    level = {name: number for number, stratum in enumerate(base.strata) for name in stratum}

    def joined(first: Precondition, second: Precondition) -> Precondition:
        others = {test.attribute: test for test in second.tests}
        shared = {test.attribute: test for test in first.tests if test.attribute in others}
        tests = (_either(test, others[name], base.holds_one(name)) for name, test in shared.items())
        return Precondition(tuple(filter(None, tests)), first.levels | second.levels)

    found: dict[int, Precondition] = {}
    for number, node in nodes.items():
        if node.rule is None:
            found[number] = reduce(joined, (found[child] for child in node.children))
        else:
            rule = base.by_key[node.rule]
            found[number] = Precondition(
                rule.conditions, 1 << min(level[c.attribute] for c in rule.conclusions)
            )
    return found


def _either(first: Condition, second: Condition, single: bool) -> Condition | None:
    """Return a test that holds whenever one of the two does, if there is any."""
    if first == second:
        return first
    if first.missing or second.missing:
        return None
    name, union = first.attribute, either(first, second)
    if len(union.intervals) > _WIDEST:
        last = union.intervals[-1]
        hull = union.intervals[0]._replace(high=last.high, high_closed=last.high_closed)
        union = in_range(name, [hull], kind=union.kind)
    if union.negated:
        # Among several values, one that a positive test accepts may come with one that is refused.
        return union if single or (first.negated and second.negated) else Condition(name, negated=True)
    is_wide = first.is_finite and second.is_finite and len(union.values) > _WIDEST
    return Condition(name, negated=True) if is_wide else union
