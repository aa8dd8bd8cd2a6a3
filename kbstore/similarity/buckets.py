"""Premises that have something in common are found without comparing them, since they fall in one bucket."""

from itertools import combinations
from typing import Any

import numpy as np

from kbstore.similarity.columns import SAME, Floats, Rows, Whole
from kbstore.similarity.pairs import Hashes, Premises, Terms

_CROWD = 32  # Only in larger buckets is it worth looking for members that nobody needs.


class Buckets:
    """A bucket stands for `shared` families, and holds the premises of one size that have a term of each.

    An entry is a premise with one choice of its terms, and is numbered `premise * choices + choice`.
    """

    def __init__(self, terms: Terms, premises: Premises, shared: int, wanted: int) -> None:
        """Of members that are equally near to whoever looks in the bucket, only the `wanted` first are kept."""
        self._terms, self._premises, self._shared = terms, premises, shared
        self._choices = _choices(len(premises.terms), shared)
        keys = self._keys(terms.families[premises.terms])
        entries = np.argsort(keys)
        starts = _starts(keys[entries])
        sizes = np.diff(starts)
        crowded = np.sort(entries[np.repeat(sizes > _CROWD, sizes)])
        if len(crowded):
            shapes = _hashed(~premises.attributes).sum(axis=0)
            alike = self._keys(premises.terms)[crowded] + shapes[crowded // len(self._choices)]
            order = np.argsort(alike, kind="stable")
            is_needed = np.ones(len(keys), np.bool_)
            is_needed[crowded[order[wanted:]]] = alike[order[wanted:]] != alike[order[:-wanted]]
            entries = entries[is_needed[entries]]
            starts = _starts(keys[entries])
        names = keys[entries[starts[:-1]]]
        self._names, self._entries = np.append(names, ~np.uint64(0)), entries
        # Hashes are spread evenly, so their first bits lead to within a step or two of their place.
        bits = len(names).bit_length()
        self._shift = np.uint64(64 - bits)
        counts = np.bincount((names >> self._shift).view(np.int64), minlength=2**bits)
        self._places = (counts.cumsum() - counts).astype(np.int32)
        self.starts: Rows = starts
        """This says where each bucket begins among the `members`, and where the last ends."""
        self.members: Rows = entries // len(self._choices)
        self.masks: Hashes = premises.masks[self.members]
        self._trees: dict[int, Any] = {}

    def find(self, terms: Whole) -> tuple[Rows, Rows]:
        """Return the entries of any premises that have a bucket here, in order, and those buckets."""
        keys = self._keys(self._terms.families[terms])
        buckets = self._places.take((keys >> self._shift).view(np.int64)).astype(np.intp)
        behind = np.flatnonzero(self._names.take(buckets) < keys)
        while len(behind):
            buckets[behind] = ahead = buckets.take(behind) + 1
            behind = behind.compress(self._names.take(ahead) < keys.take(behind))
        entries = np.flatnonzero(self._names.take(buckets) == keys)
        return entries, buckets[entries]

    def is_numeric(self, buckets: Rows) -> Any:
        """Say of each bucket whether any of its families is numeric."""
        chosen = self._chosen(self._premises.terms, self._entries[self.starts[buckets]])
        return self._terms.is_numeric[chosen].any(axis=1)

    def closest(self, bucket: int, terms: Whole, entries: Rows, count: int) -> tuple[Rows, Floats]:
        """Return the members whose numbers are closest to each entry's, and the most likeness of any other."""
        from scipy.spatial import KDTree

        start, end = self.starts[bucket : bucket + 2]
        if bucket not in self._trees:
            self._trees[bucket] = KDTree(self._points(self._premises.terms, self._entries[start:end]))
        gaps, places = self._trees[bucket].query(self._points(terms, entries), count, p=1)
        return self.members[start + places], self._shared - gaps[:, -1] / SAME

    def _points(self, terms: Whole, entries: Rows) -> Whole:
        """The city-block distance between two points is at most the likeness that their numbers lose."""
        chosen = self._chosen(terms, entries)
        chosen = chosen[:, self._terms.is_numeric[chosen[0]]]
        return np.hstack([ends[chosen] for ends in self._terms.placed[:2]]).clip(0, SAME // 2)

    def _chosen(self, terms: Whole, entries: Rows) -> Whole:
        choices = _choices(len(terms), self._shared)
        premises, choice = np.divmod(entries, len(choices))
        return terms[choices[choice], premises[:, None]]

    def _keys(self, numbers: Whole) -> Hashes:
        """Return a hash for each entry. At 64 bits, it tells choices apart as surely as digests do premises."""
        hashes, choices = _hashed(numbers), _choices(len(numbers), self._shared)
        keys = hashes[choices[:, 0]]
        for places in choices.T[1:]:
            keys += hashes[places]
        return keys.T.ravel()


def _choices(size: int, shared: int) -> Rows:
    return np.array(list(combinations(range(size), shared)))


def _hashed(numbers: Whole) -> Hashes:
    """This is SplitMix64, after which sums of different numbers differ."""
    hashes = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        hashes ^= hashes >> np.uint64(shift)
        hashes *= np.uint64(factor)
    return hashes


def _starts(keys: Hashes) -> Rows:
    """Return where each run of equal keys begins, and where the last ends."""
    return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
