"""The screens on a base with dates, whole numbers, required facts, expressions and labels."""

from datetime import date

import pytest

from kbstore import InputError, Kind, parse_base
from kbstore_tui.editor.completion import Vocabulary
from kbstore_tui.editor.drafts import Draft
from tests.tui.driving import using

POLICY = """
ATTRIBUTE start DATE RANGE [2027-01-01..2027-12-31] REQUIRED
ATTRIBUTE children INTEGER
ATTRIBUTE rate POLICY first
dear: IF start >= 2027-03-01 AND {debt / children} > 4 THEN rate = {debt * 1.2} WITH owner = "[b]Risk", tags = (uk)
twin: IF start >= 2027-03-01 AND {debt / children} > 4 THEN rate = {debt * 1.2} WITH owner = Sales, source = "[/4.2]"
list: IF {[debt][1] > 0} THEN parts = {[debt, 1]}
odd: IF {opaque "a.b()"} THEN extra = yes
"""


@pytest.fixture
def kb(store):
    return store.create("policy", parse_base(POLICY))


@pytest.mark.parametrize(
    ("before", "typed", "first"),
    [
        ("IF {ch", "ch", "children"),
        ("IF {debt > 1 and starts w", "starts w", "starts with("),
        ('IF {debt = "ch', "", None),
        ("IF {debt / children} ", "", "<"),
        ("IF {debt > 1} T", "T", "THEN"),
        ("IF children = 1 O", "O", "OR MISSING"),
        ("IF children = 1 OR ", "", "MISSING"),
        ("IF TRUE THEN rate = 1 WITH o", "o", "owner ="),
        ("IF TRUE THEN rate = 1 WITH owner = S", "S", "Sales"),
        ("IF TRUE THEN rate = 1 WITH owner = S, tags = (", "", "uk"),
        ("IF TRUE THEN rate = 1 WITHO", "WITHO", "WITHOUT"),
        ("IF TRUE THEN rate = 1 WITHOUT so", "so", "source"),
        ("IF TRUE THEN rate = 1\nATT", "ATT", "ATTRIBUTE"),
        ("ATTRIBUTE chi", "chi", "children INTEGER"),
        ("ATTRIBUTE end DA", "DA", "DATE"),
        ("ATTRIBUTE end DATE\nIF sta", "sta", "start"),
    ],
)
def test_completion_knows_the_words(before, typed, first):
    offered = Vocabulary.of(parse_base(POLICY)).complete(before, rewriting=True)
    assert (offered.typed, next(iter(offered.choices), None)) == (typed, first)


@pytest.mark.parametrize(
    "text", ["ATTRIBUTE a DATE\nIF {a + * 2} THEN b = 1", "IF a = 1 THEN b = 1\nATTRIBUTE a DATE *"]
)
def test_a_mistake_is_placed_within_all_the_text(text):
    with pytest.raises(InputError) as caught:
        Draft.of(text, None)
    assert caught.value.column == text.index("*") + 1


async def test_a_rule_with_an_expression_and_a_declaration_is_written_by_completion(store, kb):
    async with using(store, "policy") as user:
        await user.press("N")
        await user.paste("{flor(debt) > 1} THEN rate = 1")
        await user.sees("flor", "floor")
        await user.rewrite("IF {fl")
        await user.sees("the rest of the expression")
        await user.press("o", "tab", "d", "e", "b", "tab")
        await user.paste(") + pets} > 2 ")
        await user.press("O", "tab")
        await user.paste("THEN fee = 5 WITH o")
        await user.press("w", "tab", "S", "tab")
        await user.paste("\nATTRIBUTE pets IN")
        await user.press("T", "tab", "R", "E", "tab", "ctrl+s")
        assert kb.rules()[-1].text == "IF {floor(debt) + pets} > 2 OR MISSING THEN fee = 5 WITH owner = Sales"
        pets = kb.base().attributes["pets"]
        assert (pets.kind, pets.required) == (Kind.INTEGER, True)
        await user.press("N")
        await user.rewrite("ATTRIBUTE debt INTEGER")
        await user.press("ctrl+s")
        assert kb.base().attributes["debt"].kind is Kind.INTEGER
        await user.press("u")
        assert kb.base().attributes["debt"].kind is not Kind.INTEGER


async def test_a_session_takes_dates_and_whole_numbers_and_shows_what_went_in(store, kb):
    kb.sessions.start("rate")
    async with using(store, "policy", (80, 40)) as user:
        await user.press("3", "enter")
        await user.sees("required", "from 2027-01-01", "YYYY-MM-DD", "undecided")
        await user.press("d")
        await user.sees("rate: needs the required start")
        await user.press("u")
        await user.paste("2027-02-30")
        await user.press("enter")
        await user.sees("the calendar has no")
        await user.press("ctrl+u", *"2027-03-01", "enter")
        await user.sees("is read by", "extra: unsupported")
        await user.press("9", "enter")
        await user.sees("Type a whole number")
        await user.press(*"1.5", "enter")
        assert len(kb.sessions.resume(1).record.answers) == 2
        await user.press("ctrl+u", "2", "enter")
        await user.sees("rate = 10.8", "parts = [9, 1]", "{debt / children} = 4.5", "debt = 9 (given)")
    assert kb.sessions.resume(1).consultation.facts == {"start": date(2027, 3, 1), "debt": 9, "children": 2}


async def test_amounts_and_dates_are_typed_as_in_a_spreadsheet(store):
    store.create("grants", parse_base("IF day > 2027-01-01 AND income > 9 AND share > 0.1 THEN grant = yes"))
    sessions = store.kb("grants").sessions
    sessions.start("grant")
    typed = {"day": "1 June 2027", "income": "£25k", "share": "40%"}
    async with using(store, "grants", (80, 40)) as user:
        await user.press("3", "enter")
        for _ in typed:
            await user.sees("What is")
            name = next(name for name in typed if f"What is {name}?" in user.text)
            await user.press(*typed[name], "enter")
            await user.sees(f"• {name} =")
    assert sessions.resume(1).consultation.facts == {"day": date(2027, 6, 1), "income": 25000, "share": 0.4}


async def test_labels_and_braces_stay_text_on_every_screen(store, kb):
    async with using(store, "policy", (160, 50)) as user:
        await user.find("twin")
        await user.sees("WITH  owner", "[b]Risk", "[/4.2]", "{debt * 1.2}")
        await user.press("4")
        await user.sees('owner = "[b]Risk"', "{[debt][1] > 0}")
        await user.press("2")
        await user.sees("{debt / children}")
