from tests.tui.driving import using

NARROWER = "IF group = adult AND risk = high AND age > 90 THEN offer = premium"


def standing(kb):
    return {verdict.key: verdict.verdict for verdict in kb.verdicts() if not verdict.undone_at}


async def save(user, key, text):
    await user.press(key)
    await user.rewrite(text)
    await user.press("ctrl+s")


async def test_undo_goes_back_through_all_that_was_done_on_any_screen(store, kb):
    async with using(store, "loans") as user:
        await user.find("deny")
        await user.press("d")
        await user.find("odd")
        await save(user, "e", NARROWER)
        await user.press("4")
        await save(user, "N", "old: IF age > 99 THEN offer = none")
        await user.press("end", "r", "left", "enter")
        assert (kb.revision, kb.rules()) == (4, kb.rules(at=1))
        for name, at in ("the revert to revision 1", 3), ("the new rule old", 2), ("the edit of odd", 1):
            await user.press("u")
            await user.sees(f"Undid {name}.")
            assert (kb.rules(), standing(kb)) == (kb.rules(at=at), {"deny": "defer"})
        await user.press("u")
        await user.sees("Undid the verdict “defer” on deny.")
        await user.press("u")
        await user.sees("There is nothing to undo.")
    assert (kb.revision, standing(kb)) == (7, {})


async def test_undo_keeps_a_colleagues_later_edits(store, kb, theirs):
    async with using(store, "loans") as user:
        await save(user, "N", "old: IF age > 99 THEN offer = none")
        await user.find("odd")
        await save(user, "e", NARROWER)
        edited = theirs.replace("odd", NARROWER.replace("90", "80"))
        await user.press("u")
        await user.sees("Could not undo the edit of odd.", "Someone has changed odd since")
        assert kb.revision == 4
        await user.press("u")
    assert kb.rules() == [*kb.rules(at=1)[:-1], edited]


async def test_a_reopening_is_undone_and_a_save_that_changed_nothing_is_no_step(store, kb):
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("d", "s", "down", "enter", "o")
        assert standing(kb) == {}
        await user.press("escape", "e", "ctrl+s", "u")
        assert standing(kb) == {"odd": "defer"}
        await user.press("u")
    assert standing(kb) == {}


async def test_in_a_session_an_edit_is_undone_before_an_earlier_answer(store, kb):
    kb.sessions.start("offer", {"age": 30, "risk": "low"})
    async with using(store, "loans") as user:
        await user.press("3", "enter", "z", "home")
        await save(user, "e", "IF group = adult AND risk = low THEN offer = standard")
        await user.press("u")
        assert (kb.revision, kb.rules()) == (3, kb.rules(at=1))
        assert len(kb.sessions.list()[0].answers) == 2
        await user.press("u")
    assert len(kb.sessions.list()[0].answers) == 1
