"""A row whose output was left blank is kept and queued, and a row that is no rule is still refused."""

import pytest

from kbstore.findings import Severity
from kbstore.inference import Engine
from tests.findings.support import assess, queue, reasons
from tests.formats.reading import parsed, refusal, texts

RATES = "zone,weight,price\nnorth,<5,4\nnorth,>=5,6\n{}\nsouth,>=5,9\nwest,<5,7\n"


def test_the_row_gives_no_value_and_leads_the_queue():
    base = parsed("csv", RATES.format("south,<5,"))
    assert base.rules[2].text.endswith("IF zone = south AND weight < 5 THEN price = {null}")
    assert base.attributes["price"].kind.is_number
    assert Engine(base).infer({"zone": "south", "weight": 1}).get("price") is None
    first = queue(assess(base))[0]
    assert first.key == base.rules[2].key
    assert (first.reasons[0].kind, first.reasons[0].severity) == ("no-value", Severity.RARE)


def test_a_band_alone_is_a_rule_where_rules_have_one_test():
    assert len(parsed("csv", "age,fare\n<5,0\n5-17,\n18-64,9\n65+,4\n")) == 4


@pytest.mark.parametrize(
    "row",
    [
        "south,,",
        "Southern zones,,",
        "2024,,",
        ",kg,",
        "south,kg,",
        "Approved by,Ann,",
        "Total,15,",
        "size,colour,",
    ],
)
def test_a_heading_a_unit_or_a_footnote_is_no_rule(row):
    assert "line 4" in refusal("csv", RATES.format(row))


def test_an_empty_last_column_is_not_taken_for_the_output():
    assert texts(parsed("csv", "size,box,result\nsmall,bag\nlarge,crate\n")) == [
        "IF size = small THEN box = bag",
        "IF size = large THEN box = crate",
    ]


def test_giving_no_value_is_no_finding_where_it_is_usual():
    rows = [f"IF size = {size} THEN price = {'{null}' if size % 2 else size}" for size in range(12)]
    assert not reasons(assess("\n".join(rows)), "no-value")
