"""What the checks of a rule and of a whole base are given."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from kbstore.caching import cached_property
from kbstore.findings.context.columns import Column
from kbstore.rules import Attribute, Rule, RuleBase
from kbstore.similarity.neighbour import Neighbour

if TYPE_CHECKING:
    from kbstore.findings.context.comparison import Comparison
    from kbstore.findings.context.relations import Relations
    from kbstore.similarity.neighbourhood import Neighbourhood


class RuleContext:
    """One rule among the others."""

    def __init__(self, rule: Rule, comparison: "Comparison", neighbourhood: "Neighbourhood") -> None:
        self.rule: Rule = rule
        """This is the rule to check."""
        self.base: RuleBase = comparison.base
        """This is the whole base. A `local` check must not read other rules from it."""
        self.comparison, self.index = comparison, comparison.index
        self._neighbourhood = neighbourhood

    @cached_property
    def neighbours(self) -> tuple[Neighbour, ...]:
        return self._neighbourhood.neighbours(self.rule.key)

    @property
    def lof(self) -> float:
        return self._neighbourhood.lof(self.rule.key)

    @cached_property
    def near(self) -> list[tuple[Rule, float]]:
        """The neighbours that have something in common with it, and their distances.

        In a model of several tables, a rule is not to be judged by the rules of another.
        """
        base = self.base
        near = [(base.by_key[key], distance) for key, distance in self.neighbours if distance < 1]
        output = base.attributes[self.rule.conclusions[0].attribute]
        return [
            each
            for each in near
            if not (output.exact or output.group) or _shares_table(base, each[0], output)
        ]

    @cached_property
    def collects(self) -> bool:
        """Say whether its table keeps every hit, so that to overlap and to differ is what its rules are for."""
        return all(self.base.attributes[c.attribute].policy.collects for c in self.rule.conclusions)

    @cached_property
    def relations(self) -> "Relations":
        return self.comparison.relations(self.rule)

    @property
    def rivals(self) -> list[Rule]:
        """The rules that may fire along with it and conclude otherwise, in the order of their content."""
        return self.relations.index.rules(self.relations.opponents)


def _shares_table(base: RuleBase, rule: Rule, output: Attribute) -> bool:
    return any(
        c.attribute == output.name or (output.group and base.attributes[c.attribute].group == output.group)
        for c in rule.conclusions
    )


class BaseContext(NamedTuple):
    """A whole base, with what is already known of it."""

    base: RuleBase
    """These are all the rules."""
    columns: Mapping[str, Column]
    """Each attribute has its column here, by name."""
    comparison: "Comparison"
