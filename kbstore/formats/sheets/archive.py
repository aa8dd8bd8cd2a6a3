"""Looks through a workbook's parts before a library does: for the limits, and what streaming leaves out."""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from kbstore import limits
from kbstore.errors import InputError

PARTS = 10_000
ELEMENTS = 6_000_000
HELD_ELEMENTS = 500_000
"""openpyxl streams rows and shared strings one at a time, and holds all other XML in memory."""

_STREAMED = ("row", "si", "table-row")
_YES = ("1", "true")
_STAND_INS = ("", "0", "0.0")
"""What a program that cannot compute formulas saves as their result."""
_READ_FIRST = ("workbook.xml", "sharedstrings.xml")

Strikes = set[bool | None]
"""Whether each piece of a text is struck out. None stands for a piece in the font of its cell."""


@dataclass
class Part:
    merged: list[str] = field(default_factory=list)
    """Ranges such as B2:C4."""
    filled_rows: int = 0
    uncomputed: str | None = None
    """A cell with a formula that was never computed. Streaming would show it as blank, or as 0."""
    runs: dict[str, Strikes] = field(default_factory=dict)
    """By cell, for text whose pieces have fonts of their own."""


def survey(data: bytes) -> dict[str, Part]:
    """Each part by its path."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        limits.require(len(members), PARTS, "parts in one workbook")
        # zipfile never unpacks more than the size that a member states.
        limits.require(sum(m.file_size for m in members), limits.FILE_BYTES, "bytes in one unpacked workbook")
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise InputError("it is compressed by a method that workbooks do not use")
        surveyor = _Surveyor()
        members.sort(key=lambda member: not member.filename.lower().endswith(_READ_FIRST))
        return {member.filename: surveyor.part(archive.read(member)) for member in members}


class _Surveyor:
    def __init__(self) -> None:
        self._elements = self._held = 0
        self._awaits_calculation = False
        self._shared_runs: dict[str, Strikes] = {}

    def part(self, content: bytes) -> Part:
        self._part = Part()
        self._depth = self._held_before = self._strings = 0
        self._cell: dict[str, str] = {}
        self._formula = self._filled = False
        self._value: list[str] | None = None
        self._runs: Strikes = set()
        self._struck: bool | None = None
        self._parser = parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        with suppress(expat.ExpatError):  # A picture, say. openpyxl reports any part that it needs.
            parser.Parse(content, True)
        return self._part

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._elements += 1
        self._held += 1
        self._depth += 1
        if self._elements > ELEMENTS or self._held > HELD_ELEMENTS or self._depth > limits.NESTING:
            limits.require(self._elements, ELEMENTS, "XML elements in one workbook")
            limits.require(self._held, HELD_ELEMENTS, "XML elements in a workbook's styles and settings")
            limits.require(self._depth, limits.NESTING, "levels of nesting")
        tag = name.rpartition(":")[2]
        self._filled |= tag in ("v", "is")
        if tag == "c":
            self._cell = attributes
        elif tag in _STREAMED:
            self._held_before = self._held - 1
        elif tag == "f" and self._cell:
            self._formula = True
        elif tag == "v" and (self._formula or self._shared_runs):
            self._value = []
            self._parser.CharacterDataHandler = self._value.append
        elif tag == "rPr":
            self._struck = False
        elif tag == "strike" and self._struck is not None:
            self._struck = attributes.get("val", "1") in _YES
        elif tag == "mergeCell":
            self._part.merged.append(attributes["ref"])
        elif tag == "calcPr":
            self._awaits_calculation = _awaits_calculation(attributes)

    def _end_cell(self) -> None:
        name, kind = self._cell.get("r", ""), self._cell.get("t")
        value = None if self._value is None else "".join(self._value).strip()
        if self._formula and self._part.uncomputed is None:
            lacking = value is None or (not value and kind != "str")
            if (lacking and kind != "inlineStr") or (self._awaits_calculation and value in _STAND_INS):
                self._part.uncomputed = name
        if runs := self._shared_runs.get(value or "") if kind == "s" else self._runs:
            self._part.runs[name], self._runs = runs, set()
        self._cell, self._formula, self._value = {}, False, None

    def _end(self, name: str) -> None:
        self._depth -= 1
        tag = name.rpartition(":")[2]
        if tag == "si":
            if self._runs:
                self._shared_runs[str(self._strings)], self._runs = self._runs, set()
            self._strings += 1
        if tag == "c":
            self._end_cell()
        elif tag == "v":
            self._parser.CharacterDataHandler = None
        elif tag == "r":
            self._runs.add(self._struck)
            self._struck = None
        elif tag in _STREAMED:
            self._held = self._held_before
            self._part.filled_rows += self._filled
            self._filled = False


def _awaits_calculation(settings: dict[str, str]) -> bool:
    """Libraries ask whoever opens the workbook to compute it, and a spreadsheet that has done so stops asking."""
    # XlsxWriter does not ask in manual mode, but it always gives this number of an Excel from 2007.
    by_hand = settings.get("calcOnSave") == "0" and settings.get("calcId") == "124519"
    return by_hand or settings.get("fullCalcOnLoad") in _YES


def _refuse_doctype(*_: object) -> NoReturn:
    raise InputError("it declares an XML document type, which could define entities; no workbook needs one")
