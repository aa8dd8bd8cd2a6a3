"""A store that is open across a fork serves both processes, and loses no edit of either."""

import os
import textwrap

import pytest

from tests.storage.support import loans, program, sql, wait_until

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")

START = """
import os, signal, threading, time, warnings
warnings.simplefilter("ignore", DeprecationWarning)
store = kbstore.open(sys.argv[1])
kb = store.kb("loans")

def add(name, count=3):
    for step in range(count):
        kb.add(f"IF writer = {name} AND step = {step} THEN offer = none")

def child(work, fork=os.fork):
    '''Forks. The function that it gives lets the child work, and waits for it.'''
    wait, go = os.pipe()
    if not (pid := fork()):
        signal.alarm(30)
        os.read(wait, 1)
        try:
            work()
        except Exception as error:
            print(error)
        os._exit(0)
    def finish():
        os.write(go, b"x")
        assert os.waitpid(pid, 0)[1] == 0
    return finish
"""


def run(code, place):
    """The test's own process keeps the store closed, or it would protect the others by its locks."""
    with program(START + textwrap.dedent(code), place) as process:
        output = process.communicate(timeout=100)[0]
        assert process.returncode == 0
    return output


@pytest.fixture
def closed(store, place):
    loans(store)
    store.close()
    return place


def test_children_edit_after_their_parent_has_closed_the_store(closed, store):
    code = """
        add("parent")
        kbstore.open(sys.argv[1]).bases()  # A store that is dropped, and never closed.
        closing, first, second = child(store.close), child(lambda: add("first")), child(lambda: add("second"))
        closing()
        add("later")
        store.close()
        first(), second()
    """
    assert run(code, closed) == ""
    assert (len(store.kb("loans").rules()), store.doctor()) == (18, [])


def test_forks_while_other_threads_edit(closed, store):
    code = """
        threads = [threading.Thread(target=add, args=[name, 10]) for name in "ab"]
        for thread in threads:
            thread.start()
        children = [time.sleep(0.03) or child(lambda n=n: add(f"child{n}", 1)) for n in range(4)]
        for thread in threads:
            thread.join()
        store.close()
        for finish in children:
            finish()
    """
    assert run(code, closed) == ""
    assert (len(store.kb("loans").rules()), store.doctor()) == (30, [])


def test_a_child_does_not_wait_for_the_locks_of_a_thread_that_it_lacks(closed, store):
    code = """
        inside, resume = threading.Event(), threading.Event()
        def pause(*_):
            with getattr(vars(kbstore.RuleBase)["outputs"], "lock", threading.Lock()):
                inside.set(), resume.wait()
        thread = threading.Thread(target=kb.rebuild, args=[pause])
        thread.start(), inside.wait()
        child(lambda: (add("child"), kb.base().outputs))()
        resume.set(), thread.join()
    """
    assert run(code, closed) == ""
    assert (len(store.kb("loans").rules()), store.doctor()) == (9, [])


@pytest.mark.parametrize(
    "fork",
    [
        "import ctypes; finish = child(lambda: add('child'), ctypes.PyDLL(None).fork)",
        "fs = []; store.doctor(progress=lambda *_: fs or fs.append(child(lambda: add('child')))); [finish] = fs",
    ],
    ids=["in C", "inside a transaction"],
)
def test_a_fork_that_cannot_be_prepared_for_never_loses_an_acknowledged_edit(closed, store, fork):
    output = run(f"{fork}; store.close(); finish()", closed)
    if closed.startswith("postgres"):
        assert (output, len(store.kb("loans").rules())) == ("", 9)
    else:
        assert "was in use when this process was forked" in output
        assert len(store.kb("loans").rules()) == 6


@pytest.mark.parametrize("place", ["postgres"], indirect=True)
def test_a_child_does_not_keep_the_sessions_of_a_dead_parent_alive(closed):
    code = """
        with store._database.session() as connection:
            print(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar())
            if not os.fork():
                while True:  # It ends when the test stops reading.
                    time.sleep(0.05)
                    try:
                        print()
                    except OSError:
                        break
            os._exit(0)
    """
    with program(START + textwrap.dedent(code), closed) as process:
        session = int(process.stdout.readline())
        wait_until(lambda: not sql(closed, f"SELECT 1 FROM pg_stat_activity WHERE pid = {session}"), 20)
