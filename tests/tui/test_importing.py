"""Importing, updating, exporting, renaming and deleting a base."""

import threading
from pathlib import Path

import kbstore
from kbstore_tui.jobs import Jobs
from tests.tui.driving import using

HORSES = "illness,age,vet,drug,dose\ncough,<5,Ann,rest,\nwound,>=5,Bob,iodine,daily\n"


async def test_the_preview_corrects_roles_and_kinds_and_the_base_can_be_exported(store):
    Path("my tables").mkdir()
    Path("my tables/horses.csv").write_text(HORSES)
    Path("horses-revision-1.xlsx").write_text("kept")
    async with using(store, size=(80, 24)) as user:
        await user.sees("There is no rule base here yet")
        await user.press("i")
        await user.paste("'my tables/hor'")
        await user.press("enter")
        await user.sees("the row has no output", "cough | wound")
        assert "--outputs" not in user.text
        await user.press("down", "k", "down", "down", "down", "enter", "down", "r", "end", "enter")
        await user.press("down", "r", "down", "enter", "o", *["right"] * 7, "enter")
        await user.sees("2 rules, concluding drug, dose from 2 inputs")
        assert store.bases() == []
        await user.press("enter", "enter", "5", "x", "enter", "enter")
        assert Path("horses-revision-1.xlsx").read_text() == "kept"
        await user.press("x", "enter", "left", "enter")
    for base in store.kb("horses").base(), kbstore.read("horses-revision-1.xlsx"):
        assert base.attributes["drug"].policy is kbstore.Policy.COLLECT
        assert base.attributes["age"].kind is kbstore.Kind.INTEGER
        assert [(rule.conclusion_text, rule.note) for rule in base] == [
            ("drug = rest", "Ann"),
            ("drug = iodine AND dose = daily", "Bob"),
        ]


async def test_an_analysis_that_was_stopped_waits_until_it_is_asked_for(store, monkeypatch):
    Path("horses.csv").write_text("illness,drug\ncough,rest\ncough,hay\n")
    progress, go_on = Jobs.progress, threading.Event()

    def held_once_saved(jobs, *stage):
        progress(jobs, *stage)
        if "horses" in store:
            go_on.wait(30)

    monkeypatch.setattr(Jobs, "progress", held_once_saved)
    async with using(store) as user:
        await user.press("i")
        await user.paste("horses.csv")
        await user.press("enter", "enter")
        await user.pilot.press("enter")
        await user.until(lambda: user.app.jobs.stage and "horses" in store)
        await user.pilot.press("escape")
        go_on.set()
        await user.sees("Analyse them now")
        assert not store.kb("horses").status().analysed
        await user.press("ctrl+r")
        await user.sees("Conflict")


async def test_an_update_shows_a_clash_before_it_takes_the_side_of_the_file(store, kb, theirs):
    kb.export("edited.rules")
    Path("edited.rules").write_text(Path("edited.rules").read_text().replace("age < 18", "age < 17"))
    theirs.replace("child", "IF age < 16 THEN group = minor")
    theirs.remove("odd")
    async with using(store, size=(80, 24)) as user:
        await user.press("U")
        await user.paste("edited.rules")
        await user.press("enter", "enter")
        await user.sees("colleague changed child", "age < 16", "age < 17")
        assert kb.revision == 3
        await user.press("ctrl+s")
        await user.sees("✓ Updated")
    assert kb.rule("child").premise_text == "age < 17" and "odd" not in kb.base().by_key


async def test_a_users_own_table_is_read_again_as_it_was_and_a_base_is_renamed_and_deleted(store, kb):
    Path("horses.csv").write_text(HORSES)
    horses = store.import_file("horses.csv", outputs=["drug", "dose"], notes=["vet"])
    Path("horses.csv").write_text(HORSES.replace("rest", "hay"))
    async with using(store, size=(80, 24)) as user:
        await user.press("U")
        await user.paste("horses.csv")
        await user.press("enter", "enter", "ctrl+s")
        assert [new.text for _, new in horses.diff().changed] == [
            "IF illness = cough AND age < 5 THEN drug = hay WITH note = Ann"
        ]
        await user.press("5", "r", "H", "enter", "slash", "o", "a", "enter", "D", "x", "enter")
        assert [base.name for base in store.bases()] == ["H", "loans"]
        await user.press("backspace", *"loans", "enter")
    assert [base.name for base in store.bases()] == ["H"]
