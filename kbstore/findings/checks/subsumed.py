from collections.abc import Iterator

from kbstore.findings import Finding, Fix, Reason, RuleContext, Severity, UnlessUsual
from kbstore.findings.checks.duplicate import is_picked, repeats_count
from kbstore.findings.wording import shown
from kbstore.inference.bitsets import without


class Subsumed(Finding):
    """The rule concludes what a more general rule already does.

    The fix removes it. Where a fifth of the rules are subsumed, that is normal and only `info`.

    Bad:
        IF glass = yes THEN box = crate
        IF glass = yes AND size = large THEN box = crate

    Good:
        IF glass = yes THEN box = crate
        IF glass = no AND size = large THEN box = crate
    """

    name = "subsumed"
    title = "Already covered"
    severity = Severity.WARNING
    headline = "redundant"
    local = exact = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason | UnlessUsual]:
        rule, index = context.rule, context.relations.index
        general = context.relations.wider & context.relations.agreeing
        if not general or repeats_count(context):
            return
        if twins := general & context.relations.narrower:
            compound = index.rules(twins & index.compound, 100)
            fuller = [r for r in compound if len(r.conclusions) > len(rule.conclusions)]
            general = without(general, twins) | (index.bit(fuller[0]) if fuller else 0)
        # Where a policy picks, a rule that repeats a general one may be there to beat a third.
        if not general or (is_picked(context) and (context.relations.crowded or context.relations.opponents)):
            return
        other, _ = index.shortest(general)
        kept = {condition.signature for condition in other.conditions}
        needless = tuple(sorted({c.attribute for c in rule.conditions if c.signature not in kept}))
        key = shown(other.key)
        message = f"{key} already concludes the same in every case that this rule covers"
        if rule.confidence is not None and all(
            each.confidence is not None and each.confidence < rule.confidence
            for each in index.rules(general, 100)
        ):
            # Among association rules, a special case earns its place by being more reliable.
            message += ", but with less confidence."
            yield self.reason(message, severity=Severity.INFO, attributes=needless, others=[other])
        else:
            # A DMN table that collects gives a value once for each row that matches, so a removal would show.
            outputs = [context.base.attributes[conclusion.attribute] for conclusion in rule.conclusions]
            is_counted = any(output.exact and output.policy.collects for output in outputs)
            fix = None if is_counted else Fix(f"Remove it: {key} covers it", remove=True)
            yield UnlessUsual(
                self.reason(f"{message}.", strength=0.06, attributes=needless, others=[other], fix=fix)
            )
