"""This module finds the rules that tie with a rule, or outrank it, without comparing pairs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf, nextafter
from typing import NamedTuple

from kbstore.inference.bitsets import mask_of
from kbstore.inference.policies import Decision
from kbstore.regions.overlaps.column import Column
from kbstore.rules import Attribute, Formula, Policy, Rule


class Standing(NamedTuple):
    """These sets of rules say where one rule stands."""

    better: int
    level: int
    unranked: int
    """Their rank depends on what they compute. The other two sets take it to be the worst that it may be."""


class Ranks:
    """These say how `priority` or `preference` ranks each rule's best offer for one attribute.

    Rules are known by their slots in an index, and a set may include slots that are no longer in use.
    """

    def __init__(self, group: Sequence[Attribute]) -> None:
        self.group = group
        """These attributes are decided together."""
        self._by_priority = group[0].policy is Policy.PRIORITY
        self._rank: dict[int, tuple[float, ...]] = {}
        self._columns: list[Column] = []
        """A rank is a tuple, and the lowest wins. Each of its members has a column."""
        self.size = 0
        self._unranked = 0

    def extend(self, rules: Mapping[int, Rule], size: int) -> None:
        """Grow to so many slots, given those of the new ones whose rules conclude the attribute."""
        ranks = self._ranks(list(rules.values()))
        self._rank.update(zip(rules, ranks, strict=True))
        for number, places in enumerate(zip(*ranks, strict=True)):
            self._columns += [Column()] * (number == len(self._columns))
            self._columns[number].extend((((p, p),), [slot]) for slot, p in zip(rules, places, strict=True))
        self.size = size
        if not self._by_priority:
            self._unranked |= mask_of([slot for slot, rule in rules.items() if _computes(rule)])

    def standing(self, slot: int) -> Standing:
        better, level = 0, (1 << self.size) - 1
        for column, place in zip(self._columns, self._rank[slot], strict=True):
            better |= level & column.meeting(((-inf, nextafter(place, -inf)),))
            level &= column.meeting(((place, place),))
        return Standing(better, level, self._unranked)

    def _ranks(self, rules: Sequence[Rule]) -> list[tuple[float, ...]]:
        if self._by_priority:
            return [(-(rule.priority or 0),) for rule in rules]
        decision, offers = (
            Decision(self.group, 1, lambda _: [(0, rule) for rule in rules]),
            defaultdict(list),
        )
        for hit in decision.hits(1):
            offers[hit.rule.key].append(decision.rank(hit))
        return [min(offers[rule.key]) for rule in rules]


def _computes(rule: Rule) -> bool:
    return any(isinstance(conclusion.value, Formula) for conclusion in rule.conclusions)
