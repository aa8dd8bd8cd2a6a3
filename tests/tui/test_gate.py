"""What a change would do is shown before it is saved, and breaking a test takes a choice."""

import threading

import pytest

from kbstore_tui.editor import forecast
from tests.tui.driving import using


async def test_an_edit_that_breaks_a_test_is_saved_only_by_choice(store, kb):
    kb.cases.add({"age": 30, "risk": "low", "offer": "premium"})
    async with using(store, "loans", size=(120, 40)) as user:
        await user.find("odd")
        await user.press("e")
        await user.rewrite("IF group = adult THEN offer = none")
        await user.sees("Saving would break 1 passing test", "would change decisions", "Saving would open")
        await user.press("ctrl+s")
        await user.sees("This change breaks 1 passing test", "offer should be premium")
        await user.press("enter")
        await user.sees("This change was not saved")
        assert kb.revision == 1
        await user.press("ctrl+s", "left", "enter")
        await user.sees("1 test broken")
    assert kb.log()[0].accepted == (1,)


@pytest.mark.parametrize(("key", "rule", "shown"), [("r", "odd", "risk"), ("f", "twin", "No decision would")])
async def test_a_retirement_and_a_fix_wait_until_their_effect_is_seen(store, kb, key, rule, shown):
    async with using(store, "loans") as user:
        await user.find(rule)
        await user.press(key)
        await user.sees(shown, "Saving would close")
        await user.press("escape")
        assert kb.revision == 1
        await user.press(key, "enter")
    assert [removed.key for removed in kb.diff().removed] == [rule]


async def test_typing_goes_on_during_a_comparison_whose_result_is_then_dropped(store, kb, monkeypatch):
    begun, released, compare = threading.Event(), threading.Event(), forecast.compare

    def held(*bases, **options):
        begun.set()
        released.wait(30)
        return compare(*bases, **options)

    monkeypatch.setattr(forecast, "compare", held)
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("e", "f7")
        await user.paste("IF group = adult THEN offer = none")
        await user.until(begun.is_set)
        await user.pilot.press("space", "A", "N", "D")
        await user.sees("offer = none AND", "Next:")
        released.set()
        await user.until(lambda: not user.app.jobs._running)
        await user.settled()
        assert "Next:" in user.text
        assert "decisions" not in user.text
