"""Dates, ranges that span two columns, missing values and labels, as people write them in tables."""

import random
from datetime import date, datetime, timedelta

import pytest

import kbstore
from kbstore.errors import InputError
from kbstore.rules import Kind, parse_base
from tests.formats.reading import parsed, refusal, table, texts, workbook


def days(*cells, name="d"):
    return table(*([cell, "z"] for cell in cells), header=[name, "out:o"])


def records(tmp_path, content, **options):
    (tmp_path / "cases.csv").write_text(content)
    return kbstore.read_table(tmp_path / "cases.csv", **options)


SPRING = "d >= 2027-03-01 AND d <= 2027-05-31"
READ = {
    "d = 2027-03-01": [
        *("2027-03-01", "2027/3/1", "1.3.2027", "1. 3. 2027", "1 Mar 2027", "01-MAR-27", "March 1, 2027"),
        *("1st of March 2027", "Mon, 1 Mar 2027", "Mar. 1st 2027", "01MAR2027", 'date("2027-03-01")'),
    ],
    SPRING: [
        *(
            "2027-03-01..2027-05-31",
            "[2027-03-01..2027-05-31]",
            "2027-03-01 - 2027-05-31",
            "1.3.2027..31.5.2027",
        ),
        *(
            "01/03/2027-31/05/2027",
            "3/1/27 to 5/31/27",
            "from 1 Mar 2027 until 31 May 2027",
            "Mar - May 2027",
        ),
        *("1 Mar – 31 May 2027", "March 1 to May 31, 2027", "between March 1, 2027 and May 31, 2027"),
        *(">= 2027-03-01 & <= 2027-05-31", "2027-03..2027-05", '[date("2027-03-01")..date("2027-05-31")]'),
    ],
    "d >= 2027-06-01 AND d <= 2027-06-15": ["1-15 June 2027"],
    "d >= 2027-03-01 AND d < 2027-06-01": ["[2027-03-01..2027-06-01)", "from 1.3.2027 before 1.6.2027"],
    "d >= 2027-03-01": [
        "from 1 Mar 2027",
        "on or after 2027-03-01",
        "2027-03-01 onwards",
        "since March 2027",
    ],
    "d < 2027-03-01": ["before 1.3.2027", "<2027-03-01", "before March 2027"],
    "d <= 2027-03-31": [
        "until 31/03/2027",
        "up to March 2027",
        "2027-03-31 or earlier",
        "not after 31.3.2027",
    ],
    "d > 2027-03-31": ["after 3/31/2027", "after Mar 2027"],
    "d IN (2027-12-25, 2027-12-26)": ["25/12/2027, 26/12/2027", "Dec 25, 2027 or Dec 26, 2027"],
    "d != 2027-12-25": ["not 25 Dec 2027", "not(2027-12-25)"],
    "d < 2027-03-01 OR MISSING": ["before 2027-03-01 or missing"],
}


@pytest.mark.parametrize("meaning", READ)
def test_each_wording_of_dates(meaning):
    for cell in READ[meaning]:
        base = parsed("csv", days(cell))
        assert (base.rules[0].premise_text, base.attributes["d"].kind) == (meaning, Kind.DATE), cell


@pytest.mark.parametrize("shape", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y", "%d %B %Y", "%b %d, %Y"])
def test_dates_that_strftime_wrote_are_read_back(shape, tmp_path):
    rng = random.Random(shape)
    drawn = [date(1970, 1, 1) + timedelta(rng.randrange(21_000)) for _ in range(200)]
    content = table(*([f"{day:{shape}}"] * 2 for day in drawn), header=["in:signed", "out:due date"])
    base = parsed("csv", content)
    assert [(*r.conditions[0].values, r.conclusions[0].value) for r in base] == [(d, d) for d in drawn]
    assert list(records(tmp_path, content)["in:signed"]) == list(map(str, drawn))


def test_day_against_month_is_settled_by_the_column_or_by_the_option(tmp_path):
    content = days("01/03/2027", "02/04/2027")
    assert "cell A2: 01/03/2027 may have its day or its month first; give --dates dmy" in refusal(
        "csv", content
    )
    with pytest.raises(InputError, match=r"cell A2: .* --dates dmy"):
        records(tmp_path, content)
    for order, first in ("dmy", "2027-03-01"), ("mdy", "2027-01-03"), ("text", "01/03/2027"):
        assert parsed("csv", content, dates=order).rules[0].premise_text == f"d = {first}"
        assert records(tmp_path, content, dates=order).loc[2, "d"] == first
    assert parsed("csv", days("27/03/01"), dates="ymd").rules[0].premise_text == "d = 2027-03-01"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/01/2027", "01/14/2027"], "cell A3: the calendar has no 01/14/2027, in the order dmy"),
        (["2027-01-01..2027-02-30"], "cell A2: the calendar has no 2027-02-30"),
        (["before 1 May 45"], "cell A2: 1 May 45 may be in this century or the last"),
        (["2027-05-01..2027-03-01"], "cell A2: no date satisfies"),
        (["from 2027-01-01", "summer"], "cell A3: 'summer' stands among dates"),
        (["1 März 2027 - 31 Mai 2027"], "is a range of dates"),
        (["Jun 1 - Aug 31"], "is a range of dates; write whole days"),
        (["> 2027-01-01 12:00"], "cell A2: '> 2027-01-01 12:00' has a time of day"),
    ],
)
def test_a_doubtful_date_stops_the_import(cells, message):
    assert message in refusal("csv", days(*cells))


@pytest.mark.parametrize(
    "cells", [["10-10-20", "20-20-20"], ["1.2.10"], ["May", "June"], ["2027-03", "2027-04"]]
)
def test_codes_and_months_are_no_dates(cells):
    assert parsed("csv", days(*cells)).rules[0].conditions[0].values == {cells[0]}


def test_a_date_cell_is_a_date_unless_excel_made_it_of_a_range():
    made = datetime(2027, 1, 2)
    assert texts(parsed("xlsx", workbook(["a", "o"], [made, "z"]))) == ["IF a = 2027-01-02 THEN o = z"]

    def as_excel_shows_it(sheet):
        sheet["A2"].number_format = "d-mmm"

    alone = workbook(["a", "o"], [made, "z"], change=as_excel_shows_it)
    for data in alone, workbook(["a", "o"], [made, "z"], ["13-20", "y"]):
        assert "cell A2: it holds the date 2027-01-02, as a range such as 1-2" in refusal("xlsx", data)


def test_cases_keep_the_dates_that_their_base_takes_as_text_or_does_not_use(tmp_path):
    base = parse_base('IF due > 2027-01-01 AND label = "1 May 2027" THEN o = z')
    content = "due,label,other\n5/31/2027 2:30 PM,1 May 2027,01/02/2027\nNA,,\n"
    cases = records(tmp_path, content, expected=base.attributes)
    assert list(cases.loc[2]) == ["2027-05-31 14:30", "1 May 2027", "01/02/2027"]
    assert list(kbstore.Engine(base).infer_many(cases)["o"].fillna("")) == ["z", ""]


@pytest.mark.parametrize(
    ("content", "premises"),
    [
        (
            "Min age,Max age,o\n18,64,a\n65,,b\n0,no limit,c",
            ["age >= 18 AND age <= 64", "age >= 65", "age >= 0"],
        ),
        ("in:ltv_from,in:ltv_to,out:o\n60%,75%,a", ["ltv >= 0.6 AND ltv <= 0.75"]),
        ('Sum from,Sum to (excl.),o\n$0,"$1,000",a', ["Sum >= 0 AND Sum < 1000"]),
        ("d from,d until,o\n01/03/2027,31/05/2027,a\n01/06/2027,open,b", [SPRING, "d >= 2027-06-01"]),
        ("d from,d to,o\nMar 2027,May 2027,a", [SPRING]),
        ("d from,d to,o\n2027-03-01 00:00:00,2027-05-31 00:00:00,a", [SPRING]),
        (
            "Effective date,Expiry date,o\n,2027-05-31,a\n2027-06-01,,b",
            ["date <= 2027-05-31", "date >= 2027-06-01"],
        ),
        ("Min age,Max age,o\n18 years,64 years,a", ["age >= 18 AND age <= 64"]),
        ("Min pay,Max pay,o\n10k,20k,a", ["pay >= 10000 AND pay <= 20000"]),
        ("From,To,o\n2027-03-01,,a", ["date >= 2027-03-01"]),
        ('in:"Min t",in:"Max t",out:o\n1,2,a', ['"Min t" = 1 AND "Max t" = 2']),
        ("From,To,o\nOslo,Rome,a", ["From = Oslo AND To = Rome"]),
    ],
)
def test_two_ends_are_one_range(content, premises):
    assert [rule.premise_text for rule in parsed("csv", content)] == premises


def test_an_end_that_is_not_plain_stops_the_import():
    assert "cell A1: 'From' and 'To' look like the ends of a range" in refusal("csv", "From,To,o\n1,5,a")
    assert "'Effective from' looks like a limit; write >=" in refusal("csv", "Effective from,o\n2027-03-01,a")


@pytest.mark.parametrize(
    ("cells", "meaning"),
    [
        (["north, missing"], "d = north OR MISSING"),
        (["missing or north"], "d = north OR MISSING"),
        (["a, null, b"], "d IN (a, b) OR MISSING"),
        ([">5 or missing"], "d > 5 OR MISSING"),
        (["18-35, is missing"], "d IN [18..35] OR MISSING"),
        (["not(a) or blank"], "d != a OR MISSING"),
        (["<18 years or missing"], "d < 18 OR MISSING"),
        (["missing", ">5"], "d IS MISSING"),
        (["missing", "found"], "d = missing"),
        (['lost, "missing"', "missing"], "d IN (lost, missing)"),
    ],
)
def test_a_cell_may_accept_a_missing_value(cells, meaning):
    assert parsed("csv", days(*cells)).rules[0].premise_text == meaning


def test_missing_as_a_label_and_in_a_list_stops_the_import():
    assert "cell A2: 'lost, missing' may name the value" in refusal("csv", days("lost, missing", "missing"))


@pytest.mark.parametrize("header", ["a,o,Owner,Source,Tags", "in:a,out:o,owner,source,tags"])
def test_columns_fill_the_owner_the_source_and_the_tags(header):
    first, second = parsed("csv", f'{header}\nx,y,Risk,"Policy 4, p. 2","pricing; uk"\nv,w,,-,')
    assert (first.owner, first.source, first.tags) == ("Risk", "Policy 4, p. 2", ("pricing", "uk"))
    assert second.text == "IF a = v THEN o = w"


def test_a_source_among_the_inputs_is_tested():
    assert texts(parsed("csv", "source,a,o\nweb,x,y")) == ["IF source = web AND a = x THEN o = y"]
