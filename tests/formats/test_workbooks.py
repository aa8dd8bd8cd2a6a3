import re
from datetime import date

import pytest

from kbstore import limits
from tests.formats.reading import parsed, refusal, texts, with_part, workbook

TABLE = ["a", "d"], ["x", "z"]
SHEET = "xl/worksheets/sheet1.xml"


def test_merged_cells_repeat_their_value_but_a_title_does_not():
    def merge(sheet):
        for area in ("A1:C1", "A3:A4", "A5:B5"):
            sheet.merge_cells(area)

    data = workbook(["Title"], ["a", "b", "d"], ["x", 1, "p"], [None, 2, "q"], ["-", None, "r"], change=merge)
    assert texts(parsed("xlsx", data)) == [
        "IF a = x AND b = 1 THEN d = p",
        "IF a = x AND b = 2 THEN d = q",
        "IF TRUE THEN d = r",
    ]


def test_a_merged_footnote_is_not_taken_for_a_rule():
    data = workbook(*TABLE, ["Checked in May"], change=lambda sheet: sheet.merge_cells("A3:B3"))
    assert "cell B3: the row has no output" in refusal("xlsx", data)


@pytest.mark.parametrize("text", ["Note: income is gross", "* before tax", "Ask Moira about any changes."])
@pytest.mark.parametrize("merged", [False, True])
def test_footnotes_below_an_empty_row_are_skipped(text, merged):
    rows = *TABLE, [], [text], ["Checked in May"]
    base = parsed("xlsx", workbook(*rows, change=lambda sheet: merged and sheet.merge_cells("A4:B4")))
    assert texts(base) == ["IF a = x THEN d = z"]
    assert any("row 4 down is a footnote" in note for note in base.notes)


def test_a_sentence_in_a_first_column_of_outputs_is_a_rule():
    data = workbook(["out:advice", "in:a"], ["Pay", "x"], [], ["Refer it to the manager."])
    assert len(parsed("xlsx", data)) == 2


def test_a_table_that_tests_an_output_is_read_though_notes_follow_that():
    def add(sheet):
        other = sheet.parent.create_sheet("Sign-off")
        for row in ["grant", "signer"], ["small", "clerk"], ["large", "head"]:
            other.append(row)

    rows = ["work", "grant", "Notes"], ["loft", "small", "agreed"], ["roof", "large"]
    assert "signer" in parsed("xlsx", workbook(*rows, change=add)).outputs


def test_cells_are_read_as_they_are_shown():
    def style(sheet):
        sheet["B2"].number_format, sheet["C2"].number_format = "000", "0%"

    data = workbook(["a", "code", "d"], [True, 7, 0.07], change=style)
    assert texts(parsed("xlsx", data)) == ["IF a = true AND code = 007 THEN d = 0.07"]


def test_a_date_in_a_test_is_named_unless_its_column_is_text():
    data = workbook(["a", "d"], [date(2024, 1, 2), "z"], ["3+", "y"])
    assert "cell A2: it holds the date 2024-01-02" in refusal("xlsx", data)
    assert texts(parsed("xlsx", data, text=["a"]))[0] == "IF a = 2024-01-02 THEN d = z"


def test_a_formula_gives_its_saved_result_and_is_never_taken_for_a_blank():
    data = workbook(["a", "d"], ["=1+1", "z"])
    assert "cell A2: its formula has no saved result" in refusal("xlsx", data)
    computed = with_part(data, SHEET, lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", xml))
    assert texts(parsed("xlsx", computed)) == ["IF a = 2 THEN d = z"]


def other_sheet(*rows, state="visible"):
    def add(sheet):
        other = sheet.parent.create_sheet("Other")
        other.sheet_state = state
        for row in rows:
            other.append(row)

    return workbook(*TABLE, change=add)


def test_the_sheet_is_chosen_only_where_one_stands_out():
    assert texts(parsed("xlsx", other_sheet(["Read me"]))) == ["IF a = x THEN d = z"]
    assert texts(parsed("xlsx", other_sheet(*TABLE, state="hidden"))) == ["IF a = x THEN d = z"]
    assert texts(parsed("xlsx", other_sheet(["in:b", "out:e"], [1, 2]))) == ["IF b = 1 THEN e = 2"]
    both = other_sheet(["b", "e"], [1, 2])
    assert len(parsed("xlsx", both)) == 2
    assert (
        texts(parsed("xlsx", both, sheet="other"))
        == texts(parsed("xlsx", both, sheet="2"))
        == ["IF b = 1 THEN e = 2"]
    )
    assert "did you mean 'Other'" in refusal("xlsx", both, sheet="Othr")


def test_the_summary_names_the_sheets_left_out():
    base = parsed("xlsx", other_sheet(["in:b", "out:e"], [1, 2]))
    assert base.notes[0] == "Read the sheet 'Other'."
    assert base.notes[1].startswith("Skipped the sheet 'Sheet' (no marks")


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        (SHEET, lambda xml: xml + b" " * limits.FILE_BYTES, "too many bytes in one unpacked workbook"),
        (SHEET, lambda xml: b'<!DOCTYPE w [<!ENTITY e "x">]>' + xml, "it declares an XML document type"),
        (
            SHEET,
            lambda xml: xml.replace(b"<sheetData>", b"<sheetData>" + b"<x>" * 200),
            "too many levels of nesting",
        ),
        (SHEET, lambda xml: xml.replace(b'<row r="2"', b'<row r="99999999999"'), "too many rows"),
        (SHEET, lambda xml: xml[:-20], "it is damaged"),
        (
            "xl/styles.xml",
            lambda xml: xml.replace(b"</cellXfs>", b"<xf/>" * 500_000 + b"</cellXfs>"),
            "too many XML",
        ),
    ],
)
def test_a_workbook_that_would_blow_up_is_refused(part, change, message):
    assert message in refusal("xlsx", with_part(workbook(*TABLE), part, change))


def test_a_merge_of_the_whole_sheet_costs_only_the_cells_in_use():
    merge = b'</sheetData><mergeCells><mergeCell ref="A2:A1048576"/></mergeCells>'
    data = with_part(workbook(*TABLE, [None, "y"]), SHEET, lambda xml: xml.replace(b"</sheetData>", merge))
    assert texts(parsed("xlsx", data)) == ["IF a = x THEN d = z", "IF a = x THEN d = y"]


def test_other_files_under_this_name_get_a_true_reason():
    assert "password" in refusal("xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    assert "it is damaged" in refusal("xlsx", workbook(*TABLE)[:500])
