"""A conflict may come from a comparison that points the wrong way, as `> 5` for `< 5`."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from kbstore.findings.context.meeting import may_meet, meeting, peers
from kbstore.findings.reasons import Fix
from kbstore.inference.index import Index
from kbstore.rules import Condition, InRange, Interval, Rule
from kbstore.rules.conditions import intervals_of


def reversals(index: Index, rule: Rule, rival: Rule) -> Iterator[Fix]:
    """Each way to turn one comparison round that parts a rule from its rival."""
    for test in rule.conditions:
        for bound, opposite in _opposites(test):
            turned = replace(rule, conditions=tuple(opposite if c is test else c for c in rule.conditions))
            if not may_meet(index.base, turned, rival) and _is_out_of_line(index, rule, test, bound):
                yield Fix(f"Change {test} to {opposite}", turned.text)


def _opposites(test: Condition) -> Iterator[tuple[float, InRange]]:
    """The bound with the mirrored comparison, and then with the one that differs from that at the bound."""
    if isinstance(test, InRange) and len(test.intervals) == 1:
        low, high, low_closed, high_closed = test.intervals[0]
        if low == -inf or high == inf:
            sign, bound = ("<", low) if high == inf else (">", high)
            closed = low_closed or high_closed
            for operator in (sign + "=" * closed, sign + "=" * (not closed)):
                yield bound, InRange(test.attribute, (Interval.compared(operator, bound),))


def _is_out_of_line(index: Index, rule: Rule, test: Condition, bound: float) -> bool:
    """Whether it runs into a band or shares its bound. A ladder such as `> 10`, `> 50` points as it should."""
    return any(
        bound in (low, high) or -inf < low < high < inf
        for other in meeting(index, rule, peers(index, rule))
        for condition in other.conditions
        if condition.attribute == test.attribute
        for low, high, _, _ in intervals_of(condition)
    )
