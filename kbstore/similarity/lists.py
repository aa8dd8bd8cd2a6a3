"""Each premise's nearest others are held in arrays, with a line for each row of the space."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kbstore.errors import StoreError
from kbstore.progress import Progress, counting
from kbstore.similarity.columns import Floats, Rows
from kbstore.similarity.rule_space import RuleSpace
from kbstore.similarity.search import nearest_of_all

NEIGHBOURS = 10
_SCAN = 8  # One pass over all lists takes about as long as measuring so many rows against all others.
_TIED = 100
_MISFIT = "the stored neighbours do not fit the rules; rebuild the analysis"

Expect = Callable[[list[str]], object]
"""This is told which stored lists are about to be read, so that it can fetch them together."""


class StoredNeighbours(Protocol):
    """This is the part of an `Assessment` that a restored neighbourhood reads."""

    @property
    def neighbours(self) -> Sequence[tuple[str, float]]: ...

    @property
    def lof(self) -> float: ...


class NeighbourLists:
    """Stored lists are read only as edits come near them. Until then their radii tell who might be on them."""

    def __init__(self, space: RuleSpace) -> None:
        self._space = space
        self._stored: Mapping[str, StoredNeighbours] = {}
        self._expect: Expect = len
        self.length = self.wanted_length()
        rows = len(space.groups)
        self._unread: NDArray[np.bool_] = np.zeros(rows, np.bool_)
        self.nearest: Rows = np.zeros((rows, self.length), np.intp)
        self.distances: Floats = np.zeros((rows, self.length))
        self.radii: Floats = np.zeros(rows)
        """This is the distance of each list's last entry. These alone are right without a `read`."""
        self.lof: Floats = np.ones(rows)

    def wanted_length(self) -> int:
        return max(0, min(NEIGHBOURS, len(self._space) - 1))

    def resume(self, stored: Mapping[str, StoredNeighbours], radii: Floats, expect: Expect) -> None:
        row_of = self._space.row_of
        if len(radii) != len(row_of):
            raise StoreError(_MISFIT)
        self.radii[np.fromiter(row_of.values(), np.intp, len(row_of))] = radii
        self._stored, self._expect, self._unread = stored, expect, self._space.in_use.copy()

    def read(self, rows: Rows) -> None:
        """Read stored lists. They name rules by key, so do this before an edit changes them or any rule on them."""
        rows = rows[self._unread[rows]]
        if not len(rows):
            return
        groups, row_of, shape = self._space.groups, self._space.row_of, (len(rows), self.length)
        self._expect(keys := [groups[row][0].key for row in rows.tolist()])
        try:
            found = [self._stored[key] for key in keys]
            listed = [pair for one in found for pair in one.neighbours if pair[1]]
            self.nearest[rows] = np.reshape([row_of[key] for key, _ in listed], shape)
            self.distances[rows] = np.reshape([distance for _, distance in listed], shape)
        except (KeyError, ValueError, TypeError) as error:
            raise StoreError(_MISFIT) from error
        self.lof[rows] = [one.lof for one in found]
        self._unread[rows] = False

    def read_one(self, key: str) -> int:
        """Read one rule's stored list, and return its row."""
        row = self._space.row_of[key]
        if self._unread[row]:
            self.read(np.array([row]))
        return row

    def widen(self) -> None:
        """Follow the space, if it has grown."""
        if more := len(self._space.groups) - len(self.radii):
            self.nearest = np.pad(self.nearest, ((0, more), (0, 0)))
            self.distances = np.pad(self.distances, ((0, more), (0, 0)))
            self.radii, self._unread = np.pad(self.radii, (0, more)), np.pad(self._unread, (0, more))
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
        self.radii[row], self._unread[row] = self.distances[row, -1] if length else 0, False

    def offer(self, new: int, settled: NDArray[np.bool_]) -> Rows:
        """Put a new premise in the settled lists where it beats the last entry, and return their rows."""
        digests = self._space.digests
        ((rows, distances),) = self._space.within([new], self.radii)
        rows, distances = rows[settled[rows]], distances[settled[rows]]
        self.read(rows)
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
        """Return the rows whose lists name any of these, which must be in use. They are read."""
        if not len(rows) or not self.length:
            return np.empty(0, np.intp)
        wanted, in_use = np.zeros(len(self.radii), np.bool_), self._space.in_use
        wanted[rows] = True
        found: Rows
        if self._unread.any() or len(rows) < _SCAN:
            is_near = np.zeros_like(wanted)
            for near, _ in self._space.within(rows, self.radii):
                is_near[near] = True
            found = np.flatnonzero(is_near & in_use)
            self.read(found)
            found = found[wanted[self.nearest[found]].any(axis=1)]
        else:
            found = np.unique(np.flatnonzero(wanted.take(self.nearest)) // self.length)
        found = found[in_use[found]]
        return found
