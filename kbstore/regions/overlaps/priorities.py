"""This module finds the rules that tie with a rule in priority, or outrank it, without comparing pairs."""

from collections.abc import Iterable

import numpy as np

from kbstore.inference.bitsets import of_flags
from kbstore.rules import Rule


class Priorities:
    """It holds the priority of each slot of an index. Its bitsets may include slots that are no longer in use."""

    def __init__(self) -> None:
        self._by_slot = np.zeros(0)

    def extend(self, rules: Iterable[Rule]) -> None:
        self._by_slot = np.append(self._by_slot, [rule.priority or 0.0 for rule in rules])

    def level_with(self, rule: Rule) -> int:
        return of_flags(self._by_slot == (rule.priority or 0.0))

    def above(self, rule: Rule) -> int:
        return of_flags(self._by_slot > (rule.priority or 0.0))
