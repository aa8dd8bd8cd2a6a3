"""A variable splits what a case can say of one attribute into cells that both bases treat alike."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from math import inf
from typing import Any

from kbstore.errors import InputError
from kbstore.inference.bitsets import mask_of, slots_of, without
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.regions.gaps.domains import Cell, bands
from kbstore.rules import Condition, Interval, Kind, Value, quote
from kbstore.rules.conditions import equals, in_range

Reading = Values | None
"""This is what one base makes of a fact. None means that it refuses it."""


class Variable:
    """A set of cells is an integer's bits. The lowest stands for a missing value."""

    def __init__(
        self, name: str, networks: Sequence[Network], tests: Collection[Condition], position: int
    ) -> None:
        self._vocabularies = [network.vocabulary.get(name) for network in networks]
        present = [vocabulary for vocabulary in self._vocabularies if vocabulary]
        self._attributes = attributes = [vocabulary.attribute for vocabulary in present]
        self.name = attributes[0].name
        self.position = position
        several = [attribute.many or attribute.policy.collects for attribute in attributes]
        self.many = all(several)
        kinds = [attribute.kind for attribute in attributes]
        lines = [kind for kind in kinds if kind.is_ordered]
        self._line = line = max(lines, key=lambda kind: kind.is_discrete, default=None)
        self.caveat = ""
        """This says why some cases that one of the bases accepts are in no cell."""
        if len(set(lines)) > 1:
            self.caveat = (
                f"{quote(self.name)} was {kinds[0]} and is now {kinds[1]}, so they accept different facts"
            )
        elif any(several) and not self.many:
            self.caveat = f"only one of the bases accepts several values for {quote(self.name)}"

        words = {value: None for vocabulary in present for value in vocabulary.known}
        self._bands: list[Cell] = []
        if line:
            points = {word: point for word in words if (point := _on_line(line, word)) is not None}
            spans = [span for a in attributes for span in (a.range, *a.bands) if span]
            edges = [Condition(name, intervals=(span,)) for span in spans]
            edges += [equals(name, point) for point in points.values()]
            self._bands = bands(line, [*(test for test in tests if test.intervals), *edges], Interval())
            words = {word: None for word in words if word not in points}
        self._starts = [(cell.band.low, not cell.band.low_closed) for cell in self._bands if cell.band]
        self.cells = [Cell(None), *self._bands]
        self._named: dict[tuple[Reading, ...], int] = {}
        for word in words:
            if self._named.setdefault(self.read(word), len(self.cells)) == len(self.cells):
                self.cells.append(Cell(word))
        if any(not (kind.is_ordered or kind.all_values) for kind in kinds):
            self.cells.append(Cell(Kind.SYMBOLIC.other(words), is_rest=True))
        self.all = (1 << len(self.cells)) - 1
        self.readings: list[tuple[Reading, ...]]
        if len(lines) == len(kinds) and len(set(lines)) == 1:
            self.readings = [
                tuple(
                    [
                        () if vocabulary is None or c.example is None else (c.example,)
                        for vocabulary in self._vocabularies
                    ]
                )
                for c in self.cells
            ]
        else:
            self.readings = [self.read(cell.example) for cell in self.cells]
        self.is_read_alike = len(present) < 2 or all(old == new for old, new in self.readings)

    @property
    def is_plain(self) -> bool:
        """It has one value, and both bases take every fact alike."""
        return self.is_read_alike and not (self.many or self.caveat or (None, None) in self.readings)

    def sole_test(self, cell: int) -> Condition | None:
        """Return the test for a cell that is just one word or truth."""
        value, band, is_rest, _ = self.cells[cell]
        return (
            None if value is None or band or is_rest or not self.is_read_alike else equals(self.name, value)
        )

    def read(self, fact: Any) -> tuple[Reading, ...]:
        readings: list[Reading] = []
        for vocabulary in self._vocabularies:
            try:
                readings.append(vocabulary.read(fact) if vocabulary else ())
            except InputError:
                readings.append(None)
        return tuple(readings)

    def cells_of(self, fact: Any) -> int:
        """Return the cells in which a fact lies, or none if a base refuses it."""
        readings = self.read(fact)
        if None in readings:
            return 0
        values = max((each for each in readings if each), key=len, default=())
        if len(values) != 1:
            return self.cells_of_values(values)
        if readings in self._named:
            return 1 << self._named[readings]
        for value in (each[0] for each in readings if each):
            if self._line and (point := _on_line(self._line, value)) is not None:
                return 1 << bisect_right(self._starts, (self._line.place(point), False))
        # The index takes a word that a number admits as less than every number.
        return 1 << len(self.cells) - 1 if self.cells[-1].is_rest else 2

    def cells_of_values(self, values: Values) -> int:
        """Return the cells of some values that a base has already read or worked out."""
        return (
            mask_of({cell for value in values for cell in slots_of(self.cells_of((value,)))}) if values else 1
        )

    def condition(self, cells: int) -> Condition:
        """Return a test that every value in these cells passes."""
        chosen, missing = [self.cells[cell] for cell in slots_of(without(cells, 1))], bool(cells & 1)
        if self._line and all(cell.band for cell in chosen):
            return in_range(self.name, [cell.band for cell in chosen if cell.band], missing, self._line)
        if self._line:
            return Condition(self.name, negated=True, missing=missing)
        negated = any(cell.is_rest for cell in chosen)
        named = (self.cells[cell].example for cell in slots_of(self.all ^ cells if negated else cells))
        return Condition(self.name, frozenset(v for v in named if v is not None), negated, missing)

    def examples(self, cells: int) -> Iterator[Value | None]:
        """Yield a value from each cell. Declared values come before the others."""
        values = [self.cells[cell].example for cell in slots_of(cells)]
        yield from sorted(values, key=self._is_stray)

    def _is_stray(self, value: Value | None) -> bool:
        return value is not None and any(
            a.is_outside_range(value) or (a.values and value not in a.values) for a in self._attributes
        )

    def text(self, cells: int) -> str:
        """Say in words that the one value lies in these cells."""
        name = quote(self.name)
        if cells in (1, self.all - 1):
            return f"{name} is {'missing' if cells == 1 else 'known'}"
        negated = self.cells[-1].is_rest and cells >> len(self.cells) - 1
        parts = self._parts(self.all ^ cells if negated else cells)
        if parts[1:]:
            text = f"{name} {'not in' if negated else 'in'} ({', '.join(parts)})"
        else:
            is_span = self._line and re.match(r"[<>]|over |\S+ to ", parts[0])
            text = f"{name} {'is not ' if negated else '' if is_span else '= '}{parts[0]}"
        return f"({text}, or missing)" if cells & 1 else text

    def values_text(self, cells: int) -> str:
        return " or ".join(self._parts(cells))

    def _parts(self, cells: int) -> list[str]:
        chosen = [self.cells[cell] for cell in slots_of(without(cells, 1))]
        words = [
            "an unnamed value" if c.is_rest else quote(c.example)
            for c in chosen
            if not c.band and c.example is not None
        ]
        if not (line := self._line):
            return words
        return [_span_text(line, span) for span in line.plainest(c.band for c in chosen if c.band)] + words


def _span_text(kind: Kind, span: Interval) -> str:
    low, high = kind.spell_place(span.low), kind.spell_place(span.high)
    if span.is_point:
        return low
    if span.high == inf:
        return "any value" if span.low == -inf else f"{'>=' if span.low_closed else '>'} {low}"
    if span.low == -inf:
        return f"{'<=' if span.high_closed else '<'} {high}"
    return f"{'' if span.low_closed else 'over '}{low} to {'' if span.high_closed else 'under '}{high}"


def _on_line(kind: Kind, value: Value) -> Value | None:
    with suppress(InputError):
        return value if kind.has(value) else kind.parse(value, "")
    return None
