import random
import threading

import pytest

import kbstore
from kbstore import InputError, parse_base
from kbstore.analysis.detectors import detect
from kbstore.maintenance.analysis import Analysis
from tests import workloads
from tests.storage.support import duplicate, loans, ranking, sql, wait_until


def random_rule(rng):
    tests = {
        "colour": rng.choice(
            ["= red", "= green", "= gren", "= Red", "IN (red, blue)", "!= blue", "IS MISSING"]
        ),
        "size": rng.choice([f"> {rng.randint(0, 9)}", f"<= {rng.randint(0, 9)}", "= 5", "= 500"]),
        "code": rng.choice(["= 1", "= 2", "= 2.0", "= 3"] * 4 + ["= other"]),
        "shape": rng.choice(["= round", "= square"]),
        "grade": rng.choice(["= a", "= b"]),
    }
    chosen = rng.sample(sorted(tests), rng.randint(1, 3))
    output = "price" if "grade" in chosen else rng.choice(["price", "price", "grade"])
    return (
        f"IF {' AND '.join(f'{name} {tests[name]}' for name in chosen)} THEN {output} = {rng.choice('abc')}"
    )


def random_step(rng, kb):
    keys = [rule.key for rule in kb.rules()]
    match rng.choice(
        ["add", "add", "replace", "replace", "remove", "several", "revert", "declare", "shuffle", "preview"]
    ):
        case "replace" if keys:
            kb.replace(rng.choice(keys), random_rule(rng))
        case "remove" if keys:
            kb.remove(rng.choice(keys))
        case "several" if keys:
            with kb.edit() as edit:
                edit.remove(rng.choice(keys))
                edit.add(random_rule(rng))
                edit.add(random_rule(rng))
        case "revert":
            kb.revert(rng.randint(1, kb.revision))
        case "declare":
            kb.declare(f"price POLICY {rng.choice(['first', 'collect', 'conflict'])}")
        case "shuffle":
            kb.update(kb.base().arranged(rng.sample(keys, len(keys))))
        case "preview":
            edit = kb.edit()
            edit.add(random_rule(rng))
            edit.preview()
        case _:
            kb.add(random_rule(rng))


@pytest.mark.parametrize("seed", range(3))
def test_any_history_of_edits_by_several_users_equals_a_fresh_import(store, place, tmp_path, seed):
    rng = random.Random(seed)
    store.create("edited", parse_base("\n".join(random_rule(rng) for _ in range(seed * 20))))
    history = {}
    with kbstore.open(place) as other, kbstore.open(tmp_path / "fresh.db") as fresh:
        for step in range(30):
            with kbstore.open(place) as cold:
                kb = rng.choice([store, store, other, cold]).kb("edited")
                random_step(rng, kb)
                history[kb.revision] = [str(rule) for rule in kb.rules()]
                assert store.kb("edited").base() == kb.base()
                fixes = step % 15 == 14  # Trying them takes five times as long as all the rest.
                assert ranking(kb, fixes) == ranking(fresh.create(str(step), kb.base()), fixes)
    with kbstore.open(place) as cold:
        assert cold.doctor() == []
        for revision in rng.sample(sorted(history), len(history)):
            assert [str(rule) for rule in cold.kb("edited").rules(at=revision)] == history[revision]


def test_an_edit_reports_its_cluster_and_findings_as_its_preview_did(store):
    kb = loans(store)
    edit = kb.edit()
    edit.add("IF age < 18 THEN offer = premium")
    before, preview = ranking(kb), edit.preview()
    assert (ranking(kb), kb.revision) == (before, 1)
    report = edit.commit()
    assert ("r7", "conflict") in [(key, reason.kind) for key, reason in report.opened]
    assert (report.opened, report.closed) == (preview.opened, preview.closed)
    assert "r7" in kb.tree.node(report.clusters["r7"]).members


def test_an_edit_writes_few_rows(store, place):
    kb = store.create("flat", workloads.base("flat", 1500))
    tables = "assessments", "neighbours", "findings", "cluster_nodes", "representatives"

    def rows():
        return {row for table in tables for row in sql(place, f"SELECT '{table}', * FROM {table}")}

    before, clusters = rows(), {cluster.id for cluster in kb.tree.clusters()}
    kb.replace("r700", workloads.rule_text(random.Random(5)))
    assert 0 < len(rows() - before) < len(before) / 10
    assert len(clusters & {cluster.id for cluster in kb.tree.clusters()}) >= len(clusters) - 1


def test_the_tree_can_be_browsed_down_to_every_rule(store):
    kb = loans(store)
    pending, leaves = kb.tree.clusters(), []
    for cluster in pending:
        pending += kb.tree.children(cluster.id)
        leaves += [cluster.rule] if cluster.rule else []
    assert sorted(leaves, key=str) == kb.rules()
    assert sum(cluster.flagged for cluster in kb.tree.clusters(2)) == kb.status().flagged
    assert kb.tree.quality(2)["clusters"] == 2


def test_settings_are_saved_with_the_base_and_kept_up(store, place):
    kb = store.create("flat", workloads.base("flat", 60))
    with pytest.raises(InputError, match="choose from"):
        kb.configure(linkage="nearest")
    kb.configure(linkage="complete", clusters=4, detector="cof", share=0.1)
    with kbstore.open(place) as cold:
        kb = cold.kb("flat")
        kb.remove("r1")
        assert (kb.settings.linkage, len(kb.tree.clusters()), kb.count(kind="cof")) == ("complete", 4, 6)
        assert cold.doctor() == []


def test_a_stored_detector_flags_no_more_than_its_share(store):
    kb = store.create("flat", workloads.base("flat", 60))
    assert len(detect(kb.base(), "rwdt", kb.settings).outliers) > 30
    kb.configure(detector="rwdt")
    assert kb.count(kind="rwdt") == 3


def test_the_doctor_says_when_a_base_has_outgrown_its_settings(store, monkeypatch):
    kb = loans(store)
    kb.configure(linkage="representatives")
    monkeypatch.setattr("kbstore.analysis.linkages.by_representatives.LIMIT", 6)
    kb.add("IF age = 1 THEN offer = none")
    assert ["keep its analysis behind" in fault.message for fault in store.doctor()] == [True]
    kb.configure(linkage="average")
    assert (kb.status().lag, store.doctor()) == (0, [])


def test_a_long_analysis_holds_no_lock_and_is_not_lost(store, place):
    kb = loans(store)
    with kbstore.open(place) as other:
        added = []
        kb.rebuild(lambda *_: added or added.append(other.kb("loans").add("IF age = 1 THEN offer = none")))
    assert (kb.status().analysed, store.doctor()) == (2, [])


def test_a_deferred_base_lags_until_a_worker_comes(store):
    kb = loans(store, deferred=True)
    assert (kb.status().lag, kb.queue()) == (1, [])
    assert kb.engine().infer({"age": 3})["offer"] == "none"
    assert store.work(once=True)
    kb.remove(duplicate(kb).rule)
    assert kb.status().lag == 1
    assert len(kb.queue(all=True)) == 5
    kb.configure(deferred=False)
    assert kb.status().lag == 0


def test_workers_follow_edits_and_outlast_a_failing_base(store, place, monkeypatch, caplog):
    store.create("broken", parse_base("IF a = x THEN b = y"), deferred=True)
    kb = loans(store, deferred=True)
    build = Analysis.build
    monkeypatch.setattr(Analysis, "build", lambda base, *rest: build(base, *rest) if len(base) > 1 else 1 / 0)
    stop = threading.Event()
    # On Postgres the interval is too long to matter, so only a notification can wake them in time.
    interval = 600 if place.startswith("postgres") else 0.05
    with kbstore.open(place) as first, kbstore.open(place) as second:
        workers = [
            threading.Thread(target=s.work, args=[stop], kwargs={"interval": interval})
            for s in (first, second)
        ]
        for worker in workers:
            worker.start()
        try:
            for age in range(3):
                kb.add(f"IF age = {age} THEN offer = none")
                wait_until(lambda: kb.status().lag == 0)
        finally:
            stop.set()
            for worker in workers:
                worker.join()
    assert "broken: division by zero" in caplog.text
    assert store.doctor("loans") == []


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE assessments SET score = 0.123",
        "DELETE FROM findings",
        "DELETE FROM neighbours WHERE rule_key = 'r1'",
        "DELETE FROM cluster_nodes WHERE rule_key = 'r2'",
        "UPDATE representatives SET conditions = 'age = 1'",
    ],
)
def test_the_doctor_finds_and_repairs_damaged_analysis(store, place, damage):
    before = ranking(loans(store))
    sql(place, damage)
    assert [(fault.derived, fault.repaired) for fault in store.doctor()] == [(True, False)]
    assert [fault.repaired for fault in store.doctor(repair=True)] == [True]
    assert (store.doctor(), ranking(store.kb("loans"))) == ([], before)


def test_lost_rows_give_a_message_and_no_crash(store, place):
    loans(store)
    sql(place, "DELETE FROM assessments WHERE rule_key = 'r2'")
    with kbstore.open(place) as cold, pytest.raises(kbstore.StoreError, match="doctor --repair"):
        cold.kb("loans").tree.quality()
    sql(place, "DELETE FROM attributes WHERE name = 'age'")
    assert [fault.message for fault in store.doctor()] == ["its attribute 'age' is missing"]


def test_the_doctor_reports_rules_changed_behind_its_back(store, place):
    loans(store)
    sql(place, "UPDATE rule_versions SET text = 'IF age < 17 THEN offer = none' WHERE rule_key = 'r4'")
    assert "r4 was changed outside kbstore" in store.doctor(repair=True)[0].message


def test_the_quality_of_a_cut_follows_an_edit(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:
        kb = store.create("b", parse_base("".join(f"IF a = v{n} THEN c = x\n" for n in range(20))))
        assert kb.tree.quality()["measured"] == 20
        kb.remove("r1")
        assert kb.tree.quality()["measured"] == 19
