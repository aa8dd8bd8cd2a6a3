"""What holds on every screen."""

import sqlite3
import threading
from contextlib import closing

from textual.content import Content

import kbstore
import kbstore.storage.database
import kbstore_tui.frame.bars
from kbstore import KnowledgeBase, StoreError
from kbstore_tui.widgets.paragraphs import wrap_paragraphs
from tests.tui.driving import using

AWKWARD = rf"""
"[/]": IF "[high]" = "[/]" AND 血圧 = 高い THEN "[b]" = "\u001b[31mred"
"[i]": IF "[high]" = "[/]" AND 血圧 = 高い THEN "[b]" = {"long" * 200}
"""


async def test_users_text_is_shown_as_text(store):
    kb = store.create("[/]", kbstore.parse_base(AWKWARD), message="[/] \x1b[2J")
    kb.sessions.start("[b]", {"[high]": "[/]"}, "[/]")
    async with using(store, "[/]", (80, 24)) as user:
        for keys, text in [
            (["down"], '"[high]" = "[/]" AND 血圧 = 高い'),
            (["e", "pageup", "pageup"], '"[high]" = "[/]"'),
            (["escape", "2", "right"], '"[/]"'),
            (["3"], "[/]"),
            (["enter", "enter"], r"\u001b[31mred"),
            (["s"], '"[b]"'),
            (["escape", "escape", "4"], r"[/] \u001b[2J"),
            (["5"], "[/]"),
        ]:
            await user.press(*keys)
            await user.sees(text)
            assert "\x1b" not in user.text


def test_wrapping_keeps_a_quoted_value_whole_and_splits_no_word():
    def wrapped(text):
        return wrap_paragraphs([(Content(), Content(text))], 24).plain.splitlines()

    assert wrapped('IF a = 1 THEN b = "No drugs"') == ["IF a = 1", 'THEN b = "No drugs"']
    assert wrapped('IF a = "Wounds without involvement"') == ['IF a = "Wounds without', 'involvement"']


async def test_a_locked_database_asks_to_try_again(kb, monkeypatch):
    monkeypatch.setattr(kbstore.storage.database, "LOCK_WAIT_SECONDS", 0)
    with kbstore.open("store.db") as store, closing(sqlite3.connect("store.db")) as other:
        async with using(store, "loans") as user:
            other.execute("BEGIN IMMEDIATE")
            await user.pilot.press("d")
            await user.sees("Not saved yet", "Try again")
            other.rollback()
            await user.press("enter")
    assert [verdict.verdict for verdict in kb.verdicts()] == ["defer"]


async def test_a_lost_connection_is_reported_until_it_is_back(store, kb, monkeypatch):
    first, lost = kb.queue()[0].rule.key, threading.Event()

    def flaky(method):
        def call(*given, **options):
            if lost.is_set():
                raise StoreError("the server went away")
            return method(*given, **options)

        return call

    for name in "status", "review":
        monkeypatch.setattr(KnowledgeBase, name, flaky(getattr(KnowledgeBase, name)))
    async with using(store, "loans") as user:
        lost.set()
        await user.pilot.press("e")
        await user.sees("Edit ", "Trying to reach the database. The server went away")
        await user.pilot.press("escape", "d")
        await user.sees("Give up")
        await user.pilot.press("escape")
        await user.sees("Nothing was saved", f"─ {first} ─")
        lost.clear()
        await user.until(lambda: not user.app.jobs.outage)
        await user.press("d")
    assert [(verdict.key, verdict.verdict) for verdict in kb.verdicts()] == [(first, "defer")]


async def test_a_slow_save_freezes_nothing_and_leaving_waits_for_it(store, kb, monkeypatch):
    monkeypatch.setattr(kbstore_tui.frame.bars, "SLOW_SAVE_SECONDS", 0)
    review, go_on = KnowledgeBase.review, threading.Event()
    monkeypatch.setattr(KnowledgeBase, "review", lambda *given, **_: go_on.wait(60) and review(*given))
    async with using(store, "loans") as user:
        await user.pilot.press("d", "4", "q")
        await user.sees("Revisions", "Someone else may be using", "Leaving as soon as")
        go_on.set()
        await user.until(lambda: user.app.return_code == 0)
    assert len(kb.verdicts()) == 1


async def test_a_deleted_base_leads_back_to_the_list(store, kb):
    async with using(store, "loans") as user:
        await user.press("3", "n", "enter")
        store.delete("loans", confirm=True)
        await user.sees("There is no rule base here yet")


async def test_help_themes_mouse_and_the_palette(store, kb):
    async with using(store, "loans") as user:
        await user.press("question_mark")
        await user.sees("Help: Queue", "Accept. Rare but right")
        await user.press("escape", "ctrl+t")
        assert not user.app.current_theme.dark
        await user.press("ctrl+p")
        await user.paste("Defer")
        await user.until(lambda: "Decide later" in user.text and "Rare but right" not in user.text)
        await user.press("enter")
        await user.until(kb.verdicts)
        await user.find("twin")
        await user.press("n")
        for text in "Right, and", "Enter Save", "History", "? Help":
            await user.click(text)
        await user.sees("Help: History")
    assert sorted(verdict.verdict for verdict in kb.verdicts()) == ["defer", "explore"]
