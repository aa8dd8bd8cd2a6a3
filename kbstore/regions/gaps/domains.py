"""A domain splits the values of one input into the cells that are counted."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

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


class Domain:
    def __init__(self, vocabulary: Vocabulary, tests: Collection[Condition]) -> None:
        attribute = vocabulary.attribute
        self.name, self._kind = attribute.name, attribute.kind
        self.is_banded = attribute.kind.is_ordered and vocabulary.is_continuous
        if self.is_banded:
            self.cells = bands(attribute.kind, tests, attribute.range or Interval())
        else:
            self.cells = [Cell(value) for value in attribute.values or vocabulary.known]
            if not attribute.values and _implies_more(vocabulary.known, attribute.kind, tests):
                self.cells.append(Cell(attribute.kind.other(vocabulary.known), is_rest=True))
        if not attribute.required and any(test.missing for test in tests):
            self.cells.append(Cell(None))
        self.facts = [() if cell.example is None else (cell.example,) for cell in self.cells]

    def condition(self, cells: Sequence[Cell]) -> Condition:
        """Return the test for some cells. A missing value never comes with others."""
        if cells[0].example is None:
            return Condition(self.name, missing=True)
        if self.is_banded:
            return in_range(
                self.name, self._kind.plainest(cell.band for cell in cells if cell.band), kind=self._kind
            )
        if any(cell.is_rest for cell in cells):
            return Condition(self.name, _examples(self.cells) - _examples(cells), negated=True)
        return Condition(self.name, _examples(cells))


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
