from collections.abc import Iterator

from kbstore.findings import Finding, Fix, Reason, RuleContext, Severity
from kbstore.findings.wording import MANY, NAMED, named
from kbstore.rules import Policy

_COUNTS_EVERY_RULE = (Policy.VOTE, Policy.SUM, Policy.COUNT, Policy.RULE_ORDER)


def repeats_count(context: RuleContext) -> bool:
    """Whether saying the same thing twice changes the answer, so that no rule is redundant."""
    attributes = context.base.attributes
    return any(attributes[c.attribute].policy in _COUNTS_EVERY_RULE for c in context.rule.conclusions)


def is_picked(context: RuleContext) -> bool:
    """Whether its place or priority may matter, as well as what it says."""
    return any(context.base.attributes[c.attribute].policy.picks for c in context.rule.conclusions)


class Duplicate(Finding):
    """The rule has the same conditions and conclusions as another.

    The fix removes all but one.

    Bad:
        IF size = large AND glass = yes THEN box = crate
        IF glass = yes AND size = large THEN box = crate

    Good:
        IF size = large AND glass = yes THEN box = crate
    """

    name = "duplicate"
    severity = Severity.WARNING
    headline = "redundant"
    local = exact = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        rule, index = context.rule, context.relations.index
        equivalent = context.relations.wider & context.relations.narrower & context.relations.agreeing
        if not equivalent:
            return
        # A twin that concludes more is no copy. The limit only matters among hundreds of such twins.
        twins = index.rules(equivalent, 100 if equivalent & index.compound else MANY + 1)
        copies = [other for other in twins if len(other.conclusions) <= len(rule.conclusions)]
        if not copies:
            return
        shown = copies[:NAMED]
        message = f"It has the same conditions and conclusions as {named(shown, len(copies))}."
        fix = None
        if repeats_count(context):
            message += " Under its policy, each copy counts."
        elif not is_picked(context) and context.index.order(copies[0]) < context.index.order(rule):
            # One copy is left without the fix, so that applying every fix loses nothing.
            fix = Fix(f"Remove it, and keep {named(copies[:1])}", remove=True)
        yield self.reason(message, strength=0.55 if fix else 0.45, others=shown, fix=fix)
