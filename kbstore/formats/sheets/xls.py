"""Reads the sheets of a workbook from Excel 97 to 2003."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import xlrd

from kbstore.errors import InputError
from kbstore.formats.sheets.grids import Grids, Line, shown
from kbstore.formats.sheets.sheet import ErrorText, RowLimit, Sheet

_DOUBLE_LINE = 6
_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")
"""A newer workbook with a password is wrapped in the old kind of file, under this name."""


def read_xls(data: bytes, wanted: Sequence[str], limit: RowLimit) -> list[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error) or _ENCRYPTED_XLSX in data:
            raise InputError("it is protected by a password; save it without one") from error
        raise
    with book:
        grids, sheets = Grids(book.sheet_names(), wanted, limit), []
        for at in grids.chosen():
            sheet = book.sheet_by_index(at)
            areas = [(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells]
            lines = _lines(book, sheet)
            sheets.append(grids.sheet(at, lines, areas, hidden=bool(sheet.visibility)))
            book.unload_sheet(at)
        return sheets


def _lines(book: Any, sheet: Any) -> Iterator[Line]:
    for row in range(sheet.nrows):
        line = Line(row + 1, [], {}, set())
        for column, cell in enumerate(sheet.row(row)):
            style = book.xf_list[cell.xf_index]
            line.texts.append(_text(book, cell, book.format_map[style.format_key].format_str or ""))
            sides = style.border.left_line_style, style.border.right_line_style
            line.double_lines.update(column + at for at, side in enumerate(sides) if side == _DOUBLE_LINE)
            # Each run of text has a font from its offset on, and the cell's font holds before the first.
            fonts = {0: style.font_index} | dict(sheet.rich_text_runlist_map.get((row, column), ()))
            used = (font for offset, font in fonts.items() if offset < len(str(cell.value)))
            if True in (struck := {bool(book.font_list[font].struck_out) for font in used}):
                line.strikes[column] = struck
        yield line


def _text(book: Any, cell: Any, shape: str) -> str:
    value = cell.value
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return ErrorText(xlrd.error_text_from_code[value])
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment if value >= 1 else moment.time()
    return shown(bool(value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else value, shape)
