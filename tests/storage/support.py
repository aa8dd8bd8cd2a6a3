import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager

import sqlalchemy as sa

from kbstore import parse_base
from kbstore.storage.location import Location

LOANS = """
ATTRIBUTE risk VALUES (low, medium, high) ASK "How great is the risk?"
IF age >= 18 AND risk = low THEN offer = premium
IF age >= 18 AND risk = medium THEN offer = standard
IF age >= 18 AND risk = high THEN offer = none
IF age < 18 THEN offer = none
IF age >= 18 AND risk = low THEN offer = premium
IF offer = premium THEN adviser = yes
"""
"""r5 repeats r1."""


def loans(store, **options):
    return store.create("loans", parse_base(LOANS), **options)


def duplicate(kb):
    return kb.queue(kind="duplicate")[0]


def ranking(kb, fixes=True):
    return [
        (item.rule, item.score, item.reasons, item.neighbours) for item in kb.queue(all=True, fixes=fixes)
    ]


@contextmanager
def plain_sql(place):
    """A connection that knows nothing of kbstore."""
    engine = sa.create_engine(Location.of(place).url)
    with engine.begin() as connection:
        yield connection
    engine.dispose()


def sql(place, statement):
    with plain_sql(place) as connection:
        result = connection.exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else None


@contextmanager
def program(code, *arguments):
    """Another process, whose output is read as it comes."""
    command = [sys.executable, "-u", "-c", "import sys, kbstore\n" + textwrap.dedent(code), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
