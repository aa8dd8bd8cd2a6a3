"""Bases, clusters and history."""

import kbstore
from tests.tui.driving import using


async def test_bases_that_are_empty_or_unanalysed_say_so(store, kb):
    late = store.create("late", kb.base(), deferred=True)
    store.create("empty")
    async with using(store, "empty") as user:
        for keys, text in ("a", "no rules yet"), ("2+e", "no clusters yet"), ("3n", "concludes nothing"):
            await user.press(*keys)
            await user.sees(text)
        await user.press("5", "down", "enter")
        await user.sees("not been analysed yet")
        await user.press("ctrl+r")
        await user.sees("conflict")
    assert late.status().lag == 0


async def test_clusters_open_down_to_rules_and_quality_follows_the_cut(store, kb):
    async with using(store, "loans", (160, 50)) as user:
        await user.press("2", "c", "2", "enter")
        await user.sees(kb.tree.quality(2)["words"][:40], str(kb.tree.clusters(2)[0].description))
        assert "silhouette" not in user.text
        await user.press("i")
        await user.sees(
            "2 clusters · as you chose", f"{kb.tree.quality(2)['indices']['silhouette']:.2f}", "██"
        )
        await user.press("plus")
        await user.sees("3 clusters", f"{kb.tree.quality(3)['indices']['silhouette']:.2f}")
        await user.press("m", "end", "up", "up", "enter")
        await user.sees(
            "every condition in any", kb.tree.clusters(3, representative="upper")[0].representative[:40]
        )
        assert not user.screen.clusters.cursor_node.children
        await user.press("home", "right")
        await user.sees(*kb.tree.clusters(3)[0].members, "▲ odd")
        await user.press("down")
        key = user.screen.clusters.cluster.rule.key
        await user.press("e")
        await user.sees(f"Edit {key}")
        await user.press("escape", "v")
        assert user.screen.items.item.rule.key == key
    assert kb.settings.clusters is None


async def test_the_demo_opens_with_a_tip_and_has_a_test_and_a_release_to_show(store):
    async with using(store, None) as user:
        await user.press("d")
        await user.sees("hazardous-neighbour-normal", "Try f to fix")
        await user.press("7")
        await user.sees("Batteries may not fly")
        await user.press("8")
        await user.sees("2026-Q4")


async def test_a_rule_is_found_among_keys_that_end_alike(store):
    rules = "\n".join(f"{key}: IF a = 1 THEN b = {key}" for key in ("xk", "k", "yk"))
    kb = store.create("ends", kbstore.parse_base(f"{rules}\nzk: IF a < 0 AND a > 1 THEN b = k"))
    async with using(store, "ends") as user:
        user.app.go("Queue", "k")
        await user.settled()
        await user.press("d")
    assert [verdict.key for verdict in kb.verdicts()] == ["k"]


async def test_history_shows_differences_and_reverts_only_when_told(store, kb):
    kb.replace("odd", "IF age > 99 THEN offer = none", "Only the oldest")
    async with using(store, "loans") as user:
        await user.press("4")
        await user.sees("Only the oldest", "− IF group = adult AND risk = high", "+ IF age > 99")
        await user.press("down", "r", "enter")
        assert kb.revision == 2
        await user.press("r", "left", "enter")
        await user.sees("What revision 3 changed")
    assert kb.rules() == kb.rules(at=1)
