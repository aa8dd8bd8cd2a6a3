"""Percentages and sums of money in facts, cases and records."""

import pandas as pd
import pytest

from kbstore import Engine, parse_base, read_table
from kbstore.analysis.detectors.records import Records
from kbstore.errors import InputError
from kbstore.induction.columns import encode
from kbstore.rules import Kind
from kbstore.settings import Settings

ENGINE = Engine(
    parse_base("""
ATTRIBUTE fees NUMERIC MANY
IF rate = 0.071 AND loan > 1000 THEN offer = yes
IF band = "15%" THEN label = text
IF fees = 1200 THEN charged = yes
""")
)


def test_an_amount_is_a_number_only_for_a_numeric_attribute():
    result = ENGINE.infer({"rate": "7.1 %", "loan": "$1,200.50", "band": "15%", "fees": "$1,200"})
    assert (result["offer"], result["label"], result["charged"]) == ("yes", "text", "yes")


def test_an_ambiguous_amount_is_refused():
    with pytest.raises(InputError, match=r"1\.200 € may be 1\.2 or 1200"):
        ENGINE.infer({"loan": "1.200 €"})


@pytest.mark.parametrize(
    ("rows", "offered"),
    [
        ("7,1%;1.200 €\n7,1%;1,200 €\n7,1%;$1,200", [True, False, False]),
        ("7.1%;1.200 €\n7.1%;1,200 €", [False, True]),
    ],
)
def test_cases_follow_the_decimal_mark_of_their_table(tmp_path, rows, offered):
    (tmp_path / "cases.csv").write_text(f"rate;loan\n{rows}", encoding="utf-8")
    answers = ENGINE.infer_many(read_table(tmp_path / "cases.csv"))
    assert answers["offer"].notna().tolist() == offered


def test_a_column_of_records_is_numeric_if_it_has_one_unit():
    frame = pd.DataFrame({"rate": ["9%", "10%", "0.5"], "mixed": ["$9", "€10", "$9"]})
    assert encode("rate", frame["rate"]).values == [0.09, 0.1, 0.5]
    assert encode("mixed", frame["mixed"]).kind is Kind.SYMBOLIC
    kinds = {name: each.kind for name, each in Records(frame, Settings()).base.attributes.items()}
    assert (kinds["rate"], kinds["mixed"]) == (Kind.NUMERIC, Kind.SYMBOLIC)
