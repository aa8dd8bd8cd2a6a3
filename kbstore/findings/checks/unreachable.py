from collections.abc import Iterator

from kbstore.findings import Finding, Reason, RuleContext, Severity
from kbstore.findings.wording import listed
from kbstore.rules import Condition, Formula, RuleBase
from kbstore.rules.formulas import NULL


class Unreachable(Finding):
    """The rule tests a concluded attribute for a value that no rule concludes.

    Bad:
        IF debt > 50 THEN risk = high
        IF risk = severe THEN loan = refused

    Good:
        IF debt > 50 THEN risk = high
        IF risk = high THEN loan = refused
    """

    name = "unreachable"
    title = "Never reached"
    severity = Severity.WARNING
    local = exact = True

    def applies_to(self, base: RuleBase) -> bool:
        return not base.usage.concluded.keys().isdisjoint(base.usage.tested)

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        concluded = context.base.usage.concluded
        unmet = [c for c in context.rule.conditions if c.attribute in concluded and not _can_hold(context, c)]
        if not unmet:
            return
        wanted = listed(sorted(condition.text for condition in unmet))
        message = f"No rule concludes {wanted}, so it fires only if a case gives that as a fact."
        names = tuple(sorted({condition.attribute for condition in unmet}))
        if all(_is_also_given(context, name) for name in names):
            yield self.reason(message, severity=Severity.INFO, attributes=names)
        else:
            yield self.reason(message, strength=0.4, attributes=names)


def _is_also_given(context: RuleContext, name: str) -> bool:
    """Whether cases are evidently meant to give it, as they must to start a cycle."""
    return bool(context.base.attributes[name].question) or any(
        name in cycle for cycle in context.comparison.cycles
    )


def _can_hold(context: RuleContext, condition: Condition) -> bool:
    attribute = context.base.attributes[condition.attribute]
    if condition.missing or attribute.policy.aggregates:
        return True
    if attribute.default is not None and condition.holds((attribute.default,)):
        return True
    offered = context.index.conclusions(attribute.name)
    return (condition.is_finite and any(value in offered for value in condition.values)) or any(
        value != NULL if isinstance(value, Formula) else condition.holds((value,)) for value in offered
    )
