"""A domain splits the values of one input into the cells that are counted."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from kbstore.inference.bitsets import mask_of, without
from kbstore.inference.facts import Vocabulary
from kbstore.rules import Condition, Interval, Kind, Value, in_range
from kbstore.rules.conditions import intervals_of
from kbstore.rules.intervals import intersection


class Cell(NamedTuple):
    """A cell is a set of values that every rule treats alike."""

    example: Value | None
    """None stands for a missing value."""
    band: Interval | None = None
    is_rest: bool = False
    """It stands for every value that the other cells do not name."""
    is_odd: bool = False
    """It holds only negative numbers, of which no rule speaks."""


class Domain:
    def __init__(self, vocabulary: Vocabulary, tests: Collection[Condition]) -> None:
        attribute = vocabulary.attribute
        self.name, self.kind = attribute.name, attribute.kind
        self.is_banded = attribute.kind.is_ordered and vocabulary.is_continuous
        self.is_listed = bool(attribute.values) and not self.is_banded
        if self.is_banded:
            self.cells = bands(attribute.kind, tests, span := attribute.range or Interval())
            ends = [end for test in tests for band in intervals_of(test) for end in band[:2]]
            if self.kind.is_number and not any(-inf < end < 0 for end in (*ends, *span[:2])):
                self.cells = [_not_negative(cell, self.kind) for cell in self.cells]
        else:
            self.cells = [Cell(value) for value in attribute.values or vocabulary.known]
            if not attribute.values and _implies_more(vocabulary.known, attribute.kind, tests):
                self.cells.append(Cell(attribute.kind.other(vocabulary.known), is_rest=True))
        if not attribute.required and any(test.missing for test in tests):
            self.cells.append(Cell(None))
        self.facts = [() if cell.example is None else (cell.example,) for cell in self.cells]
        self._places = [
            self.kind.place(c.example) or 0 for c in self.cells if c.band and c.example is not None
        ]
        self._numbers = {cell.example: number for number, cell in enumerate(self.cells)}

    def accepted_by(self, test: Condition) -> int:
        """Return the cells, as bits, that pass one of the tests that the domain was made from."""
        if self.is_banded:
            passing, edges = 0, {self._numbers[None]} if None in self._numbers else set()
            for span in intervals_of(test):
                start, stop = bisect_left(self._places, span.low), bisect_right(self._places, span.high)
                if start < stop:
                    passing |= (1 << stop) - (1 << start)
                    edges |= {start, stop - 1}
        elif test.intervals:
            passing, edges = 0, set(range(len(self.cells)))
        else:
            passing = (1 << len(self.cells)) - 1 if test.negated else 0
            edges = {self._numbers[value] for value in (*test.values, None) if value in self._numbers}
        passing = without(passing, mask_of(edges))
        return passing | mask_of([n for n in edges if test.holds(self.facts[n])])

    @staticmethod
    def ranked(cells: Iterable[Cell]) -> list[Cell]:
        """Put first the cells that make the most plausible examples."""
        return sorted(cells, key=lambda cell: cell.is_odd)

    def condition(self, cells: Sequence[Cell]) -> Condition:
        """Return the test for some cells. A missing value never comes with others."""
        if cells[0].example is None:
            return Condition(self.name, missing=True)
        if self.is_banded:
            return in_range(
                self.name, self.kind.plainest(cell.band for cell in cells if cell.band), kind=self.kind
            )
        if any(cell.is_rest for cell in cells):
            return Condition(self.name, _examples(self.cells) - _examples(cells), negated=True)
        return Condition(self.name, _examples(cells))


def _not_negative(cell: Cell, kind: Kind) -> Cell:
    assert cell.band and cell.example is not None
    if (kind.place(cell.example) or 0) >= 0:
        return cell
    part = cell.band.within(Interval(0, inf, True))
    return cell._replace(is_odd=True) if kind.is_empty(part) else cell._replace(example=kind.example(part))


def _examples(cells: Iterable[Cell]) -> frozenset[Value]:
    return frozenset(cell.example for cell in cells if cell.example is not None)


def _implies_more(named: Collection[Value], kind: Kind, tests: Iterable[Condition]) -> bool:
    """A lone `fever = yes` implies a case without it, `zone != north` another zone, and 3 and 7 a 5."""
    if kind.all_values:
        return False
    if len(named) < 2 or any(test.negated for test in tests):
        return True
    places = sorted(place for value in named if (place := kind.place(value)) is not None)
    return any(b - a != 1 for a, b in pairwise(places))


def bands(kind: Kind, tests: Iterable[Condition], span: Interval) -> list[Cell]:
    """Return the stretches between the points at which some test flips."""
    # A cut lies just before a number, or just after it.
    cuts = {(-inf, True), (inf, False)}
    for test in tests:
        for low, high, low_closed, high_closed in intervals_of(test):
            cuts.update([(low, not low_closed), (high, high_closed)])
    stretches = [
        band
        for (low, after_low), (high, after_high) in pairwise(sorted(cuts))
        for band in intersection((Interval(low, high, not after_low, after_high),), (span,))
    ]
    return [Cell(value, band) for band in stretches if (value := kind.example(band)) is not None]
