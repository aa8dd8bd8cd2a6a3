"""A process that starts from a checkpoint goes on exactly as one that never stopped."""

import random

import pytest

import kbstore
from kbstore import example
from kbstore.findings.ranking import Assessor
from kbstore.storage import assessments, snapshots
from kbstore.storage.checkpoints import parts
from tests import workloads
from tests.clusters.random_rules import random_base, random_edit
from tests.formats import bases
from tests.storage.support import sql

TREE = "SELECT node, parent, height, size, rule_key, is_cluster, conditions FROM cluster_nodes"
TREE += " LEFT JOIN representatives USING (base_id, node) ORDER BY node"


@pytest.fixture(autouse=True)
def small_bases_have_checkpoints(monkeypatch):
    monkeypatch.setattr(parts, "LEAST_RULES", 1)


def without_the_record(monkeypatch):
    monkeypatch.setattr(snapshots, "from_text", None)


def saved(place):
    return sql(place, "SELECT part, revision FROM checkpoints ORDER BY part")


@pytest.mark.parametrize("seed", [None, *range(4)])
def test_rules_come_back_as_they_were(seed, tmp_path, monkeypatch):
    base = kbstore.read(example.RULES) if seed is None else bases.random_base(seed)
    with kbstore.open(tmp_path / "s.db") as store:
        store.create("b", base)
    without_the_record(monkeypatch)
    with kbstore.open(tmp_path / "s.db") as store:
        loaded = store.kb("b").base()
    assert (loaded, loaded.usage, list(map(str, loaded))) == (base, base.usage, list(map(str, base)))
    assert list(loaded.attributes) == list(base.attributes)


def test_cold_edits_store_what_warm_ones_do(store, place, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "most_changes", lambda _: 130)
    rng = random.Random(3)
    base = random_base(rng, 70)
    store.create("b", base)
    with kbstore.open(tmp_path / "warm.db") as other:
        warm, renewals = other.create("b", base), set()
        without_the_record(monkeypatch)
        for _ in range(6):
            base = random_edit(rng, base)
            warm.update(base, since=warm.status().revision)
            with kbstore.open(place) as cold:
                cold.kb("b").update(base, since=cold.kb("b").status().revision)
            assert sql(place, TREE) == sql(tmp_path / "warm.db", TREE)
            renewals.add(saved(place)[-1][1])
        assert 1 < len(renewals) < 6
        kept = [kb.queue(all=True, fixes=False) for kb in (store.kb("b"), warm)]
    monkeypatch.undo()
    assert kept[0] == kept[1] and store.doctor() == []


@pytest.fixture
def flat(tmp_path):
    with kbstore.open(place := tmp_path / "flat.db") as store:
        store.create("b", workloads.base("flat", 620))
    return place


def test_an_edit_fetches_few_rows_and_starts_again_if_it_is_overtaken(flat, monkeypatch):
    fetched, fetch, update = [], assessments.fetch, Assessor.update
    monkeypatch.setattr(assessments, "fetch", lambda *given: fetched.append(given[2]) or fetch(*given))

    def overtaken(*given):
        monkeypatch.setattr(Assessor, "update", update)
        assert None not in fetched and sum(map(len, fetched)) < 200
        with kbstore.open(flat) as other:
            other.kb("b").remove("r2")
        given[0].assessments[
            next(key for key in given[1].by_key if not any(key in keys for keys in fetched if keys))
        ]
        pytest.fail("it read rows that were no longer those of its analysis")

    monkeypatch.setattr(Assessor, "update", overtaken)
    with kbstore.open(flat) as store:
        store.kb("b").replace("r1", "IF a1 = v1 AND a2 = v2 AND a3 = v3 THEN class = c1")
        assert store.kb("b").status().lag == 0 and store.doctor() == []
    assert saved(flat) == [("outline", 1), ("rules", 1)]


@pytest.mark.parametrize("damage", ["x'00'", "CAST(replace(arrays, 'r2', 'r3') AS BLOB)"])
def test_a_damaged_checkpoint_is_passed_over_and_replaced(damage, tmp_path):
    with kbstore.open(place := tmp_path / "s.db") as store:
        store.create("b", workloads.base("flat", 20)).remove("r1")
    sql(place, f"UPDATE checkpoints SET arrays = {damage}")
    with kbstore.open(place) as store:
        store.kb("b").remove("r2")
        assert store.doctor() == [] and len(store.kb("b").rules()) == 18
    assert saved(place) == [("outline", 2), ("rules", 2)]


def test_the_doctor_repairs_a_checkpoint_of_other_rules(tmp_path):
    with kbstore.open(place := tmp_path / "s.db") as store:
        expected = store.create("b", workloads.base("flat", 40)).queue(all=True, fixes=False)
        store.create("c", workloads.base("flat", 40, seed=1))
    theirs = "SELECT arrays FROM checkpoints other WHERE base_id = 2 AND other.part = checkpoints.part"
    sql(place, f"UPDATE checkpoints SET arrays = ({theirs})")
    with kbstore.open(place) as store:
        faults = store.doctor(repair=True)
        assert [(fault.base, "checkpoint" in fault.message, fault.repaired) for fault in faults] == [
            ("b", True, True)
        ] * 2
        assert store.doctor() == [] and store.kb("b").queue(all=True, fixes=False) == expected


def test_a_cold_edit_runs_only_the_cases_that_it_affects_while_all_pass(tmp_path, monkeypatch):
    rules = "\n".join(f"IF a = v{n} THEN b = w{n}" for n in range(9))
    with kbstore.open(place := tmp_path / "s.db") as store:
        kb = store.create("b", kbstore.parse_base(rules))
        (file := tmp_path / "tests.csv").write_text("a,b\n" + "".join(f"v{n},w{n}\n" for n in range(9)))
        kb.cases.add(file, "test")
        kb.catch_up()
    run, infer = [], kbstore.Engine.infer
    monkeypatch.setattr(kbstore.Engine, "infer", lambda *a, **k: run.append(a[1]["a"]) or infer(*a, **k))
    edits = ["IF a IN (v0, x) THEN b = w0", "IF a = v0 THEN b = w1", "IF a = v0 THEN b = w0"]
    for text, cases_run, accused in zip(edits, (1, 9, 9), (0, 1, 0), strict=True):
        run.clear()
        with kbstore.open(place) as store:
            store.kb("b").replace("r1", text, accept=True)
            assert len({*run} & {f"v{n}" for n in range(9)}) == cases_run
            assert store.kb("b").count(kind="failing-cases") == accused and store.doctor() == []
