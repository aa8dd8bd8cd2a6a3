"""Opening, refusing, upgrading and copying stores."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

import kbstore
from kbstore import InputError, NotFoundError, StoreError
from kbstore.storage import database, versions
from kbstore.storage.schema import metadata
from tests.storage.support import loans, plain_sql, program, ranking, sql


def test_reading_never_creates_a_database(tmp_path):
    with kbstore.open(tmp_path / "new.db") as store:
        assert store.bases() == []
        for action in lambda: store.kb("x"), store.doctor, lambda: store.copy(tmp_path / "copy.db"):
            with pytest.raises(NotFoundError, match="no store"):
                action()
        with pytest.raises(InputError):
            store.import_file(tmp_path / "absent.rules")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kind", ["text", "sqlite"])
def test_a_file_that_is_not_a_store_is_refused_untouched(tmp_path, kind):
    path = tmp_path / "other.db"
    if kind == "text":
        path.write_text("IF a = x THEN b = y\n" * 100)
    else:
        sql(path, "CREATE TABLE customers (name TEXT)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="not a kbstore database"):
        kbstore.open(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_someone_elses_tables_are_never_taken_over(place):
    sql(place, "CREATE TABLE sessions (cookie TEXT)")
    with pytest.raises(StoreError, match="not a kbstore database"):
        kbstore.open(place)


def test_a_newer_store_is_refused(store, place):
    loans(store)
    sql(place, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer kbstore"):
        kbstore.open(place)


LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", {newest!r}
def upgrade():
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("bases", recreate=recreate) as table:
        table.add_column(sa.Column("owner", sa.Text()))
"""


def test_an_older_store_is_upgraded_whole_even_by_a_table_rebuild(store, place, tmp_path, monkeypatch):
    before = ranking(loans(store))
    scripts = shutil.copytree(files("kbstore.migrations"), tmp_path / "100% later")
    (scripts / "versions/v9000_later.py").write_text(LATER_MIGRATION.format(newest=versions.newest()))
    monkeypatch.setattr(versions, "files", lambda _: scripts)
    monkeypatch.setattr(versions, "known", versions.known.__wrapped__)
    with kbstore.open(place) as upgraded:
        assert ranking(upgraded.kb("loans")) == before
    assert sql(place, "SELECT name, owner FROM bases") == [("loans", None)]


@pytest.mark.filterwarnings("ignore:.*(expression-based|approximate signature)")
def test_the_migrations_and_the_table_definitions_agree(store, place):
    loans(store)
    with plain_sql(place) as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, metadata) == []
        found = inspect(connection)
        for name, table in metadata.tables.items():
            # Bulk inserts rely on the order of columns, and Alembic compares neither keys nor checks.
            assert [column["name"] for column in found.get_columns(name)] == table.c.keys()
            assert found.get_pk_constraint(name)["constrained_columns"] == table.primary_key.columns.keys()
            checks = {c.name for c in table.constraints if hasattr(c, "sqltext")}
            assert {check["name"] for check in found.get_check_constraints(name)} == checks


@pytest.mark.parametrize("place", ["postgres"], indirect=True)
def test_the_defaults_of_a_server_change_nothing(place, tmp_path):
    odd = {
        "default_transaction_isolation": "serializable",
        "DateStyle": "German,DMY",
        "TimeZone": "Asia/Kathmandu",
        "extra_float_digits": "-12",
        "standard_conforming_strings": "off",
        "synchronous_commit": "off",
    }
    url = place + "".join(f"%20-c{name}%3D{value}" for name, value in odd.items()) + "&client_encoding=latin1"
    with kbstore.open(tmp_path / "plain.db") as plain:
        loans(plain).review("r5", "defer", "許可 \\")
        plain.copy(url)
        expected = everything(plain.kb("loans"))
    with kbstore.open(url) as store, ThreadPoolExecutor(4) as threads:
        kb = store.kb("loans")
        assert everything(kb) == expected
        added = list(threads.map(kb.add, [f"IF age = {n} THEN offer = none" for n in range(24)]))
        assert (len({rule.key for rule in added}), kb.revision, store.doctor()) == (24, 25, [])
        with store._database.write() as connection:
            assert connection.exec_driver_sql("SHOW synchronous_commit").scalar() == "on"


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM attributes WHERE name = 'age'", "its attribute 'age' is missing"),
        ("DELETE FROM attributes WHERE name = 'adviser'", "its attribute 'adviser' is missing"),
        ("UPDATE rule_versions SET text = 'IF'", "its rules cannot be read"),
    ],
)
def test_rows_changed_by_hand_give_a_message(store, place, damage, fault):
    loans(store, deferred=True)
    sql(place, damage)
    with kbstore.open(place) as damaged:
        kb = damaged.kb("loans")
        for action in kb.rules, kb.engine, kb.rebuild, lambda: kb.rule("r6") and kb.rule("r1"):
            with pytest.raises(StoreError, match=f"damaged: {fault}"):
                action()
        assert damaged.doctor()[0].message.startswith(fault)


def test_a_locked_database_gives_a_clear_error(store, place, monkeypatch):
    loans(store)
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    with kbstore.open(place) as impatient:
        kb = impatient.kb("loans")
        with plain_sql(place) as other:
            other.exec_driver_sql("UPDATE bases SET name = name")
            assert len(kb.rules()) == 6
            with pytest.raises(StoreError, match="locked by another writer"):
                kb.remove("r1")
        assert kb.remove("r1").key == "r1"


def test_ctrl_c_ends_the_wait_for_a_lock(store, place):
    loans(store)
    code = """
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        kb = kbstore.open(sys.argv[1]).kb("loans")
        try:
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
            kb.remove("r1")
        except KeyboardInterrupt:
            print("interrupted")
    """
    with plain_sql(place) as other:
        other.exec_driver_sql("UPDATE bases SET name = name")
        with program(code, place) as process:
            assert process.communicate(timeout=database.LOCK_WAIT_SECONDS / 2)[0] == "interrupted\n"
    assert store.kb("loans").revision == 1


def test_an_export_cannot_overwrite_the_store(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store, pytest.raises(InputError, match="store itself"):
        loans(store).export(tmp_path / "store.db", format="text")
    assert sqlite3.connect(tmp_path / "store.db").execute("SELECT count(*) FROM bases").fetchone() == (1,)


def everything(kb):
    history = [kb.rules(at=revision.number) for revision in kb.log()]
    return kb.status(), kb.log(), history, kb.verdicts(), kb.sessions.list(), ranking(kb), kb.tree.clusters()


def test_a_copy_holds_everything_in_both_directions(store, place, tmp_path):
    kb = loans(store)
    kb.review("r2", "retire", "é\t\\N\n")
    kb.undo(kb.review("r1", "accept"))
    kb.sessions.start("offer", {"age": 3.5, "risk": None})
    store.copy(tmp_path / "backup.db")
    with kbstore.open(tmp_path / "backup.db") as backup:
        expected = everything(kb)
        assert everything(backup.kb("loans")) == expected
        with pytest.raises(InputError, match="already holds bases"):
            backup.copy(place)
        store.delete("loans", confirm=True)
        backup.rename("loans", "first")
        loans(backup)
        backup.copy(place)
    with kbstore.open(place) as restored:
        assert everything(restored.kb("first"))[1:] == expected[1:]
        assert (restored.create("third").revision, restored.doctor()) == (1, [])
