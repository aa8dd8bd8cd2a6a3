from pathlib import Path

import pytest

from kbstore import InputError, parse_base
from kbstore_tui.sessions.facts import parse_facts
from tests.tui.driving import using

DMN = """<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="tasks" namespace="tasks">
<decision id="d" name="task"><decisionTable hitPolicy="COLLECT">
<input><inputExpression typeRef="string"><text>event</text></inputExpression></input>
<input><inputExpression><text>if claim != null then claim.days else 0</text></inputExpression></input>
<output name="task" typeRef="string"/>
<rule id="late"><inputEntry><text>"appeal"</text></inputEntry><inputEntry><text>&gt; 10</text></inputEntry>
<outputEntry><text>"review"</text></outputEntry></rule>
</decisionTable></decision></definitions>"""


def answers(kb, number=1):
    return dict(kb.sessions.resume(number).record.answers)


def test_facts_are_read_however_they_are_joined():
    assert parse_facts('a = 1, b="x y" and c=2\nc=3,') == {"a": "1", "b": "x y", "c": ["2", "3"]}
    with pytest.raises(InputError, match="a value"):
        parse_facts("a =")


async def test_questions_lead_to_an_explained_answer_that_can_be_retracted_and_resumed(store, kb):
    async with using(store, "loans") as user:
        await user.press("3", "n", "enter")
        for _ in range(2):
            await user.sees("Why this question?", "is tested by")
            await user.press(
                *(["4", "0"] if user.screen.question_pane.question.attribute == "age" else []), "enter"
            )
        await user.sees("No more questions", "offer = premium by best", "group = adult by grown")
        assert answers(kb) == {"age": 40, "risk": "low"}
        await user.press("n", "down", "enter")
        await user.sees("Why not offer = standard?", "failed: risk = medium")
        await user.press("s")
        await user.sees("Pruned", "Guided", "Rules missed")
        await user.press("escape", "u", "escape", "enter")
        await user.sees("offer: needs more facts")
        assert len(answers(kb)) == 1
        await user.press("d")
        assert list(answers(kb).values())[1] is None
        await user.press("escape", "x", "left", "enter")
    assert kb.sessions.list() == []


async def test_typed_facts_are_stored_all_or_none_and_move_to_newer_rules(store, kb, theirs):
    kb.sessions.start("offer")
    async with using(store, "loans") as user:
        await user.press("3", "enter", "f")
        await user.paste("risk = high, age = old")
        await user.press("enter")
        await user.sees("is not a number", "risk = high, age = old")
        assert answers(kb) == {}
        await user.rewrite("risk = high, age = 30")
        await user.press("enter")
        await user.sees("✖ 1 conflict")
        theirs.remove("odd")
        await user.sees("the rules have changed since")
        await user.press("c")
        await user.sees("✓ offer = none", "session 2")
    assert answers(kb, 2) == answers(kb, 1) == {"risk": "high", "age": 30}


async def test_several_values_can_be_ticked(store):
    text = (
        "ATTRIBUTE sign VALUES (cough, fever, rash) MANY\nIF sign = cough AND sign = rash THEN see = doctor"
    )
    kb = store.create("signs", parse_base(text))
    async with using(store, "signs") as user:
        await user.press("3", "n", "enter", "down", "down", "enter", "down", "enter")
        await user.sees("see = doctor")
    assert answers(kb) == {"sign": ("cough", "rash")}


async def test_an_answer_is_found_by_typing_and_a_rows_outputs_stay_together(store):
    text = 'IF ill = "Lyme Disease" THEN drug = oxy AND route = vein\nIF ill = cough THEN drug = rest'
    kb = store.create("vet", parse_base(text))
    async with using(store, "vet") as user:
        await user.press("3", "n", "enter", "slash", *"ly", "enter", "enter")
        await user.sees("drug = oxy by r1, with route = vein")
    assert answers(kb) == {"ill": "Lyme Disease"}


async def test_choices_that_no_rule_can_follow_come_last_and_say_so(store):
    rules = (
        "IF crop = rice AND stage = tiller THEN tip = flood\nIF crop = cotton AND stage = boll THEN tip = dry"
    )
    kb = store.create("crops", parse_base(rules))
    kb.sessions.start("tip", {"crop": "rice"})
    async with using(store, "crops") as user:
        await user.press("3", "enter")
        await user.sees("boll (no rule)")
        assert "tiller (no rule)" not in user.text
        await user.press("enter")
    assert answers(kb) == {"crop": "rice", "stage": "tiller"}


async def test_typed_facts_reach_a_dmn_table_as_single_values(store):
    Path("tasks.dmn").write_text(DMN)
    kb = store.import_file("tasks.dmn")
    kb.sessions.start("task")
    async with using(store, "tasks") as user:
        await user.press("3", "enter", "f")
        await user.paste("event = appeal")
        await user.press("enter")
        await user.sees("What is claim?", "If it has fields")
        await user.press("f")
        await user.paste("claim.days = 12")
        await user.press("enter")
    assert kb.sessions.resume(1).result.known("task") == ("review",)


async def test_a_gap_opens_as_a_session(store, kb):
    async with using(store, "loans") as user:
        await user.press("g")
        await user.sees("The rules leave no gap.")
        kb.remove("best")
        await user.press("g")
        await user.sees("No rule decides offer in 1 of 6", "risk = low")
        await user.press("enter")
        await user.sees("offer: no rule applies")
    assert kb.sessions.resume(1).result.status["offer"] == "no rule"
