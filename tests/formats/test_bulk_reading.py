import csv
import gc
import io
import json
import random
from datetime import datetime

import openpyxl
import pytest

import kbstore
from kbstore.formats import ReadOptions
from kbstore.formats.sheets.delimited import filled_rows
from kbstore.formats.sheets.sheet import RowLimit
from kbstore.formats.sheets.table import read_sheets
from tests import workloads
from tests.formats.reading import parsed, refusal, table, texts, with_part, workbook


@pytest.mark.parametrize("enabled", [True, False])
def test_reading_leaves_the_garbage_collector_as_it_was(tmp_path, enabled):
    (tmp_path / "good.rules").write_text("IF a = 1 THEN b = 2\n")
    (tmp_path / "bad.rules").write_text("IF a = THEN\n")
    (gc.enable if enabled else gc.disable)()
    try:
        kbstore.read(tmp_path / "good.rules")
        with pytest.raises(kbstore.InputError):
            kbstore.read(tmp_path / "bad.rules")
        assert gc.isenabled() is enabled
    finally:
        gc.enable()


def test_a_written_sheet_states_its_true_size(tmp_path):
    kbstore.write(kbstore.parse_base("IF a = 1 THEN b = 2\nIF c = x THEN b = 3\n"), tmp_path / "t.xlsx")
    stated, found = (openpyxl.load_workbook(tmp_path / "t.xlsx", read_only=way) for way in (True, False))
    assert stated.active.calculate_dimension() == found.active.calculate_dimension()
    stated.close()


@pytest.mark.parametrize("name", ["rules", "rul", "json", "csv", "xlsx"])
def test_a_base_of_ranges_comes_back_with_its_equal_parts_shared(tmp_path, name):
    base = workloads.base("ranges", 400)
    kbstore.write(base, tmp_path / f"base.{name}")
    read = kbstore.read(tmp_path / f"base.{name}")
    assert [set(rule.parts) for rule in read] == [set(rule.parts) for rule in base]
    parts = [part for rule in read for part in rule.parts if not getattr(part, "intervals", ())]
    assert len(set(map(id, parts))) == len(set(parts))


@pytest.mark.parametrize("separator", ",;\t")
def test_rows_are_split_as_the_csv_module_splits_them(separator):
    rng = random.Random(0)
    pieces = ["", "", "a", " b ", "c,d", "e;f", 'g"h', "i\nj", "\tk", "\u2003l"]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rng.choices(pieces, k=3) for _ in range(500))
    records = csv.reader(io.StringIO(file.getvalue()), delimiter=separator)
    stripped = enumerate(([cell.strip() for cell in record] for record in records), start=1)
    assert list(filled_rows(io.StringIO(file.getvalue()), separator)) == [r for r in stripped if any(r[1])]


def test_a_long_sheet_has_the_cells_that_were_written():
    spelt = {None: "", "a": "a", "b & c": "b & c", 7: "7", -2: "-2", True: "true"}
    spelt[datetime(2026, 1, 31)] = "2026-01-31"
    rng = random.Random(0)
    rows = [[*rng.choices(list(spelt), k=4), f"row {number}"] for number in range(1_000)]
    [sheet] = read_sheets(workbook(*rows), ReadOptions(), RowLimit())
    assert [row.cells for row in sheet.rows] == [[spelt.get(value, value) for value in row] for row in rows]


def test_cells_need_no_addresses_and_a_guide_to_pronunciation_is_left_out():
    def row(*cells):
        return "<row>" + "".join(f'<c t="inlineStr"><is>{cell}</is></c>' for cell in cells) + "</row>"

    rows = row("<t>a</t>", "<t>d</t>") + row(
        "<r><t>東</t></r><r><t>京</t></r><rPh><t>x</t></rPh>", "<t>z</t>"
    )
    xml = (
        f'<worksheet xmlns="{openpyxl.xml.constants.SHEET_MAIN_NS}"><sheetData>{rows}</sheetData></worksheet>'
    )
    data = with_part(workbook(), "xl/worksheets/sheet1.xml", lambda _: xml)
    assert texts(parsed("xlsx", data)) == ["IF a = 東京 THEN d = z"]


@pytest.mark.parametrize("cell", ["[1..5]", "(-3..-1)", "[0.25..1.5)", "[2..2]"])
def test_a_range_means_the_same_as_in_rule_text(cell):
    expected = kbstore.parse_base(f"IF base IN {cell} THEN d = z")
    assert texts(parsed("csv", table(["", cell, "z"]))) == texts(expected)


def test_json_keeps_apart_equal_numbers_that_are_spelt_differently():
    rules = [
        {"if": [{"attribute": "v", "in": [n]}], "then": [{"attribute": "d", "value": "z"}]} for n in (1.1, 9)
    ]
    text = json.dumps({"attributes": [{"name": "v", "kind": "symbolic"}], "rules": rules}).replace(
        "9", "1.10"
    )
    assert texts(parsed("json", text)) == ["IF v = 1.1 THEN d = z", "IF v = 1.10 THEN d = z"]


def test_of_several_faulty_rules_the_first_is_named():
    lines = ["ATTRIBUTE a NUMERIC", *(f"IF a = {number} THEN d = z" for number in range(50))]
    lines[17], lines[40] = "IF a = x THEN d = z", "IF a = 1 THEN d = z WITH support = -1"
    assert "line 18: rule r17: a is numeric" in refusal("text", "\n".join(lines))


def test_stacked_tables_of_one_column_are_not_read_as_one():
    assert "cell B5: a second table" in refusal("csv", ",risk\n,high\n,low\n\n,premium\n,900\n,400\n")
