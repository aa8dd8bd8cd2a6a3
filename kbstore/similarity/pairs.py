"""Premises are held here as arrays of numbered terms, so that many chosen pairs can be measured at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.rules.postings import ranges, renumbered
from kbstore.similarity.columns import (
    SAME,
    Column,
    Floats,
    NumericColumn,
    Rows,
    SymbolicColumn,
    Whole,
    closeness,
    jaccard,
)
from kbstore.similarity.index import distances_from

Hashes = NDArray[np.uint64]

_FAMILY = 32  # A family of more symbolic terms tells too little about its members.


class Premises(NamedTuple):
    """These are all premises with one number of terms. Each array has a column for each of them."""

    ranks: Rows
    """This is each one's place among all premises, by which ties are broken. They rise."""
    terms: Whole
    attributes: Whole
    masks: Hashes
    """A mask has a bit for each attribute tested. Attributes may share one."""


class Terms:
    """The terms of all columns are numbered from 1. Only those of one family have any likeness.

    One negation or long list can be like every other term of its column. Such a term is left out as broad, with
    the premises that have it, rather than make one family of them all.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        counts = [1, *(column.learnt() for column in columns)]
        numbered = list(zip(np.cumsum(counts).tolist(), columns, strict=False))
        self._rows = np.concatenate([column.rows for column in columns])
        self._uses = np.concatenate([column.terms + first for first, column in numbered])
        narrow = np.min_scalar_type(-sum(counts))  # The narrower the numbers, the quicker are pairs measured.
        self.attributes: Whole = np.repeat(np.arange(len(counts), dtype=narrow), counts)
        self.families: Rows = np.arange(len(self.attributes))
        self.is_numeric, self._is_negated, self._is_broad = np.zeros((3, len(self.families)), np.bool_)
        self.placed: Whole = np.zeros((3, len(self.families)), np.int32)
        naming: list[Rows] = []
        for first, column in numbered:
            own = slice(first, first + column.learnt())
            if isinstance(column, NumericColumn):
                self.families[own], self.is_numeric[own], self.placed[:, own] = first, True, column.placed
            elif isinstance(column, SymbolicColumn) and column.has_overlaps():
                naming += [np.asarray(terms) + first for terms in column.naming.values()]
                self._is_negated[column.negated + first] = True
        self.has_overlaps = False
        if naming or self._is_negated.any():
            self._relate(naming)

    def _relate(self, naming: list[Rows]) -> None:
        """Find the families of symbolic terms, given the terms that name each value."""
        count, terms = len(self.families), np.concatenate([np.empty(0, np.intp), *naming])
        values = np.repeat(np.arange(len(naming)), [*map(len, naming)])
        self._sizes, self._value_count = np.bincount(terms, minlength=count), len(naming)
        self._starts = self._sizes.cumsum() - self._sizes
        self._named = np.sort(terms * len(naming) + values)
        """Each term with each of its values is one number here."""

        def families() -> Rows:
            """A term is linked to its values or, in a column with a negation, to the column's first term."""
            kept = ~self._is_broad
            joined = np.flatnonzero(np.isin(self.attributes, self.attributes[self._is_negated & kept]))
            firsts = np.searchsorted(self.attributes, self.attributes[joined])
            these, those = (
                np.append(terms[kept[terms]], joined),
                np.append(values[kept[terms]] + count, firsts),
            )
            return _components(count + len(naming), these, those)[self.families]

        whole, is_plural = families(), self._is_negated | (self._sizes > 1)
        sizes = np.bincount(whole)[whole]
        plurals = np.bincount(whole[self._uses], is_plural[self._uses], whole.max() + 1)[whole]
        self._is_broad = is_plural & (sizes > 1) & ((sizes > _FAMILY) | (plurals**2 < len(self._uses)))
        self.families = families()
        self.has_overlaps = bool((np.bincount(self.families)[self.families[~self.is_numeric]] > 1).any())

    def premises(self, rank_of: Rows) -> tuple[dict[int, Premises], Rows]:
        """Return the premises by their number of terms, but not the empty one, and the ranks of those left out."""
        ranks = rank_of[self._rows]
        terms = self._uses[np.argsort(ranks, kind="stable")].astype(self.attributes.dtype)
        sizes = np.bincount(ranks)
        starts, broad = sizes.cumsum() - sizes, np.flatnonzero(np.bincount(ranks[self._is_broad[self._uses]]))
        sizes[broad] = 0
        found = {}
        for size in np.flatnonzero(np.bincount(sizes[sizes > 0])).tolist():
            own = np.flatnonzero(sizes == size)
            held = terms[starts[own] + np.arange(size)[:, None]]
            attributes = self.attributes[held]
            bits = np.uint64(1) << (attributes % 64).astype(np.uint64)
            found[size] = Premises(own, held, attributes, np.bitwise_or.reduce(bits))
        return found, broad

    def distances(self, ours: Premises, these: Rows, theirs: Premises, those: Rows) -> Floats:
        """Return the distance from each of these premises to the one of those that is beside it."""
        own, terms = ours.terms.take(these, axis=1), theirs.terms.take(those, axis=1)
        attributes = theirs.attributes.take(those, axis=1)
        facing = np.array(
            [(terms * (attributes == one)).max(axis=0) for one in ours.attributes.take(these, axis=1)]
        )
        is_same, is_shared = own == facing, facing > 0
        likeness: Whole = is_same * np.int32(SAME)
        partly = np.flatnonzero(is_shared & ~is_same)
        partly = partly[self.families.take(own.take(partly)) == self.families.take(facing.take(partly))]
        likeness.ravel()[partly] = self._likeness(own.take(partly), facing.take(partly))
        either = len(own) + len(terms) - is_shared.sum(axis=0, dtype=np.int32)
        return distances_from(likeness.sum(axis=0, dtype=np.int32), either)

    def _likeness(self, these: Whole, those: Whole) -> Whole:
        """Return the likeness of pairs of different terms, each pair from one family."""
        likeness = closeness(self.placed.take(these, axis=1), self.placed.take(those, axis=1))
        if len(symbolic := np.flatnonzero(~self.is_numeric.take(these))):
            these, those = these[symbolic], those[symbolic]
            common, sizes, negated = self._common(these, those), self._sizes, self._is_negated
            likeness[symbolic] = jaccard(common, sizes[these], negated[these], sizes[those], negated[those])
        return likeness

    def _common(self, these: Whole, those: Whole) -> Whole:
        """Count the values that each pair of terms shares, by looking up those of the shorter in the longer."""
        count, named = len(self._sizes), self._named
        pairs, places = renumbered(these.astype(np.intp) * count + those, count**2)
        ends = np.array(np.divmod(pairs, count))
        shorter, longer = np.where(self._sizes[ends[0]] <= self._sizes[ends[1]], ends, ends[::-1])
        sizes = self._sizes[shorter]
        wanted = named[ranges(self._starts[shorter], sizes)]
        wanted += ((longer - shorter) * self._value_count).repeat(sizes)
        is_shared = named.take(named.searchsorted(wanted), mode="clip") == wanted
        return np.bincount(np.arange(len(pairs)).repeat(sizes)[is_shared], minlength=len(pairs))[places]


def _components(count: int, these: Rows, those: Rows) -> Rows:
    """Given the two ends of some links among so many points, return the lowest point that each is connected to."""
    roots = np.arange(count)
    while (roots[these] != roots[those]).any():
        ours, theirs = roots[these], roots[those]
        np.minimum.at(roots, np.maximum(ours, theirs), np.minimum(ours, theirs))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots
