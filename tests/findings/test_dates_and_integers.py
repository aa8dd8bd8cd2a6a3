"""The logic checks over dates, whole numbers and required facts, against every case of a small domain."""

import json
import random
from datetime import date, timedelta
from itertools import product

import pandas as pd
import pytest

import kbstore
from kbstore import Engine, parse_base
from kbstore.regions.gaps import find_gaps
from kbstore.review.unstored import of_rules
from tests.storage.support import ranking

DAYS = [date(2024, 2, 26) + timedelta(n) for n in range(7)]
DOMAINS = {"d": DAYS, "n": list(range(7))}
"""Rules name none of the outer values, which so stand for all beyond."""


def random_test(rng, name):
    low, high = sorted(rng.sample(DOMAINS[name][1:-1], 2))
    span = rng.choice([f"[{low}..{high}]", f"({low}..{high}]", f"[{low}..{high})"])
    forms = [f"{sign} {rng.choice([low, high])}" for sign in ("<", "<=", ">", ">=", "=", "!=")]
    forms += [f"IN {span}", f"NOT IN {span}", f"> {low} AND {name} < {high}", f"IN ({low}, {high})"]
    return f"{name} {rng.choice(forms)}" + " OR MISSING" * (rng.random() < 0.2)


def random_rule(rng):
    premise = " AND ".join(
        random_test(rng, name) for name in rng.sample("dn", rng.choice([0, 1, 1, 1, 2, 2]))
    )
    return f"IF {premise or 'TRUE'} THEN y = {rng.choice('ab')}"


def random_base(seed, policy, rules=5):
    rng = random.Random(seed)
    lines = [
        "ATTRIBUTE d DATE",
        f"ATTRIBUTE n INTEGER {'REQUIRED' * (seed % 2)}",
        f"ATTRIBUTE y POLICY {policy}",
    ]
    return parse_base("\n".join(lines + [random_rule(rng) for _ in range(rng.randint(2, rules))]))


def every_case(base):
    days, numbers = [*DAYS, None], DOMAINS["n"] + [None] * (not base.required)
    return [{"d": day, "n": number} for day, number in product(days, numbers)]


def firing(base):
    """For each rule, the numbers of the cases on which it fires."""
    fired = [Engine(base).infer(case).fired for case in every_case(base)]
    return {key: {n for n, keys in enumerate(fired) if key in keys} for key in base.by_key}


def flagged(items, *kinds):
    return {item.rule.key for item in items for reason in item.reasons if reason.kind in kinds}


@pytest.mark.parametrize("seed", range(40))
def test_conflicts_and_redundancy_are_exact(seed):
    base = random_base(seed, "conflict")
    engine, cases, items = Engine(base), firing(base), kbstore.check(base)
    assert bool(flagged(items, "conflict")) == any(engine.infer(case).conflicts for case in every_case(base))
    for reason in (reason for item in items for reason in item.reasons if reason.kind == "conflict"):
        assert engine.infer(json.loads(json.dumps(reason.example))).conflicts
    assert flagged(items, "unsatisfiable") == {key for key in cases if not cases[key]}
    if not base.required:
        assert flagged(items, "subsumed", "duplicate") == {
            one.key
            for one, other in product(base, base)
            if one is not other
            and one.conclusions == other.conclusions
            and set() < cases[one.key] <= cases[other.key]
        }


@pytest.mark.parametrize("seed", range(80))
def test_shadowing_is_exact(seed):
    base = random_base(seed, "first", 7)
    expected, taken = set(), set()
    for key, cases in firing(base).items():
        expected |= {key} if cases and cases <= taken else set()
        taken |= cases
    assert flagged(of_rules(base), "shadowed") == expected


@pytest.mark.parametrize("seed", range(60))
def test_gaps_are_exact_and_batches_agree(seed):
    base = random_base(seed, "first", 4)
    engine, cases = Engine(base), every_case(base)
    regions = [region for gaps in find_gaps(base) for region in gaps.all_regions()]
    optional = {test.attribute for rule in base for test in rule.conditions if test.missing}
    table = engine.infer_many(pd.DataFrame(cases))
    assert list(table["y_status"]) == [engine.infer(case).status["y"] for case in cases]
    for case in cases:
        known = {name: [] if value is None else [value] for name, value in case.items()}
        if all(known[name] or name in optional for name in known):
            inside = sum(all(test.holds(known[test.attribute]) for test in r.conditions) for r in regions)
            assert inside == ("y" not in engine.infer(case))
    assert not any("y" in engine.infer(region.example) for region in regions)


def test_one_day_of_overlap_and_one_of_gap_are_found():
    base = parse_base("""
        IF signed <= 2024-02-28 THEN rate = 1
        IF signed IN [2024-03-01..2024-06-30] THEN rate = 2
        IF signed >= 2024-06-30 THEN rate = 3
    """)
    examples = [r.example for item in kbstore.check(base) for r in item.reasons if r.kind == "conflict"]
    assert examples == [{"signed": "2024-06-30"}] * 2
    [gaps] = find_gaps(base)
    assert gaps.to_json()["regions"] == [
        {"conditions": "signed = 2024-02-29", "count": 1, "example": {"signed": "2024-02-29"}}
    ]


def test_a_mistyped_year_is_found_and_a_sentinel_is_not(store):
    ends = ["2026-01-31", "2026-02-28", "2062-03-31", "2026-04-30", "9999-12-31"]
    kb = store.create(
        "b", parse_base("\n".join(f"IF k = {n} AND d <= {e} THEN y = {n}" for n, e in enumerate(ends)))
    )
    [item] = kb.queue(kind="date")
    kb.fix(item, kind="date")
    assert kb.rule("r3").premise_text == "k = 2 AND d <= 2026-03-31"


@pytest.mark.parametrize("seed", range(2))
def test_a_maintained_queue_equals_a_fresh_one(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(kbstore.KnowledgeBase, "_tried", lambda _, items: items)  # Trying each fix is slow.
    rng = random.Random(seed)
    changes = [
        "n INTEGER",
        "n NUMERIC",
        "n INTEGER REQUIRED",
        "d DATE REQUIRED",
        "d DATE",
        "y POLICY first",
        "z REQUIRED",
    ]
    with kbstore.open(tmp_path / "store.db") as store:
        kb = store.create(
            "edited", parse_base("\n".join(["ATTRIBUTE n INTEGER", *(random_rule(rng) for _ in range(25))]))
        )
        for step in range(8):
            if step % 4 == 3:
                kb.declare(rng.choice([change for change in changes if seed or "NUMERIC" not in change]))
            else:
                kb.replace(rng.choice(kb.rules()).key, random_rule(rng))
            assert ranking(kb) == ranking(store.create(f"fresh{step}", kb.base()))
        assert store.doctor() == []


def test_a_conflict_among_many_facts_shows_the_day_that_two_periods_share():
    alike = " AND ".join(f"{name} > 1" for name in "abcdef")
    base = parse_base(
        f"IF {alike} AND signed <= 2027-05-31 THEN rate = 1\nIF {alike} AND signed >= 2027-05-31 THEN rate = 2"
    )
    said = [r.message for item in kbstore.check(base) for r in item.reasons if r.kind == "conflict"]
    assert len(said) == 2 and all("signed = 2027-05-31" in message for message in said)
