"""Twins are rules with the same premise, found by digests of their content."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from kbstore.rules import Formula, Rule, Value
from kbstore.rules.digests import PREMISE_DIGITS


class Twins:
    def __init__(self, rules: Iterable[Rule], digests: Mapping[str, str]) -> None:
        self._digests = digests
        self._groups: dict[str, list[Rule]] = defaultdict(list)
        self.divided: Counter[str] = Counter()
        """For each attribute, this counts the rules whose premise leads to several of its values."""
        for rule in rules:
            self._group(rule).append(rule)
        for group in self._groups.values():
            if len(group) > 1 or len(group[0].conclusions) > 1:
                self.divided.update(_divided(group))

    def add(self, rule: Rule) -> None:
        self._regroup(self._group(rule), [*self._group(rule), rule])

    def remove(self, rule: Rule) -> None:
        self._regroup(self._group(rule), [twin for twin in self._group(rule) if twin.key != rule.key])

    def _group(self, rule: Rule) -> list[Rule]:
        return self._groups[self._digests[rule.key][:PREMISE_DIGITS]]

    def _regroup(self, group: list[Rule], members: list[Rule]) -> None:
        self.divided.subtract(_divided(group))
        group[:] = members
        self.divided.update(_divided(group))


def _divided(group: list[Rule]) -> list[str]:
    """Give an attribute's name for each rule that has a part in dividing it."""
    values: dict[str, set[Value]] = defaultdict(set)
    names: list[str] = []
    for rule in group:
        # Conclusions with supports of their own are the sides of a vote.
        # Expressions that differ in text may agree in value.
        firm = [c for c in rule.conclusions if c.support is None and not isinstance(c.value, Formula)]
        names += {conclusion.attribute for conclusion in firm}
        for conclusion in firm:
            values[conclusion.attribute].add(conclusion.value)
    return [name for name in names if len(values[name]) > 1]
