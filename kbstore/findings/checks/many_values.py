from collections.abc import Iterator

from kbstore.findings import BaseContext, Finding, Reason, Severity
from kbstore.findings.fixes import policy_fix
from kbstore.findings.wording import shown
from kbstore.rules import Policy, Rule


class ManyValues(Finding):
    """An attribute plainly takes many values, though its policy allows only one.

    It is said once, in place of the conflicts, and becomes an error when a case shows it. The fix declares
    `collect`.

    Bad, with one rule for each choice in braces:
        IF trip = {beach|city|hills} THEN pack = {hat|map|boots}

    Good, with one rule for each choice in braces:
        ATTRIBUTE pack POLICY collect
        IF trip = {beach|city|hills} THEN pack = {hat|map|boots}
    """

    name = "many-values"
    title = "Many values at once"
    severity = Severity.WARNING
    headline = "about the whole base"
    exact = True

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        attributes, index, groups = context.base.attributes, context.comparison.index, set()
        for name in sorted(context.comparison.many_valued):
            group = attributes[name].group
            if group and group in groups:
                continue
            groups.add(group)
            message = (
                f"{shown(name)} plainly takes many values: rules with the same conditions keep concluding"
                " different ones, and each such case ends in a conflict. The policy collect keeps them all."
                " This rule is only an example, and is not at fault."
            )
            fix = policy_fix(context.base, name, Policy.COLLECT)
            (rule,) = index.rules(index.concluding(name), 1)
            yield rule, self.reason(message, strength=0.75, attributes=[name], fix=fix)
