import pytest
from textual import events

from kbstore import parse_base
from kbstore_tui.editor.completion import Vocabulary
from tests.tui.driving import using


@pytest.mark.parametrize(
    ("before", "first"),
    [
        ("", "IF"),
        ("IF bl", '"blood type"'),
        ('IF "blood type" = ', "A"),
        ('IF "blood type" IN (A, ', '"B neg"'),
        ("IF age ", "<"),
        ("IF age < 3 T", "THEN"),
        ("if age < 3 then ", "dose"),
        ("IF age < ", None),
        ("IF 'x ", None),
    ],
)
def test_completion_offers_what_can_come_next(before, first):
    base = parse_base(
        'ATTRIBUTE "blood type" VALUES (A, "B neg")\nIF "blood type" = A AND age > 2 THEN dose = low'
    )
    assert next(iter(Vocabulary.of(base).complete(before).choices), None) == first


async def test_a_rule_is_written_by_completion_and_its_findings_show_before_saving(store, kb):
    async with using(store, "loans") as user:
        await user.press(
            "N", "r", "i", "tab", "tab", "down", "tab", "T", "tab", "o", "f", "tab", "tab", "p", "tab"
        )
        await user.sees("Saving would open")
        assert kb.revision == 1
        await user.press("ctrl+s")
    assert kb.rules()[-1].text == "IF risk = medium THEN offer = premium"


async def test_text_survives_a_mistake_a_refusal_and_stray_keys(store, kb):
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("e")
        await user.rewrite("IF risk high THEN offer = none")
        await user.sees("✖ Expected")
        await user.rewrite("IF age = old THEN offer = none")
        await user.press("ctrl+s", "escape", "escape", "enter", "ctrl+q", "enter")
        await user.sees("IF age = old THEN offer = none")
        assert kb.revision == 1
        await user.rewrite("IF group = adult AND risk = high AND age > 90 THEN offer = none")
        await user.sees("Saving would close")
        await user.press("ctrl+s")
    assert kb.rule("odd").conclusions[0].value == "none"


async def test_a_colleagues_edit_is_overwritten_only_after_it_is_shown(store, kb, theirs):
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("e")
        await user.rewrite("IF age > 100 THEN offer = none")
        theirs.replace("odd", "IF age > 110 THEN offer = none")
        await user.press("ctrl+s")
        await user.sees("Save again", "IF age > 110")
        assert kb.rule("odd").premise_text == "age > 110"
        await user.press("ctrl+s")
    assert kb.rule("odd").premise_text == "age > 100"


async def test_letters_typed_as_the_editor_opens_are_text_and_no_verdicts(store, kb):
    async with using(store, "loans") as user:
        for letter in "Nradar":
            user.app.post_message(events.Key(letter, letter))
        await user.sees("IF radar")
    assert not kb.verdicts()


async def test_a_note_that_is_deleted_in_the_editor_is_gone(store, kb):
    bare = kb.rule("odd").text
    kb.replace("odd", f"{bare} WITH note = old")
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("e")
        await user.rewrite(bare)
        await user.press("ctrl+s")
    assert kb.rule("odd").text == bare
