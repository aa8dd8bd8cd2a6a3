"""The numbers that a sum or a count may come to in a region, as the points of a scorecard do."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction

from kbstore.inference.bitsets import slots_of
from kbstore.inference.policies import exact_sum
from kbstore.regions.cases.regions import Region, Space
from kbstore.rules import Policy

Totals = set[Fraction | int]
_MOST = 5_000


class _TooManyError(Exception):
    """There are more totals than are worth listing."""


class Terms:
    """What each rule adds. Rules are grouped by an attribute that they test, since it has one value at a time."""

    def __init__(self, space: Space, name: str, spend: Callable[[int], None]) -> None:
        self._space, self._name, self._spend = space, name, spend
        decision = space.network.decision[name]
        self.amounts: dict[int, Fraction | int] = defaultdict(int)
        self._groups: dict[str | None, int] = defaultdict(int)
        self._plain: set[int] = set()
        """The rules that test nothing but their group's attribute."""
        for slot, rule, row, _ in decision.hits(decision.rules):
            if name in row:
                self.amounts[slot] += 1 if decision.policy is Policy.COUNT else exact_sum([row[name]])  # type: ignore[list-item]
                tested = {test.attribute for test in rule.conditions}
                group = min(tested - space.several, default=None)
                self._groups[group] |= 1 << slot
                if tested <= {group}:
                    self._plain.add(slot)

    def may_reach(self, region: Region, cells: int) -> bool:
        """False only if no case of the region has a total in these cells."""
        totals: Totals = {0}
        try:
            for group, rules in self._groups.items():
                options = map(self._subtotals, self._firing(region, group, rules & region.possible))
                totals = self._added(totals, set().union(*options))
        except _TooManyError:
            return True
        numbers = (int(total) if total == int(total) else float(total) for total in totals)
        return bool(self._space.cells(self._name).of(numbers) & cells)

    def _firing(self, region: Region, name: str | None, rules: int) -> Iterable[int]:
        """For each value that the attribute may have, the rules that it lets fire."""
        if name is None:
            return [rules]
        allowed, needs, _ = self._space.demand(region, name)
        examples = self._space.cells(name).examples
        known = [[value] for cell in slots_of(allowed) if (value := examples[cell]) is not None]
        self._spend(len(known))
        rejected = self._space.network.index.rejected
        return {rules & ~rejected(name, values, values) for values in known + [[]] * (not needs)}

    def _subtotals(self, rules: int) -> Totals:
        totals: Totals = {0}
        for slot in slots_of(rules):
            totals = self._added(totals, {self.amounts[slot]} | (set() if slot in self._plain else {0}))
        return totals

    def _added(self, first: Totals, second: Totals) -> Totals:
        if len(first) > _MOST:
            raise _TooManyError
        self._spend(1 + len(first) * len(second) // 20)
        return {a + b for a in first for b in second}
