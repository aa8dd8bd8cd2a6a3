import json

import pandas as pd
import pytest

import kbstore
from kbstore import Engine, InputError, parse_base, read
from kbstore.inference import Consultation, Status
from tests.support import data_file

ENGINE = Engine(
    parse_base("""
    ATTRIBUTE age ASK "How old?"
    adult: IF age >= 18 THEN group = adult
    loan: IF group = adult AND risk = low THEN offer = loan
    card: IF group = adult AND risk = high AND income > 50 THEN offer = card
    aside: IF pet = cat THEN gift = toy
    """)
)


def consult(engine, goal, case):
    consultation, asked = Consultation(engine, goal), []
    while question := consultation.question:
        asked.append(question.attribute)
        consultation = consultation.answer(question.attribute, case.get(question.attribute))
    return asked, consultation.result


@pytest.mark.parametrize(
    ("case", "questions", "status"),
    [
        ({"age": 10}, ["age"], Status.NO_RULE),
        ({}, ["age"], Status.FACTS_MISSING),
        ({"age": 30, "risk": "low"}, ["age", "risk"], Status.DECIDED),
        ({"age": 30, "risk": "high", "income": 60}, ["age", "risk", "income"], Status.DECIDED),
    ],
)
def test_it_asks_only_what_can_change_the_answer(case, questions, status):
    asked, result = consult(ENGINE, "offer", case)
    assert (asked, result.status["offer"]) == (questions, status)


def test_it_sees_rules_cover_for_each_other():
    engine = Engine(parse_base("IF a = x THEN out = 1\nIF a != x THEN out = 1\nIF a IS MISSING THEN out = 1"))
    assert Consultation(engine, "out").question is None


def test_an_input_with_a_default_is_still_asked_for():
    engine = Engine(parse_base("ATTRIBUTE member DEFAULT no\nIF member = no THEN fee = 5"))
    assert consult(engine, "fee", {"member": "yes"})[1].status["fee"] is Status.NO_RULE
    assert consult(engine, None, {})[1]["fee"] == 5


def test_it_goes_on_while_a_conflict_is_possible():
    engine = Engine(parse_base("IF a = x THEN out = 1\nIF b = x THEN out = 2"))
    for goal in "out", "out = 1":
        assert consult(engine, goal, {"a": "x", "b": "x"})[1].status["out"] is Status.CONFLICT


def test_it_stops_once_a_wanted_value_is_out_of_reach():
    asked, result = consult(ENGINE, "offer = loan", {"age": 30, "risk": "high"})
    assert (asked, result.goal_reached) == (["age", "risk"], False)


def test_a_question_says_why_it_is_asked():
    question = Consultation(ENGINE, "offer").question
    assert (question.text, question.choices) == ("How old?", ())
    assert question.why.splitlines() == [
        "age is tested by adult: IF age >= 18 THEN group = adult",
        "which bears on loan: IF group = adult AND risk = low THEN offer = loan",
    ]


def test_retracting_and_replaying():
    start = Consultation(ENGINE, "offer")
    later = start.answer("age", "30").answer("risk", "HIGH").answer("income", None)
    assert later.retract("risk").question.attribute == "risk"
    assert later.answer("risk", "low").result["offer"] == "loan"
    assert Consultation(ENGINE, "offer", json.loads(json.dumps(later.to_json()))["answers"]) == later
    with pytest.raises(InputError, match="age has not been answered"):
        start.retract("age")


def test_every_animal_is_identified_with_no_question_wasted():
    base = read(data_file("chained/animals.rules"))
    engine = Engine(base)
    sources = {(c.attribute, c.value): rule for rule in base for c in rule.conclusions}

    def traits(name, value):
        if name in base.inputs:
            return {name: value}
        tests = sources[name, value].conditions
        return {n: v for test in tests for n, v in traits(test.attribute, *test.values).items()}

    animals = [value for name, value in sources if name == "type.animal"]
    assert len(animals) == 43
    for animal in animals:
        case = traits("type.animal", animal)
        asked, result = consult(engine, "type.animal", case)
        assert result["type.animal"] == animal
        assert sorted(asked) == sorted(case)


def baskets(tmp_path, *rules):
    (path := tmp_path / "rules.csv").write_text(
        "rules,support,confidence\n" + "".join(f'"{r}",0.1,0.7\n' for r in rules)
    )
    return Engine(kbstore.read(path))


@pytest.mark.parametrize("goal", [None, "item", "item = lemon"])
def test_it_asks_for_the_items_of_association_rules(tmp_path, goal):
    start = Consultation(baskets(tmp_path, "{tea,cake} => {lemon}", "{lemon} => {tea}"), goal)
    assert (start.question.attribute, start.question.many) == ("item", True)
    assert start.question.choices == ("cake", "lemon", "tea")
    assert "is tested by r1" in start.question.why
    answered = start.answer("item", "tea, cake")
    assert (answered.question, answered.result.fired) == (None, ("r1", "r2"))
    assert start.answer("item", None).question is None


def test_it_asks_for_named_items_while_their_rules_can_fire(tmp_path):
    start = Consultation(
        baskets(
            tmp_path,
            "{sky=grey,air=cold} => {road=icy}",
            "{road=icy} => {air=cold}",
            "{air=cold} => {sky=grey}",
        )
    )
    assert start.question.attribute == "air"
    assert start.answer("air", "warm").question.attribute == "road"
    assert start.answer("air", "warm").answer("road", "dry").question is None


@pytest.mark.parametrize(
    ("facts", "status", "missing"),
    [
        ({}, Status.FACTS_MISSING, ("air", "sky", "road")),
        ({"sky": "grey"}, Status.FACTS_MISSING, ("air", "road")),
        ({"air": "warm"}, Status.NO_RULE, ()),
    ],
)
def test_items_that_were_not_given_are_missing_facts(tmp_path, facts, status, missing):
    engine = baskets(
        tmp_path,
        "{sky=grey,air=cold} => {road=icy}",
        "{road=icy,air=cold} => {sky=grey}",
    )
    result = engine.infer(facts)
    assert (result.status["road"], set(result.missing("road"))) == (status, set(missing))
    answers = engine.infer_many(pd.DataFrame([{"sky": None} | facts]), as_facts=True)
    assert list(answers["road_status"]) == [status]


def test_an_empty_basket_lacks_its_items(tmp_path):
    engine = baskets(tmp_path, "{tea,cake} => {lemon}", "{lemon} => {tea}")
    with pytest.raises(kbstore.UndecidedError, match="facts are missing to decide item: item"):
        engine.infer({})["item"]
