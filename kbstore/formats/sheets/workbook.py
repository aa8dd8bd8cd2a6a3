"""Reads the sheets of an XLSX workbook."""

import io
import re
import warnings
from contextlib import closing
from datetime import date, datetime, time, timedelta
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from kbstore import limits
from kbstore.errors import InputError, not_found
from kbstore.formats.sheets.archive import Part, survey
from kbstore.formats.sheets.guard import unguarded
from kbstore.formats.sheets.sheet import (
    CELLS,
    COLUMNS,
    ROWS,
    TOP_ROWS,
    DateText,
    ErrorText,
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


def read_workbook(data: bytes, wanted: str | None, limit: RowLimit) -> list[Sheet]:
    """The sheet that is wanted, or else all that are visible."""
    try:
        parts = survey(data)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about features that openpyxl would not save.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            with closing(book):
                chosen = [(s, parts[s._worksheet_path]) for s in _chosen(book.worksheets, wanted)]
                limit.require(max((part.filled_rows for _, part in chosen), default=0))
                reader = _SheetReader()
                return [reader.read(sheet, part) for sheet, part in chosen]
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own: damage surfaces as any built-in one.
        raise InputError(f"it is not an XLSX workbook, or it is damaged: {str(error)[:100]}") from error


def _chosen(sheets: list[Any], wanted: str | None) -> list[Any]:
    if wanted is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    known = {str(number): sheet for number, sheet in enumerate(sheets, start=1)}
    known |= {sheet.title.strip().casefold(): sheet for sheet in sheets}
    if (sheet := known.get(str(wanted).strip().casefold())) is None:
        raise not_found("sheet", str(wanted), [sheet.title for sheet in sheets])
    return [sheet]


class _SheetReader:
    def __init__(self) -> None:
        self._cells = 0

    def _count(self, cells: int) -> None:
        self._cells += cells
        limits.require(self._cells, CELLS, "cells in one workbook")

    def read(self, sheet: Any, part: Part) -> Sheet:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        grid: dict[int, list[str]] = {}
        double_lines: dict[int, set[int]] = {}
        struck = StruckRows(part.runs)
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            limits.require(number, ROWS, "rows in one table")
            limits.require(len(cells), COLUMNS, "columns in one table")
            self._count(len(cells))
            texts = ["" if cell.value is None else _text(cell) for cell in cells]
            if any(texts):
                grid[number] = texts
                struck.look_at(number, [cell for cell, text in zip(cells, texts, strict=True) if text])
                if len(grid) <= TOP_ROWS:  # Double lines matter only in a header.
                    double_lines[number] = _double_lines(cells)
        areas: list[Any] = [range_boundaries(reference) for reference in part.merged]
        self._repeat_merged(grid, areas)
        across = {top for left, top, right, _ in areas if right > left}
        struck.look_at_merged(areas, grid)
        fault = struck.fault
        if part.uncomputed is not None:
            fault = InputError(
                f"cell {part.uncomputed}: its formula has no saved result; "
                "open the workbook in a spreadsheet, have it recalculate, and save it"
            )
        rows = [Row(number, grid[number]) for number in sorted(grid) if number not in struck.rows]
        return Sheet(
            rows,
            sheet.title,
            notes=not_read("that are struck out", struck.rows),
            double_lines=double_lines,
            merged_across=across,
            struck=frozenset(struck.rows),
            fault=fault,
        )

    def _repeat_merged(self, grid: dict[int, list[str]], areas: list[tuple[int, int, int, int]]) -> None:
        width, last = max(map(len, grid.values()), default=0), max(grid, default=0)
        lower_rows: set[int] = set()
        for _, top, _, bottom in areas:
            self._count(max(0, min(bottom, last) - top))
            lower_rows.update(range(top + 1, min(bottom, last) + 1))
        for left, top, right, bottom in areas:
            first = grid.get(top, [])
            self._count(len(first))
            value = first[left - 1] if left <= len(first) else ""
            is_caption = right > left and top not in lower_rows and sum(map(bool, first)) == 1
            if not value or is_caption:
                continue
            right = min(right, width)
            # A row that holds nothing of its own is only the lower half of a tall one.
            for cells in (grid[n] for n in range(top, min(bottom, last) + 1) if n in grid):
                self._count(right - min(left, len(cells)) + 1)
                cells += [""] * (right - len(cells))
                cells[left - 1 : right] = [value] * (right - left + 1)


def _text(cell: Any) -> str:
    """What the cell says, as near to how it is shown as keeps its whole value."""
    value = cell.value
    if cell.data_type == "e":
        return ErrorText(value)
    if isinstance(value, str):
        value = unescape(value)
        limits.require(len(value), CELL_CHARACTERS, "characters in one cell")
        return unguarded(with_plain_spaces(composed(value)).strip())
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time | timedelta):
        shape = re.sub(r'"[^"]*"|\[[^\]]*\]', "", cell.number_format.lower())
        return DateText(value) if "y" in shape and "d" in shape else PartialDate(value)
    return canonical(value) if isinstance(value, bool) else _number(value, cell.number_format)


def _number(value: float, shape: str) -> str:
    """Excel shows and compares 15 digits. Any beyond them are the noise of binary arithmetic."""
    if "%" in shape and "%" in re.sub(r'"[^"]*"|[\\_*].', "", shape):
        text = f"{value * 100:.15g}%"
    else:
        text = canonical(value if isinstance(value, int) else float(f"{value:.15g}"))
        text = text.zfill(len(shape)) if re.fullmatch("00+", shape) else text
    return NumberText(text) if "." in text else text


def _double_lines(cells: tuple[Any, ...]) -> set[int]:
    return {
        column + offset
        for column, cell in enumerate(cells)
        if cell.border
        for offset, side in enumerate((cell.border.left, cell.border.right))
        if side and side.style == "double"
    }
