"""An attribute's values, in cells that every rule treats alike. A set of cells is an integer's bits."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, reduce
from itertools import count, pairwise
from math import inf, isfinite, nextafter
from operator import or_
from typing import NamedTuple

from kbstore.inference.bitsets import mask_of, without
from kbstore.inference.columns import Column
from kbstore.inference.facts import fold
from kbstore.inference.network import Network
from kbstore.rules import Condition, Interval, Kind, Value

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
        if attribute.kind is Kind.NUMERIC:
            spans = [span for test in tests for span in test.intervals]
            ends = [end for span in (*spans, attribute.range or Interval()) for end in span[:2]]
            numbers = [value for value in vocabulary.known if not isinstance(value, str)]
            self._ends = sorted({*numbers, *ends} - {-inf, inf})
            stretches = pairwise([-inf, *self._ends, inf])
            self.examples = [n for low, high in stretches for n in (inside(Interval(low, high)), high)]
            self.examples.pop()  # Infinity is no value.
        elif attribute.kind is Kind.SYMBOLIC:
            self.examples.append(unnamed(vocabulary.known, attribute.kind))
        self._places = {value: place for place, value in enumerate(self.examples)}
        self.all = (1 << len(self.examples)) - 1
        self._failing_in: Callable[[Column, int], int] = lru_cache(REMEMBERED)(self._work_out)

        declared = self.of(attribute.values) or (self._span(attribute.range) if attribute.range else self.all)
        if declared != self.all:
            declared |= self._strays(tests, declared)
        self.givable = without(declared, mask_of([n for n, v in enumerate(self.examples) if v is None]))
        """What a case may give: the declared values, and any others that a rule or the default insists on."""

    def of(self, values: Iterable[Value]) -> int:
        return mask_of({self._place(value) for value in values})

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

    def _place(self, value: Value) -> int:
        if value in self._places:
            return self._places[value]
        return len(self.examples) - 1 if isinstance(value, str) else 2 * bisect_left(self._ends, value)

    def _span(self, span: Interval) -> int:
        first = 0 if span.low == -inf else self._place(span.low) + (not span.low_closed)
        stop = len(self.examples) if span.high == inf else self._place(span.high) + span.high_closed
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
        low, high = (cells & -cells).bit_length() - 1, cells.bit_length() - 1
        if low == high:
            return column.tested if (value := self.examples[low]) is None else column.failing(value)
        # Splitting at a round number lets ranges share their parts.
        shift = (low ^ high).bit_length() - 1
        middle = high >> shift << shift
        upper = cells >> middle << middle
        return (failing := self._failing_in(column, cells ^ upper)) and failing & self._failing_in(
            column, upper
        )


def unnamed(known: Collection[Value], kind: Kind) -> Value:
    """A value that is none of the known ones."""
    if kind is Kind.NUMERIC:
        return next(number for number in count() if number not in known)
    taken = {fold(str(value)) for value in known}
    return next(name for n in count(1) if (name := "other" if n == 1 else f"other-{n}") not in taken)


def inside(band: Interval) -> float | None:
    """A plain number in a band, unless it is too narrow to hold any."""
    low, high = band.low, band.high
    middle = low / 2 + high / 2
    rounded = [round(middle), *(round(middle, digits) for digits in range(1, 7))] if isfinite(middle) else []
    candidates = [
        low,
        high,
        *rounded,
        low + 1,
        high - 1,
        0,
        middle,
        nextafter(low, inf),
        nextafter(high, -inf),
    ]
    return next((number for number in candidates if band.holds(number)), None)
