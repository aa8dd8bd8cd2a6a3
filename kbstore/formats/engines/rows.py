"""The rows of outputs that another engine is given."""

from kbstore.errors import InputError
from kbstore.formats.decisions import Table, require_testable
from kbstore.inference.policies import Hit
from kbstore.rules import Kind, Rule, RuleBase, Value, quote
from kbstore.rules.formulas import NULL


def offered(table: Table, hit: Hit) -> dict[str, Value]:
    """Return the outputs of a hit. A written null adds nothing to a total."""
    return {name: value for name, value in hit.row.items() if not (table.policy.aggregates and value == NULL)}


def require_plain(base: RuleBase, rule: Rule) -> None:
    """Refuse a rule with an attribute whose values other engines would treat otherwise."""
    for condition in rule.conditions:
        require_testable(base.attributes[condition.attribute])
        if condition.values and base.attributes[condition.attribute].kind is Kind.ANY:
            raise InputError(f"{quote(condition.attribute)} may hold anything; declare its kind")
