"""Reads the sheets of an XLSX workbook."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from kbstore.formats.sheets.archive import Part
from kbstore.formats.sheets.grids import Grids, Line, shown
from kbstore.formats.sheets.sheet import ErrorText, RowLimit, Sheet

_TEXTS_KEPT = 50_000
"""Large tables repeat their cells, so each distinct text is tidied once."""


def read_xlsx(data: bytes, parts: Mapping[str, Part], wanted: Sequence[str], limit: RowLimit) -> list[Sheet]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about features that openpyxl would not save.
        book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        with closing(book):
            grids, sheets = Grids([sheet.title for sheet in book.worksheets], wanted, limit), []
            for at in grids.chosen():
                sheet = book.worksheets[at]
                part, hidden = parts[sheet._worksheet_path], sheet.sheet_state != "visible"
                areas: list[Any] = [range_boundaries(reference) for reference in part.merged]
                lines = _lines(sheet, part, limit)
                sheets.append(grids.sheet(at, lines, areas, hidden=hidden, uncomputed=part.uncomputed))
            return sheets


def _lines(sheet: Any, part: Part, limit: RowLimit) -> Iterator[Line]:
    limit.require(part.filled_rows)
    sheet.reset_dimensions()  # Some programs state them wrongly.
    styles: dict[int, tuple[str, bool, list[int]]] = {}
    known_text = lru_cache(_TEXTS_KEPT)(lambda text: shown(unescape(text), ""))
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        line = Line(number, [""] * len(cells), {}, set())
        for column, cell in enumerate(cells):
            if cell is EMPTY_CELL:
                continue
            style = cell._style_id
            shape, struck, doubled = styles.get(style) or styles.setdefault(style, _style(cell))
            if doubled:
                line.double_lines.update(column + side for side in doubled)
            if (value := cell.value) is None:
                continue
            if cell.data_type == "e":
                line.texts[column] = ErrorText(unescape(value))
            else:
                line.texts[column] = known_text(value) if isinstance(value, str) else shown(value, shape)
            if part.runs and (runs := part.runs.get(cell.coordinate)):
                line.strikes[column] = {struck if own is None else own for own in runs}
            elif struck:
                line.strikes[column] = {True}
        yield line


def _style(cell: Any) -> tuple[str, bool, list[int]]:
    """Find a cell's number format, whether it is struck out, and which of its two sides have double lines."""
    sides = (cell.border.left, cell.border.right) if cell.border else ()
    doubled = [at for at, side in enumerate(sides) if side and side.style == "double"]
    return cell.number_format, bool(cell.font and cell.font.strike), doubled
