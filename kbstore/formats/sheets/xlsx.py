"""Reads the sheets of an XLSX workbook. openpyxl gives its settings and styles, and the cells are read here.

The saved results of formulas are read. A formula without one is refused, and so is a 0 in a workbook that a program
wrote and no spreadsheet has computed. Hidden and filtered rows are read like the others. A workbook with a password
is refused.
"""

import io
import warnings
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from kbstore import limits
from kbstore.formats.sheets.archive import HELD_ELEMENTS, Archive
from kbstore.formats.sheets.grids import Area, Grids, Line, shown
from kbstore.formats.sheets.sheet import ErrorText, RowLimit, Sheet, column_name

_ROW, _MERGED, _SHARED, _VALUE, _FORMULA, _INLINE, _TEXT, _RUN, _FONT, _STRIKE = (
    f"{{{SHEET_MAIN_NS}}}{tag}"
    for tag in ("row", "mergeCell", "si", "v", "f", "is", "t", "r", "rPr", "strike")
)
_YES = ("1", "true")
_STAND_INS = ("", "0", "0.0")
"""What a program that cannot compute formulas saves as their result."""
_TEXTS_KEPT = 50_000
"""Large tables repeat their cells, so each distinct one is read once."""

_Runs = tuple[bool | None, ...]
"""Whether each piece of a text is struck out. None stands for a piece in the font of its cell."""
_NO_RUNS: _Runs = ()


def read_xlsx(data: bytes, archive: Archive, wanted: Sequence[str], limit: RowLimit) -> list[Sheet]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about features that openpyxl would not save.
        reader: Any = ExcelReader(io.BytesIO(data), keep_links=False)
        reader.archive = archive
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(archive, reader.wb)
        listed = [
            (sheet, link.target)
            for sheet, link in reader.parser.find_sheets()
            if link.target in reader.valid_files and "chartsheet" not in link.Type
        ]
    cells = _Cells(archive, reader)
    grids, sheets = Grids([sheet.name for sheet, _ in listed], wanted, limit), []
    for at in grids.chosen():
        sheet, part = listed[at]
        areas: list[Area] = []
        sheets.append(grids.sheet(at, cells.lines(part, areas), areas, hidden=sheet.state != "visible"))
    return sheets


class _Cells:
    """This reads the rows of one workbook's sheets, with its shared strings and its styles."""

    def __init__(self, archive: Archive, reader: Any) -> None:
        self._archive, self._book = archive, reader.wb
        shared = reader.package.find(SHARED_STRINGS)
        self._strings = list(map(_string, archive.stream(shared.PartName[1:], _SHARED))) if shared else []
        # openpyxl would fill in the settings that the file leaves out.
        settings = fromstring(archive.read(reader.parser.workbook_part_name)).find("{*}calcPr")
        self._awaits_calculation = settings is not None and _awaits_calculation(settings.attrib)

    def lines(self, part: str, areas: list[Area]) -> Iterator[Line]:
        """Yield a sheet's rows, and add its merged cells, which follow them, to the areas."""
        marks, text_of = cache(self._marks), lru_cache(_TEXTS_KEPT)(self._text)
        position, number = cache(lambda letters: column_index_from_string(letters) - 1), 0
        for row in self._archive.stream(part, _ROW, _MERGED):
            if row.tag == _MERGED:
                area: Any = range_boundaries(row.attrib["ref"])
                areas.append(area)
                limits.require(len(areas), HELD_ELEMENTS, "merged cells in one sheet")
                continue
            number = int(float(row.get("r") or number + 1))
            texts: list[str] = []
            strikes: dict[int, set[bool]] = {}
            double_lines: set[int] = set()
            column, uncomputed = -1, None
            for cell in row:
                name, kind, style = cell.get("r"), cell.get("t"), cell.get("s")
                column = position(name.rstrip("0123456789")) if name else column + 1
                if column >= len(texts):
                    texts += [""] * (column + 1 - len(texts))
                struck, doubled = marks(style)
                if doubled:
                    double_lines.update(column + side for side in doubled)
                value, runs = cell.findtext(_VALUE), _NO_RUNS
                if not uncomputed and cell.find(_FORMULA) is not None and self._is_uncomputed(value, kind):
                    uncomputed = f"{column_name(column)}{number}"
                if kind == "inlineStr":
                    value, runs = ("", runs) if (inline := cell.find(_INLINE)) is None else _string(inline)
                elif kind == "s" and value:
                    value, runs = self._strings[int(value)]
                if value:
                    texts[column] = text_of(value, kind, style)
                    if struck or runs:
                        strikes[column] = {struck if own is None else own for own in runs} or {struck}
            yield Line(number, texts, strikes, double_lines, uncomputed)

    def _is_uncomputed(self, value: str | None, kind: str | None) -> bool:
        """Say whether a formula with this result was never computed, and would pass for a blank or a 0."""
        value = value and value.strip()
        lacking = value is None or (not value and kind != "str")
        return (lacking and kind != "inlineStr") or (self._awaits_calculation and value in _STAND_INS)

    def _text(self, value: str, kind: str | None, style: str | None) -> str:
        if kind == "e":
            return ErrorText(unescape(value))
        if kind not in (None, "n", "b", "d"):
            return shown(unescape(value) if "_x" in value else value, "")
        shape, index = self._styled(style).number_format, int(style or 0)
        if kind in ("b", "d"):
            return shown(bool(int(value)) if kind == "b" else from_ISO8601(value) or value, shape)
        number = float(value) if "." in value or "e" in value.lower() else int(value)
        if index not in self._book._date_formats:
            return shown(number, shape)
        try:
            moment = from_excel(number, self._book.epoch, timedelta=index in self._book._timedelta_formats)
        except (OverflowError, ValueError):
            return ErrorText("#VALUE!")
        return shown(moment, shape)

    def _marks(self, style: str | None) -> tuple[bool, list[int]]:
        """Find whether a style is struck out, and which of its two sides have double lines."""
        cell = self._styled(style)
        sides = (cell.border.left, cell.border.right) if cell.border else ()
        doubled = [at for at, side in enumerate(sides) if side and side.style == "double"]
        return bool(cell.font and cell.font.strike), doubled

    def _styled(self, style: str | None) -> Any:
        sheet: Any = SimpleNamespace(parent=self._book)
        return ReadOnlyCell(sheet, 1, 1, None, style_id=int(style or 0))


def _string(element: Element) -> tuple[str, _Runs]:
    """Join the pieces of a text, without any guide to its pronunciation."""
    text = element.findtext(_TEXT) or ""
    if not (pieces := element.findall(_RUN)):
        return text, _NO_RUNS
    fonts = (piece.find(_FONT) for piece in pieces)
    runs = (None if f is None else any(s.get("val", "1") in _YES for s in f.iter(_STRIKE)) for f in fonts)
    return text + "".join(piece.findtext(_TEXT) or "" for piece in pieces), tuple(runs)


def _awaits_calculation(settings: dict[str, str]) -> bool:
    """Libraries ask whoever opens the workbook to compute it, and a spreadsheet that has done so stops asking."""
    # XlsxWriter does not ask in manual mode, but it always gives this number of an Excel from 2007.
    by_hand = settings.get("calcOnSave") == "0" and settings.get("calcId") == "124519"
    return by_hand or settings.get("fullCalcOnLoad") in _YES
