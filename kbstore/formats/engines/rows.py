"""The rows of outputs that another engine is given, and what it is not given."""

from collections.abc import Iterator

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


def losses(base: RuleBase, engine: str) -> Iterator[str]:
    yield f"{engine} gets the logic and the notes, without questions, declared ranges or figures that no policy uses."
    if any(rule.labels for rule in base):
        yield f"{engine} does not get owners, sources or tags."
    if any(base.attributes[name].kind.is_discrete for name in base.inputs):
        yield f"{engine} does not check facts: give whole numbers as such, and dates as text such as 2027-03-01."
    if base.limited:
        yield f"{engine} also decides a case whose facts lie outside the declared values, where kbstore does not."
    if base.is_nested:
        yield f"{engine} takes each fact under the name of its attribute, and not from its path."
    if base.is_chained:
        yield "Conflicts are reported, but the values that follow from them are not marked as contested."
