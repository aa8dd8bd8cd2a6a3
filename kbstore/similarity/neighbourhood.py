"""A neighbourhood keeps each premise's nearest others and its local outlier factor exact through edits.

Rules with the same conditions are twins, and count as one point. A rule's nearest rules are up to three of
its twins, then one rule for each of the ten nearest other points, by the default `gower`. They are exact at
every size. The local outlier factor (LOF) is taken over exactly those ten, and kept to one decimal. It is
about 1 where a rule is as close to its neighbours as they are to theirs, and higher where the base is thin.

A rule is measured only against those that share enough of its conditions, and numbers are searched by a k-d
tree. Where that rules out little, the time grows with the square of the base's size. This is so for rules of
a dozen or more conditions that resemble no other, and where most rules have overlapping lists or negations.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from kbstore.progress import Progress, silent
from kbstore.rules import Difference, RuleBase
from kbstore.similarity.columns import Floats, Rows
from kbstore.similarity.lists import NeighbourLists
from kbstore.similarity.lof import mean_reachability, outlier_factor
from kbstore.similarity.neighbour import Neighbour
from kbstore.similarity.rule_space import Moves, RuleSpace
from kbstore.similarity.stored import NEIGHBOURS, StoredLists

TWINS_LISTED = 3
LOF_DIGITS = 1
"""An edit nudges hundreds of exact factors, and each change would be a row to write."""
_LARGE_EDIT = 0.1  # Past this share of new and lost premises, searching every row again is quicker.


class Neighbourhood:
    """Rules with one premise count as one point, since duplicates would make density infinite."""

    def __init__(self, base: RuleBase, digests: Mapping[str, str] | None = None) -> None:
        """Use `build` or `restore`."""
        self.space = RuleSpace(base, digests=digests)
        self._lists = NeighbourLists(self.space)
        self._reachability: Floats = np.full(len(self.space.in_use), np.nan)
        """This is the mean reachability distance, which is the inverse of the local density. NaN until needed."""

    @classmethod
    def build(cls, base: RuleBase, progress: Progress = silent) -> "Neighbourhood":
        self = cls(base)
        self._search_all(progress)
        return self

    @classmethod
    def restore(
        cls, base: RuleBase, stored: StoredLists, digests: Mapping[str, str] | None = None
    ) -> "Neighbourhood":
        """Restore a neighbourhood from what `neighbours` and `lof` gave for this base."""
        self = cls(base, digests)
        self._lists.resume(stored)
        return self

    def neighbours(self, key: str) -> tuple[Neighbour, ...]:
        """Return up to three twins at distance 0, then one rule for each of the ten nearest other premises."""
        groups, lists = self.space.groups, self._lists
        row = self.space.row_of[key]
        keys = [groups[other][0].key for other in lists.nearest[row].tolist()]
        return *self._twins(key, row), *map(Neighbour, keys, lists.distances[row].tolist())

    def neighbours_of(self, keys: Sequence[str]) -> list[tuple[Neighbour, ...]]:
        """Return the `neighbours` of many rules. Equal ones are one object, which saves time and memory."""
        groups, lists = self.space.groups, self._lists
        rows = list(map(self.space.row_of.__getitem__, keys))
        levels, level = np.unique(lists.distances[rows].ravel(), return_inverse=True)
        pairs, pair = np.unique(lists.nearest[rows].ravel() * len(levels) + level, return_inverse=True)
        others, level = np.divmod(pairs, len(levels))
        named = [groups[other][0].key for other in others.tolist()]
        distinct = np.fromiter(map(Neighbour, named, levels.astype(object)[level]), object, len(named))
        listed = distinct[pair].reshape(len(rows), lists.length).tolist()
        return [(*self._twins(key, row), *near) for key, row, near in zip(keys, rows, listed, strict=True)]

    def stored(self) -> StoredLists:
        """Return what `restore` takes."""
        space, lists, postings = self.space, self._lists, self.space.base.postings
        rows = np.fromiter(map(space.row_of.__getitem__, postings.keys), np.intp, len(postings.keys))
        named = np.zeros(len(space.in_use), np.int32)
        named[rows] = [postings.numbers[space.groups[row][0].key] for row in rows.tolist()]
        nearest, distances = np.full((len(rows), NEIGHBOURS), -1, np.int32), np.ones((len(rows), NEIGHBOURS))
        nearest[:, : lists.length] = named[lists.nearest[rows]]
        distances[:, : lists.length] = lists.distances[rows]
        return StoredLists(nearest, distances, lists.lof[rows])

    def _twins(self, key: str, row: int) -> Sequence[Neighbour]:
        group = self.space.groups[row]
        if len(group) == 1:
            return ()
        return [Neighbour(rule.key, 0.0) for rule in group[: TWINS_LISTED + 1] if rule.key != key][
            :TWINS_LISTED
        ]

    def lof(self, key: str) -> float:
        """The factor is about 1 where a rule is as close to its neighbours as they are to theirs, and else higher."""
        return float(self._lists.lof[self.space.row_of[key]])

    def update(self, base: RuleBase, difference: Difference) -> set[str]:
        """Follow an edit, and return the keys of the rules that it reached.

        Those are the new and edited rules, their twins, the rules whose list or factor changed, and those
        that list a premise whose rules changed.
        """
        lists, touched = self._lists, self.space.rows_touched(difference)
        listing = lists.listing(touched)
        moves = self.space.update(base, difference)
        lists.widen()
        if more := len(self.space.in_use) - len(self._reachability):
            self._reachability = np.pad(self._reachability, (0, more))
        is_large = len(moves.vacated) + len(moves.filled) > _LARGE_EDIT * len(self.space)
        if moves.rescaled or is_large or lists.length != lists.wanted_length():
            changed = self._search_again()
        else:
            changed = self._repair(moves, listing)
        rows = {*changed.tolist(), *moves.filled, *moves.regrouped, *listing.tolist()}
        return {rule.key for row in rows for rule in self.space.groups[row]}

    def _search_all(self, progress: Progress = silent) -> None:
        rows = np.flatnonzero(self.space.in_use)
        self._lists.search_all(progress)
        self._find_reachability(rows)
        self._find_factors(rows)
        progress("Finding neighbours", len(rows), len(rows))

    def _search_again(self) -> Rows:
        """Search every row, and return those whose list or factor changed."""
        old = self._lists
        self._lists = new = NeighbourLists(self.space)
        self._search_all()
        if old.length != new.length:
            return np.flatnonzero(self.space.in_use)
        relisted = ((old.nearest != new.nearest) | (old.distances != new.distances)).any(axis=1)
        return np.flatnonzero(relisted | (old.lof != new.lof))

    def _repair(self, moves: Moves, listing: Rows) -> Rows:
        """Repair the lists, given the rows that listed a touched premise, and return the rows that changed."""
        lists, filled = self._lists, np.array(moves.filled, np.intp)
        if not lists.length or not (moves.vacated or moves.filled):
            return filled
        radii, settled = lists.radii.copy(), self.space.in_use.copy()
        orphans = listing[np.isin(lists.nearest[listing], moves.vacated).any(axis=1) & settled[listing]]
        searched = _union(orphans, filled)
        settled[searched] = False
        relisted = _union(searched, *(lists.offer(row, settled) for row in moves.filled))
        for row in searched.tolist():
            lists.search(row)

        reached = _union(relisted, lists.listing(relisted[radii[relisted] != lists.radii[relisted]]))
        before = self._reachability[reached]
        self._find_reachability(reached)
        rescored = _union(reached, lists.listing(reached[before != self._reachability[reached]]))
        lof = lists.lof[rescored]
        self._find_factors(rescored)
        return _union(relisted, rescored[lof != lists.lof[rescored]])

    def _find_reachability(self, rows: Rows) -> None:
        lists = self._lists
        if lists.length:
            self._reachability[rows] = mean_reachability(
                lists.distances[rows], lists.radii[lists.nearest[rows]]
            )

    def _find_factors(self, rows: Rows) -> None:
        """Compute the factors of these rows, over exactly their listed neighbours."""
        if self._lists.length:
            nearest = self._lists.nearest[rows]
            needed = np.append(rows, nearest)
            self._find_reachability(_union(needed[np.isnan(self._reachability[needed])]))
            factors = outlier_factor(self._reachability[rows], self._reachability[nearest])
            self._lists.lof[rows] = factors.round(LOF_DIGITS)


def _union(*parts: Rows) -> Rows:
    """NumPy's own is slower on a few rows, and its first use loads another package."""
    rows: Rows = np.sort(np.concatenate(parts))
    return rows.compress(np.append(True, rows[1:] != rows[:-1])[: len(rows)])
