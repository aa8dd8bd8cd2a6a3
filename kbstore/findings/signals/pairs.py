"""Compares every rule of a small base with every other, in square tables."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.findings.context.comparison import Comparison, Relations
from kbstore.inference.bitsets import flags
from kbstore.rules import Condition

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Levels = NDArray[np.intp]


class Use(NamedTuple):
    """A condition, and the rows of the rules that have it."""

    condition: Condition
    rows: list[int]
    requiring: int
    """How many rules ask at least as much."""
    testing: int
    """How many rules test its attribute."""


class Pairs:
    """Rows are in the order of the rules' content, so that no sum depends on their history."""

    def __init__(self, comparison: Comparison, everyone: Iterable[Relations]) -> None:
        self._index = index = comparison.index
        ordered = sorted(everyone, key=lambda each: (each.rule.support or 0, index.order(each.rule)))
        self.rules = rules = [relations.rule for relations in ordered]
        self._slots = np.array([index.bit(rule).bit_length() - 1 for rule in rules], np.intp)
        self.sizes = np.array([max(1, len(rule.conditions)) for rule in rules])
        self.supports = np.array([min(max(rule.support or 1, 1e-9), 1e9) for rule in rules], np.float64)

        self.subjects = _numbered(frozenset(c.attribute for c in rule.conclusions) for rule in rules)
        self.outcomes = _numbered(frozenset(c.signature for c in rule.conclusions) for rule in rules)
        self.exclusive = np.array([bool(relations.rivals) for relations in ordered])
        """Whether the rule's conclusion rules out others."""
        alike = self.outcomes[:, None] == self.outcomes
        self.agreeing = alike & ~np.eye(len(rules), dtype=np.bool_)
        self.opposed = (self.subjects[:, None] == self.subjects) & ~alike & self.exclusive
        self.overlapping = np.array([self._flags(relations.overlapping) for relations in ordered])

        self.uses: list[Use] = []
        self.shared = np.zeros(alike.shape)
        """How many of the row's conditions the column's rule requires."""
        self.contradicted = np.zeros(alike.shape)
        """How many of them it contradicts."""
        self.chance = self._compare()
        """That the row's other conditions hold, in a case that fires the column's rule."""

    def _compare(self) -> Floats:
        index, bits = self._index, np.zeros(self.shared.shape)
        users: dict[str, list[tuple[int, Condition]]] = defaultdict(list)
        for row, rule in enumerate(self.rules):
            for condition in rule.conditions:
                users[condition.signature].append((row, condition))
        for _, group in sorted(users.items()):
            rows, condition = [row for row, _ in group], group[0][1]
            test = index.test(condition)
            requiring = self._flags(index.requiring(test))
            meeting = self._flags(index.overlapping([test]))
            testing = self._flags(index.testing(condition.attribute))
            partly = testing & meeting & ~requiring
            use = Use(condition, rows, int(requiring.sum()), int(testing.sum()))
            # With no cases to count, the rules that test an attribute stand in for them.
            passing = min(0.9, max(0.02, (use.requiring + partly.sum() / 2 + 0.5) / (use.testing + 1.5)))
            bits[rows] += np.where(partly, log2(max(passing, 0.5)), log2(passing) * ~testing)
            self.shared[rows] += requiring
            self.contradicted[rows] += ~meeting
            self.uses.append(use)
        np.fill_diagonal(self.shared, 0)
        return np.exp2(bits)

    def _flags(self, bits: int) -> Flags:
        return flags(bits, self._index.capacity)[self._slots]


def steps(amounts: Floats) -> Levels:
    """Rounded down to levels. The margin keeps a rounding error from deciding one."""
    return np.maximum(0, amounts + 1e-6).astype(np.intp)


def half_bits(ratios: Floats) -> Levels:
    return steps(2 * np.log2(ratios))


def _numbered(items: Iterable[Hashable]) -> Levels:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], np.intp)
