from collections.abc import Iterator

from kbstore.findings import Finding, Reason, RuleContext, Severity
from kbstore.findings.wording import listed, shown
from kbstore.regions.overlaps.cases import passing
from kbstore.rules.conditions import by_attribute


class Unsatisfiable(Finding):
    """The rule has conditions that no case can meet.

    Bad:
        IF age > 65 AND age < 18 THEN fare = reduced

    Good:
        IF age > 18 AND age < 65 THEN fare = full
    """

    name = "unsatisfiable"
    title = "Impossible conditions"
    severity = Severity.ERROR
    local = exact = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        rule, tests = context.rule, context.relations.tests
        impossible = {name for name, _, spans in tests if not spans}
        if not context.comparison.outputs.isdisjoint([test[0] for test in tests]):
            for name, own in by_attribute(rule.conditions).items():
                attribute = context.base.attributes[name]
                has_one = (attribute.policy.picks or attribute.policy.aggregates) and not attribute.many
                if has_one and len(own) > 1 and passing(attribute, own, many=False) is None:
                    impossible.add(name)
        if not impossible:
            return
        name = min(impossible)
        texts = sorted(condition.text for condition in rule.conditions if condition.attribute == name)
        why = (
            f"{listed(texts)} cannot hold together"
            if texts[1:]
            else f"its test on {shown(name)} accepts no value"
        )
        if context.base.attributes[name].required and any(
            c.only_missing for c in by_attribute(rule.conditions)[name]
        ):
            why = f"{shown(name)} is required, so nothing is decided while it is missing"
        yield self.reason(f"It can never fire: {why}.", strength=0.97, attributes=[name])
