"""What an answer means, on bases small enough to work out by hand."""

import random

import pandas as pd
import pytest

from kbstore import Engine, InputError, UndecidedError, parse_base
from kbstore.inference import Status, evaluate

CHAIN = """
last: IF c = 1 THEN d = done
middle: IF b = y THEN c = 1
first: IF a = x THEN b = y
aside: IF a = x THEN e = too
"""
DISPUTE = """
low: IF a = x THEN risk = low
high: IF a = x THEN risk = high
IF risk = low THEN offer = premium
IF offer = premium THEN card = gold
IF risk = high THEN review = yes
IF a = x THEN review = yes
"""


def engine(text):
    return Engine(parse_base(text))


def test_conclusions_become_facts_whatever_the_order_of_the_rules():
    lines = CHAIN.strip().splitlines()
    for seed in range(6):
        result = engine("\n".join(random.Random(seed).sample(lines, 4))).infer({"a": "x"})
        assert result.values == {"b": ("y",), "c": (1,), "d": ("done",), "e": ("too",)}
        assert set(result.fired) == {"first", "middle", "last", "aside"}


def test_an_unknown_fact_satisfies_only_missing():
    tests = ["a = x", "a != x", "a NOT IN (x, y)", "a IS KNOWN", "n < 5", "n NOT IN [1..2]", "a IS MISSING"]
    assert engine("\n".join(f"IF {test} THEN out = 1" for test in tests)).infer({}).fired == ("r7",)


def test_a_negative_test_waits_for_the_rules_that_it_depends_on():
    rules = engine("IF tag != b THEN plain = yes\nIF x = 1 THEN tag = a\nIF y = 1 THEN tag = b")
    assert rules.infer({"x": 1})["plain"] == "yes"
    assert "plain" not in rules.infer({"x": 1, "y": 1})
    assert "plain" not in rules.infer({})


def test_a_positive_cycle_runs_but_cannot_start_itself():
    rules = engine("IF p = 1 THEN q = 1\nIF q = 1 THEN p = 1\nIF a = x THEN p = 1")
    assert rules.infer({"a": "x"}).fired == ("r1", "r2", "r3")
    assert rules.infer({"a": "y"}).status == {"p": Status.NO_RULE, "q": Status.NO_RULE}


def test_a_cycle_through_a_negative_test_is_refused_by_name():
    with pytest.raises(InputError, match="q -> p -> q"):
        engine("IF p = 1 THEN q = 1\nIF q IS MISSING THEN p = 1")


def test_a_conflict_names_its_sides_and_is_never_resolved():
    result = engine(DISPUTE).infer({"a": "x"})
    assert result.values["risk"] == ("high", "low")
    assert result.conflicts["risk"].sides == {"high": ("high",), "low": ("low",)}
    with pytest.raises(UndecidedError, match=r"risk is high \(high\) or low \(low\)"):
        result["risk"]
    assert result.get("risk", "unsure") == "unsure"


def test_what_follows_only_from_a_conflict_is_contested():
    result = engine(DISPUTE).infer({"a": "x"})
    assert result.contested == {"offer": ("premium",), "card": ("gold",)}
    assert result["review"] == "yes"
    with pytest.raises(UndecidedError, match=r"card = gold is contested.*conflict over risk"):
        result["card"]


def test_a_given_fact_can_conflict_with_a_rule():
    result = engine(CHAIN).infer({"a": "x", "b": "z"})
    assert str(result.conflicts["b"]) == "b is y (first) or z (given)"


@pytest.mark.parametrize(
    ("policy", "values", "conflict"),
    [
        ("conflict", (1, 2, 3), True),
        ("first", (2,), False),
        ("priority", (1,), False),
        ("vote", (3,), False),
        ("preference VALUES (3, 1, 2)", (3,), False),
        ("collect", (1, 2, 3), False),
        ("rule-order", (2, 1, 3), False),
        ("output-order VALUES (3, 1, 2)", (3, 1, 2), False),
        ("sum", (9,), False),
        ("min", (1,), False),
        ("max", (3,), False),
        ("count", (4,), False),
    ],
)
def test_policies(policy, values, conflict):
    result = engine(f"""ATTRIBUTE n POLICY {policy}
        IF a = x THEN n = 2 WITH support = 3
        IF a = x THEN n = 1 WITH priority = 5
        IF a = x THEN n = 3 WITH support = 2
        IF a = x THEN n = 3 WITH support = 2
        IF a = y THEN n = 7 WITH support = 9, priority = 9""").infer({"a": "x"})
    assert (result.values["n"], bool(result.conflicts)) == (values, conflict)


@pytest.mark.parametrize(("policy", "second"), [("vote", 2), ("priority", 2), ("unique", 1)])
def test_a_tie_or_an_overlap_is_a_conflict(policy, second):
    rules = engine(f"ATTRIBUTE n POLICY {policy}\nIF TRUE THEN n = 1\nIF a = x THEN n = {second}")
    assert rules.infer({"a": "x"}).status["n"] is Status.CONFLICT
    assert rules.infer({"a": "y"})["n"] == 1


def test_a_default_holds_only_without_a_rule_and_feeds_the_chain():
    rules = engine("ATTRIBUTE tier DEFAULT basic\nIF a = x THEN tier = gold\nIF tier = basic THEN fee = 5")
    assert rules.infer({"a": "x"}).values == {"tier": ("gold",)}
    assert rules.infer({"a": "y"}).values == {"tier": ("basic",), "fee": (5,)}


def test_rows_keep_outputs_together_in_order_with_repeats():
    result = engine("""ATTRIBUTE dish POLICY rule-order GROUP menu
        ATTRIBUTE wine POLICY rule-order GROUP menu
        IF a = x THEN dish = stew AND wine = red
        IF a = x THEN dish = fish AND wine = white
        IF TRUE THEN dish = stew AND wine = red""").infer({"a": "x"})
    stew, fish = {"dish": "stew", "wine": "red"}, {"dish": "fish", "wine": "white"}
    assert result.rows == [stew, fish, stew]


def test_no_rule_differs_from_missing_facts():
    rules = engine("IF a = x AND b = y THEN p = 1\nIF p = 1 THEN q = 1")
    with pytest.raises(UndecidedError, match=r"facts are missing to decide q: b$"):
        rules.infer({"a": "x"})["q"]
    with pytest.raises(UndecidedError, match="no rule for q applies"):
        rules.infer({"a": "other"})["q"]


def test_a_goal_leaves_out_what_cannot_bear_on_it():
    result = engine(CHAIN).infer({"a": "x"}, "c = 1")
    assert (result.fired, result.goal_reached) == (("middle", "first"), True)
    assert not engine(CHAIN).infer({"a": "x"}, "c = 2").goal_reached
    with pytest.raises(InputError, match="no rule concludes a"):
        engine(CHAIN).infer({}, "a")


def test_firing_orders():
    rules, case = engine(CHAIN), {"a": "x"}
    assert rules.infer(case, order="fifo").fired == ("first", "aside", "middle", "last")
    assert rules.infer(case, order="lifo").fired == ("aside", "first", "middle", "last")
    assert rules.infer(case, "b", order="fifo").fired == ("first",)


def test_a_firing_limit_says_what_it_cut_off():
    result = engine(CHAIN).infer({"a": "x"}, limit=2)
    assert (result.skipped, result.status["d"]) == (("last", "middle"), Status.STOPPED)
    with pytest.raises(UndecidedError, match="the run ended before d"):
        result["d"]


def test_a_firing_limit_does_not_let_a_default_stand_in():
    rules = engine("ATTRIBUTE tier DEFAULT basic\nIF a = x THEN tier = gold")
    assert rules.infer({"a": "x"}, limit=0).status["tier"] is Status.STOPPED


@pytest.mark.parametrize("options", [{"order": "random"}, {"limit": -1}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        engine(CHAIN).infer({}, **options)


def test_a_path_in_place_of_rules_is_refused():
    with pytest.raises(InputError, match=r"kbstore\.read"):
        Engine("loans.rules")


def test_a_base_without_rules_concludes_nothing():
    assert Engine([]).infer({}).to_json()["values"] == {}


@pytest.mark.parametrize("policy", ["first", "priority", "vote", "max"])
def test_a_rule_that_lost_makes_no_error(policy):
    base = parse_base(
        f"""ATTRIBUTE fee POLICY {policy}
        special: IF size = big THEN fee = 9 WITH priority = 1, support = 5
        general: IF TRUE THEN fee = 2"""
    )
    cases = pd.DataFrame({"size": ["big", "big", "small", "small"], "fee": [9, 7, 2, 7]})
    assert evaluate(Engine(base), cases).rules == {"special": (2, 1), "general": (4, 1)}
