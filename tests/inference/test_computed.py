"""Inference with expressions, case by case."""

import json
import pickle
import subprocess
import sys
from datetime import date, datetime, timedelta

import pytest

from kbstore.errors import InputError, LimitError, UndecidedError
from kbstore.inference import Consultation, Engine
from kbstore.rules import parse_base, parse_rule

LOANS = """
ATTRIBUTE rate POLICY first
base: IF region = north THEN base = 0.1
high: IF {debt / income} > 0.4 THEN rate = {base + 0.2}
low: IF {debt / income} <= 0.4 THEN rate = {base}
"""
CASE = {"region": "north", "debt": 50, "income": 100}


def engine(text):
    return Engine(parse_base(text))


def test_arithmetic_is_decimal_and_stays_exact_down_a_chain():
    assert engine(LOANS).infer(CASE)["rate"] == 0.3
    result = engine(
        "IF TRUE THEN a = {n + 0.000000000000000000001}\nIF TRUE THEN b = {(a - n) * 1e21}"
    ).infer({"n": 1})
    assert result.values == {"a": (1.0,), "b": (1,)}
    assert (type(result["a"]), type(result["b"])) == (float, int)


def test_statuses_and_missing_facts():
    loans = engine(LOANS)
    result = loans.infer({"region": "north", "debt": 50})
    assert result.status["rate"] == "facts missing" and result.missing("rate") == ("income",)
    assert loans.infer({"debt": 50, "income": 100}).missing("rate") == ("region",)
    assert loans.infer({**CASE, "income": 0}).status["rate"] == "no rule"
    with pytest.raises(UndecidedError, match="give rate no value"):
        loans.infer({**CASE, "region": "south"})["rate"]


def test_bad_facts_are_refused():
    with pytest.raises(InputError, match="a fact cannot set it"):
        engine(LOANS).infer({"{debt / income}": 1})
    for debt in "much", True:
        with pytest.raises(InputError, match="not a number"):
            engine(LOANS).infer({"debt": debt})
    with pytest.raises(InputError, match="b: an expression cannot read"):
        engine("IF {a > b} THEN x = y").infer({"b": object()})
    with pytest.raises(LimitError, match=r"in \{10 \*\* n\}"):
        engine("IF TRUE THEN x = {10 ** n}").infer({"n": 10**6})


def test_null_can_win_and_displaces_the_default():
    blank = engine("ATTRIBUTE x POLICY first DEFAULT 9\nIF a = 1 THEN x = {null}\nIF a < 3 THEN x = 5")
    assert [blank.infer({"a": a}).get("x") for a in (1, 2, 3)] == [None, 5, 9]


def test_a_total_with_an_unknown_term_is_unknown():
    fees = engine(
        "ATTRIBUTE x POLICY sum\nIF TRUE THEN x = {a / 10}\nIF TRUE THEN x = 0.2\nIF TRUE THEN x = {null}"
    )
    assert fees.infer({"a": 1})["x"] == 0.3
    assert fees.infer({}).status["x"] == "facts missing"


def test_only_what_depends_on_an_opaque_expression_is_unsupported():
    partly = engine("""
        ATTRIBUTE x POLICY first
        IF a = 1 THEN x = 1
        IF a < 3 AND {opaque "${vip}" in "juel"} THEN x = 2
        IF TRUE THEN x = 3
        IF TRUE THEN y = {if b > 0 then x else 0}
        IF x IS MISSING THEN z = 1""")
    assert [partly.infer({"a": a}).get("x") for a in (1, 2, 3)] == [1, None, 3]
    result = partly.infer({"a": 2, "b": 0})
    assert result.status == {"x": "unsupported", "y": "decided", "z": "unsupported"}
    assert result.to_json()["unsupported"]["z"] == ['{opaque "${vip}" in "juel"}']
    assert "cannot evaluate" in str(result.how("z"))
    with pytest.raises(UndecidedError, match="vip"):
        partly.infer({"a": 2, "b": 1}).decision("y")


def test_what_reads_a_conflict_is_contested():
    result = engine("""
        ATTRIBUTE z POLICY first
        IF TRUE THEN x = 1
        IF TRUE THEN x = 2
        IF TRUE THEN y = {x * 2}
        IF {x > 0} THEN z = a
        IF TRUE THEN z = b
        IF z = b THEN w = c""").infer({})
    assert result.status == {"x": "conflict", "y": "contested", "z": "contested", "w": "contested"}
    assert [result.decision(name) for name in "xyzw"] == [None] * 4


def test_a_required_input_of_an_expression_withholds_the_decision():
    strict = engine(
        "ATTRIBUTE a REQUIRED\nATTRIBUTE x POLICY first\nIF {a > 1} THEN x = no\nIF TRUE THEN x = yes"
    )
    assert strict.infer({}).status["x"] == "facts missing" and strict.infer({"a": 0})["x"] == "yes"
    assert "required" in Consultation(strict, "x").question.why


def test_facts_may_be_nested_or_dotted():
    shop = engine("""
        IF buyer.tier = gold THEN total = {sum(orders.price) * buyer.terms.share}
        IF TRUE THEN big = {orders[price > 1]}
        IF TRUE THEN name = {get value(who, "name")}""")
    orders = [{"price": 0.1}, {"price": 2.2}]
    nested = {"buyer": {"tier": "gold", "terms": {"share": 2}, "unused": 1}, "who": {"name": "Al"}}
    dotted = {"buyer.tier": "gold", "buyer.terms.share": 2, "who.name": "Al"}
    for facts in nested, dotted:
        for given in orders, json.dumps(orders):
            result = shop.infer({**facts, "orders": given})
            assert result.values == {"total": (4.6,), "big": ([{"price": 2.2}],), "name": ("Al",)}
            assert result["orders"] == orders and result.missing("total") == ()


def test_any_value_can_be_concluded():
    result = engine("""
        IF TRUE THEN fee = {function(amount) amount * share}
        IF {fee(10) > 1} THEN terms = {{fee: fee(amount: 20), wait: @"P2D", months: @"P1Y"}}
        IF TRUE THEN due = {@"2027-01-01" + terms.wait}""").infer({"share": 0.5})
    assert result["terms"]["wait"] == timedelta(2) and result["due"] == date(2027, 1, 3)
    data = json.loads(json.dumps(result.to_json()))
    assert data["values"]["terms"] == [{"fee": 10, "wait": "P2D", "months": "P1Y"}]
    assert data["values"]["fee"] == ["function(amount)"]
    json.dumps(result.how("due").to_json())


def test_collections_and_groups_read_as_in_dmn():
    tables = engine("""
        ATTRIBUTE fee POLICY collect
        ATTRIBUTE item POLICY rule-order GROUP Lines
        ATTRIBUTE price POLICY rule-order GROUP Lines
        ATTRIBUTE ok POLICY first GROUP Approval
        ATTRIBUTE why POLICY first GROUP Approval
        IF a > 0 THEN fee = 5
        IF a > 0 THEN fee = {a}
        IF a > 0 THEN fee = 5
        IF a > 0 THEN item = b AND price = {a * 2}
        IF a > 0 THEN item = a AND price = 1
        IF a > 0 THEN ok = yes AND why = {null}
        IF TRUE THEN all = {[fee, sum(Lines.price), Approval.ok]}""")
    result = tables.infer({"a": 2}, goal="fee")
    assert result.decision("all") == [[5, 2, 5], 5, "yes"]
    assert result.decision("Lines") == [{"item": "b", "price": 4}, {"item": "a", "price": 1}]
    assert result.decision("Approval") == {"ok": "yes", "why": None}
    assert [tables.infer({"a": 0}).decision(name) for name in ("fee", "Lines", "Approval")] == [[], [], None]
    with pytest.raises(InputError, match="did you mean 'Lines'"):
        result.decision("Line")


def test_one_clock_serves_a_case():
    clocks = engine("IF TRUE THEN a = {now()}\nIF TRUE THEN b = {[now()][1]}\nIF TRUE THEN day = {today()}")
    result = clocks.infer({})
    assert result["a"] == result["b"]
    assert clocks.infer({}, now=datetime(2001, 2, 3, 4))["day"] == date(2001, 2, 3)
    assert Consultation(clocks, now=date(2001, 2, 3)).answer("b", 1).result["a"] == datetime(2001, 2, 3)


def test_explanations_show_what_went_in():
    result = engine(LOANS).infer(CASE)
    assert str(result.how("rate")).splitlines()[2:] == [
        "    {debt / income} = 0.5 (meets {debt / income} > 0.4)",
        "      debt = 50 (given)",
        "      income = 100 (given)",
        "    {base + 0.2} = 0.3",
        "      base = 0.1",
        "        by base: IF region = north THEN base = 0.1",
        "          region = north (given)",
    ]
    assert str(engine(LOANS).infer({"debt": 50}).why_not("low")).splitlines()[1:] == [
        "  unknown: {debt / income} <= 0.4",
        "    debt = 50",
        "    income was not given",
    ]


def test_a_session_skips_the_branch_that_is_not_taken():
    session = Consultation(engine("IF TRUE THEN x = {if vip then low * 1 else high * 1}"), "x")
    assert session.question.attribute == "vip" and session.question.choices == (True, False)
    assert session.answer("vip", True).question.attribute == "low"
    assert session.answer("vip", True).answer("low", 3).question is None


def test_updated_and_pickled_engines_compute():
    loans = engine(LOANS)
    edited = loans.updated(loans.base.edited([parse_rule("high: IF {debt > cap} THEN rate = {base * 3}")]))
    assert pickle.loads(pickle.dumps(edited)).infer({**CASE, "cap": 1})["rate"] == 0.3


def test_a_base_without_expressions_does_not_load_the_language(tmp_path):
    program = """
import sys, kbstore
base = kbstore.parse_base('IF a > 1 AND b = "{c}" THEN x = y')
kb = kbstore.open("plain.db").create("plain", base)
result = kb.engine().infer({"a": 2, "b": "{c}"})
assert result.decision("x") == "y" and result.to_json() and result.how("x") and kb.sessions.start().question
assert "kbstore.feel" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=tmp_path)
