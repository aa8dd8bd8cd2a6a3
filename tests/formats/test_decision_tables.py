"""How a decision table is laid out and saved."""

import csv
import io
import re

import pytest

from kbstore.errors import InputError
from kbstore.formats import FORMATS, read
from kbstore.inference import Engine
from kbstore.rules import Policy, parse_base
from tests.formats.reading import parsed, refusal, texts, workbook
from tests.support import data_file

ROWS = [
    ["age", "région", "score", "rate"],
    ["<18", "Hérault, north", "[0.5..2.5]", "0"],
    ["18..35", "north", "1.5", "1.25"],
    ["-", "", ">2.5", "3"],
]
MEANING = [
    "IF age < 18 AND région IN (Hérault, north) AND score >= 0.5 AND score <= 2.5 THEN rate = 0",
    "IF age >= 18 AND age <= 35 AND région = north AND score = 1.5 THEN rate = 1.25",
    "IF score > 2.5 THEN rate = 3",
]


def saved(rows, separator=",", encoding="utf-8", **dialect):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **dialect).writerows(rows)
    return file.getvalue().encode(encoding)


LAYOUTS = {
    "clean": ROWS,
    "decimal commas": [[re.sub(r"(?<=\d)\.(?=\d)", ",", cell) for cell in row] for row in ROWS],
    "title": [["Rates; north, south"], [], *ROWS],
    "padded title": [["Rates", "", "", ""], ["Saved on", "Monday", "", ""], *ROWS],
    "empty rows": [[], *(part for row in ROWS for part in (row, ["", "", "", ""]))],
    "stray spaces": [[f" {cell}\u00a0" for cell in row] for row in ROWS],
    "margins": [["", *row, "", ""] for row in ROWS],
    "row numbers": [[str(number or ""), *row] for number, row in enumerate(ROWS)],
    "repeated header": [*ROWS[:2], ROWS[0], *ROWS[2:]],
    "marks": [["IN: age", "in:région", "Input:score", "Out: rate"], *ROWS[1:]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_means_the_same_however_it_is_saved(layout):
    rows = LAYOUTS[layout]
    assert texts(parsed("xlsx", workbook(*rows))) == MEANING
    for separator in ",;\t|":
        for encoding in ("utf-8", "utf-8-sig", "cp1252", "utf-16"):
            assert texts(parsed("csv", saved(rows, separator, encoding))) == MEANING
        for dialect in ({"quoting": csv.QUOTE_ALL}, {"lineterminator": "\r"}):
            assert texts(parsed("csv", saved(rows, separator, **dialect))) == MEANING


def test_the_separator_can_be_stated():
    assert texts(parsed("csv", b"sep=:\r\n" + saved(ROWS, ":"))) == MEANING
    assert texts(parsed("csv", saved(ROWS, "~"), separator="~")) == MEANING


def test_the_summary_says_how_the_table_was_read():
    base = parsed("csv", saved([["Rates"], *LAYOUTS["decimal commas"]], ";"))
    assert base.notes == (
        "Read as UTF-8, with words such as 'région'.",
        "Cells are separated by semicolons.",
        "Columns: input age (numeric), région (symbolic), score (numeric); output rate (numeric).",
        "The header is in row 2, and what is above it was not read.",
        "No column is marked out:, so the last column, 'rate', is taken as the output; name others with --outputs.",
        "Numbers have decimal commas.",
    )
    assert [rule.line for rule in base] == [3, 4, 5]


def test_options_name_the_outputs_and_notes_and_the_outputs_form_a_group():
    base = parsed("csv", "Drug,a,Route,why\nx,1,,cheap\ny,2,oral,", outputs=["drug", "ROUTE"], notes=["why"])
    assert texts(base) == [
        "IF a = 1 THEN Drug = x WITH note = cheap",
        "IF a = 2 THEN Drug = y AND Route = oral",
    ]
    assert base.attributes["Drug"].group == base.attributes["Route"].group != ""


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        ("Rule ID,a,d\nk7,x,z", "k7: IF a = x THEN d = z"),
        ("a,support,priority\nx,y,high", "r1: IF a = x AND support = y THEN priority = high"),
        ("priority,out:d\nhigh,z", "r1: IF priority = high THEN d = z"),
        ("in:a,priority\nx,high", "r1: IF a = x THEN priority = high"),
        ("in:a,out:d,Priority,Comment\nx,z,2,why", "r1: IF a = x THEN d = z WITH priority = 2, note = why"),
        ("in:a,out:d,figure:cost,note:by\nx,z,2,me", "r1: IF a = x THEN d = z WITH cost = 2, note = me"),
        ("in:a,in:a,out:d\n>1,<5,z", "r1: IF a > 1 AND a < 5 THEN d = z"),
        ("Conditions,,Actions,\na,b,d,e\nx,y,z,w", "r1: IF a = x AND b = y THEN d = z AND e = w"),
        ("A,B,C\n1,x,z", "r1: IF A = 1 AND B = x THEN C = z"),
        ("F,age,rate,Description\n1,<5,2,why", "1: IF age < 5 THEN rate = 2 WITH note = why"),
    ],
)
def test_what_each_column_is_for(content, rule):
    assert str(parsed("csv", content).rules[0]) == rule


def test_a_table_drawn_as_in_dmn_gives_its_policy_and_allowed_values():
    base = parsed("csv", 'P,age,risk\n,[0..120],"high, low"\n1,>60,high\n2,-,low')
    assert (base.attributes["risk"].policy, base.attributes["risk"].values) == (
        Policy.PREFERENCE,
        ("high", "low"),
    )
    assert (str(base.attributes["age"].range), list(base.by_key)) == ("[0..120]", ["1", "2"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,d\nx,z\ny,", {}, "line 3: cell B3: the row has no output in 'd'"),
        ("a,b,d\nx,y,z\nx,y,y,z", {}, "line 3: cell D3: 'z' is in a column that has no name in row 1"),
        ("a,d\nx,z\nx,y,y,z", {}, "cell C3: 'y' is in a column that has no name in row 1"),
        ("a,b,d\nx,y,1\nTotal,,1", {}, "cell A3: this looks like a row of totals"),
        ("a,b,d\nx,2,1\ny,3,1\nTotal,5,2", {}, "cell A4: this looks like a row of totals"),
        ("a,a,d\nx,y,z", {}, "cell B1: a second column is named 'a'"),
        ("in:a,author,out:d\nx,me,z", {}, "cell B1: the column 'author' has no mark"),
        ("in:a,out:\nx,z", {}, "cell B1: the column has no name after its mark"),
        ("in:a,in:b\nx,z", {}, "no column is left for the outputs"),
        ("a,d\nx,z", {"outputs": ["dd"]}, "there is no column 'dd'; did you mean 'd'?"),
        ("a,d\nx,z", {"header_row": 9}, "row 9 is empty"),
        ("a,d\nx,z", {"decimal": ";"}, "the decimal mark is . or ,"),
        ('a,d\n"x,z\ny,z\n"w",z', {}, "line 2: a quotation mark is never closed"),
        ('a,d\nx,"z', {}, "line 2: a quotation mark is never closed"),
        ("key,in:a,out:d\nk,x,z\nk,y,z", {}, "line 3: cell A3: row 2 has the key 'k' too"),
        ("in:a,out:d,support\nx,z,many", {}, "cell C2: 'many' is not a number"),
        ("in:a,out:d,ATTRIBUTE d POLICY\nx,z", {}, "cell C1: expected a policy"),
        ("in:a,out:d,ATTRIBUTE d NUMERIC\nx,z", {}, "line 2: rule r1: d is numeric, and z is not a number"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_by_cell(content, options, message):
    assert message in refusal("csv", content, **options)


def test_an_export_is_plain_to_read_and_a_new_row_needs_no_key():
    base = parse_base(
        "ATTRIBUTE d POLICY first\nk: IF a >= 1 AND a < 5 AND b = 1-2 THEN d = z WITH support = 3"
    )
    data = FORMATS["csv"].write(base)
    assert data == b'key,in:a,in:b,out:d,support,ATTRIBUTE d POLICY first\nk,[1..5),"""1-2""",z,3,\n'
    edited = parsed("csv", data + b",>9,,y\n")
    assert (edited.rules[0], edited.attributes, edited.generated_keys) == (
        base.rules[0],
        base.attributes,
        {"r1"},
    )


def test_an_export_names_a_rule_that_needs_too_long_a_cell():
    values = ", ".join(f"value{number}" for number in range(4000))
    with pytest.raises(InputError, match="a table cannot hold rule long"):
        FORMATS["csv"].write(parse_base(f"long: IF a IN ({values}) THEN d = z"))


@pytest.mark.parametrize(
    ("name", "size", "case", "answer"),
    [
        ("pydmnrules-discount.xlsx", 5, {"Customer": "Business", "OrderSize": 10}, {"Discount": (0.1,)}),
        ("pydmnrules-discount.xlsx", 5, {"Customer": "Private", "Delivery": "slow"}, {"Discount": (0.05,)}),
        (
            "rufus-reimbursement.csv",
            11,
            {"deductible met ?": "yes", "type of visit": "lab visit", "participating physician ?": "no"},
            {"reimbursement": (0.7,)},
        ),
        (
            "crop-advisory.csv",
            94,
            {
                "Crop": "Tur",
                "Growth Stage": "Maturation",
                "DAS (Days After Sowing)": 170,
                "Ideal Water Required (in mm)": 0,
                "IF Condition": 0,
            },
            {"Farmer Advisory": ("Dry down",)},
        ),
    ],
)
def test_tables_by_other_people_answer_as_they_read(name, size, case, answer):
    base = read(data_file(f"tables/{name}"))
    assert (len(base), Engine(base).infer(case).values) == (size, answer)


@pytest.mark.parametrize(
    ("name", "outputs"),
    [
        ("internist-pl.csv", ["diagnoza"]),
        ("vet-antibiotics.csv", ["application", "advice", "first_line", "info_text"]),
    ],
)
def test_each_cell_of_a_table_of_plain_values_is_one_value(name, outputs):
    path = data_file(f"tables/{name}")
    rows = csv.DictReader(io.StringIO(path.read_text("utf-8")))
    for rule, row in zip(read(path, outputs=outputs), rows, strict=True):
        said = {c.attribute: set(c.values) for c in rule.conditions} | {
            c.attribute: {c.value} for c in rule.conclusions
        }
        assert said == {column: {cell} for column, cell in row.items() if cell}
        assert {conclusion.attribute for conclusion in rule.conclusions} <= set(outputs)


def test_a_table_whose_last_column_is_not_its_output_is_refused():
    with pytest.raises(InputError, match=r"cell J2: the row has no output in 'info_text'.*--outputs"):
        read(data_file("tables/vet-antibiotics.csv"))


def test_total_is_a_value_where_it_cannot_be_a_sum():
    assert len(parsed("csv", "loss,cars,pay\nTotal,1,10\nPartial,1,5\nTotal,2,20")) == 3
    assert len(parsed("csv", "loss,cover,pay\nPartial,full,5\nTotal,full,20")) == 2


def test_one_word_among_numbers_is_pointed_out():
    base = parsed("csv", "in:kg,out:d\n1,a\n2,b\nn/a,c\n3,d\n4.5,e")
    assert base.notes[-1] == "In cell A4, 'n/a' is no number, so all of 'kg' was read as text."
    assert parsed("csv", "in:doors,out:d\n2,a\n3,b\n4,c\nmore,d").notes[2:] == ()


def test_full_width_numbers_and_a_code_fence_change_nothing():
    pasted = "```csv\nage,rate\n＜１８,０．５\n１８,1\n```\n"
    assert texts(parsed("csv", pasted)) == ["IF age < 18 THEN rate = 0.5", "IF age = 18 THEN rate = 1"]


def test_a_second_table_is_not_taken_for_rules_of_the_first():
    assert texts(parsed("csv", "in:a,out:b\nx,y\n\nin:c,out:d\nv,w\n"))[1].startswith("IF c = v THEN d = w")


def test_the_line_under_a_markdown_header_is_no_rule():
    assert texts(parsed("csv", "| a | b |\n|:---|---:|\n| x | y |\n")) == ["IF a = x THEN b = y"]


@pytest.mark.parametrize("cell", ["0...5", "[0...5]"])
def test_three_dots_do_not_make_a_fraction(cell):
    assert "cell A2" in refusal("csv", f"a,b\n{cell},y\n")


@pytest.mark.parametrize("cell", ["1st to 5th", "0 - <5"])
def test_a_band_that_stays_a_label_is_pointed_out(cell):
    assert f"In cell A2, {cell!r} was read as a label" in " ".join(parsed("csv", f"a,b\n{cell},y\n").notes)
