"""What one cell of a decision table means."""

import csv
import io

import pytest

from kbstore.rules import Kind
from tests.formats.reading import parsed, refusal


def table(*cells, output="z", separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["in:a", "out:d"], *([cell, output] for cell in cells)])
    return file.getvalue()


def premise(content, **options):
    return parsed("csv", content, **options).rules[0].premise_text


@pytest.mark.parametrize(
    ("cells", "meaning"),
    [
        (["", "-", " – "], "TRUE"),
        (["<18", "< 18", "(-inf..18)", "not(>=18)"], "a < 18"),
        (["<=18", "≤18", "=<18", "< = 18"], "a <= 18"),
        (
            [">=10 & <= 30", ">=10 AND <=30", "[10..30]", "10..30", "10 to 30", "10 TO 30"],
            "a >= 10 AND a <= 30",
        ),
        (["between 10 and 30", "10-30", "10 – 30", "[ 10 .. 30 ]"], "a >= 10 AND a <= 30"),
        (["]5..15]", "(5..15]"], "a > 5 AND a <= 15"),
        (["[-5..-1[", "[−5..−1)"], "a >= -5 AND a < -1"),
        (["115+", ">=115"], "a >= 115"),
        (["<1, >9", "<1,>9", "<1 or >9", "not([1..9])", "NOT (1 to 9)"], "a IN ((-inf..1), (9..inf))"),
        (["[1..2], [4..5]", "[1..2],[4..5]"], "a IN ([1..2], [4..5])"),
        (["5", "=5", "== 5"], "a = 5"),
        (["1, 2", "1,2", "1;2"], "a IN (1, 2)"),
        (["1,2,3", "1, 2,3"], "a IN (1, 2, 3)"),
        (["1.5,2.5", "1.5, 2.5", "1,5; 2,5", "1,5, 2,5"], "a IN (1.5, 2.5)"),
        (["1,000", "1\u00a0000", "1'000"], "a = 1000"),
        ([">1,500", ">1.5e3"], "a > 1500"),
        (["x, y", "x,y", "x; y", '"x","y"', "“x”, “y”"], "a IN (x, y)"),
        (["not(x)", "!= x", "<>x", 'not("x")'], "a != x"),
        (["not(x, y)"], "a NOT IN (x, y)"),
        (["is missing", "null"], "a IS MISSING"),
        (["IS KNOWN", "not(null)"], "a IS KNOWN"),
        (['"x, y"'], 'a = "x, y"'),
        (['"<18"'], 'a = "<18"'),
        (["not known"], 'a = "not known"'),
        (["Rice (wet, flooded)"], 'a = "Rice (wet, flooded)"'),
        (["black and white", "black\u00a0and white"], 'a = "black and white"'),
        (["Surgery: short, clean"], 'a = "Surgery: short, clean"'),
        (["2020-21"], "a = 2020-21"),
        (["true", "TRUE", "True"], "a = true"),
    ],
)
def test_each_way_to_write_a_test(cells, meaning):
    assert [premise(table(cell)) for cell in cells] == [meaning] * len(cells)


@pytest.mark.parametrize(
    ("cells", "meaning"),
    [
        (["18-35", "<18"], "a >= 18 AND a <= 35"),
        (["18-35", "unknown"], "a = 18-35"),
        (["2+", "trace"], 'a = "2+"'),
        (["1,5", "<0,5"], "a = 1.5"),
        (["1,5", "<0.5"], "a IN (1, 5)"),
        (["1.500", "<0,5"], "a = 1500"),
        (["visit to a doctor, lab", "lab"], 'a IN (lab, "visit to a doctor")'),
    ],
)
def test_the_other_cells_settle_what_one_leaves_open(cells, meaning):
    assert premise(table(*cells, separator=";")) == meaning


@pytest.mark.parametrize(
    ("cell", "separator", "cause", "options", "meaning"),
    [
        ("1,5", ";", "may be one number or a list", {"decimal": ","}, "a = 1.5"),
        ("1,5", ";", "may be one number or a list", {"decimal": "."}, "a IN (1, 5)"),
        ("37,5", ",", "may be one number or a list", {"lists": ["a"]}, "a IN (5, 37)"),
        ("100,200", ",", "may be one number or a list", {"decimal": "."}, "a = 100200"),
        ("<1.500", ";", "may be 1.500 or 1500", {"decimal": ","}, "a < 1500"),
        ("cut on a leg, deep", ",", "one value or a list", {"text": ["A"]}, 'a = "cut on a leg, deep"'),
        ("cut on a leg, deep", ",", "one value or a list", {"lists": ["a"]}, 'a IN ("cut on a leg", deep)'),
        (">B2", ",", "is not a test", {"text": ["a"]}, 'a = ">B2"'),
    ],
)
def test_an_ambiguous_cell_is_named_and_an_option_settles_it(cell, separator, cause, options, meaning):
    content = table(cell, separator=separator)
    assert refusal("csv", content).startswith("line 2: cell A2: ")
    assert cause in refusal("csv", content)
    assert premise(content, **options) == meaning


@pytest.mark.parametrize(
    "cell",
    [
        "<18 or so",
        "[5..8",
        "18...35",
        "(5, 8]",
        "x > 5",
        "1 < x < 5",
        "=B1+1",
        "#REF!",
        "not(",
        "not()",
        "not(a) or not(b)",
        "9..1",
        ">5 & <3",
        "a,,b",
        '"open',
        ">5, high",
        "<1e999",
        "!=",
    ],
)
def test_a_cell_that_cannot_be_read_is_refused(cell):
    assert refusal("csv", table("-", cell)).startswith("line 3: cell A3: ")


def test_a_word_among_comparisons_is_refused():
    assert "cell A3: 'adult' is not a number" in refusal("csv", table("<18", "adult"))


@pytest.mark.parametrize(
    ("cell", "said"),
    [("Paris, France", "a list"), ("65+", "a range"), ("any", "any value"), ("Op: a, b", "one value")],
)
def test_the_summary_says_what_was_assumed(cell, said):
    assert f"In cell A2, {cell!r} was read as {said};" in parsed("csv", table(cell)).notes[-1]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<5", "<5"),
        ("Stop, then wait", "Stop, then wait"),
        ("0,5", 0.5),
        ("1,250.5", 1250.5),
        ('"x"', "x"),
        ("see [1]", "see [1]"),
    ],
)
def test_an_output_is_one_value(cell, value):
    assert parsed("csv", table("x", output=cell)).rules[0].conclusions[0].value == value


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "2"], Kind.NUMERIC),
        (['"1"', "2"], Kind.SYMBOLIC),
        (["007"], Kind.SYMBOLIC),
        (["TRUE", "false"], Kind.BOOLEAN),
        (["true", "maybe"], Kind.SYMBOLIC),
    ],
)
def test_kinds_follow_from_the_cells(cells, kind):
    assert parsed("csv", table(*cells)).attributes["a"].kind is kind
