"""Tables of cases and records, in and out."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from kbstore.errors import InputError, LimitError
from kbstore.formats import csv_text, read_table, write_table
from tests.formats.bases import TEXTS, as_excel_shows
from tests.formats.reading import workbook
from tests.support import data_file


@pytest.fixture
def table(tmp_path):
    def read(content, **options):
        (tmp_path / "cases.data").write_bytes(content.encode() if isinstance(content, str) else content)
        frame = read_table(tmp_path / "cases.data", **options)
        return frame.astype(object).where(frame.notna(), None).to_dict("index")

    return read


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("a,b\n1.5,NA\n\n007,", {}, {2: {"a": "1.5", "b": "NA"}, 4: {"a": "007", "b": None}}),
        ("Cases\na;b\n1,5;1.250,5", {}, {3: {"a": "1.5", "b": "1250.5"}}),
        ("a;b\n1,234;x, y", {}, {2: {"a": "1,234", "b": "x, y"}}),
        ("a;b\n1,234;x", {"decimal": ","}, {2: {"a": "1.234", "b": "x"}}),
        ('a,b\n"1,2",0.5', {}, {2: {"a": "1.2", "b": "0.5"}}),
        ("a;b\n7.1%;0,5\n8%;2.000", {}, {2: {"a": "7.1%", "b": "0.5"}, 3: {"a": "8%", "b": "2000"}}),
        ("a\nx\ny", {}, {2: {"a": "x"}, 3: {"a": "y"}}),
        ("a\n1,5\n2,5", {}, {2: {"a": "1.5"}, 3: {"a": "2.5"}}),
        (",a\n0,x\n1,y", {}, {2: {"a": "x"}, 3: {"a": "y"}}),
        ("a,b", {}, {}),
        ("x;y", {"header": False}, {1: {"c1": "x", "c2": "y"}}),
        ("x,y,", {"columns": ["a", "b"]}, {1: {"a": "x", "b": "y"}}),
        ("A,B\nx,y", {"columns": ["a", "b"]}, {2: {"a": "x", "b": "y"}}),
        ("by,me\nA,B\nx,y", {"expected": ["a", "b"]}, {3: {"A": "x", "B": "y"}}),
        ("by,me\na,b\nx,y", {"header_row": 2}, {3: {"a": "x", "b": "y"}}),
        (workbook(["Cases"], ["a", "b"], [3.0, True]), {}, {3: {"a": "3", "b": "true"}}),
    ],
    ids=range(16),
)
def test_cells_are_text_and_rows_keep_their_numbers(table, content, options, rows):
    assert table(content, **options) == rows


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "cases.data: it is empty"),
        ("a,a\nx,y", {}, "line 1: two columns are named 'a'"),
        ("a,b\nx,y\nx,y,z", {}, "cell C3: 'z' is in a column that has no name"),
        ("a;b\nx;1.200", {}, "cell B2: 1.200 may be 1.200 or 1200; give the decimal mark"),
        ("x,y,z", {"columns": ["a", "b"]}, "it has 3 columns, but 2 names were given"),
        ("x,y", {"columns": ["a", "b", "c"]}, "it has 2 columns, but 3 names were given"),
        ("x," * 20_000, {}, "too many columns"),
        ("x\n" * 2_000_001, {}, "too many rows"),
        ("a,b\nx," + "y" * 200_000, {}, "line 2: a cell has over 131,072 characters"),
    ],
    ids=range(9),
)
def test_a_bad_table_is_refused(table, content, options, message):
    with pytest.raises(InputError, match=message):
        table(content, **options)


@pytest.mark.parametrize(
    ("name", "separator", "header"),
    [
        ("car.data.csv", ";", True),
        ("cmc.csv", ",", True),
        ("diabetes.csv", ",", True),
        ("house-votes-84.data.csv", ";", False),
        ("lymphography.data.csv", ";", True),
        ("nursery.data", ",", False),
        ("tennis.csv", ",", True),
    ],
)
def test_records_by_other_people_agree_with_pandas(name, separator, header):
    path = data_file(f"records/{name}")
    expected = pd.read_csv(path, sep=separator, header=0 if header else None, dtype=str)
    assert read_table(path, header=header).to_numpy().tolist() == expected.to_numpy().tolist()


def test_csv_text_is_never_a_formula_or_a_date():
    [header, *rows] = csv.reader(io.StringIO(csv_text(["=h"], [[text] for text in TEXTS]), newline=""))
    changed = [cell for [cell] in (header, *rows) if as_excel_shows(cell) != cell]
    assert changed == ["1.50", "false"]


def test_numbers_stay_numbers_and_blanks_stay_blank():
    row = [-1.5, np.int64(3), np.float64(0.25), True, None, pd.NA, float("nan"), float("inf"), "a;=b"]
    assert csv_text(["h"], [row]) == 'h\n-1.5,3,0.25,true,,,,inf,"a;=b"\n'


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.XLSX"])
def test_text_comes_back_from_a_written_table(tmp_path, name):
    kept = [text for text in TEXTS if text not in (" padded ", "no\u00a0break", "1,5")]
    write_table(["=n", "text"], enumerate(kept), tmp_path / name)
    frame = read_table(tmp_path / name)
    assert (list(frame), frame["text"].tolist()) == (["=n", "text"], kept)


def test_a_workbook_holds_text_as_text(tmp_path):
    write_table(["=h", "n"], [["=1+1", 2], ["#N/A", None]], tmp_path / "t.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active for cell in row if cell.value]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=h", "s"),
        ("n", "s"),
        ("=1+1", "s"),
        (2, "n"),
        ("#N/A", "s"),
    ]


def test_a_workbook_refuses_text_that_excel_would_cut(tmp_path):
    with pytest.raises(LimitError, match="characters for one cell"):
        write_table(["a"], [["x" * 40_000]], tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("Ann,30,1\nBo,40,2\nTotal,70,", [2, 3]),
        ("Ann,$30,1\nBo,$40.10,2\nSumme:,$70.10,3\nAverage,$35.05,1.5", [2, 3]),
        ("1,a,30\n2,b,40\n,Total (2),70", [2, 3]),
        ("Ann,30,1\nSubtotal,30,\nBo,40,2\nCy,5,2\nSubtotal,45,\nGrand Total,75,", [2, 4, 5]),
        ("partial,30,1\ntotal,30,2\ntotal,60,3", [2, 3, 4]),
        ("minor,30,1\ntotal loss,90,7", [2, 3]),
        ("Ann,30,x\nBo,40,y\nTotal,70,z", [2, 3, 4]),
    ],
)
def test_a_row_of_totals_is_no_record(table, rows, kept):
    assert list(table(f"name,pay,days\n{rows}")) == kept


@pytest.mark.parametrize("last", ["Total,71,", ",70,3"])
def test_a_last_row_that_may_be_totals_is_refused(table, last):
    with pytest.raises(InputError, match="cell A4: this looks like a row of totals"):
        table(f"name,pay,days\nAnn,30,1\nBo,40,2\n{last}")


@pytest.mark.parametrize(
    "content", ["a,b\nx,1\ny,#DIV/0!", workbook(["a", "b"], ["x", 1], ["y", "#N/A"])], ids=range(2)
)
def test_an_error_cell_is_refused(table, content):
    with pytest.raises(InputError, match=r"cell B3: #.* is a spreadsheet's error"):
        table(content)


ARFF = """% Seen in May, by two people
@RELATION\t'field notes'
@Attribute 'body mass'\tINTEGER % kg
@attribute kind {'a, b', c}
@attribute seen date "yyyy-MM-dd"

@DATA
1.125, 'a, b', 2024-03-01
% A gap
?,"it's 1,5",?
"""


def test_arff_has_its_own_header_quotes_gaps_and_comments(table):
    assert table(ARFF, decimal=",") == {
        8: {"body mass": "1.125", "kind": "a, b", "seen": "2024-03-01"},
        10: {"body mass": None, "kind": "it's 1,5", "seen": None},
    }
    assert list(table(ARFF, header=False)) == [8, 10]


@pytest.mark.parametrize(("row", "message"), [("1,c", "one value for each"), ("{0 1}", "sparse")])
def test_a_bad_row_of_arff_is_named(table, row, message):
    with pytest.raises(InputError, match=f"line 11: .*{message}"):
        table(ARFF + row)


def test_arff_by_other_people_agrees_with_scipy():
    from scipy.io.arff import loadarff

    path = data_file("pmml/clementine-heart.input.arff")
    frame, (expected, _) = read_table(path), loadarff(path)
    assert frame["oldpeak"].astype(float).tolist() == expected["oldpeak"].tolist()


def test_an_endless_row_is_refused_before_it_is_split(table):
    with pytest.raises(LimitError, match="characters in one row"):
        table("a," * 5_000_001, separator=",")
