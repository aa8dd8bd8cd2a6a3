from tests.tui.driving import using


async def test_a_change_that_breaks_a_test_is_shown_and_refused(store, kb):
    kb.cases.add({"age": 30, "risk": "low", "offer": "premium"})
    async with using(store, "loans", size=(120, 40)) as user:
        await user.find("odd")
        await user.press("e")
        await user.rewrite("IF group = adult THEN offer = none")
        await user.sees("Saving would break 1 passing test")
        await user.press("ctrl+s")
        await user.sees("This change breaks 1 passing test", "offer should be premium")
    assert kb.revision == 1
