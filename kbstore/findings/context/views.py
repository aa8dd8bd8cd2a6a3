"""What the checks of a rule and of a whole base are given."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kbstore.findings.context.columns import Column
from kbstore.rules import Rule, RuleBase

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

    @cached_property
    def relations(self) -> "Relations":
        return self.comparison.relations(self.rule)

    @property
    def rivals(self) -> list[Rule]:
        """The rules that may fire along with it and conclude otherwise, in the order of their content."""
        return self.index.rules(self.relations.opponents)


class BaseContext(NamedTuple):
    """A whole base, with what is already known of it."""

    base: RuleBase
    columns: Mapping[str, Column]
    comparison: "Comparison"
