"""Twins are rules with the same premise, found by digests of their content."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from kbstore.rules import Formula, Rule, Value
from kbstore.rules.digests import PREMISE_DIGITS, Digests, premise_digest


class Twins:
    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        self._divided: Counter[str] = Counter()
        self._values: dict[tuple[str, str], Counter[Value]] = defaultdict(Counter)
        self._rules: Counter[tuple[str, str]] = Counter()
        self._counted: set[str] = set()
        """The first rules of a premise are counted only once that can matter."""
        conclusions = digests.postings.conclusions
        suspects = np.concatenate([digests.order[digests.twins], conclusions.repeating])
        own = conclusions.among(suspects)
        self._waiting = {name: suspects[own.owners[uses]] for name, uses in own.by_name()}
        """Of the first rules, only these can divide an attribute without an edit to their premise."""

    def divided(self, least: Callable[[str], float]) -> Mapping[str, int]:
        """Count for each attribute the rules whose premise leads to several of its values.

        A count that cannot reach its attribute's `least` may be too low.
        """
        rules = self._digests.postings.rules
        for name in [n for n, some in self._waiting.items() if self._divided[n] + len(some) >= least(n)]:
            for number in self._waiting.pop(name).tolist():
                self._start(premise_digest(rules[number]))
        return self._divided

    def add(self, rule: Rule) -> None:
        self._count(self._digests[rule.key][:PREMISE_DIGITS], rule, 1)

    def remove(self, rule: Rule) -> None:
        self._count(self._digests[rule.key][:PREMISE_DIGITS], rule, -1)

    def _start(self, premise: str) -> None:
        if premise not in self._counted:
            self._counted.add(premise)
            for number in self._digests.sharing(int(premise, 16)):
                self._count(premise, self._digests.postings.rules[number], 1)

    def _count(self, premise: str, rule: Rule, change: int) -> None:
        self._start(premise)
        # Conclusions with supports of their own are the sides of a vote.
        # Expressions that differ in text may agree in value.
        firm = [c for c in rule.conclusions if c.support is None and not isinstance(c.value, Formula)]
        for name in {conclusion.attribute for conclusion in firm}:
            values, before = self._values[premise, name], self._rules[premise, name]
            self._divided[name] -= before * (len(values) > 1)
            for value in (c.value for c in firm if c.attribute == name):
                values[value] += change
                if not values[value]:
                    del values[value]
            self._rules[premise, name] = before + change
            self._divided[name] += (before + change) * (len(values) > 1)
