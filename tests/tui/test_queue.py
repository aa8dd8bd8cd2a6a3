import kbstore
import kbstore_tui.queue.items
import kbstore_tui.queue.window
from tests.support import data_file
from tests.tui.driving import using


def standing(kb):
    return {verdict.key: verdict.verdict for verdict in kb.verdicts() if not verdict.undone_at}


async def test_a_verdict_on_heart_disease_is_there_after_a_restart(store):
    first = store.import_file(data_file("papers/heart_disease.rul"), "heart").queue()[0].rule.key
    async with using(store, "heart", (80, 24)) as user:
        await user.sees(f"─ {first} ─", "This rule", "% alike")
        await user.pilot.press("a", "q")
    with kbstore.open("store.db") as again:
        assert standing(again.kb("heart")) == {first: "accept"}
        async with using(again, "heart") as user:
            assert user.screen.items.item.rule.key != first
            await user.press("s", "down", "down", "down", "enter")
            await user.sees(f"─ {first} ─", "Accepted by tester")
            await user.press("o")
        assert standing(again.kb("heart")) == {}


async def test_quick_keys_judge_one_rule_each_and_can_all_be_undone(store, kb):
    keys, rules = [item.rule.key for item in kb.queue()], kb.rules()
    async with using(store, "loans") as user:
        await user.pilot.press("d", "d", "x", "r", "enter")
        await user.settled()
        assert standing(kb) == dict(zip(keys, ["defer", "defer", "explore", "retire"], strict=False))
        assert keys[3] not in kb.base().by_key
        await user.press("u", "u", "u", "u")
        assert user.screen.items.item.rule.key == keys[0]
    assert (standing(kb), kb.rules()) == ({}, rules)


async def test_a_note_survives_escape_and_is_stored_with_its_verdict(store, kb):
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("n")
        await user.paste("ask [/] legal")
        await user.press("escape", "enter", "down", "down", "enter")
    assert [(v.key, v.verdict, v.note) for v in kb.verdicts()] == [("odd", "defer", "ask [/] legal")]


async def test_a_fix_is_applied_and_undone(store, kb):
    key = next(item.rule.key for item in kb.queue() if item.rule.key in ("fair", "twin") and item.fix)
    async with using(store, "loans") as user:
        await user.find(key)
        await user.press("f", "enter")
        assert key not in kb.base().by_key
        await user.press("u")
    assert kb.rules() == kb.rules(at=1)


async def test_search_and_filters_narrow_the_list_and_judge_nothing(store, kb):
    async with using(store, "loans") as user:

        def listed():
            return {item.rule.key for item in user.screen.items.window.items}

        await user.press("slash", *"dard", "enter")
        assert listed() == {"fair", "twin"}
        await user.press("escape", "w", *["down"] * (1 + list(kb.reason_kinds()).index("conflict")), "enter")
        assert listed() == {"deny", "odd"}
        await user.press("escape", "s", "end", "enter")
        assert listed() == set(kb.base().by_key)
    assert not kb.verdicts()


async def test_a_long_list_is_read_a_window_at_a_time(store, monkeypatch):
    monkeypatch.setattr(kbstore_tui.queue.window, "SIZE", 8)
    monkeypatch.setattr(kbstore_tui.queue.window, "MARGIN", 2)
    kb = store.create(
        "long", kbstore.parse_base("\n".join(f"IF n = v{n} THEN m = {n % 2}" for n in range(40)))
    )
    keys = [item.rule.key for item in kb.queue(all=True)]
    async with using(store, "long") as user:
        await user.press("s", "end", "enter", *["down"] * 10)
        assert user.screen.items.item.rule.key == keys[10]
        await user.press("end", "up", "a")
        assert user.screen.items.option_count <= 8
    assert standing(kb) == {keys[-2]: "accept"}


async def test_another_reviewers_work_appears_and_a_late_key_hits_no_unseen_rule(
    store, kb, theirs, monkeypatch
):
    monkeypatch.setattr(kbstore_tui.queue.items, "GLANCE_SECONDS", 3600)
    first, total = kb.queue()[0].rule.key, kb.status().flagged
    async with using(store, "loans") as user:
        theirs.review(first, "defer")
        await user.sees(f"1 of {total} reviewed")
        await user.press("d")
        assert standing(kb).keys() == {first}
        theirs.add("copy: IF age < 18 THEN group = minor")
        await user.until(lambda: user.screen.items.window.index("copy") is not None)


async def test_a_like_rule_is_edited_and_a_rules_history_is_shown(store, kb):
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("E", "enter")
        await user.sees("Edit deny")
        await user.paste(" AND review = yes")
        await user.press("ctrl+s")
        await user.find("deny")
        await user.press("h")
        await user.sees("Revisions of deny", "deny changed")
        await user.press("1", "4")
        await user.sees("━ Revisions ━")
    assert kb.rule("deny").conclusion_text == "offer = none AND review = yes"


async def test_a_conflict_opens_as_a_session(store, kb):
    async with using(store, "loans") as user:
        await user.find("odd")
        await user.press("t")
        await user.sees("✖ 1 conflict", "by deny", "by odd")
        await user.press("escape")
        await user.sees("To review")
    assert "offer" in kb.sessions.resume(1).result.conflicts


async def test_the_fix_of_an_item_in_a_large_base_is_tried_when_it_is_shown(store, kb, monkeypatch):
    key = next(item.rule.key for item in kb.queue() if item.rule.key in ("fair", "twin") and item.fix)
    monkeypatch.setattr("kbstore.api.reviewing._QUICK_TO_LOAD", 1)
    async with using(store, "loans") as user:
        await user.find(key)
        await user.press("f", "enter")
    assert key not in kb.base().by_key


async def test_a_long_expression_is_shortened_and_z_shows_it_whole(store):
    long = "{if order != null and order.customer != null then order.customer.region else fallback_of_last_resort}"
    rules = f"""
        one: IF {long} = north AND {{size * 2}} > 4 THEN desk = "{{{"kept " * 17}}}"
        two: IF {long} = north AND {{size * 2}} > 4 THEN desk = other
    """
    store.create("orders", kbstore.parse_base(rules))
    async with using(store, "orders", (200, 40)) as user:
        await user.find("one")
        await user.sees("{… fallback_of_last_resort …} = north", "{size * 2} > 4", "kept " * 17, "% alike")
        assert "order != null" not in user.text
        await user.press("T")
        await user.sees("Key", "{… fallback_of_last_resort …}: north")
        await user.press("escape")
        await user.sees("% alike")
        await user.press("z")
        await user.sees("{if order != null")
