"""This module makes the tutorial's workbook: an invented wholesaler's discounts, with one mistake."""

from collections.abc import Sequence
from io import BytesIO

from openpyxl import Workbook
from openpyxl.styles import Font, PatternFill

_DISCOUNTS = (
    ("Customer", "Quantity", "Discount"),
    ("retail", "under 10", 0),
    ("retail", "10-49", 0.02),
    ("retail", "50-199", 0.04),
    ("retail", "200+", 0.06),
    ("trade", "under 10", 0.05),
    ("trade", "10-50", 0.08),  # The mistake: 50 is in the next band too.
    ("trade", "50-199", 0.12),
    ("trade", "200+", 0.15),
    ("partner", "under 10", 0.1),
    ("partner", "10-49", 0.14),
    ("partner", "50-199", 0.18),
    ("partner", "200+", 0.22),
)
_TESTS = (
    ("Case", "Customer", "Quantity", "Discount"),
    ("A single box", "retail", 1, 0),
    ("Just short of a pallet", "trade", 49, 0.08),
    ("A full pallet", "trade", 50, 0.12),
    ("A lorry load", "partner", 400, 0.22),
)


def workbook() -> bytes:
    """Return an XLSX file with a sheet of rules and a sheet of tests."""
    book = Workbook()
    book.remove(book.worksheets[0])
    _add_sheet(book, "Discounts", "Volume discounts for 2027", _DISCOUNTS)
    _add_sheet(book, "Tests", "Orders agreed with Sales", _TESTS)
    book.save(file := BytesIO())
    return file.getvalue()


def _add_sheet(book: Workbook, name: str, title: str, rows: Sequence[Sequence[object]]) -> None:
    sheet = book.create_sheet(name)
    for row in ([title], [], *rows):
        sheet.append(row)
    sheet["A1"].font = Font(bold=True, size=14)
    for cell in sheet[3]:
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="DDEBF7")
        sheet.column_dimensions[cell.column_letter].width = 22
    for row in sheet.iter_rows(min_row=4):
        row[-1].number_format = "0%"
