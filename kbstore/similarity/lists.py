"""Each premise's nearest others are held in arrays, with a line for each row of the space."""

import numpy as np
from numpy.typing import NDArray

from kbstore.errors import StoreError
from kbstore.progress import Progress, counting
from kbstore.similarity.columns import Floats, Rows
from kbstore.similarity.rule_space import RuleSpace
from kbstore.similarity.search import nearest_of_all
from kbstore.similarity.stored import NEIGHBOURS, StoredLists

_SCAN = 8  # One pass over all lists takes about as long as measuring so many rows against all others.
_TIED = 100
_MISFIT = "the stored neighbours do not fit the rules; rebuild the analysis"


class NeighbourLists:
    def __init__(self, space: RuleSpace) -> None:
        self._space = space
        self.length = self.wanted_length()
        rows = len(space.in_use)
        self.nearest: Rows = np.zeros((rows, self.length), np.intp)
        self.distances: Floats = np.zeros((rows, self.length))
        self.radii: Floats = np.zeros(rows)
        """This is the distance of each list's last entry."""
        self.lof: Floats = np.ones(rows)

    def wanted_length(self) -> int:
        return max(0, min(NEIGHBOURS, len(self._space) - 1))

    def resume(self, stored: StoredLists) -> None:
        """Take the lists that were stored for the base from which the space has just been made."""
        rows, leaders, length = self._space.first_rows, self._space.leaders, self.length
        if len(stored.lof) != len(rows) or stored.nearest[:, :length].min(initial=0) < 0:
            raise StoreError(_MISFIT)
        rows.take(stored.nearest[:, :length].take(leaders, 0), out=self.nearest[: len(leaders)], mode="clip")
        stored.distances[:, :length].take(leaders, 0, self.distances[: len(leaders)], "clip")
        self.lof[: len(leaders)] = stored.lof[leaders]
        if self.length:
            self.radii = self.distances[:, -1].copy()

    def widen(self) -> None:
        """Follow the space, if it has grown."""
        if more := len(self._space.in_use) - len(self.radii):
            self.nearest = np.pad(self.nearest, ((0, more), (0, 0)))
            self.distances = np.pad(self.distances, ((0, more), (0, 0)))
            self.radii = np.pad(self.radii, (0, more))
            self.lof = np.append(self.lof, np.ones(more))

    def search_all(self, progress: Progress) -> None:
        order, length = self._space.in_order(), self.length
        if not length:
            return
        advance = counting(progress, "Finding neighbours", len(order))
        self.nearest[order], self.distances[order], left = nearest_of_all(self._space, length, advance)
        self.radii[order] = self.distances[order, -1]
        for row in left.tolist():
            self.search(row)
            advance(1)

    def search(self, row: int) -> None:
        space, length = self._space, self.length
        rows, distances = space.nearest(row, length + 1)
        if len(rows) <= length:
            related = {row, *rows.tolist()}
            unrelated = [
                other for other in space.in_order()[: 2 * length + 1].tolist() if other not in related
            ]
            distances = np.append(distances[rows != row], [0.0] + [1.0] * len(unrelated))
            rows = np.append(rows[rows != row], [row, *unrelated])
        elif len(rows) > _TIED:
            # Sorting thousands that tie would be slow, and only their lowest digests can count.
            digests = np.where(distances < distances.max(), 0, space.digests[rows])
            first = np.argpartition(digests, length)[: length + 1]
            rows, distances = rows[first], distances[first]
        # The first is the row itself.
        order = np.lexsort((space.digests[rows], distances))[1 : length + 1]
        self.nearest[row], self.distances[row] = rows[order], distances[order]
        self.radii[row] = self.distances[row, -1] if length else 0

    def offer(self, new: int, settled: NDArray[np.bool_]) -> Rows:
        """Put a new premise in the settled lists where it beats the last entry, and return their rows."""
        digests = self._space.digests
        ((rows, distances),) = self._space.within([new], self.radii)
        rows, distances = rows[settled[rows]], distances[settled[rows]]
        wins = (distances < self.radii[rows]) | (digests[new] < digests[self.nearest[rows, -1]])
        rows = rows.compress(wins)
        nearest, listed = self.nearest[rows], self.distances[rows]
        nearest[:, -1], listed[:, -1] = new, distances[wins]
        order = np.lexsort((digests[nearest], listed))
        self.nearest[rows] = np.take_along_axis(nearest, order, axis=1)
        self.distances[rows] = np.take_along_axis(listed, order, axis=1)
        self.radii[rows] = self.distances[rows, -1]
        return rows

    def listing(self, rows: Rows | list[int]) -> Rows:
        """Return the rows whose lists name any of these, which must be in use."""
        if not len(rows) or not self.length:
            return np.empty(0, np.intp)
        wanted, in_use = np.zeros(len(self.radii), np.bool_), self._space.in_use
        wanted[rows] = True
        found: Rows
        if len(rows) < _SCAN:
            is_near = np.zeros_like(wanted)
            for near, _ in self._space.within(rows, self.radii):
                is_near[near] = True
            found = np.flatnonzero(is_near & in_use)
            found = found[wanted[self.nearest[found]].any(axis=1)]
        else:
            found = np.flatnonzero(np.bincount(np.flatnonzero(wanted.take(self.nearest)) // self.length))
        found = found[in_use[found]]
        return found
