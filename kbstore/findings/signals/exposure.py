"""How much room a rule leaves for a mistake that no pattern would show."""

from math import log2

from kbstore.findings.context.views import RuleContext

_FOR_EACH_DOUBLING = 0.008
_ALONE = 0.04


def exposure(context: RuleContext) -> float:
    """In a table that collects, long lists go stale, and a row that is like no other had none to follow."""
    if not context.collects:
        return 0
    longest = max([1, *(len(test.values) for test in context.rule.conditions)])
    nearest = context.near[0][1] if context.near else 1
    return round(_FOR_EACH_DOUBLING * log2(longest) + _ALONE * nearest, 4)
