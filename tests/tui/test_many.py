import threading

import kbstore
import kbstore.storage.verdicts
from tests.tui.driving import using

TWINS = "\n".join(f"{kind}{n}: IF kind = {kind} THEN offer = {kind}" for kind in "ab" for n in range(3))


def standing(kb):
    return sorted((each.key, each.verdict, each.note) for each in kb.verdicts() if not each.undone_at)


async def test_errors_are_accepted_together_only_with_a_note_and_stay_in_sight(store, kb):
    errors = sorted(item.rule.key for item in kb.queue(severity="error"))
    async with using(store, "loans") as user:
        await user.find(errors[0])
        await user.press("M", "enter", "a", "enter")
        await user.sees("cannot be accepted without a note")
        assert standing(kb) == []
        await user.press(*"ok", "enter")
        assert standing(kb) == [(key, "accept", "ok") for key in errors]
        await user.sees(f"! {len(errors)} accepted errors")
        await user.press("s", "slash", *"rro", "enter", "enter")
        assert sorted(item.rule.key for item in user.screen.items.window.items) == errors
        await user.press("u")
        assert standing(kb) == []
        await user.press("escape")
        await user.find(errors[0])
        await user.press("v")
        await user.sees("Accepted by tester", ": ok", "Taken back by tester")
        await user.press("escape", "i")
        await user.sees("The rule disagrees with another")


async def test_selected_rules_are_retired_or_fixed_as_one_step(store):
    kb = store.create("twins", kbstore.parse_base(TWINS))
    first = [item.rule.key for item in kb.queue(2)]
    async with using(store, "twins") as user:
        await user.press("m", "m")
        await user.sees("2 selected", f"[x] ▲ {first[1]}")
        await user.press("r", "enter")
        assert (kb.revision, standing(kb)) == (2, [(key, "retire", "") for key in sorted(first)])
        await user.press("u", "M", "end", "enter", "f", "enter")
        assert (kb.revision, [rule.key[0] for rule in kb.rules()]) == (4, ["a", "b"])
        await user.press("u")
    assert kb.rules() == kb.rules(at=1)


async def test_the_same_key_searches_clusters_sessions_and_history(store, kb):
    for risk in "low", "medium", "high":
        kb.sessions.start("offer", {"age": 30, "risk": risk})
    kb.replace("child", "IF age < 17 THEN group = minor", "Younger")
    kb.remove("twin", "Tidy")
    async with using(store, "loans") as user:
        await user.press("2", "slash", *"17", "enter")
        await user.sees("1 rule found")
        assert ["child" in node.data.members for node in user.screen.clusters.root.children] == [True]
        await user.press("3")
        await user.sees("age = 30, risk = low", "✓ offer = premium", "✖ offer = none or premium")
        await user.press("slash", *"stand", "enter", "x", "left", "enter")
        assert [dict(each.answers)["risk"] for each in kb.sessions.list()] == ["high", "low"]
        await user.press("4", "slash", *"young", "enter", "r", "left", "enter")
    assert kb.rules() == kb.rules(at=2)


async def test_escape_stops_a_long_verdict_and_keeps_the_selection(store, kb, monkeypatch):
    record, go_on = kbstore.storage.verdicts.record, threading.Event()
    monkeypatch.setattr(
        kbstore.storage.verdicts, "record", lambda *a, **k: go_on.wait(60) and record(*a, **k)
    )
    async with using(store, "loans") as user:
        await user.press("m", "m")
        await user.pilot.press("d")
        await user.sees("Esc Stop", "Saving the verdicts")
        await user.pilot.press("escape")
        go_on.set()
        await user.settled()
        await user.sees("2 selected")
    assert kb.verdicts() == []
