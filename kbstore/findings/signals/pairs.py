"""Compares each of some rules with each of its neighbours."""

import numpy as np

from kbstore.findings.signals.layout import NEAREST, Flags, Floats, Layout, P, Topics
from kbstore.rules.postings import Numbers


class Entries:
    """The parts of a run of rules, each beside what the rule's neighbours have on the same topic."""

    def __init__(self, parts: Topics[P], rows: slice, nearest: Numbers) -> None:
        run = slice(parts.starts[rows.start], parts.starts[rows.stop])
        self.owners, self.own = parts.owners[run] - rows.start, parts.uses[run]
        self.theirs = parts.of(nearest[:, self.owners], self.own)
        self._count = rows.stop - rows.start
        self._cells = (np.arange(NEAREST)[:, None] * self._count + self.owners).ravel()

    def by_pair(self, amounts: Floats | Flags) -> Floats:
        """Add up an amount for each neighbour of each rule."""
        sums = np.bincount(self._cells, amounts.ravel(), NEAREST * self._count)
        return sums.reshape(NEAREST, -1).astype(np.float64, copy=False)

    def by_rule(self, amounts: Floats | Flags) -> Floats:
        return np.bincount(self.owners, amounts, self._count).astype(np.float64, copy=False)

    def most(self, amounts: Floats) -> Floats:
        """Take each rule's largest amount, and at least 0."""
        found = np.zeros(self._count)
        np.maximum.at(found, self.owners, amounts)
        return found


class Pairs:
    """Its tables have a column for each rule, and a row for each place in the rule's list of neighbours."""

    def __init__(self, layout: Layout, rows: slice) -> None:
        self.layout, self.rows, self.count = layout, rows, rows.stop - rows.start
        self.nearest = nearest = layout.nearest[:, rows]
        self.distances = layout.distances[:, rows]
        self.foreign = layout.is_in_table[rows] & (layout.tables[nearest] != layout.tables[rows])
        """In a model of several tables, a rule is not to be judged by the rules of another."""
        self.near = (self.distances < 1) & ~self.foreign
        self.near_count = np.maximum(1, self.near.sum(axis=0))
        self.sizes, self.their_sizes = layout.tests.sizes[rows], layout.tests.sizes[nearest]
        self.supports, self.their_supports = layout.supports[rows], layout.supports[nearest]

        self.conclusions = said = Entries(layout.conclusions, rows, nearest)
        self.wants_one = layout.wants_one[said.own]
        self.exclusive = said.by_rule(self.wants_one) > 0
        """Whether the rule's conclusion rules out others."""
        count = layout.conclusions.sizes[rows]
        self.peers = self.near & (said.by_pair(said.theirs >= 0) == count)
        self.agreeing = self.peers & (said.by_pair(said.theirs == said.own) == count)
        self.opposed = self.peers & ~self.agreeing & self.exclusive

        self.tests = tests = Entries(layout.tests, rows, nearest)
        testing = tests.theirs >= 0
        meets, self.requiring, implied = (np.zeros_like(testing) for _ in range(3))
        own = np.broadcast_to(tests.own, testing.shape)
        meets[testing], self.requiring[testing], implied[testing] = layout.compare(
            own[testing], tests.theirs[testing]
        )
        self.contradicting = testing & ~meets
        self.shared = tests.by_pair(self.requiring)
        """How many of the rule's conditions the neighbour requires."""
        self.contradicted = tests.by_pair(self.contradicting)
        """How many of them it contradicts."""
        self.overlapping = self.contradicted == 0
        bits = layout.bits
        self.chance = np.exp2(tests.by_pair(bits[tests.own] * ~testing - (meets & ~self.requiring)))
        """That the rule's other conditions hold, in a case that fires the neighbour."""
        spared = tests.by_pair(bits[tests.theirs] * testing + (meets & ~implied))
        self.their_chance = np.exp2(np.minimum(0, layout.breadths[nearest] - spared))
        """The same the other way round."""


def steps(amounts: Floats) -> Numbers:
    """Rounded down to levels. The margin keeps a rounding error from deciding one."""
    return np.maximum(0, amounts + 1e-6).astype(np.intp)


def half_bits(ratios: Floats) -> Numbers:
    return steps(2 * np.log2(ratios))
