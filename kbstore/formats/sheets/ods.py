"""Reads the sheets of an OpenDocument workbook. Calamine gives the values, and the XML gives their marks."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring
from python_calamine import CalamineWorkbook

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.sheets.archive import Archive
from kbstore.formats.sheets.grids import Area, Grids, Line, shown
from kbstore.formats.sheets.sheet import (
    CELLS,
    COLUMNS,
    FAILED_FORMULA,
    ROWS,
    ErrorText,
    RowLimit,
    Sheet,
    column_name,
)
from kbstore.formats.sheets.writing import CELL_CHARACTERS

_OFFICE, _TABLE, _TEXT, _STYLE, _NUMBER, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "datastyle", "xsl-fo-compatible")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SHAPES = {f"{_NUMBER}year": "y", f"{_NUMBER}day": "d"}
_PLAIN_SHAPES = {"percentage": "%", "date": "ymd"}


def read_ods(data: bytes, archive: Archive, wanted: Sequence[str], limit: RowLimit) -> list[Sheet]:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError("it is protected by a password; save it without one")
    names = [name for name in ("styles.xml", "content.xml") if name in archive.namelist()]
    roots = [fromstring(archive.read(name)) for name in names]
    styles = _Styles(roots)
    tables = roots[-1].findall(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table")
    # Calamine spells out all that is repeated as it opens the file, so the limits come first.
    marks = [_Marks(table, styles) for table in tables]
    limits.require(sum(own.height * own.width for own in marks), CELLS, "cells in one workbook")
    limits.require(sum(own.characters for own in marks), limits.FILE_BYTES, "characters in one workbook")
    grids, sheets = Grids([table.get(f"{_TABLE}name", "") for table in tables], wanted, limit), []
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for at in grids.chosen():
            own = marks[at]
            hidden = styles.get(tables[at].get(f"{_TABLE}style-name"), f"{_TABLE}display") == "false"
            lines = own.lines(
                book.get_sheet_by_index(at, load_merged_cells=False).to_python(skip_empty_area=False)
            )
            sheets.append(grids.sheet(at, lines, own.areas, hidden=hidden, uncomputed=own.uncomputed))
    return sheets


class _Styles:
    def __init__(self, roots: list[Element]) -> None:
        self._named = {
            style.get(f"{_STYLE}name"): style
            for root in roots
            for kind in ("styles", "automatic-styles")
            for style in root.iterfind(f"{_OFFICE}{kind}/*[@{_STYLE}name]")
        }
        self._found: dict[tuple[str | None, str], str | None] = {}

    def get(self, name: str | None, setting: str) -> str | None:
        """Look a setting up in a style, and then in those that it inherits from."""
        if (name, setting) not in self._found:
            self._found[name, setting] = None  # Styles may inherit in a circle.
            if (style := self._named.get(name)) is not None:
                own = next(filter(None, (part.get(setting) for part in (style, *style))), None)
                self._found[name, setting] = own or self.get(style.get(f"{_STYLE}parent-style-name"), setting)
        return self._found[name, setting]

    def is_struck(self, name: str | None, otherwise: bool = False) -> bool:
        line = self.get(name, f"{_STYLE}text-line-through-style")
        return line != "none" if line else otherwise

    def shape(self, name: str | None, kind: str) -> str:
        """Give as much of a number format as `shown` heeds, in Excel's notation."""
        parts = self._named.get(self.get(name, f"{_STYLE}data-style-name"))
        if parts is None or kind not in ("date", "float"):
            return _PLAIN_SHAPES.get(kind, "")
        digits = (min(int(part.get(f"{_NUMBER}min-integer-digits", 0)), 20) for part in parts)
        return "".join(_SHAPES.get(part.tag, "") for part in parts) + "0" * max(digits, default=0)


@dataclass
class _Mark:
    shape: str
    error: str | None
    strikes: set[bool] = field(default_factory=set)
    doubled: list[int] = field(default_factory=list)
    is_truth: bool = False
    """LibreOffice may save a truth as a number that is shown as one."""


class _Marks:
    """This holds what one sheet says of its filled cells, apart from their values."""

    def __init__(self, table: Element, styles: _Styles) -> None:
        self._styles = styles
        self._rows: list[tuple[range, list[tuple[range, _Mark]]]] = []
        self._column_styles: list[str | None] = []
        self.areas: list[Area] = []
        self.uncomputed: str | None = None
        self.height = self.width = self.characters = 0
        for column, span in _repeated(table.iter(f"{_TABLE}table-column"), "columns"):
            self._column_styles += [column.get(f"{_TABLE}default-cell-style-name")] * len(
                range(span.start, min(span.stop, COLUMNS))
            )
        for row, rows in _repeated(table.iter(f"{_TABLE}table-row"), "rows"):
            cells = _repeated(iter(row), "columns")
            filled = [(span, self._mark(c, row, rows, span)) for c, span in cells if _is_filled(c)]
            if filled:
                self._rows.append((rows, filled))
                self.height, self.width = rows.stop, max(self.width, filled[-1][0].stop)
                limits.require(self.height, ROWS, "rows in one table")
                limits.require(self.width, COLUMNS, "columns in one table")

    def _mark(self, cell: Element, row: Element, rows: range, columns: range) -> _Mark:
        styles, left, top = self._styles, columns.start, rows.start
        style = cell.get(f"{_TABLE}style-name") or row.get(f"{_TABLE}default-cell-style-name")
        style = style or next(iter(self._column_styles[left : left + 1]), None)
        kind, paragraphs = cell.get(f"{_OFFICE}value-type", ""), cell.findall(f"{_TEXT}p")
        text = "".join(piece for paragraph in paragraphs for piece in paragraph.itertext())
        length = len(text) + sum(abs(int(spaces.get(f"{_TEXT}c", 1))) for spaces in cell.iter(f"{_TEXT}s"))
        length += len(cell.get(f"{_OFFICE}string-value", ""))
        limits.require(length, CELL_CHARACTERS, "characters in one cell")
        self.characters += length * len(rows) * len(columns)
        if cell.get(f"{_TABLE}formula") and not kind and not paragraphs:
            self.uncomputed = self.uncomputed or f"{column_name(left)}{top + 1}"
        wide, tall = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("columns", "rows"))
        if wide * tall > 1:
            self.areas.append((left + 1, top + 1, left + wide, top + tall))
        failed = cell.get(f"{_CALC}value-type") == "error" or FAILED_FORMULA.fullmatch(text)
        # LibreOffice has errors of its own, such as Err:502, which Excel shows as #VALUE!.
        error = (text if FAILED_FORMULA.fullmatch(text) else "#VALUE!") if failed else None
        struck = styles.is_struck(style)
        strikes = {own for paragraph in paragraphs for own in self._strikes(paragraph, struck)} or {struck}
        borders = (styles.get(style, f"{_FO}border-{side}") for side in ("left", "right"))
        doubled = [at for at, border in enumerate(borders) if "double" in (border or "")]
        return _Mark(
            styles.shape(style, kind), error, strikes, doubled, kind == "float" and text in ("TRUE", "FALSE")
        )

    def _strikes(self, text: Element, struck: bool) -> Iterator[bool]:
        struck = self._styles.is_struck(text.get(f"{_TEXT}style-name"), struck)
        if any(piece and piece.strip() for piece in (text.text, *(child.tail for child in text))):
            yield struck
        for child in text:
            yield from self._strikes(child, struck)

    def lines(self, values: list[list[Any]]) -> Iterator[Line]:
        for rows, filled in self._rows:
            for row in rows:
                own = values[row] if row < len(values) else []
                line = Line(row + 1, [""] * filled[-1][0].stop, {}, set())
                for column, mark in ((column, mark) for columns, mark in filled for column in columns):
                    value = own[column] if column < len(own) else ""
                    value = bool(value) if mark.is_truth else value
                    line.texts[column] = ErrorText(mark.error) if mark.error else shown(value, mark.shape)
                    line.double_lines.update(column + side for side in mark.doubled)
                    if True in mark.strikes:
                        line.strikes[column] = mark.strikes
                yield line


def _is_filled(cell: Element) -> bool:
    return bool(len(cell) or cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula"))


def _repeated(elements: Iterator[Element], way: str) -> Iterator[tuple[Element, range]]:
    """Pair each element with the rows or columns that it stands for, from 0."""
    start = 0
    for element in elements:
        stop = start + max(1, int(element.get(f"{_TABLE}number-{way}-repeated", 1)))
        yield element, range(start, stop)
        start = stop
