"""An attribute's values, in cells that every rule treats alike. A set of cells is an integer's bits."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, reduce
from itertools import pairwise
from math import inf
from operator import or_
from typing import NamedTuple

from kbstore.inference.bitsets import mask_of, without
from kbstore.inference.columns import Column
from kbstore.inference.network import Network
from kbstore.regions.descent import halves
from kbstore.rules import Condition, Interval, Value

REMEMBERED = 4096
_EVERY_CELL = -1


class Claim(NamedTuple):
    """A claim says that some value of an attribute lies in these cells, or that none does."""

    attribute: str
    cells: int
    present: bool = True
    or_missing: bool = False
    """Whether it also holds if the attribute has no value."""

    def denied(self) -> list["Claim"]:
        """The claims that all hold exactly where this one fails."""
        denial = Claim(self.attribute, self.cells, not self.present)
        return [denial, Claim(self.attribute, _EVERY_CELL)] if self.or_missing else [denial]


class Cells:
    """Each named value is a cell. So is each stretch between named numbers, or else every other symbol."""

    def __init__(self, network: Network, name: str, tests: Collection[Condition]) -> None:
        vocabulary = network.vocabulary[name]
        self._columns = network.index.columns.get(name, ())
        self._attribute = attribute = vocabulary.attribute
        self._ends: list[float] = []
        self.examples: list[Value | None] = list(vocabulary.known)
        """A value from each cell, unless it is too narrow to hold any."""
        kind = attribute.kind
        if kind.is_ordered:
            spans = [span for test in tests for span in test.intervals]
            ends = [end for span in (*spans, attribute.range or Interval()) for end in span[:2]]
            places = [place for place in map(kind.place, vocabulary.known) if place is not None]
            self._ends = sorted({*places, *ends} - {-inf, inf})
            self.examples = []
            for low, high in pairwise([-inf, *self._ends, inf]):
                self.examples.append(kind.example(Interval(low, high)))
                if high != inf:
                    self.examples.append(kind.example(Interval.point(high)))
        elif (other := kind.other(vocabulary.known)) is not None:
            self.examples.append(other)
        self._numbers = {value: place for place, value in enumerate(self.examples)}
        self.all = (1 << len(self.examples)) - 1
        self._failing_in: Callable[[Column, int], int] = lru_cache(REMEMBERED)(self._work_out)

        declared = self.of(attribute.values) or (self._span(attribute.range) if attribute.range else self.all)
        if declared != self.all:
            declared |= self._strays(tests, declared)
        self.givable = without(declared, mask_of([n for n, v in enumerate(self.examples) if v is None]))
        """What a case may give: the declared values, and any others that a rule or the default insists on."""

    def of(self, values: Iterable[Value]) -> int:
        return mask_of({self._number(value) for value in values})

    def claims(self, test: Condition) -> tuple[Claim, ...]:
        """The claims that all hold exactly where a test does."""
        name, cells = test.attribute, self._named(test)
        if test.only_missing:
            return (Claim(name, self.all, present=False),)
        if test.negated:
            return (Claim(name, self.all),) * (not test.missing) + (Claim(name, cells, present=False),)
        return (Claim(name, cells, or_missing=test.missing),)

    def failing(self, cells: int) -> int:
        """The rules that fail if the attribute has values, and all lie in these cells."""
        return reduce(or_, (self._failing_in(column, cells) for column in self._columns), 0)

    def example(self, cells: int) -> Value:
        value = self.examples[(cells & -cells).bit_length() - 1]
        assert value is not None
        return value

    def _named(self, test: Condition) -> int:
        return self.of(test.values) | sum(map(self._span, test.intervals))

    def _number(self, value: Value) -> int:
        if value in self._numbers:
            return self._numbers[value]
        place = self._attribute.kind.place(value)
        return len(self.examples) - 1 if place is None else 2 * bisect_left(self._ends, place)

    def _span(self, span: Interval) -> int:
        """Stretches have the even numbers, and the ends between them the odd ones."""
        first = 0 if span.low == -inf else 2 * bisect_left(self._ends, span.low) + 2 - span.low_closed
        stop = 2 * bisect_left(self._ends, span.high) + 1 + (span.high_closed and span.high != inf)
        return max(0, (1 << stop) - (1 << first))

    def _strays(self, tests: Iterable[Condition], declared: int) -> int:
        default = self._attribute.default
        strays = 0 if default is None else self.of([default])
        for test in tests:
            accepted = self._named(test) ^ (self.all if test.negated else 0)
            if test.is_finite or not accepted & declared:
                strays |= accepted
        return strays

    def _work_out(self, column: Column, cells: int) -> int:
        if cells & (cells - 1):
            lower, upper = halves(cells)
            return (failing := self._failing_in(column, lower)) and failing & self._failing_in(column, upper)
        value = self.examples[cells.bit_length() - 1]
        return column.tested if value is None else column.failing(value)
