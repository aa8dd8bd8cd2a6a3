"""After any history of edits and restores, assessments equal those of a fresh build."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from kbstore.findings.contradictions import speaks_for_all
from kbstore.findings.ranking import Assessor, excerpt
from kbstore.formats import read
from kbstore.inference import Engine
from kbstore.regions.overlaps import crowding
from kbstore.rules import RuleBase, difference, parse_attribute, parse_base, parse_rule
from kbstore.similarity.neighbourhood import Neighbourhood
from tests import workloads
from tests.findings.faults import plant
from tests.findings.support import assess, numeric_test, premise, reasons, symbolic_test
from tests.support import data_file, stored_lists

SPELLINGS = ["north"] * 9 + ["south"] * 9 + ["North", "nort", "suoth"]


class History:
    def __init__(self, base):
        self.base = base
        self.neighbourhood = Neighbourhood.build(base)
        self.assessor = Assessor.build(base, self.neighbourhood)

    def move_to(self, base):
        before, change = dict(self.assessor.assessments), difference(self.base, base)
        changed = self.assessor.update(base, change, self.neighbourhood.update(base, change))
        self.base = base
        assert changed == {
            key: new for key, new in self.assessor.assessments.items() if new != before.get(key)
        }
        return changed

    def restore(self):
        stored = {
            key: replace(each, evidence=json.loads(json.dumps(each.evidence)))
            for key, each in self.assessor.assessments.items()
        }
        self.neighbourhood = Neighbourhood.restore(self.base, stored_lists(stored, self.base))
        summary = json.loads(json.dumps(self.assessor.summary()))
        tiebreaks = {key: each.tiebreak for key, each in stored.items()}
        self.assessor = Assessor.restore(self.base, self.neighbourhood, stored, summary, tiebreaks)

    def check(self):
        fresh = assess(RuleBase.of(self.base.rules, self.base.attributes.values()))
        assert self.assessor.assessments.keys() == fresh.keys()
        for key, expected in fresh.items():
            assert self.assessor.assessments[key] == expected


def dense(rng):
    conditions = premise(rng, ["a", "b", "n", "tags"])
    return f"IF {conditions} THEN out = {rng.choice('pqr')} WITH priority = {rng.randrange(4)}"


def sparse(rng):
    tests = [f"{name} = v{rng.randrange(4)}" for name in "abc" if rng.random() < 0.93]
    tests.append(f"{rng.choice(['region'] * 20 + ['Region', 'regon'])} = {rng.choice(SPELLINGS)}")
    tests.append(numeric_test(rng, "n", [1, 2, 3] * 9 + [30, 2.5]))
    extra = rng.choice(["", "", "", " AND also = yes", " AND also = no"])
    return f"IF {' AND '.join(tests)} THEN out = {rng.choice('pqr')}{extra}"


def chained(rng):
    if rng.random() < 0.3:
        return f"IF {premise(rng, ['a', 'n', 'c'])} THEN mid = {rng.choice('xxyyz')}"
    if rng.random() < 0.1:
        return f"IF {rng.choice(['b', 'low'])} = x THEN {rng.choice(['c', 'low'])} = {rng.choice('xy')}"
    return f"IF {symbolic_test(rng, 'mid')} AND {premise(rng, ['a', 'b', 'd'])} THEN out = {rng.choice('pq')}"


def repetitive(rng):
    return f"IF a = v{rng.randrange(34)} THEN out = {rng.choice('pqr')}"


POLICIES = ["conflict", "unique", "first", "priority", "preference", "vote", "collect"]


def edit(rng, base, make, step):
    """Mostly one rule; now and then several, a declaration or a new order."""
    roll = rng.random()
    if roll < 0.04:
        return RuleBase.of(rng.sample(base.rules, len(base)), base.attributes.values())
    if roll < 0.1:
        name = rng.choice(base.outputs)
        policy = rng.choice(POLICIES[:4] if name in ("mid", "out") else POLICIES[:2])
        return base.edited(declare=[parse_attribute(f"ATTRIBUTE {name} POLICY {policy}")])
    put, remove = [], []
    for number, key in enumerate(rng.sample(list(base.by_key), rng.choice([1, 1, 1, 3]))):
        action = rng.choice(["add", "replace", "remove"])
        if action == "remove":
            remove.append(key)
        else:
            put.append(parse_rule(f"{key if action == 'replace' else f'new{step}-{number}'}: {make(rng)}"))
    return base.edited(put, remove)


def play(make, seed, steps):
    rng = random.Random(seed)
    policy = POLICIES[seed % 7] if seed % 2 else "conflict"
    declared = f"ATTRIBUTE tags SYMBOLIC MANY\nATTRIBUTE out VALUES (p, q, r) POLICY {policy}\n"
    history = History(parse_base(declared + "\n".join(make(rng) for _ in range(36))))
    for step in range(steps):
        history.move_to(edit(rng, history.base, make, step))
        history.check()
        if rng.random() < 0.15:
            history.restore()


@pytest.fixture(params=["small", "large", "crowded"])
def tier(request, monkeypatch):
    """Lowers the sizes at which a base counts as large or crowded, so that small ones take those paths."""
    if request.param != "small":
        monkeypatch.setattr(excerpt, "_RULES", 16)
    if request.param == "crowded":
        monkeypatch.setattr(crowding, "_CROWD", 6)
        monkeypatch.setattr(crowding, "_CHAINED_RULES", 0)
        monkeypatch.setattr(crowding, "_CHAINED_CROWD", 2)
        monkeypatch.setattr(crowding, "_PAIRS", 0)


@pytest.mark.parametrize(
    ("make", "seed"), [(dense, 3), (dense, 2), (sparse, 0), (chained, 4), (repetitive, 6)]
)
def test_random_edits_equal_a_rebuild(make, seed, tier):
    play(make, seed, steps=10)


@pytest.mark.parametrize("workload", ["flat", "ranges", "chained"])
def test_workloads_stay_exact_and_edits_stay_local(workload):
    rng, history = random.Random(1), History(workloads.base(workload, 650))
    history.restore()
    counts = []
    for key in rng.sample(list(history.base.by_key), 5):
        rule = parse_rule(f"{key}: {workloads.rule_text(rng, workload, layer=3)}")
        counts.append(len(history.move_to(history.base.edited([rule]))))
    history.check()
    assert sorted(counts)[2] < 650 / 3


def test_a_long_history_outlives_the_order_of_the_index():
    rng = random.Random(2)
    history = History(parse_base("\n".join(sparse(rng) for _ in range(60))))
    for _ in range(43):
        keys = rng.sample(list(history.base.by_key), 5)
        history.move_to(history.base.edited([parse_rule(f"{key}: {sparse(rng)}") for key in keys]))
    history.check()


def test_a_base_can_empty_and_fill_again():
    history = History(parse_base("IF a = 1 THEN b = x"))
    for base in (history.base.edited(remove=["r1"]), parse_base("IF a = one THEN b = 2")):
        history.move_to(base)
        history.check()


@pytest.mark.parametrize("name", ["papers/heart_disease.rul", "papers/nursery.rul", "chained/games-fr.txt"])
def test_the_order_of_rules_and_conditions_changes_no_score(name):
    base, rng = plant(read(data_file(name)), seed=3)[0], random.Random(4)
    shuffled = rng.sample(base.rules, len(base))
    assert assess(RuleBase.of(shuffled, base.attributes.values())) == assess(base)
    turned = [replace(rule, conditions=rule.conditions[::-1]) for rule in shuffled]
    scores = {key: each.score for key, each in assess(RuleBase.of(turned, base.attributes.values())).items()}
    assert scores == {key: each.score for key, each in assess(base).items()}


def test_ranking_loads_no_heavy_library():
    script = "import sys, kbstore.findings.ranking; print(*{'scipy', 'sklearn', 'pandas'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        == "\n"
    )


def test_exposure_in_a_table_that_collects_follows_edits():
    rng, words = (
        random.Random(5),
        [f"{a}{b}" for a in ("sun", "rain", "wind", "snow") for b in ("hat", "coat", "boot")],
    )

    def make():
        tests = " AND ".join(
            f'{name} = "{" ".join(rng.sample(words, 2))}"' for name in rng.sample("abcdefghijkl", 2)
        )
        return f'IF {tests} THEN pack = "{" ".join(rng.sample(words[:5], 2))}"'

    history = History(parse_base("ATTRIBUTE pack POLICY collect\n" + "\n".join(make() for _ in range(24))))
    for step in range(12):
        key, gone = rng.sample(list(history.base.by_key), 2)
        history.move_to(history.base.edited([parse_rule(f"{key}: {make()}")], [gone] * (step % 2)))
        history.check()
        if step == 5:
            history.restore()


def test_a_rule_has_the_same_signals_however_many_unrelated_rules_there_are():
    table = "\n".join(map(sparse, [random.Random(6)] * 40))
    others = "".join(f"\nIF part = p{n} THEN shelf = high" for n in range(700))
    small, large = assess(table), assess(table + others)
    assert [each.evidence for each in small.values()] == [large[key].evidence for key in small]


@pytest.mark.parametrize("size", [150, 700])
def test_a_crowd_has_one_error_whose_case_is_a_conflict_at_any_size(size):
    base = workloads.base("flat", size)
    (reason,) = [r for each in assess(base).values() for r in each.reasons if speaks_for_all(r)]
    assert "class" in Engine(base).infer(reason.example).conflicts


def test_a_tie_that_rules_outside_the_excerpt_break_is_not_reported(monkeypatch):
    votes = "".join(f"\nIF a = x THEN out = {value} WITH support = 1" for value in "pq" * 4 + "p")
    for size in range(2, 9):
        monkeypatch.setattr(excerpt, "_RULES", size)
        assert not reasons(assess("ATTRIBUTE out POLICY vote" + votes), "conflict")


def test_a_chain_that_is_longer_than_the_excerpt_invents_no_conflict(monkeypatch):
    monkeypatch.setattr(excerpt, "_RULES", 10)
    links = [f"IF s{n} = {a} THEN s{n + 1} = {b}" for n in range(20) for a, b in ("xy", "yx")]
    assert not reasons(assess("\n".join(links)), "conflict")
