"""Known cases point at the rules that fail them, and suggest repairs."""

import random
from itertools import product

import pytest

import kbstore
from kbstore.cases import spectrum
from kbstore.maintenance.analysis import Analysis
from kbstore.settings import Settings
from tests.findings.support import premise

KIND = "failing-cases"
FARES = "adult: IF age > 18 THEN fare = 10\nchild: IF age < 18 THEN fare = 5"
COLOURS, SIZES = ("red", "green", "blue", "black"), ("small", "medium", "large")


@pytest.fixture
def store(tmp_path):
    with kbstore.open(tmp_path / "store.db") as opened:
        yield opened


def made(store, text, cases=(), kind="test", **options):
    kb = store.create("base", kbstore.parse_base(text), **options)
    if cases:
        kb.cases.add(cases, kind)
    return kb


def accused(kb):
    items = kb.queue(all=True)
    return {i.rule.key: r for i in items for r in i.reasons if r.kind == KIND and r.severity != "info"}


def grid(wrong="", extra=""):
    return "\n".join(
        f"{c}-{s}: IF colour = {c} AND size = {s} THEN box = "
        + (f"bag {extra}" if f"{c}-{s}" == wrong else "crate" if s != "small" else "bag")
        for c, s in product(COLOURS, SIZES)
    )


def boxes(count, noise=0.05):
    rng = random.Random(count)
    drawn = [(rng.choice(COLOURS), rng.choice(SIZES), rng.random() < noise) for _ in range(count)]
    return [
        {"colour": c, "size": s, "box": "bag" if (s == "small") != slip else "crate"} for c, s, slip in drawn
    ]


@pytest.mark.parametrize(
    ("text", "cases", "key", "repaired"),
    [
        (FARES, [{"age": 18, "fare": 10}, {"age": 3, "fare": 5}], "adult", "IF age >= 18 THEN fare = 10"),
        (FARES, [{"age": 30, "fare": 12}, {"age": 3, "fare": 5}], "adult", "IF age > 18 THEN fare = 12"),
        (
            "adult: IF age >= 16 THEN fare = 10\nchild: IF age < 18 THEN fare = 5",
            [{"age": 17, "fare": 5}, {"age": 30, "fare": 10}],
            "adult",
            "IF age >= 18 THEN fare = 10",
        ),
        (
            "a: IF day = sunday THEN open = no\nb: IF day = sunday AND season = summer THEN open = yes",
            [{"day": "sunday", "season": s, "open": o} for s, o in (("summer", "yes"), ("winter", "no"))],
            "a",
            "IF day = sunday AND season != summer THEN open = no",
        ),
        (
            "a: IF zone = eurpe THEN days = 3\nb: IF zone = world THEN days = 9",
            [{"zone": "europe", "days": 3}],
            "a",
            "IF zone = europe THEN days = 3",
        ),
        (
            "pl: IF land = pl THEN zone = world\nde: IF land = de THEN zone = near\n"
            "us: IF land = us THEN zone = world\n"
            "near: IF zone = near THEN days = 3\nworld: IF zone = world THEN days = 9",
            [{"land": "pl", "days": 3}, {"land": "de", "days": 3}, {"land": "us", "days": 9}],
            "pl",
            "IF land = pl THEN zone = near",
        ),
    ],
)
def test_a_failing_test_accuses_its_rule_and_the_fix_mends_it(store, text, cases, key, repaired):
    kb = made(store, text, cases)
    assert list(accused(kb)) == [key] and kb.queue()[0].rule.key == key
    assert "In test 1, " in accused(kb)[key].message
    assert [(r.rule.key, r.replacement) for r in kbstore.suggest_repairs(kb.test())] == [(key, repaired)]
    kb.fix(key, kind=KIND)
    assert kb.base().rule(key).text == repaired
    assert kb.test().passed and not accused(kb)


def test_no_repair_breaks_a_passing_test(store):
    kb = made(store, FARES, [{"age": 30, "fare": 12}, {"age": 31, "fare": 12}, {"age": 40, "fare": 10}])
    assert accused(kb)["adult"].fix is None


def test_a_rule_that_lost_is_not_to_blame(store):
    text = "ATTRIBUTE x POLICY first\nwon: IF a = 1 THEN x = p\nlost: IF b = 1 THEN x = q"
    kb = made(store, text, [{"a": 1, "b": 1, "x": "r"}])
    assert [item.rule.key for item in kb.queue(all=True, kind=KIND)] == ["won"]


def test_noisy_records_accuse_only_the_wrong_rule(store):
    kb = made(store, grid("red-large"), boxes(600), "record")
    assert list(accused(kb)) == ["red-large"]
    kb.fix("red-large", kind=KIND)
    assert kb.base().rule("red-large").conclusions[0].value == "crate" and not accused(kb)


@pytest.mark.parametrize(
    ("text", "records"),
    [
        (grid(), boxes(600, noise=0.3)),
        (grid(), [{"colour": "red", "size": "large", "box": "bag"}] * 2),
        (grid("red-large", "WITH confidence = 0.05"), boxes(300)),
    ],
)
def test_noise_few_records_and_admitted_errors_accuse_nobody(store, text, records):
    assert not accused(made(store, text, records, "record"))


def test_the_worker_follows_the_cases(store):
    kb = made(store, FARES, deferred=True)
    store.work(once=True)
    before = kb.queue(all=True)
    added = kb.cases.add({"age": 18, "fare": 10})
    assert kb.status().cases_behind and not accused(kb)
    store.work(once=True)
    assert not kb.status().cases_behind and list(accused(kb)) == ["adult"]
    kb.cases.remove(added)
    assert store.doctor() == []
    store.work(once=True)
    assert kb.queue(all=True) == before


def test_an_edit_runs_only_the_cases_that_it_can_affect(store, monkeypatch):
    records = boxes(300, noise=0)
    kb = made(store, grid(), records, "record")
    kb.queue()
    ran, trace = [], spectrum.trace
    monkeypatch.setattr(spectrum, "trace", lambda engine, case: ran.append(case) or trace(engine, case))
    kb.replace("red-large", "IF colour = red AND size = large THEN box = bag")
    assert len(ran) == sum((r["colour"], r["size"]) == ("red", "large") for r in records)


@pytest.mark.parametrize("policy", ["conflict", "first", "collect", "vote"])
def test_a_maintained_queue_equals_a_fresh_one(tmp_path, policy):
    rng, path = random.Random(policy), tmp_path / "store.db"

    def rule():
        names, output = rng.choice([(["a", "b", "n"], "m"), (["a", "m", "n"], "out")])
        return f"IF {premise(rng, names)} THEN {output} = {rng.choice('xyz')}"

    def case():
        facts = {"a": rng.choice("xyz"), "b": rng.choice("xyz"), "n": rng.randint(0, 4)}
        return facts | {name: rng.choice("xxxy") for name in rng.choice([["out"], ["m"], ["m", "out"]])}

    lines = [f"ATTRIBUTE {name} POLICY {policy}" for name in ("m", "out")]
    lines += ["IF a = x AND b = x AND n > 9 THEN m = x", "IF a = x AND m = x AND n > 9 THEN out = x"]
    with kbstore.open(path) as store, kbstore.open(path) as other:
        made(store, "\n".join([*lines, *(f"r{n}: {rule()}" for n in range(10))]), [case() for _ in range(15)])
        store.kb("base").cases.add([case() for _ in range(80)], "record")
        seen = set()
        for _ in range(14):
            with kbstore.open(path) as cold:
                kb = rng.choice([store, store, store, other, cold]).kb("base")
                if rng.random() < 0.3:
                    kb.cases.remove(rng.choice(kb.cases.list()))
                    kb.cases.add(case())
                edit = kb.edit(accept=True)
                edit.replace(f"r{rng.randrange(10)}", rule())
                edit.preview() if rng.random() < 0.2 else edit.commit()
                kb.catch_up()
                fresh = Analysis.build(kb.base(), Settings(), cases=kb.cases.load()).assessments
                assert sorted(kb.scores()) == sorted(each.score for each in fresh.values())
                assert cold.doctor() == []
                seen |= {
                    reason.message
                    for each in fresh.values()
                    for reason in each.reasons
                    if reason.kind == KIND
                }
        kb = store.kb("base")
        assert len(seen) > 5 and kb.queue(all=True)


def test_a_comparison_counts_the_stored_records(store):
    records = boxes(100)
    kb = made(store, grid(), records, "record")
    found = kbstore.compare(kb, kbstore.parse_base(grid("red-large")))
    inside = sum((r["colour"], r["size"]) == ("red", "large") for r in records)
    assert (found.records, [change.records for change in found.changes]) == (100, [inside])


def test_undecided_records_move_a_threshold(store):
    rng = random.Random(0)
    ages = [rng.randint(0, 90) for _ in range(400)]
    records = [{"age": age, "fare": 10 if (age >= 18) != (rng.random() < 0.05) else 5} for age in ages]
    kb = made(store, FARES.replace("> 18", ">= 50"), records, "record")
    assert {key: r.fix.replacement for key, r in accused(kb).items()} == {
        "adult": "IF age >= 18 THEN fare = 10"
    }
