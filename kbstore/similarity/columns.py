"""A column knows which premises test one attribute, and how alike their terms are.

Likeness is a whole number from 0 to SAME, so that sums of it do not depend on their order.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbstore.rules import Interval
from kbstore.similarity.terms import Span, Term, extent, named_values

Rows = NDArray[np.intp]
Whole = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]

SAME = 2**21
"""This is the likeness of identical terms, and of no others. Its sum over the longest rule fits 31 bits."""
_END = SAME // 2  # What each end of an interval is worth.
_COMMON = 32  # A dense vector is worth keeping once one premise in this many tests the attribute.


class Column:
    """A column holds the terms on one attribute. Unlike the engine's bitsets, it gives degrees of likeness."""

    def __init__(self, weight: int) -> None:
        self.weight = weight
        self.rows: Rows = np.empty(0, np.intp)
        self.terms: Rows = np.empty(0, np.intp)  # The number of each row's term.
        self._numbers: dict[str, int] = {}
        self._learnt: list[Term] = []
        self._matches: dict[str, tuple[Rows, Whole]] = {}
        self._dense: Whole | None = None

    def learnt(self) -> int:
        """Return the number of terms that were learnt."""
        return len(self._numbers)

    def add(self, rows: Rows, terms: Sequence[Term], chosen: Rows) -> None:
        """Give each row the term that is `chosen` for it."""
        numbers = self._numbers
        signatures = [term.signature for term in terms]
        new = {s: term for s, term in dict(zip(signatures, terms, strict=True)).items() if s not in numbers}
        if new:
            numbers.update(zip(new, range(len(numbers), len(numbers) + len(new)), strict=True))
            self._learnt += new.values()
            self._learn(list(new.values()))
        own = np.fromiter(map(numbers.__getitem__, signatures), np.intp)
        self._hold(np.append(self.rows, rows), np.append(self.terms, own[chosen]))

    def remove(self, row: int) -> None:
        kept = self.rows != row
        self._hold(self.rows[kept], self.terms[kept])

    def _hold(self, rows: Rows, terms: Rows) -> None:
        self.rows, self.terms, self._matches, self._dense = rows, terms, {}, None

    def matches(self, term: Term) -> tuple[Rows, Whole]:
        """Return rows, each once, and their likeness to the term. Those left out have none."""
        if found := self._matches.get(term.signature):
            return found
        own = self._numbers.get(term.signature)
        if own is not None and self._is_unlike_others(term):
            rows = self.rows[(self.terms == own).nonzero()[0]]
            return self._matches.setdefault(term.signature, (rows, np.full(len(rows), SAME, np.int32)))
        likeness = self._likeness(term)
        if own is not None:
            likeness[own] = SAME
        by_row = likeness.take(self.terms)
        # Keeping only the terms that match few others keeps the cache in proportion to the column.
        if np.count_nonzero(likeness) > _COMMON:
            return self.rows, by_row
        alike = np.flatnonzero(by_row)
        return self._matches.setdefault(term.signature, (self.rows[alike], by_row[alike]))

    def table(self, numbers: Rows) -> Whole:
        """Return the likeness of some learnt terms to each learnt term and, last, to no term."""
        table = np.zeros((len(numbers), self.learnt() + 1), np.int32)
        self._fill(table[:, :-1], numbers)
        table[np.arange(len(numbers)), numbers] = SAME
        return table

    def weights(self, like: Whole) -> Whole:
        """Return the attribute's weight at each row that tests it, in an array like this one."""
        if self._dense is not None and len(self._dense) == len(like):
            return self._dense
        dense = np.zeros(len(like), like.dtype)
        dense[self.rows] = self.weight
        if len(self.rows) * _COMMON >= len(like):
            self._dense = dense
        return dense

    def _fill(self, table: Whole, numbers: Rows) -> None:
        raise NotImplementedError

    def _learn(self, terms: Sequence[Term]) -> None:
        raise NotImplementedError

    def _is_unlike_others(self, term: Term) -> bool:
        """Say whether a learnt term is like no other, which spares a look-up table a pass over its keys."""
        return False

    def _likeness(self, term: Term) -> Whole:
        """Return the likeness of a term to each that was learnt, which is always less than SAME."""
        raise NotImplementedError


class SymbolicColumn(Column):
    """Likeness is Jaccard's index of the accepted values, where all values that neither term names count as one."""

    def __init__(self, weight: int) -> None:
        super().__init__(weight)
        self.naming: dict[Hashable, array[int]] = defaultdict(lambda: array("q"))
        self._sizes: Rows = np.empty(0, np.intp)
        self.negated: Rows = np.empty(0, np.intp)

    def _learn(self, terms: Sequence[Term]) -> None:
        sizes, negated = [], []
        for number, term in enumerate(terms, start=len(self._sizes)):
            values, is_negated = named_values(term)
            sizes.append(len(values))
            for value in values:
                self.naming[value].append(number)
            if is_negated:
                negated.append(number)
        self._sizes = np.append(self._sizes, sizes)
        self.negated = np.append(self.negated, np.array(negated, np.intp))

    def has_overlaps(self) -> bool:
        """Say whether any two terms may accept one value."""
        return bool(len(self.negated) or self._sizes.sum() > len(self.naming))

    def _fill(self, table: Whole, numbers: Rows) -> None:
        if self.has_overlaps():
            for line, number in zip(table, numbers.tolist(), strict=True):
                if not self._is_unlike_others(term := self._learnt[number]):
                    line[:] = self._likeness(term)

    def _is_unlike_others(self, term: Term) -> bool:
        return not len(self.negated) and all(len(self.naming[v]) == 1 for v in named_values(term)[0])

    def _likeness(self, term: Term) -> Whole:
        values, is_negated = named_values(term)
        common, negated = np.zeros(self.learnt(), np.intp), np.zeros(self.learnt(), np.bool_)
        for value in self.naming.keys() & values:
            common[np.asarray(self.naming[value])] += 1
        negated[self.negated] = True
        return jaccard(common, len(values), is_negated, self._sizes, negated)


class NumericColumn(Column):
    """Likeness is 1 less the mean gap between the two lower ends and the two upper ends, as shares of the span."""

    def __init__(self, weight: int) -> None:
        super().__init__(weight)
        self.span = Span()
        self._extents: Floats = np.empty((3, 0))
        self.placed: Whole = np.empty((3, 0), np.int32)  # Lower end, upper end, and the most likeness.

    def fitted(self, declared: Interval | None) -> Span:
        """Return the span of the finite ends that are in use or declared."""
        ends = self._extents[:2].take(self.terms, axis=1)
        ends = np.append(ends[np.isfinite(ends)], [float(e) for e in (declared or ())[:2] if isfinite(e)])
        return Span(float(ends.min()), float(ends.max())) if len(ends) else Span()

    def rescale(self, span: Span) -> None:
        self.span, self._matches = span, {}
        self.placed = self._place(self._extents)

    def _learn(self, terms: Sequence[Term]) -> None:
        extents = np.array([extent(term) for term in terms], np.float64).T
        self._extents = np.hstack([self._extents, extents])
        self.placed = np.hstack([self.placed, self._place(extents)])

    def _place(self, extents: Floats) -> Whole:
        ends, span = extents[:2], self.span
        with np.errstate(all="ignore"):
            shares = (ends / 2 - span.low / 2) / span.half if span.half else np.sign(ends - span.low)
        # An unbounded end, or none, lies more than a whole span away from any other kind of end.
        shares = np.where(
            np.isfinite(ends), shares.clip(-1, 2), np.where(np.isnan(ends), 9, np.sign(ends) * 5)
        )
        most = np.where(extents[2], SAME // 2, SAME - 1)
        return np.ascontiguousarray(np.vstack([np.rint(shares * _END), most]), np.int32)

    def _fill(self, table: Whole, numbers: Rows) -> None:
        table[:] = closeness(self.placed[:, None], self.placed[:, numbers, None])

    def _likeness(self, term: Term) -> Whole:
        own = self._numbers.get(term.signature)
        if own is None:
            return closeness(self.placed, self._place(np.array([extent(term)], np.float64).T))
        return closeness(self.placed, self.placed[:, own, None])


def jaccard(common: Whole, size: Any, is_negated: Any, sizes: Whole, negated: Any) -> Whole:
    """Return the likeness of different symbolic terms, from how many values both name and how many each does."""
    both, either = common, np.maximum(size + sizes - common, 1)
    if np.any(is_negated) or negated.any():
        plain = np.where(negated, size, sizes)  # Where just one is negated, this is the size of the other.
        cases = [is_negated & negated, is_negated | negated]
        both = np.select(cases, [1, plain - common], both)
        either = np.select(cases, [size + sizes - 2 * common + 1, plain + 1], either)
    likeness: Whole = np.minimum(both * float(SAME) / either, SAME - 1).astype(np.int32)
    return likeness


def closeness(these: Whole, those: Whole) -> Whole:
    """Return the likeness of different numeric terms, from how they are placed."""
    gaps = these[:2] - those[:2]
    np.minimum(np.abs(gaps, out=gaps), _END, out=gaps)
    likeness: Whole = SAME - gaps[0]
    likeness -= gaps[1]
    np.minimum(likeness, these[2], out=likeness)
    np.minimum(likeness, those[2], out=likeness)
    return likeness
