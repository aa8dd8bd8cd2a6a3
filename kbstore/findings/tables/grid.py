"""A table that has a row for most combinations of its inputs' levels, as an array."""

from collections import defaultdict
from collections.abc import Iterator
from math import nan, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.findings.tables.table import Row, Table
from kbstore.rules import Conclusion, Condition
from kbstore.rules.conditions import intervals_of

Point = tuple[int, ...]
Floats = NDArray[np.float64]

_MOST_LEVELS = 100
_MOST_OUTCOMES = 8
_LEAST_STEPS = 6
_STEPS_FOR_EACH_FALL = 8


class Fall(NamedTuple):
    """Along one input the output otherwise rises, but it falls from one of these rules to the other."""

    along: str
    before: str
    after: str
    steps: int
    """It rises so many times along this input."""


def is_grid(table: Table, inputs: list[str], output: str) -> bool:
    columns = [table.cells[name] for name in inputs]
    return (
        all(len(cells) <= _MOST_LEVELS for cells in columns)
        and all(len(table.filled[name]) == len(table) for name in inputs)
        and _LEAST_STEPS < prod(map(len, columns)) <= 2 * len(table)
        and output not in inputs
    )


class Grid:
    """Numbers and dates have their own order. That of words is the one that best explains the table."""

    def __init__(self, table: Table, output: str) -> None:
        self._table, self._output = table, output
        self._levels: dict[str, dict[str, int]] = {}
        self._outcomes: dict[str, int] = {}
        self._points: dict[Point, set[str]] = defaultdict(set)
        self._values: Floats = np.empty(0)

    def add(self, key: str, row: Row) -> None:
        if (point := self._point(row)) is not None:
            self._points[point].add(key)
            self._fill(point)

    def remove(self, key: str, row: Row) -> None:
        if (point := self._point(row)) is not None:
            self._points[point].discard(key)
            self._fill(point)

    def falls(self, inputs: list[str]) -> Iterator[Fall]:
        """Yield the steps against the trend, along each input that has few of them."""
        table = self._table
        is_number = next(a for a in table.outputs if a.name == self._output).kind.is_number
        if not is_number and not 1 < len(table.cells[self._output]) <= _MOST_OUTCOMES:
            return
        self._lay_out(inputs, [] if is_number else sorted(table.cells[self._output]))
        values = self._values if is_number else _scored(self._values, len(self._outcomes))
        for axis, name in enumerate(inputs):
            lines = np.moveaxis(values, axis, 0)
            order = self._order(name, lines)
            steps = np.diff(lines[order], axis=0)
            if (steps < 0).sum() > (steps > 0).sum():
                order, steps = order[::-1], -steps[::-1]
            rises, found = int((steps > 0).sum()), np.argwhere(steps < 0)
            if rises >= max(_LEAST_STEPS, _STEPS_FOR_EACH_FALL * len(found)):
                for step, *rest in found.tolist():
                    ends = [(*rest[:axis], order[at], *rest[axis:]) for at in (step, step + 1)]
                    (before,), (after,) = (self._points[end] for end in ends)
                    yield Fall(name, before, after, rises)

    def _order(self, name: str, lines: Floats) -> list[int]:
        table, numbers = self._table, range(len(lines))
        if next(a for a in table.inputs if a.name == name).kind.is_ordered:
            tests = [table.part(next(iter(table.cells[name][cell])), name) for cell in self._levels[name]]
            spans = [intervals_of(test) if isinstance(test, Condition) else () for test in tests]
            return sorted(numbers, key=lambda level: [span[:2] for span in spans[level]])
        flat = lines.reshape(len(lines), -1)
        # Levels are compared only where all of them have a row.
        means = flat[:, ~np.isnan(flat).any(axis=0)].sum(axis=1).round(6)
        return sorted(numbers, key=lambda level: float(means[level]))

    def _lay_out(self, inputs: list[str], outcomes: list[str]) -> None:
        cells = self._table.cells
        levels = {name: _numbered(sorted(cells[name])) for name in inputs}
        if (levels, _numbered(outcomes)) != (self._levels, self._outcomes):
            self._levels, self._outcomes = levels, _numbered(outcomes)
            self._points.clear()
            self._values = np.full([len(each) for each in levels.values()], nan)
            for keys in cells[inputs[0]].values():
                for key in keys:
                    self.add(key, self._table.row(key))

    def _point(self, row: Row) -> Point | None:
        point = tuple([levels.get(row.get(name, ""), -1) for name, levels in self._levels.items()])
        return point if point and -1 not in point else None

    def _fill(self, point: Point) -> None:
        """A point that several rules claim is left empty."""
        self._values[point] = nan
        if len(keys := self._points[point]) == 1:
            (key,) = keys
            if (cell := self._table.row(key).get(self._output)) and self._outcomes:
                self._values[point] = self._outcomes.get(cell, nan)
            elif cell and isinstance(part := self._table.part(key, self._output), Conclusion):
                self._values[point] = part.value if isinstance(part.value, int | float) else nan


def _numbered(cells: list[str]) -> dict[str, int]:
    return {cell: number for number, cell in enumerate(cells)}


def _scored(codes: Floats, count: int) -> Floats:
    """Replace each outcome by its rank on the first axis of a correspondence analysis with the inputs' levels."""
    known = ~np.isnan(codes)
    outcomes = codes[known].astype(np.intp)
    counts = np.vstack(
        [
            np.bincount(levels * count + outcomes, minlength=size * count).reshape(size, count)
            for levels, size in zip(np.nonzero(known), codes.shape, strict=True)
        ]
    )
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(1, counts.sum())
    residuals = (counts - expected) / np.sqrt(np.maximum(expected, 1e-9))
    scores = np.linalg.svd(residuals, full_matrices=False)[2][0] / np.sqrt(np.maximum(counts.sum(axis=0), 1))
    ranks = np.full(codes.shape, nan)
    ranks[known] = np.unique(scores.round(9), return_inverse=True)[1][outcomes]
    return ranks
