"""The service follows its store, outlives it, logs, counts, and ends in good order."""

import json
import select
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

import kbstore
from kbstore.cli.running import run
from kbstore.http import decision_log
from kbstore.http.edition import Edition
from tests.http.services import FARES, LOANS, eventually, running


def fare(service, name, **fields):
    code, answer = service.call(f"/bases/{name}/decide", {"facts": {"age": 7}, **fields})
    return (answer["values"]["fare"][0], answer["revision"], answer["release"]) if code == 200 else code


def test_it_follows_edits_releases_renaming_and_deletion(service, store):
    kb = store.create("moving", kbstore.parse_base(FARES), deferred=True)
    eventually(lambda: fare(service, "moving") == (5, 1, None))
    kb.replace("child", "IF age < 18 THEN fare = 6")
    eventually(lambda: fare(service, "moving") == (6, 2, None))
    assert fare(service, "moving", at=1) == (5, 1, None)
    kb.release("first", at=1)
    kb.release("second")
    kb.replace("child", "IF age < 18 THEN fare = 7")
    eventually(lambda: fare(service, "moving", at="newest") == (7, 3, None))
    assert fare(service, "moving") == fare(service, "moving", at="live") == (6, 2, "second")
    assert fare(service, "moving", at=1) == fare(service, "moving", at="first") == (5, 1, "first")
    assert service.ok("/bases/moving?at=first")["revision"] == 1
    kb.releases.make_live("first")
    eventually(lambda: fare(service, "moving") == (5, 1, "first"))
    store.rename("moving", "moved")
    store.create("moving", kbstore.parse_base("IF age < 9 THEN fare = 1"), deferred=True)
    eventually(lambda: (fare(service, "moving"), fare(service, "moved")) == ((1, 1, None), (5, 1, "first")))
    assert fare(service, "moving", at="first") == 404
    store.delete("moved", confirm=True)
    eventually(lambda: fare(service, "moved") == 404)


def test_a_slow_expression_holds_up_no_other_request(service):
    service.decide("slow", {"n": 1})
    with closing(service.connect()) as slow:
        slow.request("POST", "/bases/slow/decide", json.dumps({"facts": {"n": 500_000}}))
        for _ in range(2):
            assert service.decide("slow", {"n": 1})["values"] == {"done": ["yes"]}
            assert fare(service, "fares") == (5, 1, None)
        assert not select.select([slow.sock], [], [], 0)[0]
        assert json.load(slow.getresponse())["values"] == {"done": ["yes"]}


def test_it_outlives_its_database_and_finishes_a_request_on_sigterm(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    with kbstore.open(home / "kbstore.db") as store:
        kb = store.create("fares", kbstore.parse_base(FARES), deferred=True)
        kb.replace("child", "IF age < 18 THEN fare = 6")
    with running(tmp_path, "--db", home / "kbstore.db") as service:
        assert service.ok("/ready") == {"status": "ready"}
        home.rename(tmp_path / "away")
        eventually(lambda: service.call("/ready")[0] == 503)
        assert (fare(service, "fares"), fare(service, "fares", at=1)) == ((6, 2, None), 503)
        assert service.ok("/health") and "kbstore_ready 0" in service.ok("/metrics")
        (tmp_path / "away").rename(home)
        eventually(lambda: service.call("/ready")[0] == 200)
        assert fare(service, "fares", at=1) == (5, 1, None)

        def is_closed():
            try:
                return not service.ok("/health")
            except ConnectionError:
                return True

        def body():
            yield b'{"facts": '
            service.ok("/health")  # By now the worker has this request in hand.
            service.process.terminate()
            eventually(is_closed)
            yield b'{"age": 30}}'

        assert service.ok("/bases/fares/decide", body())["values"] == {"fare": [10]}
        assert service.process.wait(60) == 0
    assert not list(tmp_path.rglob("*.jsonl"))


def counted(service, name, **labels):
    families = text_string_to_metric_families(service.ok("/metrics"))
    samples = [sample for family in families for sample in family.samples]
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def test_workers_share_their_counts_and_log_whole_lines(guarded):
    def send(number):
        return guarded.ok("/bases/fares/batch", {"cases": [{"age": number}] * 100})

    with ThreadPoolExecutor(8) as pool:
        assert {batch["revision"] for batch in pool.map(send, range(40))} == {None}
    guarded.call("/bases/made-up/decide", {"facts": {}})
    guarded.call("/made-up")
    for _ in range(4):
        assert counted(guarded, "kbstore_decisions_total", base="fares") == 4000
        assert counted(guarded, "kbstore_request_seconds_count", route="batch", code="200") == 40
    assert "made-up" not in guarded.ok("/metrics")
    log = guarded.folder / "log" / "fares.jsonl"
    lines = list(map(json.loads, log.read_text().splitlines()))
    logged = sorted((line["facts"]["age"], line["expected"]["fare"]) for line in lines)
    assert logged == [(age, 5 if age < 18 else 10) for age in range(40) for _ in range(100)]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (log, log.parent)] == [0o600, 0o700]
    assert not (guarded.folder / "kbstore.db").exists()


@pytest.fixture
def loan_log(guarded):
    log = guarded.folder / "log" / "loans.jsonl"
    yield log
    log.rmdir() if log.is_dir() else log.unlink()


def test_the_log_loads_as_records_and_replays(guarded, loan_log, tmp_path, capsys):
    loan = {"debts": [{"amount": 50}], "income": 100, "base": 0.15, "signed": "2027-06-01"}
    guarded.decide("loans", loan | {"term": '@"P2D"', "tags": ["loyal", "new"]}, now="2027-01-01")
    guarded.decide("loans", {"signed": "1999-06-01"}, now="1999-01-01")
    with kbstore.open(tmp_path / "kbstore.db") as store:
        kb = store.create("loans", kbstore.parse_base(LOANS), deferred=True)
        kb.cases.add(loan_log, kind="record")
        assert [len(case.expected) for case in kb.cases.list("record")] == [5, 1]
        assert kbstore.run_tests(kb.base(), loan_log).passed
        kb.replace("r1", "IF {sum(debts.amount) / income} > 0.4 THEN rate = {base + 0.3}")
    assert run(["impact", "loans", "--cases", str(loan_log), "--db", store.location]) == 0
    printed = capsys.readouterr()
    assert "0.45" in printed.out and "match no attribute" not in printed.err


def test_the_log_of_a_nested_base_replays(tmp_path):
    base = kbstore.parse_base('ATTRIBUTE age NUMERIC FROM "person.age"\nIF age < 18 THEN fare = 5')
    edition = Edition("a/b", kbstore.Engine(base))
    decision_log.record(tmp_path, edition, [edition.infer({"person": {"age": 7}}, None, None)])
    report = kbstore.run_tests(base, tmp_path / "a%2Fb.jsonl")
    assert base.is_nested and report.passed and report.cases


def test_a_decision_that_cannot_be_logged_is_not_given(guarded, loan_log):
    loan_log.mkdir()
    code, content = guarded.call("/bases/loans/decide", {"facts": {}})
    assert code == 503 and "decision log" in content["error"]
