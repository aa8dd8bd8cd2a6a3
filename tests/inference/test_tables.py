"""`infer_many`, and scoring against expected answers."""

import pandas as pd
import pytest

from kbstore import Engine, InputError, parse_base, read
from kbstore.inference import changed_decisions, evaluate
from kbstore.inference.batch import planes
from tests import workloads
from tests.support import data_file

RULES = """
IF age >= 18 AND risk = low THEN offer = premium
IF age >= 65 THEN offer = senior
IF offer = premium THEN fee = 10
"""
ENGINE = Engine(parse_base(RULES))
CASES = pd.DataFrame({"age": [30, 70, 10, 30], "risk": ["low", "low", "low", None]}, index=[7, 7, 3, 3])
NURSERY = ["parents", "has_nurs", "form", "children", "housing", "finance", "social", "health", "class"]


def test_the_index_is_kept_and_each_answer_has_a_status():
    before = CASES.copy()
    answer = ENGINE.infer_many(CASES)
    assert answer.index.equals(CASES.index)
    assert list(answer["offer_status"]) == ["decided", "conflict", "no rule", "facts missing"]
    assert list(answer["fee_status"]) == ["decided", "contested", "no rule", "facts missing"]
    assert answer[["offer", "fee"]].dropna(how="all").to_numpy().tolist() == [["premium", 10]]
    assert CASES.equals(before)


def test_a_table_without_rows_or_columns():
    assert list(ENGINE.infer_many(CASES[:0])) == ["offer", "offer_status", "fee", "fee_status"]
    assert ENGINE.infer_many(pd.DataFrame()).empty
    assert list(ENGINE.infer_many(pd.DataFrame(index=[1]))["fee_status"]) == ["facts missing"]
    assert evaluate(ENGINE, CASES[:0]).coverage is None


def test_labels_leak_into_answers_only_on_request():
    labelled = pd.DataFrame({"age": [10], "offer": ["premium"]})
    assert ENGINE.infer_many(labelled)["fee"].isna().all()
    assert list(ENGINE.infer_many(labelled, as_facts=["offer"])["fee"]) == [10]


def test_the_column_of_an_input_with_a_default_is_a_fact():
    engine = Engine(parse_base(f"ATTRIBUTE risk DEFAULT low{RULES}"))
    cases = pd.DataFrame({"age": 30, "risk": ["high", None]})
    assert list(engine.infer_many(cases)["offer_status"]) == ["no rule", "decided"]


def test_a_header_matches_whatever_its_case_and_spaces():
    assert ENGINE.infer_many(CASES.set_axis([" Age", "RISK"], axis=1)).equals(ENGINE.infer_many(CASES))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (["age", "age"], "both stand for age"),
        ([0, 1], "no column matches"),
        (["x", "fee"], "no column matches"),
    ],
)
def test_a_header_that_would_give_false_answers_is_refused(header, message):
    with pytest.raises(InputError, match=message):
        ENGINE.infer_many(CASES.set_axis(header, axis=1))


def test_a_status_column_never_takes_an_attributes_name():
    engine = Engine(parse_base("IF a = x THEN order = big AND order_status = open"))
    answer = engine.infer_many(pd.DataFrame({"a": ["x"]}))
    assert (answer["order_status"][0], answer[answer.attrs["status_columns"]["order"]][0]) == (
        "open",
        "decided",
    )


def test_scores():
    cases = pd.DataFrame(
        {"age": [30, 30, 70, 10], "risk": "low", "offer": ["premium", "senior", "senior", None]}
    )
    evaluation = evaluate(ENGINE, cases)
    assert (evaluation.coverage, evaluation.accuracy) == (0.5, 0.5)
    assert evaluation.confusion == {
        "offer": {"premium": {"premium": 1}, "senior": {"(conflict)": 1, "premium": 1}}
    }
    assert evaluation.rules == {"r1": (3, 2), "r2": (1, 0), "r3": (3, 0)}


def test_changed_decisions():
    changes = changed_decisions(ENGINE, Engine(parse_base(RULES.replace("65", "75"))), CASES)
    assert changes.to_numpy().tolist() == [
        ["offer", None, "premium", "conflict", "decided"],
        ["fee", None, 10, "contested", "decided"],
    ]


def test_nursery_leaves_845_cases_open_and_gets_none_wrong():
    engine = Engine(read(data_file("papers/nursery.rul")))
    cases = pd.read_csv(data_file("records/nursery.data"), names=NURSERY)
    answer = engine.infer_many(cases)
    decided = answer["class"].notna()
    assert list(answer["class_status"][~decided]) == ["no rule"] * 845
    assert list(answer["class"][decided]) == list(cases["class"][decided])
    one_by_one = [engine.infer(case).get("class", "") for case in cases[NURSERY[:-1]].to_dict("records")]
    assert one_by_one == list(answer["class"].fillna(""))


@pytest.mark.parametrize("dtype", [None, str])
def test_tennis_works_against_weather(dtype):
    engine = Engine(read(data_file("papers/weather.rul")))
    evaluation = evaluate(engine, pd.read_csv(data_file("records/tennis.csv"), dtype=dtype))
    assert (evaluation.unmatched_columns, evaluation.absent_inputs) == (("temp",), ("temperature",))
    assert (evaluation.accuracy, evaluation.unknown_values) == (1, {})
    assert {str(s): n for s, n in evaluation.attributes["play"].statuses.items() if n} == {
        "decided": 12,
        "no rule": 1,
        "facts missing": 1,
    }


@pytest.mark.parametrize("policy", ["COLLECT", "FIRST"])
def test_an_edited_base_of_many_blocks_answers_as_one_case_does(policy, monkeypatch):
    monkeypatch.setattr(planes, "_BLOCK_WORDS", 20)
    text = f"ATTRIBUTE class POLICY {policy}\n{workloads.base_text('ranges', 300)}IF TRUE THEN class = c1"
    whole = parse_base(text)
    base = whole.edited(remove=["r5", "r90"])
    engine, cases = Engine(whole).updated(base), workloads.cases("ranges", 150)
    assert len(engine.network.index.keys) > len(base)
    expected = [engine.infer(case).values["class"] for case in cases]
    for cells in int, str:  # A file gives its numbers as text.
        frame = pd.DataFrame(cases).astype(dict.fromkeys(workloads.NUMERIC, cells))
        answers = engine.infer_many(frame)["class"]
        assert [each if policy == "COLLECT" else (each,) for each in answers] == expected
