"""This module finds every premise's nearest others exactly, while measuring few of the pairs.

Premises of s and t terms that share m families have a similarity, which is 1 less their distance, of at most
m / max(s, t). So a premise looks in buckets from the highest such bound down, until its list beats the bound.
"""

from collections.abc import Callable, Iterator
from heapq import merge
from itertools import pairwise
from math import comb

import numpy as np

from kbstore.rules.postings import ranges, renumbered
from kbstore.similarity.buckets import Buckets
from kbstore.similarity.columns import Floats, Rows
from kbstore.similarity.pairs import Premises, Terms
from kbstore.similarity.rule_space import RuleSpace

_MARGIN = 1e-9  # Keeps a bound safe from rounding.
_PIECE = 2**16  # So many entries or pairs are worked on at once, which fits the processor's cache.
_ASKING = 8_192
_MOST_ENTRIES = 12_000_000  # These take about 500 MB while their buckets are made.
_CLOSEST = 32
_TREE_FROM = 16  # A bucket gets a k-d tree if it has so many times the members that are wanted from it.

# These rough costs, in nanoseconds, say when it is quicker to scan: to measure one premise against all.
_SCAN, _SCANNED_ROW = 60_000, 4
_STEP, _ENTRY, _POINT, _PAIR, _OVERLAPPING_PAIR = 1_000_000, 400, 1_000, 40, 300


def nearest_of_all(
    space: RuleSpace, length: int, advance: Callable[[int], None]
) -> tuple[Rows, Floats, Rows]:
    """Return the nearest rows and their distances for each row `in_order`, and the rows that are left to a scan."""
    order = space.in_order()
    search = _Search(space, length)
    search.run(advance)
    # Unrelated premises all tie, so the first of them fill a short list.
    short = np.flatnonzero(search.nearest[:, -1] < 0)
    for rank in range(length + 1):
        lists = search.nearest[short]
        takes = (lists[:, -1] < 0) & (short != rank) & (lists != rank).all(axis=1)
        search.nearest[short[takes], lists[takes].argmin(axis=1)] = rank
    return order[search.nearest], search.distances, order[search.is_left]


class _Search:
    """Premises are known by their rank, and ties go to the lowest. Places that no related premise takes hold -1."""

    def __init__(self, space: RuleSpace, length: int) -> None:
        self._space, order = space, space.in_order()
        self._rank_of = np.zeros(len(space.in_use), np.intp)
        self._rank_of[order] = np.arange(len(order))
        self._terms = Terms(space.columns())
        self._by_size, self._broad = self._terms.premises(self._rank_of)
        self._buckets: dict[tuple[int, int], Buckets] = {}
        self._scan = _SCAN + _SCANNED_ROW * len(order)
        self._pair = _OVERLAPPING_PAIR if self._terms.has_overlaps else _PAIR
        self.nearest: Rows = np.full((len(order), length), -1)
        self.distances: Floats = np.ones((len(order), length))
        self.is_left = np.zeros(len(order), np.bool_)
        self.is_left[self._broad] = True

    def run(self, advance: Callable[[int], None]) -> None:
        """Fill the lists, and say how many more are done each time that some are."""
        for size, ours in self._by_size.items():
            for start in range(0, len(ours.ranks), _ASKING):
                asking = np.arange(start, min(start + _ASKING, len(ours.ranks)))
                self._settle(ours, asking, size)
                advance(int(np.count_nonzero(~self.is_left[ours.ranks[asking]])))
        if not self.is_left.all():
            self._offer_broad()

    def _offer_broad(self) -> None:
        """Measure each premise that is in no bucket against all, for the sake of their lists."""
        space, order = self._space, self._space.in_order()
        radii = np.zeros(len(self._rank_of))
        radii[order] = np.where(self.is_left, 0, self.distances[:, -1])
        for rank, (rows, distances) in zip(self._broad, space.within(order[self._broad], radii), strict=True):
            self._enter(self._rank_of[rows], np.full(len(rows), rank), distances)

    def _settle(self, ours: Premises, asking: Rows, size: int) -> None:
        def steps(other: int) -> Iterator[tuple[float, int, int]]:
            return ((-shared / max(size, other), other, shared) for shared in range(min(size, other), 0, -1))

        share = len(ours.ranks) / len(asking)  # The rest of this size will use the same buckets.
        for bound, other, shared in merge(*map(steps, self._by_size)):
            asking = asking[self._needed(ours, asking) <= -bound]
            if not len(asking):
                return
            theirs, choices = self._by_size[other], comb(size, shared)
            entries = 0 if (other, shared) in self._buckets else len(theirs.ranks) * comb(other, shared)
            saved = len(asking) * (self._scan - min(choices, self._scan) * _ENTRY) - _STEP
            if entries > _MOST_ENTRIES or entries * _ENTRY > saved * share:
                self.is_left[ours.ranks[asking]] = True
                return
            if entries:
                self._buckets[other, shared] = Buckets(self._terms, theirs, shared, self.nearest.shape[1] + 1)
            for piece in _pieces(np.full(len(asking), choices), 4 * _PIECE):
                self._look(ours, asking[piece], theirs, shared)

    def _needed(self, ours: Premises, asking: Rows) -> Floats:
        """Return the least similarity that could still enter each list."""
        ranks = ours.ranks[asking]
        return np.where(self.is_left[ranks], np.inf, 1 - _MARGIN - self.distances[ranks, -1])

    def _look(self, ours: Premises, asking: Rows, theirs: Premises, shared: int) -> None:
        """Offer these premises all of theirs that share exactly so many families, and could enter their lists."""
        buckets, terms = self._buckets[len(theirs.terms), shared], ours.terms[:, asking]
        entries, found = buckets.find(terms)
        these = asking[entries // comb(len(terms), shared)]
        starts = buckets.starts[found]
        counts = buckets.starts[found + 1] - starts

        large = np.flatnonzero(counts > _CLOSEST * _TREE_FROM)
        large = large[buckets.is_numeric(found[large])]
        large = large[np.argsort(found[large], kind="stable")]
        # In a large bucket with numbers, the closest few are tried first, and then more while the rest could matter.
        for group in np.split(large, np.flatnonzero(np.diff(found[large])) + 1):
            wanted = _CLOSEST
            while len(group) and wanted * _TREE_FROM < counts[group[0]] and wanted * _POINT < self._scan:
                members, most = buckets.closest(int(found[group[0]]), terms, entries[group], wanted)
                self._offer(ours, these[group].repeat(wanted), theirs, members.ravel())
                is_done = most / max(len(terms), len(theirs.terms)) < self._needed(ours, these[group])
                counts[group[is_done]] = 0
                group, wanted = group[~is_done], wanted * 4

        is_left = np.bincount(these - asking[0], counts) * self._pair > self._scan
        self.is_left[ours.ranks[np.flatnonzero(is_left) + asking[0]]] = True
        counts[is_left[these - asking[0]]] = 0
        for piece in _pieces(counts, 2 * _PIECE):
            own, count = these[piece], counts[piece]
            places = ranges(starts[piece], count)
            # The attributes that either tests give a tighter bound than the sizes did.
            either = np.bitwise_count(buckets.masks.take(places) | ours.masks[own].repeat(count))
            widest = (shared / self._needed(ours, own).clip(_MARGIN)).clip(0, 64).astype(np.uint8)
            hopeful = np.flatnonzero(either <= widest.repeat(count))
            self._offer(ours, own.repeat(count)[hopeful], theirs, buckets.members[places[hopeful]])

    def _offer(self, ours: Premises, these: Rows, theirs: Premises, those: Rows) -> None:
        self._enter(ours.ranks[these], theirs.ranks[those], self._terms.distances(ours, these, theirs, those))

    def _enter(self, owners: Rows, others: Rows, distances: Floats) -> None:
        """Put the second of each pair in the list of the first, if it belongs there."""
        last = self.distances[owners, -1]
        wins = np.flatnonzero((distances <= last) & (owners != others))
        wins = wins[(distances[wins] < last[wins]) | (others[wins] < self.nearest[owners[wins], -1])]
        owners, lines = renumbered(owners[wins], len(self.nearest))
        if not len(owners):
            return
        ranks, length = self.nearest.shape
        lines = np.append(lines, np.arange(len(owners)).repeat(length))
        distances = np.append(distances[wins], self.distances.take(owners, 0))
        levels, _ = np.unique(distances, return_counts=True)  # Without counts, it loads masked arrays.
        level = levels.searchsorted(distances)
        # One number for line, distance and rank sorts many times quicker than the three do.
        low, high = ranks.bit_length(), ranks.bit_length() + len(levels).bit_length()
        keys = lines << high | level << low | np.append(others[wins], self.nearest.take(owners, 0)) + 1
        keys.sort()
        keys = keys.compress(np.append(True, keys[1:] != keys[:-1]) | (keys & 2**low - 1 == 0))
        kept = keys.take(keys.searchsorted(np.arange(len(owners)) << high)[:, None] + np.arange(length))
        self.nearest[owners] = (kept & 2**low - 1) - 1
        self.distances[owners] = levels.take((kept & 2**high - 1) >> low)


def _pieces(costs: Rows, most: int) -> Iterator[slice]:
    """Cut items into runs that cost about so much each."""
    cuts = np.flatnonzero(np.diff(costs.cumsum() // most)) + 1
    return (slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(costs)]))
