from kbstore.findings import Finding, Reason, Severity
from kbstore.findings.fixes import settling_fix
from kbstore.findings.wording import shown
from kbstore.rules import RuleBase


class Unproved(Finding):
    """The rule concludes an attribute for which `check` reached its bound before it could rule out a conflict.

    The fix declares a policy that cannot tie. It takes far more overlapping votes than the example has.

    Bad, with one rule for each choice in braces:
        ATTRIBUTE plan POLICY vote
        IF {fever|cough|rash} = yes THEN plan = rest WITH support = 2
        IF {pain|thirst|chill} = yes THEN plan = visit WITH support = 7

    Good, with one rule for each choice in braces:
        ATTRIBUTE plan POLICY first
        IF {fever|cough|rash} = yes THEN plan = rest WITH support = 2
        IF {pain|thirst|chill} = yes THEN plan = visit WITH support = 7
    """

    name = "unproved"
    title = "Not fully checked"
    severity = Severity.ERROR
    headline = "not fully checked"

    def of(self, base: RuleBase, name: str) -> tuple[str, Reason]:
        """The reason that the search for contradictions gives when it stops, with the key of a rule to carry it."""
        rules = (rule for rule in base if any(c.attribute == name for c in rule.conclusions))
        message = (
            f"The search for a conflict in {shown(name)} reached its bound, so one may remain. This rule is only"
            " one of those that conclude it. Search longer with --effort, or declare a policy that cannot tie."
        )
        reason = self.reason(message, strength=0.0, attributes=[name], fix=settling_fix(base, name))
        return min(rules, key=lambda rule: (rule.signature, rule.key)).key, reason
