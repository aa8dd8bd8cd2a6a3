from collections.abc import Iterator
from itertools import islice

from kbstore.findings import Finding, Reason, RuleContext, Severity
from kbstore.findings.checks.conflict import doubts
from kbstore.findings.wording import NAMED, listed, shown
from kbstore.inference.expressions.plan import formula_of
from kbstore.rules import Rule


class Unconfirmed(Finding):
    """The rule may conflict with another through an expression, though no case was found that shows it.

    Rules whose expressions evidently exclude each other are passed over. Where one of the expressions is opaque,
    no case could show it, and the finding is only `info`.

    Bad:
        IF {matches(code, "^a+$")} THEN desk = north
        IF {matches(code, "^b+$")} THEN desk = south

    Good:
        IF {starts with(code, "a")} THEN desk = north
        IF {starts with(code, "b")} THEN desk = south
    """

    name = "unconfirmed"
    title = "Possible conflict"
    severity = Severity.WARNING
    headline = "may be in conflict"
    local = exact = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        if context.comparison.computing:
            context.relations.ran_engine |= bool(context.relations.overlapping)
            yield from (self.of(context.rule, *doubt) for doubt in islice(doubts(context), 1))

    def of(self, rule: Rule, other: Rule, name: str) -> Reason:
        parts = [part for each in (rule, other) for part in each.parts]
        own = (
            part for part in parts if part.attribute == name or part in (*rule.conditions, *other.conditions)
        )
        formulas = sorted(set(filter(None, map(formula_of, own))))
        through = (
            listed([shown(each) for each in formulas[:NAMED]], len(formulas)) or "an expression up the chain"
        )
        who = "itself" if other.key == rule.key else shown(other.key)
        message = f"It may conflict with {who} over {shown(name)}. That depends on {through}"
        others = [other] * (other.key != rule.key)
        if any(each.opaque for each in formulas):
            message += ", which kbstore cannot evaluate."
            return self.reason(message, severity=Severity.INFO, attributes=[name], others=others)
        message += ", and no case that shows it was found."
        return self.reason(message, strength=0.05, attributes=[name], others=others)
