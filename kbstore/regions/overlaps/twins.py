"""Twins are rules with the same premise, found by digests of their content."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from kbstore.rules import Formula, Rule, RuleBase, Value
from kbstore.rules.digests import PREMISE_DIGITS


class Twins:
    def __init__(self, base: RuleBase, digests: Mapping[str, str]) -> None:
        self._digests = digests
        self.divided: Counter[str] = Counter()
        """For each attribute, this counts the rules whose premise leads to several of its values."""
        premises = [digests[key][:PREMISE_DIGITS] for key in base.by_key]
        self._waiting = waiting = dict(zip(premises, base.rules, strict=True))
        """One rule of each premise is counted only once it may divide something, as most never do."""
        self._values: dict[tuple[str, str], Counter[Value]] = defaultdict(Counter)
        self._rules: Counter[tuple[str, str]] = Counter()
        twins = [rule for p, rule in zip(premises, base.rules, strict=True) if waiting[p] is not rule]
        for rule in twins:
            self.add(rule)
        for premise in [p for p, rule in waiting.items() if len(rule.conclusions) > 1]:
            self._count(premise, waiting.pop(premise), 1)

    def add(self, rule: Rule) -> None:
        self._count(self._digests[rule.key][:PREMISE_DIGITS], rule, 1)

    def remove(self, rule: Rule) -> None:
        self._count(self._digests[rule.key][:PREMISE_DIGITS], rule, -1)

    def _count(self, premise: str, rule: Rule, change: int) -> None:
        if first := self._waiting.pop(premise, None):
            self._count(premise, first, 1)
        # Conclusions with supports of their own are the sides of a vote.
        # Expressions that differ in text may agree in value.
        firm = [c for c in rule.conclusions if c.support is None and not isinstance(c.value, Formula)]
        for name in {conclusion.attribute for conclusion in firm}:
            values, before = self._values[premise, name], self._rules[premise, name]
            self.divided[name] -= before * (len(values) > 1)
            for value in (c.value for c in firm if c.attribute == name):
                values[value] += change
                if not values[value]:
                    del values[value]
            self._rules[premise, name] = before + change
            self.divided[name] += (before + change) * (len(values) > 1)
