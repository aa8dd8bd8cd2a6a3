"""Turns the cells of a workbook into sheets of text, whichever kind of file holds them."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError, SheetRow, not_found
from kbstore.formats.sheets.guard import unguarded
from kbstore.formats.sheets.sheet import (
    CELLS,
    COLUMNS,
    ROWS,
    DateText,
    NumberText,
    PartialDate,
    Row,
    RowLimit,
    Sheet,
    not_read,
    with_plain_spaces,
)
from kbstore.formats.sheets.strikes import StruckRows
from kbstore.formats.sheets.writing import CELL_CHARACTERS
from kbstore.rules.values import canonical, composed

Area = tuple[int, int, int, int]
"""These are the left, top, right and bottom of merged cells, from 1."""


class Line(NamedTuple):
    """This is one row of a workbook, with the few marks that bear on its meaning."""

    number: int
    texts: list[str]
    strikes: dict[int, set[bool]]
    """By column, this says whether each piece of a cell is struck out. It may leave out cells with none."""
    double_lines: set[int]
    uncomputed: str | None = None
    """This names a cell whose formula has no saved result."""


class Grids:
    """This builds the sheets of one workbook, within the limits that they share."""

    def __init__(self, names: Sequence[str], wanted: Sequence[str], limit: RowLimit) -> None:
        self._names, self._wanted, self._limit = names, wanted, limit
        self._cells = 0

    def chosen(self) -> list[int]:
        """Find the positions of the sheets that are wanted, in the workbook's order."""
        known = {str(at + 1): at for at in range(len(self._names))}
        known |= {name.strip().casefold(): at for at, name in enumerate(self._names)}
        for name in self._wanted:
            if name.strip().casefold() not in known:
                raise not_found("sheet", name, self._names)
        return sorted({known[name.strip().casefold()] for name in self._wanted} or range(len(self._names)))

    def count(self, cells: int) -> None:
        self._cells += cells
        limits.require(self._cells, CELLS, "cells in one workbook")

    def sheet(
        self,
        at: int,
        lines: Iterable[Line],
        areas: Sequence[Area],
        *,
        hidden: bool,
        uncomputed: str | None = None,
    ) -> Sheet:
        """A hidden sheet is read only if it is asked for. The areas need not be known until the lines end."""
        name = self._names[at]
        if hidden and not self._wanted:
            return Sheet([], name, hidden=True)
        grid: dict[int, list[str]] = {}
        double_lines: dict[int, set[int]] = {}
        struck = StruckRows()
        for number, texts, strikes, doubled, lacking in lines:
            uncomputed = uncomputed or lacking
            limits.require(number, ROWS, "rows in one table")
            limits.require(len(texts), COLUMNS, "columns in one table")
            self.count(len(texts))
            if any(texts):
                grid[number] = texts
                self._limit.require(len(grid))
                if strikes:
                    struck.look_at(number, texts, strikes)
                if doubled:
                    double_lines[number] = doubled
        self._repeat_merged(grid, areas)
        struck.look_at_merged(areas, grid)
        fault = struck.fault
        if uncomputed is not None:
            fault = InputError(
                f"cell {uncomputed}: its formula has no saved result; "
                "open the workbook in a spreadsheet, have it recalculate, and save it"
            )
        several = len(self._names) > 1
        if fault and several:
            fault.line = SheetRow(fault.line or int(re.sub(r"\D", "", uncomputed or "") or 1), name)
        kept = (number for number in sorted(grid) if number not in struck.rows)
        return Sheet(
            [Row(SheetRow(number, name) if several else number, grid[number]) for number in kept],
            name,
            notes=not_read("that are struck out", struck.rows),
            double_lines=double_lines,
            merged_across={top for left, top, right, _ in areas if right > left},
            struck=frozenset(struck.rows),
            fault=fault,
        )

    def _repeat_merged(self, grid: dict[int, list[str]], areas: Sequence[Area]) -> None:
        width, last = max(map(len, grid.values()), default=0), max(grid, default=0)
        lower_rows: set[int] = set()
        for _, top, _, bottom in areas:
            self.count(max(0, min(bottom, last) - top))
            lower_rows.update(range(top + 1, min(bottom, last) + 1))
        for left, top, right, bottom in areas:
            first = grid.get(top, [])
            self.count(len(first))
            value = first[left - 1] if left <= len(first) else ""
            is_caption = right > left and top not in lower_rows and sum(map(bool, first)) == 1
            if not value or is_caption:
                continue
            right = min(right, width)
            # A row that holds nothing of its own is only the lower half of a tall one.
            for cells in (grid[n] for n in range(top, min(bottom, last) + 1) if n in grid):
                self.count(right - min(left, len(cells)) + 1)
                cells += [""] * (right - len(cells))
                cells[left - 1 : right] = [value] * (right - left + 1)


def shown(value: str | float | date | time | timedelta, shape: str) -> str:
    """Spell a value as near to how its number format shows it as keeps the whole of it."""
    if isinstance(value, str):
        limits.require(len(value), CELL_CHARACTERS, "characters in one cell")
        return unguarded(with_plain_spaces(composed(value)).strip())
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time | timedelta):
        shape = re.sub(r'"[^"]*"|\[[^\]]*\]', "", shape.lower())
        return DateText(value) if "y" in shape and "d" in shape else PartialDate(value)
    return canonical(value) if isinstance(value, bool) else _number(value, shape)


def _number(value: float, shape: str) -> str:
    """Excel shows and compares 15 digits. Any beyond them are the noise of binary arithmetic."""
    if "%" in shape and "%" in re.sub(r'"[^"]*"|[\\_*].', "", shape):
        text = f"{value * 100:.15g}%"
    else:
        text = canonical(value if isinstance(value, int) else float(f"{value:.15g}"))
        text = text.zfill(len(shape)) if re.fullmatch("00+", shape) else text
    return NumberText(text) if "." in text else text
