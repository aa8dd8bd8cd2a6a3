"""What a workbook says apart from its text: numbers, results of formulas, and strikes."""

import re

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from kbstore.formats import FORMATS, read_table
from kbstore.rules import parse_base
from tests.formats.reading import parsed, refusal, texts, with_part, workbook

ROWS = ["plan", "cap"], ["new", 1], ["old", 2], ["free", 3]
STRUCK, PLAIN = InlineFont(strike=True), InlineFont(strike=False)


def test_a_numeric_cell_ignores_the_decimal_commas_beside_it(tmp_path):
    data = workbook(["kg", "fee"], ["<2,5", 3.375], [">=2,5", "3.375"], [1.125, 0.1 + 0.7])
    assert texts(parsed("xlsx", data)) == [
        "IF kg < 2.5 THEN fee = 3.375",
        "IF kg >= 2.5 THEN fee = 3375",
        "IF kg = 1.125 THEN fee = 0.8",
    ]
    (tmp_path / "cases.xlsx").write_bytes(data)
    assert read_table(tmp_path / "cases.xlsx", decimal=",")["fee"].tolist() == ["3.375", "3375", "0.8"]


def test_an_export_keeps_more_digits_than_excel_does():
    base = parse_base(
        "IF a = 0.30000000000000004 THEN b = 0.7999999999999999 WITH confidence = 0.6666666666666666"
    )
    assert parsed("xlsx", FORMATS["xlsx"].write(base)) == base


@pytest.mark.parametrize(
    ("settings", "result", "is_read"),
    [
        (b'fullCalcOnLoad="1"', b"0", False),
        (b'calcId="124519" calcMode="manual" calcOnSave="0"', b"0", False),
        (b'fullCalcOnLoad="1"', b"4", True),
        (b'calcId="191029"', b"0", True),
    ],
)
def test_a_zero_is_a_result_only_if_the_workbook_was_computed(settings, result, is_read):
    data = workbook(["a", "d"], ["x", "=2*B9"])
    data = with_part(
        data, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>%s</v>" % result, xml)
    )
    data = with_part(
        data, "xl/workbook.xml", lambda xml: re.sub(rb"<calcPr[^>]*>", b"<calcPr %s/>" % settings, xml)
    )
    if is_read:
        assert texts(parsed("xlsx", data)) == [f"IF a = x THEN d = {result.decode()}"]
    else:
        assert "cell B2: its formula has no saved result" in refusal("xlsx", data)


def struck(*names, text=None, merged=None):
    def change(sheet):
        if text:
            sheet["A3"] = CellRichText(*text)
        for name in names:
            sheet[name].font = Font(strike=True)
        if merged:
            sheet.merge_cells(merged)

    return workbook(*ROWS, change=change)


@pytest.mark.parametrize(
    "data", [struck("A3", "B3"), struck("B3", text=[TextBlock(STRUCK, "old")])], ids=range(2)
)
def test_a_struck_row_is_no_rule(data):
    base = parsed("xlsx", data)
    assert texts(base) == ["IF plan = new THEN cap = 1", "IF plan = free THEN cap = 3"]
    assert "Rows that are struck out were not read: 3." in base.notes


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (struck("B3"), "cell B3: it is struck out, but not all its row"),
        (struck(text=["old", TextBlock(STRUCK, "er")]), "cell A3: part of it"),
        (struck("A3", "B3", text=["old", TextBlock(PLAIN, "newer")]), "cell A3: part of it"),
        (struck("A3", "B3", merged="A3:A4"), "cell A3: it is struck out, but not all the rows"),
    ],
    ids=range(4),
)
def test_a_partial_strike_is_refused(data, message):
    assert message in refusal("xlsx", data)
