"""A representative is a few conditions that stand for a group of rules."""

from collections.abc import Iterable

from kbstore.clusters.representatives.methods import Representer
from kbstore.clusters.representatives.tally import Tally
from kbstore.rules import Condition, Rule, RuleBase

__all__ = ["Representer", "Tally", "representative"]


def representative(
    rules: Iterable[Rule], base: RuleBase, method: str = "threshold", threshold: float = 0.5
) -> tuple[Condition, ...]:
    """The most widely shared conditions come first. Those of `upper` are alternatives, and may contradict."""
    representer = Representer(base, method, threshold)
    return representer.conditions(representer.tally(rules))
