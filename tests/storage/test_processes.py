"""Several processes on one store, and processes that are killed."""

import random
import threading
import time
from contextlib import ExitStack

import pytest

import kbstore
from tests import workloads
from tests.storage.support import loans, program, ranking, sql, wait_until

WRITER = """
    kb = kbstore.open(sys.argv[1]).kb(sys.argv[2])
    for number in range(int(sys.argv[4])):
        with kb.edit() as edit:
            edit.add(f"IF writer = {sys.argv[3]} AND step = {number} THEN half = first")
            edit.add(f"IF writer = {sys.argv[3]} AND step = {number} THEN other = second")
        print(*(rule.key for rule in edit.report.changes.added))
"""


def test_writers_queue_up_and_lose_nothing(store, place):
    kb = loans(store)
    with ExitStack() as stack:
        writers = [stack.enter_context(program(WRITER, place, "loans", name, "8")) for name in "abc"]
        keys = [key for writer in writers for key in writer.communicate()[0].split()]
    assert len(set(keys)) == 48
    assert set(keys) < set(kb.base().by_key)
    assert (kb.revision, kb.status().lag, store.doctor()) == (25, 0, [])


def test_threads_share_one_knowledge_base(store):
    kb = loans(store)

    def work(name):
        for step in range(5):
            kb.review(kb.add(f"IF writer = {name} AND step = {step} THEN offer = none"), "defer")
            kb.engine(), kb.queue(5), kb.tree.clusters()

    threads = [threading.Thread(target=work, args=[name]) for name in "abcd"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(kb.rules()), len(kb.verdicts()), store.doctor()) == (26, 20, [])


def test_the_first_writes_of_several_processes_make_one_schema(place):
    with ExitStack() as stack:
        makers = [
            stack.enter_context(
                program("kbstore.open(sys.argv[1]).create(sys.argv[2], deferred=True)", place, n)
            )
            for n in "abcd"
        ]
        assert [maker.wait() for maker in makers] == [0] * 4
    assert sorted(sql(place, "SELECT name FROM bases")) == [("a",), ("b",), ("c",), ("d",)]


def test_killing_a_writer_loses_no_acknowledged_edit_and_leaves_no_half(store, place):
    kb, rng, acknowledged = loans(store), random.Random(6), []
    for name in "abc":
        with program(WRITER, place, "loans", name, "1000") as writer:
            acknowledged += writer.stdout.readline().split()
            time.sleep(rng.uniform(0, 0.1))
            writer.kill()
            acknowledged += writer.stdout.read().split()
    assert acknowledged and set(acknowledged) < set(kb.base().by_key)
    assert len(kb.rules()) == 6 + 2 * (kb.revision - 1)
    assert len(kb.queue(all=True)) == len(kb.rules())
    assert store.doctor() == []


def stalling(statement):
    """Code that stops a process inside its transaction, just after it runs a statement."""
    return f"""
    import time, sqlalchemy
    @sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
    def stall(connection, cursor, text, *_):
        if {statement!r} in text:
            print("stalled")
            time.sleep(600)
    """


def kill_when_stalled(statement, code, place):
    with program(stalling(statement) + code, place) as process:
        assert process.stdout.readline() == "stalled\n"


def test_a_writer_killed_inside_its_transaction_leaves_nothing(store, place):
    kb = loans(store)
    kill_when_stalled("UPDATE bases", 'kbstore.open(sys.argv[1]).kb("loans").remove("r1")', place)
    assert (kb.revision, len(kb.rules())) == (1, 6)
    assert kb.remove("r1").key == "r1"


def test_analysis_catches_up_by_itself_after_its_writer_is_killed(store, place):
    kb = loans(store)
    kill_when_stalled("UPDATE analyses", 'kbstore.open(sys.argv[1]).kb("loans").remove("r1")', place)
    assert (kb.revision, kb.status().lag) == (2, 1)
    assert kb.queue(kind="duplicate") == []
    assert (kb.status().lag, store.doctor()) == (0, [])


def test_another_worker_takes_over_from_a_killed_one(store, place):
    kb = store.create("flat", workloads.base("flat", 100), deferred=True)
    kill_when_stalled("DELETE FROM cluster_nodes", "kbstore.open(sys.argv[1]).work()", place)
    assert kb.status().lag == 1
    wait_until(lambda: store.work(once=True) and kb.status().lag == 0)
    assert ranking(kb) == ranking(store.create("fresh", kb.base()))


def test_a_migration_killed_halfway_leaves_no_trace(place):
    kill_when_stalled("CREATE TABLE verdicts", 'kbstore.open(sys.argv[1]).create("lost")', place)
    with kbstore.open(place) as store:
        assert store.bases() == []
        assert len(loans(store).rules()) == 6


@pytest.mark.parametrize("place", ["postgres"], indirect=True)
def test_a_worker_survives_losing_its_connections(store, place):
    kb = loans(store, deferred=True)
    name = f"worker_{random.SystemRandom().getrandbits(40)}"
    with program("kbstore.open(sys.argv[1]).work(interval=600)", f"{place}&application_name={name}"):
        wait_until(lambda: kb.status().lag == 0)
        assert sql(
            place, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '{name}'"
        )
        kb.remove("r1")
        wait_until(lambda: kb.status().lag == 0)


def test_a_release_killed_inside_its_transaction_leaves_the_last_one_live(store, place):
    kb = loans(store)
    kb.release("first")
    kb.remove("r5")
    kill_when_stalled(
        "INSERT INTO release_log", 'kbstore.open(sys.argv[1]).kb("loans").release("second")', place
    )
    assert kb.resolve("live") == ("loans", 1, "first")
    assert (kb.release("second").revision, store.doctor()) == (2, [])
