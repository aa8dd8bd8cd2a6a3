"""Attributes, cases and releases."""

import threading
from pathlib import Path

import kbstore
from kbstore import KnowledgeBase
from kbstore.rules import attribute_text
from tests.tui.driving import using


async def test_the_form_of_an_attribute_keeps_what_it_was_not_asked_to_change(store, kb, theirs):
    kb.declare("risk MANY VALUES (low, medium, high)")
    async with using(store, "loans", (80, 24)) as user:
        await user.press("A", "slash")
        await user.paste("risk")
        await user.press("enter", "enter", "down")
        await user.paste("low, medium, high, very high")
        theirs.declare('risk MANY VALUES (low, medium, high) ASK "How risky?"')
        await user.press("down")
        await user.paste("soon")
        await user.press("enter")
        await user.sees("✖ Range:")
        await user.press("ctrl+u", "down", "right", "enter")
        await user.sees("✓ Saved")
    assert attribute_text(kb.base().attribute("risk")) == (
        'ATTRIBUTE risk VALUES (low, medium, high, "very high") REQUIRED MANY ASK "How risky?"'
    )


async def test_cases_are_loaded_accepted_kept_and_generated(store, kb):
    Path("known.csv").write_text("age,risk,offer\n12,low,none\n30,low,standard\n")
    kb.sessions.start("offer", {"age": 40, "risk": "medium"})
    async with using(store, "loans", (80, 24)) as user:
        await user.press("7", "l")
        await user.paste("known.csv")
        await user.press("enter", "enter")
        await user.sees("✖ 1 failing", "offer should be standard, but is premium", "best")
        await user.press("a", "left", "enter")
        await user.sees("✓ all pass")
        await user.press("3", "enter", "k", "enter", "escape")
        assert [case.expected["offer"] for case in kb.cases] == [("none",), ("premium",), ("standard",)]
        await user.press("7", "g", "enter")
    assert kb.cases.count() > 3 and kb.test().passed


async def test_a_failing_test_is_mended_by_its_repair(store):
    rules = "adult: IF age > 18 THEN fare = 10\nchild: IF age < 18 THEN fare = 5"
    fares = store.create("fares", kbstore.parse_base(rules))
    fares.cases.add([{"age": 30, "fare": 10}, {"age": 18, "fare": 10}, {"age": 17, "fare": 5}])
    async with using(store, "fares", (80, 24)) as user:
        await user.press("7", "f", "enter")
        await user.sees("✓ all pass")
    assert fares.rule("adult").premise_text == "age >= 18"


async def test_a_release_waits_for_errors_and_approval_and_can_be_gone_back_from(store, kb, theirs):
    async with using(store, "loans", (80, 24)) as user:
        await user.press("8", "r")
        await user.sees("2 errors to mend", "Errors stop a release")
        await user.press("x", "y", "enter", "r", "A", "enter")
        await user.sees("A (live)")
        theirs.replace("best", "IF group = adult AND risk = low THEN offer = gold")
        theirs.releases.require_approval()
        await user.sees("Not released yet")
        await user.press("home")
        await user.sees("needs the approval", "offer was premium")
        await user.press("a", "enter", "w", "enter", "enter", "enter", "r", "B", "enter")
        assert kb.releases.live.approvals[0].author == "tester"
        await user.press("end", "b", "enter")
    assert [(each.label, each.live) for each in kb.releases.list()] == [("B", False), ("A", True)]
    assert "gold" in Path("loans-change.html").read_text()


async def test_a_failing_test_stops_a_release_in_the_words_of_the_screens(store):
    fares = store.create("fares", kbstore.parse_base("IF age > 18 THEN fare = 10"))
    fares.cases.add([{"age": 18, "fare": 10}])
    async with using(store, "fares") as user:
        await user.press("8", "r", "A", "enter")
        await user.sees("is not released")
        assert "kbstore " not in user.text
    assert fares.releases.list() == []


async def test_escape_stops_long_work_before_it_saves(store, kb, monkeypatch):
    release, go_on = KnowledgeBase.release, threading.Event()

    def slowly(*given, progress, **options):
        progress("Checking", 0, 2)
        go_on.wait(30)
        progress("Checking", 1, 2)
        return release(*given, **options)

    monkeypatch.setattr(KnowledgeBase, "release", slowly)
    clean = store.create("clean", kbstore.parse_base("IF a = 1 THEN b = 2"))
    async with using(store, "clean") as user:
        await user.press("8", "r", "A")
        await user.pilot.press("enter")
        await user.until(lambda: user.app.jobs.stage)
        await user.pilot.press("escape")
        go_on.set()
        await user.sees("It was stopped")
    assert clean.releases.list() == []
