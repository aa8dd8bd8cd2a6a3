"""Writes tables in which text stays text."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from datetime import date
from numbers import Real
from typing import Any

from kbstore import limits
from kbstore.formats.format import Rows
from kbstore.formats.sheets.guard import guarded
from kbstore.formats.sheets.sheet import COLUMNS
from kbstore.progress import tracked

CELL_CHARACTERS = 32_767
"""A cell of a workbook, or of an exported decision table, has at most this many characters."""
EXCEL_ROWS = 1_048_576
"""An exported sheet has at most this many rows, as in Excel."""
_WIDEST_COLUMN = 50
_QUOTED = re.compile('["\r\n;\t]')
"""Another locale's Excel splits at semicolons and tabs."""
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def csv_text(header: Sequence[str], rows: Rows, separator: str = ",") -> str:
    """Text that a spreadsheet would take for a formula or a date gets a leading apostrophe."""
    lines = ([csv_field(cell, separator) for cell in row] for row in (header, *rows))
    # A lone blank is quoted, or its row would be lost.
    return "".join([('""' if line == [""] else separator.join(line)) + "\n" for line in lines])


def csv_field(value: object, separator: str = ",") -> str:
    cell = _csv_cell(value)
    text = "" if cell is None else str(cell)
    return '"' + text.replace('"', '""') + '"' if separator in text or _QUOTED.search(text) else text


def csv_bytes(header: Sequence[str], rows: Rows, separator: str = ",") -> bytes:
    text = csv_text(header, rows, separator)
    # Excel reads UTF-8 only after a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def xlsx_bytes(header: Sequence[str], rows: Rows) -> bytes:
    return workbook_bytes({"Table": (header, rows)})


def workbook_bytes(sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> bytes:
    """Write a header and rows on each sheet."""
    from openpyxl import Workbook

    grids = {title: _fitting_grid(*table) for title, table in sheets.items()}
    book = Workbook(write_only=True)
    for title, grid in grids.items():
        _fill(book.create_sheet(title), grid)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _fitting_grid(header: Sequence[str], rows: Rows) -> list[list[str | float | None]]:
    grid = [[_cell(cell) for cell in row] for row in (header, *rows)]
    limits.require(len(grid), EXCEL_ROWS, "rows for a workbook")
    limits.require(max(map(len, grid)), COLUMNS, "columns for a workbook")
    longest = max((len(cell) for row in grid for cell in row if isinstance(cell, str)), default=0)
    limits.require(longest, CELL_CHARACTERS, "characters for one cell of a workbook")
    return grid


def _fill(sheet: Any, grid: list[list[str | float | None]]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet.freeze_panes = "A2"
    # A streamed sheet states its size only if it has this method. Readers parse a sheet without one twice.
    sheet.calculate_dimension = lambda: f"A1:{get_column_letter(max(1, *map(len, grid)))}{len(grid)}"
    for position, cells in enumerate(zip(*grid[:200], strict=False), start=1):
        column = sheet.column_dimensions[get_column_letter(position)]
        column.width = min(_WIDEST_COLUMN, 3 + max(len(str(cell or "")) for cell in cells))
        column.number_format = "@"  # So that 1-2, typed later, does not become a date either.

    def text_cell(text: str, bold: bool) -> Any:
        text = guarded(text) if text.startswith("'") else text  # Or reading would take its apostrophe off.
        cell = WriteOnlyCell(sheet, _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
        cell.data_type, cell.number_format = "s", "@"
        if bold:
            cell.font = Font(bold=True)
        return cell

    for number, row in enumerate(tracked(grid, "Writing the sheet")):
        sheet.append([text_cell(cell, not number) if isinstance(cell, str) else cell for cell in row])


def _csv_cell(value: object) -> str | float | None:
    """Text that looks like a date is guarded, and a true date is not."""
    cell = _cell(value)
    return guarded(cell) if isinstance(cell, str) and type(value) is not date else cell


def _cell(value: object) -> str | float | None:
    if isinstance(value, str):
        return value or None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) or value is None:
        return value
    if not isinstance(value, Real):
        return None if str(value) in ("<NA>", "NaT") else str(value)
    number = float(value)
    if not math.isfinite(number):
        return None if math.isnan(number) else str(number)
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
