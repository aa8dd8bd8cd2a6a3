"""Premises are held here as arrays of numbered terms, so that many chosen pairs can be measured at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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


class Premises(NamedTuple):
    """These are all premises with one number of terms. Each array has a column for each of them."""

    ranks: Rows
    """This is each one's place among all premises, by which ties are broken. They rise."""
    terms: Whole
    attributes: Whole
    masks: Hashes
    """A mask has a bit for each attribute tested. Attributes may share one."""


class Terms:
    """The terms of all columns are numbered from 1. Only those of one family have any likeness."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        counts = [1, *(column.learnt() for column in columns)]
        self._firsts = np.cumsum(counts)[:-1].tolist()
        self.attributes: Whole = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        self.families: Rows = np.arange(len(self.attributes))
        self.is_numeric = np.zeros(len(self.families), np.bool_)
        self.placed: Whole = np.zeros((3, len(self.families)), np.int32)
        overlapping = []
        for first, column in zip(self._firsts, columns, strict=True):
            own = slice(first, first + column.learnt())
            if isinstance(column, NumericColumn):
                self.families[own], self.is_numeric[own], self.placed[:, own] = first, True, column.placed
            elif isinstance(column, SymbolicColumn) and column.has_overlaps():
                overlapping.append((first, column))
        self._is_negated = np.zeros_like(self.is_numeric)
        self.has_overlaps = bool(overlapping)
        self._values: Any = self._relate(overlapping) if overlapping else None

    def _relate(self, columns: list[tuple[int, SymbolicColumn]]) -> Any:
        """Put terms that share values in one family, and return the sparse matrix of terms by values."""
        from scipy.sparse import csgraph, csr_array

        naming = [np.asarray(terms) + first for first, column in columns for terms in column.naming.values()]
        terms, counts = np.concatenate([np.empty(0, np.intp), *naming]), [*map(len, naming)]
        values = np.repeat(np.arange(len(naming)), counts)
        count, ones = len(self.families), np.ones(len(terms), np.int32)
        links = csr_array((ones, (terms, values + count)), shape=(count + len(naming),) * 2)
        self.families = csgraph.connected_components(links, directed=False)[1][self.families]
        for first, column in columns:
            if len(column.negated):
                self._is_negated[column.negated + first] = True
                self.families[first : first + column.learnt()] = self.families[first]
        return csr_array((ones, (terms, values)), shape=(count, len(naming) + 1))

    def premises(self, order: Rows) -> dict[int, Premises]:
        """Return the premises by their number of terms, but not the empty one. `order` lists the rows by rank."""
        rank_of = np.zeros(order.max() + 1, np.intp)
        rank_of[order] = np.arange(len(order))
        ranks = rank_of[np.concatenate([column.rows for column in self._columns])]
        terms = np.concatenate(
            [c.terms + first for first, c in zip(self._firsts, self._columns, strict=True)]
        )
        terms = terms[np.argsort(ranks, kind="stable")].astype(np.int32)
        sizes = np.bincount(ranks)
        starts = sizes.cumsum() - sizes
        found = {}
        for size in np.unique(sizes[sizes > 0]).tolist():
            own = np.flatnonzero(sizes == size)
            held = terms[starts[own] + np.arange(size)[:, None]]
            attributes = self.attributes[held]
            bits = np.uint64(1) << (attributes % 64).astype(np.uint64)
            found[size] = Premises(own, held, attributes, np.bitwise_or.reduce(bits))
        return found

    def distances(self, ours: Premises, these: Rows, theirs: Premises, those: Rows) -> Floats:
        """Return the distance from each of these premises to the one of those that is beside it."""
        own, terms = ours.terms.take(these, axis=1), theirs.terms.take(those, axis=1)
        attributes = theirs.attributes.take(those, axis=1)
        facing = np.array(
            [(terms * (attributes == one)).max(axis=0) for one in ours.attributes.take(these, axis=1)]
        )
        likeness: Whole = np.where(own == facing, SAME, 0)
        partly = np.flatnonzero((self.families.take(own) == self.families.take(facing)) & (own != facing))
        likeness.ravel()[partly] = self._likeness(own.take(partly), facing.take(partly))
        return distances_from(likeness.sum(axis=0), len(own) + len(terms) - (facing > 0).sum(axis=0))

    def _likeness(self, these: Whole, those: Whole) -> Whole:
        """Return the likeness of pairs of different terms, each pair from one family."""
        likeness = closeness(self.placed.take(these, axis=1), self.placed.take(those, axis=1))
        if len(symbolic := np.flatnonzero(~self.is_numeric.take(these))):
            these, those, sizes = these[symbolic], those[symbolic], np.diff(self._values.indptr)
            common = self._values[these].multiply(self._values[those]).sum(axis=1)
            negated = self._is_negated
            likeness[symbolic] = jaccard(common, sizes[these], negated[these], sizes[those], negated[those])
        return likeness
