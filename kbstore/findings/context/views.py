"""What the checks of a rule and of a whole base are given."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kbstore.findings.context.columns import Column
from kbstore.rules import Attribute, Rule, RuleBase

if TYPE_CHECKING:
    from kbstore.findings.context.comparison import Comparison, Relations
    from kbstore.similarity.neighbourhood import Neighbourhood

SMALL_BASE = 600
"""Up to so many rules, a base is cheap enough to assess whole after every edit."""


class RuleContext:
    """One rule among the others."""

    def __init__(self, rule: Rule, comparison: "Comparison", neighbourhood: "Neighbourhood") -> None:
        self.rule, self.base = rule, comparison.base
        self.comparison, self.index = comparison, comparison.index
        self.neighbours, by_key = neighbourhood.neighbours(rule.key), self.base.by_key
        self.near = [(by_key[key], distance) for key, distance in self.neighbours if distance < 1]
        """The neighbours that have something in common with it, and their distances."""
        self.lof = neighbourhood.lof(rule.key)
        self.has_foreign_neighbours = False
        """In a model of several tables, a rule is not to be judged by the rules of another."""
        output = self.base.attributes[rule.conclusions[0].attribute]
        if output.exact or output.group:
            foreign = {key for key, _ in self.neighbours if not _shares_table(self.base, by_key[key], output)}
            self.near = [(other, distance) for other, distance in self.near if other.key not in foreign]
            self.has_foreign_neighbours = bool(foreign)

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
        return self.index.rules(self.relations.opponents)


def _shares_table(base: RuleBase, rule: Rule, output: Attribute) -> bool:
    return any(
        c.attribute == output.name or (output.group and base.attributes[c.attribute].group == output.group)
        for c in rule.conclusions
    )


class BaseContext(NamedTuple):
    """A whole base, with what is already known of it."""

    base: RuleBase
    columns: Mapping[str, Column]
    comparison: "Comparison"
