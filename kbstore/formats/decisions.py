"""A base as other engines need it: decisions in dependency order, each with its rows of outputs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kbstore.errors import InputError
from kbstore.inference.policies import Decision, Hit
from kbstore.rules import Attribute, Policy, Rule, RuleBase, Value, quote


class Table:
    """One attribute, or a group of outputs. Rows and ranks come from the engine's own policies."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.outputs = tuple(attributes)
        self.name = attributes[0].group or attributes[0].name
        self.policy = attributes[0].policy
        self._decision = self._over([])

    def _over(self, rules: list[tuple[int, Rule]]) -> Decision:
        return Decision(self.outputs, 1, lambda _: rules)

    def hits(self, rules: list[tuple[int, Rule]]) -> list[Hit]:
        """The rows of rules that conclude its outputs. Each rule comes after its position."""
        return self._over(rules).hits(1)

    def default(self, output: Attribute) -> Value | None:
        """What holds when no row gives an output."""
        return 0 if output.default is None and self.policy is Policy.COUNT else output.default

    def rank(self, hit: Hit) -> tuple[float, ...]:
        """Lower is better, under a policy that ranks."""
        rank = self._decision.rank(hit)
        return rank if isinstance(rank, tuple) else (rank,)


def tables(base: RuleBase) -> list[list[Table]]:
    """The tables of each stratum."""
    position = {name: number for number, name in enumerate(base.attributes)}
    strata = []
    for names in base.strata:
        members: dict[tuple[str, str], list[Attribute]] = {}
        for attribute in map(base.attribute, sorted(names, key=position.__getitem__)):
            key = attribute.group, "" if attribute.group else attribute.name
            members.setdefault(key, []).append(attribute)
        strata.append([Table(attributes) for attributes in members.values()])
    return strata


def filled(base: RuleBase, chosen: Sequence[Table]) -> dict[Table, list[Hit]]:
    """Each table with its rows, for an engine that evaluates a table once and so cannot follow a cycle."""
    stratum = {name: number for number, names in enumerate(base.strata) for name in names}
    table_of = {output.name: table for table in chosen for output in table.outputs}
    rules: dict[Table, list[tuple[int, Rule]]] = {table: [] for table in chosen}
    for position, rule in enumerate(base):
        own = {stratum[conclusion.attribute] for conclusion in rule.conclusions}
        for name in (condition.attribute for condition in rule.conditions):
            if stratum.get(name) in own:
                with exporting(rule):
                    raise InputError(f"its test of {quote(name)} is part of a cycle, and tables cannot loop")
        for table in dict.fromkeys(table_of[conclusion.attribute] for conclusion in rule.conclusions):
            rules[table].append((position, rule))
    return {table: table.hits(rules[table]) for table in chosen}


def require_testable(attribute: Attribute) -> None:
    if attribute.policy is Policy.COUNT and not attribute.kind.is_number:
        raise InputError(
            f"it tests {quote(attribute.name)} as text, and in other engines a count is a number"
        )


@contextmanager
def exporting(what: Rule | Attribute) -> Iterator[None]:
    """Put the name of a rule or an attribute on a refusal."""
    try:
        yield
    except InputError as error:
        name = f"rule {quote(what.key)}" if isinstance(what, Rule) else f"the attribute {quote(what.name)}"
        error.cause = f"{name} cannot be exported: {error.cause}"
        raise
