from collections.abc import Iterator

from kbstore.findings import Finding, RuleContext, Severity, UnlessUsual
from kbstore.findings.wording import named, shown
from kbstore.inference.bitsets import without
from kbstore.rules import Rule, RuleBase, Value
from kbstore.rules.values import in_order

_COMPARED = 30


class RepeatedHit(Finding):
    """In a table that collects its hits, the rule lists a value that another rule lists too, so that one case gets
    the same result twice.

    Where a fifth of the rules do so, that is normal and only `info`.

    Bad:
        ATTRIBUTE pack POLICY collect
        IF trip IN (beach, hills) THEN pack = hat
        IF trip IN (hills, desert) THEN pack = hat

    Good:
        ATTRIBUTE pack POLICY collect
        IF trip IN (beach, hills, desert) THEN pack = hat
    """

    name = "repeated-hit"
    title = "Same result twice"
    severity = Severity.WARNING
    headline = "redundant"
    local = True

    def applies_to(self, base: RuleBase) -> bool:
        return any(base.attributes[name].policy.collects for name in base.usage.concluded)

    def check_rule(self, context: RuleContext) -> Iterator[UnlessUsual]:
        relations = context.relations
        # A rule that lies inside another and agrees with it is a duplicate, or subsumed.
        alike = without(relations.overlapping & relations.agreeing, relations.wider)
        for other in relations.index.rules(alike, _COMPARED) if alike and context.collects else ():
            if shared := _shared(context.rule, other):
                name, value = shared
                message = (
                    f"{named([other])} also lists {shown(value)}, so that case gets the same result twice."
                )
                yield UnlessUsual(self.reason(message, strength=0.3, attributes=name, others=[other]))
                return


def _shared(rule: Rule, other: Rule) -> tuple[str, Value] | None:
    """If two rules differ in nothing but one list, give its attribute and a member that both have."""
    differing = set(rule.conditions) ^ set(other.conditions)
    if len(differing) != 2 or not all(test.is_finite for test in differing):
        return None
    one, another = differing
    members = in_order(one.values & another.values) if one.attribute == another.attribute else []
    return (one.attribute, members[0]) if members else None
