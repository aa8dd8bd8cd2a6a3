"""The grid, by keys alone."""

import threading

import kbstore
from kbstore_tui.table.window import Window
from tests.tui.driving import using


def order(kb):
    return " ".join(rule.key for rule in kb.rules())


async def test_from_the_queue_to_a_row_whose_cell_is_completed_and_back(store, kb):
    async with using(store, "loans", size=(80, 24)) as user:
        await user.find("odd")
        await user.press("T")
        await user.sees("offer · matching rows must agree", "row 6 of 6", "✖ odd", "✖premium", "Conflict")
        assert "age" not in user.text
        await user.press("ctrl+right", "enter", "n", "o", "tab")
        await user.sees("Saving would change decisions", "Saving would close")
        assert kb.revision == 1
        await user.press("enter", "escape")
        await user.sees("To review")
    assert kb.rule("odd").conclusion_text == "offer = none"


async def test_from_a_proof_to_a_row_and_back_to_the_same_session(store, kb):
    kb.sessions.start("offer", {"age": 30, "risk": "low"})
    async with using(store, "loans") as user:
        await user.press("3", "enter")
        session = user.screen
        rules = [key for _, key in session.explanation._rows]
        session.explanation.highlighted = rules.index("grown")
        await user.press("T")
        await user.sees("group · matching rows must agree", "row 2 of 2")
        await user.press("t", "o", "f", "f", "enter")
        await user.sees("row 1 of 6")
        await user.press("escape")
        assert user.screen is session


async def test_from_a_cluster_and_from_the_history_to_a_row_and_back(store, kb):
    kb.replace("fair", "IF group = adult AND risk = medium THEN offer = basic")
    async with using(store, "loans") as user:
        await user.press("2", "slash", *"grown", "enter", "right", "end", "T")
        await user.sees("group · matching rows must agree", "row 2 of 2")
        await user.press("escape")
        assert user.screen.PLACE == "Clusters"
        await user.press("4", "T", "ctrl+right", "enter")
        await user.sees("Edit fair · offer")
        await user.press("escape", "escape")
        await user.sees("What revision 2 changed")


async def test_keys_do_not_reach_the_old_row_while_a_jump_is_on_its_way(store, kb, monkeypatch):
    read, go_on = Window.read, threading.Event()
    async with using(store, "loans") as user:
        await user.press("6", "1")
        await user.find("odd")
        monkeypatch.setattr(Window, "read", lambda *given: go_on.wait(30) and read(*given))
        await user.pilot.press("T", "r")
        go_on.set()
        await user.settled()
        assert user.screen.marked_key == "odd"


async def test_long_work_for_a_page_that_was_left_does_not_take_escape(store, kb, monkeypatch):
    go_on = threading.Event()
    monkeypatch.setattr(
        kbstore.KnowledgeBase,
        "change_report",
        lambda *_, progress, **__: (progress("Checking", 0, 2), go_on.wait(30), progress("Checking", 1, 2)),
    )
    async with using(store, "loans") as user:
        await user.pilot.press("8")
        await user.sees("Esc Stop")
        await user.press("1", "T", "escape")
        assert user.screen.PLACE == "Queue"
        await user.pilot.press("8")
        await user.sees("Esc Stop")
        await user.press("escape")
        go_on.set()


async def test_long_keys_are_whole_where_there_is_room(store):
    rules = "\n".join(
        f"price-{zone}-economy-medium: IF zone = {zone} THEN price = 1" for zone in ("eu", "us")
    )
    store.create("prices", kbstore.parse_base(rules))
    async with using(store, "prices") as user:
        await user.press("6")
        await user.sees("price-us-economy-medium║")


async def test_rows_are_added_copied_moved_and_removed_and_each_is_undone(store, kb):
    first = kb.rules()
    async with using(store, "loans") as user:
        await user.press("6", "a")
        await user.paste("over 65")
        await user.press("tab", "enter")
        await user.sees("A row needs an output")
        await user.paste("senior")
        await user.press("enter", "c")
        await user.press("enter")
        assert [rule.text for rule in kb.rules()[1:3]] == ["IF age > 65 THEN group = senior"] * 2
        await user.press("]")
        assert order(kb).startswith("child r1 grown r2 ")
        await user.press("home", "r", "enter")
        assert (order(kb)[:12], kb.revision) == ("r1 grown r2 ", 5)
        await user.press(*"uuuu")
    assert kb.rules() == first


async def test_a_cell_is_saved_over_a_colleagues_change_only_when_asked_again(store, kb, theirs):
    async with using(store, "loans") as user:
        await user.press("6", "enter", "<", "1", "6")
        theirs.replace("child", "IF age < 18 THEN group = young")
        await user.press("enter")
        await user.sees("Someone changed child")
        await user.press("enter")
    assert kb.rule("child").text == "IF age < 16 THEN group = young"


async def test_a_wide_table_shows_the_columns_of_the_rows_in_view(store):
    text = "\n".join(f"IF question{n:02} = yes THEN answer = a{n}" for n in range(40))
    kb = store.create("wide", kbstore.parse_base(text), deferred=True)
    async with using(store, "wide", size=(120, 24)) as user:
        await user.press("6", "end", "ctrl+right", "left")
        await user.sees("question39", "a39", "unused (i)")
        assert "question30" not in [column.name for column in user.screen.grid.columns]
        await user.press("i", *["left"] * 9, "enter", "n", "o", "enter")
    assert kb.rule("r40").premise_text == "question39 = yes AND question30 = no"


async def test_a_long_table_is_paged_searched_filtered_and_sorted(store):
    text = "\n".join(f'IF size = {n} AND "[/]" = c{n % 3} THEN box = "[b]{n}"' for n in range(1, 701))
    kb = store.create("boxes", kbstore.parse_base(text), deferred=True)
    async with using(store, "boxes") as user:
        await user.press("6", "end")
        await user.sees("row 700 of 700", "[b]700", "[/]", "size")
        assert len(user.screen.grid.page.rows) < 700
        await user.press("right", "f", "c", "2", "enter", "left", "s", "s")
        await user.sees("row 1 of 233", "size: 698")
        await user.press("]", "slash", "6", "8", "enter", "down")
        await user.sees("row 2 of 7", "size: 686")
        await user.press("escape")
        await user.sees("row 686 of 700")
    assert kb.revision == 1
