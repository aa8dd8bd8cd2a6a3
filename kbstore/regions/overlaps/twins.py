"""Twins are rules with the same premise, found by digests of their content."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from kbstore.rules import Formula, Rule, RuleBase, Value
from kbstore.rules.digests import PREMISE_DIGITS, premise_numbers


class Twins:
    def __init__(self, base: RuleBase, digests: Mapping[str, str]) -> None:
        self._digests = digests
        self.divided: Counter[str] = Counter()
        """For each attribute, this counts the rules whose premise leads to several of its values."""
        self._values: dict[tuple[str, str], Counter[Value]] = defaultdict(Counter)
        self._rules: Counter[tuple[str, str]] = Counter()
        self._first, keys = base.rules, base.postings.keys
        premises = premise_numbers(list(map(digests.__getitem__, keys)))
        self._order = premises.argsort()
        self._premises = premises[self._order]
        self._counted: set[str] = set()
        """The first rules of a premise are counted only once it may divide something, as most never do."""
        twins = self._order[1:][self._premises[1:] == self._premises[:-1]]
        for number in *twins.tolist(), *base.postings.conclusions.repeating.tolist():
            self._start(digests[keys[number]][:PREMISE_DIGITS])

    def add(self, rule: Rule) -> None:
        self._count(self._digests[rule.key][:PREMISE_DIGITS], rule, 1)

    def remove(self, rule: Rule) -> None:
        self._count(self._digests[rule.key][:PREMISE_DIGITS], rule, -1)

    def _start(self, premise: str) -> None:
        if premise not in self._counted:
            self._counted.add(premise)
            wanted, find = np.uint64(int(premise, 16)), self._premises.searchsorted
            for number in self._order[find(wanted) : find(wanted, "right")].tolist():
                self._count(premise, self._first[number], 1)

    def _count(self, premise: str, rule: Rule, change: int) -> None:
        self._start(premise)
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
