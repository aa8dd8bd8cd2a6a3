"""An inverted index of premises gives one premise's distances to all the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isfinite

import numpy as np

from kbstore.errors import InputError
from kbstore.rules import Attribute, quote
from kbstore.rules.postings import Postings, renumbered
from kbstore.similarity.columns import SAME, Column, Floats, NumericColumn, Rows, SymbolicColumn, Whole
from kbstore.similarity.terms import Term, terms_of

_HEAVIEST = 2**20
_FEW = 16  # Picking out rows beats a pass over all of them, when fewer than one in so many are wanted.
_SPARSE = 4  # The same holds for adding to the cells of a table.
_CROWDED = 25_000
_CELLS, _LINES = (
    1_000_000,
    16,
)  # A table is summed, and then divided, in pieces that fit the processor's caches.
_MARGIN = 1 - 1e-9  # Keeps a bound on likeness safe from rounding.


class PremiseIndex:
    """Every distance is one division of two whole numbers, so all paths agree exactly."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        for name, weight in weights.items():
            if not (isfinite(weight) and weight >= 0):
                raise InputError(f"the weight of {quote(name)} must be a number from 0 up, not {weight}")
        unit = _HEAVIEST / max(1, *weights.values()) if weights else 1
        self._weights = {name: max(1, round(weight * unit)) for name, weight in weights.items()}
        self._usual_weight = max(1, round(unit))
        # Narrow integers are much quicker, and are enough when every weight is 1.
        self._sum_type = np.int64 if weights else np.int32
        self._totals: Whole = np.zeros(0, np.int64 if weights else np.int16)
        self.columns: dict[str, Column] = {}

    def reserve(self, rows: int) -> None:
        self._totals = np.pad(self._totals, (0, rows - len(self._totals)))

    def add(self, rows: Rows, postings: Postings, attributes: Mapping[str, Attribute]) -> None:
        """Put the premises of some rules in rows that are reserved and empty. A rule whose row is -1 is left out."""

        def put(name: str, testing: Rows, terms: Sequence[Term], chosen: Rows) -> None:
            if name not in self.columns:
                is_numeric = name in attributes and attributes[name].kind.is_ordered
                self.columns[name] = (NumericColumn if is_numeric else SymbolicColumn)(self._weight(name))
            self.columns[name].add(testing, terms, chosen)
            self._totals[testing] += self._weight(name)

        tests, is_plain = postings.conditions, rows >= 0
        repeating = tests.repeating[is_plain[tests.repeating]]
        is_plain[repeating] = False
        for name, uses in tests.by_name():
            owners = tests.owners[uses]
            if (kept := is_plain[owners]).any():
                used, chosen = renumbered(tests.uses[uses[kept]], len(tests.distinct))
                put(name, rows[owners[kept]], [tests.distinct[n] for n in used.tolist()], chosen)
        premises = ((number, terms_of(postings.rules[number])) for number in repeating.tolist())
        for name, (numbers, terms) in _by_attribute(premises).items():
            put(name, rows[numbers], terms, np.arange(len(terms)))

    def remove(self, row: int, premise: Sequence[Term]) -> None:
        self._totals[row] = 0
        for term in premise:
            column = self.columns[term.attribute]
            column.remove(row)
            if not len(column.rows):
                del self.columns[term.attribute]

    def near(self, premise: Sequence[Term]) -> tuple[Rows, Floats]:
        """Return the rows that are nearer than 1, in order, and their distances."""
        return self._measure(premise, self._likeness(premise), 1)

    def nearest(self, premise: Sequence[Term], count: int) -> tuple[Rows, Floats]:
        """Do as `near` does, but keep only the `count` nearest and those that tie with them."""
        likeness, most = self._likeness(premise), self._total(premise) * SAME
        # Rows that match in one attribute alone are most of the work, and in a crowd are seldom the nearest.
        least = SAME * self._usual_weight + 1 if len(likeness) > _CROWDED else 1
        while True:
            rows, distances = self._measure(premise, likeness, least)
            radius = np.partition(distances, count - 1)[count - 1] if len(rows) >= count else 1.0
            needed = max(1, int((1 - radius) * most * _MARGIN))
            if needed >= least:
                close = (distances <= radius).nonzero()[0]
                return rows[close], distances[close]
            least = needed

    def within(self, premises: Iterable[Sequence[Term]], radii: Floats) -> Iterator[tuple[Rows, Floats]]:
        """For each premise, return the rows that have it within their radius, and their distances."""
        needed: Whole = np.array((1 - radii) * (SAME * _MARGIN) * self._totals, self._sum_type)
        for premise in premises:
            rows, distances = self._measure(premise, self._likeness(premise), needed)
            close = distances <= radii[rows]
            yield rows[close], distances[close]

    def distances(self, premise: Sequence[Term]) -> Floats:
        """Return the distance to every row. An empty row counts as the empty premise."""
        return self._measure(premise, self._likeness(premise), 0)[1]

    def table(self, first: int, width: int) -> Floats:
        """Return the distance from each row, beginning with the `first`, to each of the `width` lowest."""
        table, step = np.empty((len(self._totals) - first, width)), 1 + _CELLS // (1 + width)
        for start in range(0, len(table), step):
            self._fill(table[start : start + step], slice(first + start, first + start + step))
        return table

    def _fill(self, table: Floats, piece: slice) -> None:
        totals, width = self._totals, table.shape[1]
        likeness: Whole = np.zeros(table.shape, self._sum_type)
        either = totals[:width] + totals[piece, None]
        for column in self.columns.values():
            terms = np.full(len(totals), -1)
            terms[column.rows] = column.terms
            if not len(lines := (terms[piece] >= 0).nonzero()[0]):
                continue
            numbers, chosen = renumbered(terms[piece][lines], column.learnt())
            alike = self._weighed(column.table(numbers), column)
            if len(across := column.rows[column.rows < width]) * _SPARSE < width:
                cells = (lines[:, None] * width + across).ravel()
                np.add.at(likeness.ravel(), cells, alike.take(terms[across], 1)[chosen].ravel())
                np.subtract.at(either.ravel(), cells, totals.dtype.type(column.weight))
            else:
                testing = slice(None) if len(lines) == len(table) else lines
                likeness[testing] += alike.take(terms[:width], 1)[chosen]
                either[testing] -= column.weights(totals)[:width]
        if not totals[piece].all():
            likeness[either == 0], either[either == 0] = SAME, 1
        for start in range(0, len(table), _LINES):
            some = slice(start, start + _LINES)
            table[some] = distances_from(likeness[some], either[some])

    def _weighed(self, alike: Whole, column: Column) -> Whole:
        return alike * np.int64(column.weight) if self._weights else alike

    def _likeness(self, premise: Sequence[Term]) -> Whole:
        likeness: Whole = np.zeros(len(self._totals), self._sum_type)
        for term in premise:
            if column := self.columns.get(term.attribute):
                rows, alike = column.matches(term)
                np.add.at(likeness, rows, self._weighed(alike, column))
        return likeness

    def _measure(self, premise: Sequence[Term], likeness: Whole, least: int | Whole) -> tuple[Rows, Floats]:
        """Return the rows with at least so much likeness, and their distances."""
        rows, totals = (likeness >= least).nonzero()[0], self._totals
        if not premise:
            return rows, np.where(totals[rows], 1.0, 0.0)
        is_few = len(rows) * _FEW < len(totals)
        either = (totals.take(rows) if is_few else totals) + self._total(premise)
        for term in premise:
            if column := self.columns.get(term.attribute):
                either -= column.weights(totals).take(rows) if is_few else column.weights(totals)
        return rows, distances_from(likeness.take(rows), either if is_few else either.take(rows))

    def _total(self, premise: Sequence[Term]) -> int:
        return sum(self._weight(term.attribute) for term in premise) if self._weights else len(premise)

    def _weight(self, name: str) -> int:
        return self._weights.get(name, self._usual_weight)


def distances_from(likeness: Whole, either: Whole) -> Floats:
    """Return distances, given the weight of the attributes that either premise tests."""
    most = either * float(SAME)
    distances: Floats = most - likeness
    distances /= most
    return distances


def _by_attribute(premises: Iterable[tuple[int, Sequence[Term]]]) -> dict[str, tuple[list[int], list[Term]]]:
    """Return the numbers of the premises that test each attribute, and their terms."""
    found: dict[str, tuple[list[int], list[Term]]] = defaultdict(lambda: ([], []))
    for number, premise in premises:
        for term in premise:
            numbers, terms = found[term.attribute]
            numbers.append(number)
            terms.append(term)
    return found
