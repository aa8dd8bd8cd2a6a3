"""Whatever a release has stored opens whole, on both databases."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from importlib.resources import files

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

import kbstore
from kbstore.storage import versions
from tests.storage.support import plain_sql, sql
from tests.store.released import exports
from tests.store.released.make import FOLDER, contents


def restore_sqlite(version, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FOLDER / f"{version}.sql").read_text(encoding="utf-8"))


def restore_postgres(version, url, sqlite_path):
    """The schema as that release built it, with the same rows. Today's table definitions play no part."""
    with plain_sql(sqlite_path) as source, plain_sql(url) as target:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(files("kbstore.migrations")))
        command.upgrade(config, version)
        old = sa.MetaData()
        old.reflect(target, only=lambda name, _: name != "alembic_version")
        for table in old.sorted_tables:
            for row in source.execute(sa.select(table)):
                cells = [cell.replace(tzinfo=UTC) if isinstance(cell, datetime) else cell for cell in row]
                target.execute(table.insert().values(cells))
        target.exec_driver_sql("SELECT setval(pg_get_serial_sequence('bases', 'id'), max(id)) FROM bases")


@pytest.mark.parametrize("version", sorted(path.stem for path in FOLDER.glob("*.sql")))
def test_a_released_store_opens_whole_and_can_be_worked_on(version, place, tmp_path):
    restore_sqlite(version, tmp_path / "store.db")
    if place.startswith("postgres"):
        restore_postgres(version, place, tmp_path / "store.db")
    with kbstore.open(place) as store:
        assert contents(store) == json.loads((FOLDER / f"{version}.json").read_text(encoding="utf-8"))
        kb = store.kb("loans")
        assert [kb.item(key).status for key in ("r5", "r3", "r6")] == ["accept", "explore", "open"]
        assert kb.add("IF age = 1 THEN offer = none").key == "r8"
        kb.undo("r7")
        assert kb.engine().infer({"code": 250.1})["interview"] == "no"
        kb.cases.add({"code": 250.1, "interview": "no"})
        assert kb.test().passed
        store.create("new")
        assert store.work(once=True)
        assert store.doctor() == []
    assert sql(place, "SELECT version_num FROM alembic_version") == [(versions.newest(),)]
    with plain_sql(place) as connection:
        indexes = {i["name"]: i["column_names"] for i in sa.inspect(connection).get_indexes("rule_versions")}
    assert indexes["rule_versions_by_revision"] == ["base_id", "since", "rule_key"]


def test_a_released_store_that_cannot_be_written_still_opens_whole(place, tmp_path):
    restore_sqlite("0001", tmp_path / "store.db")
    if place.startswith("postgres"):
        restore_postgres("0001", place, tmp_path / "store.db")
        place += "%20-cdefault_transaction_read_only%3Don"
    else:
        with open(place, "r+b") as file:  # SQLite's own mark of a read-only file, which binds root too.
            file.seek(18)
            file.write(b"\x03")
    with kbstore.open(place) as store:
        assert contents(store) == json.loads((FOLDER / "0001.json").read_text(encoding="utf-8"))
        with pytest.raises(kbstore.StoreError, match="is read-only"):
            store.kb("loans").remove("r1")
        assert store.kb("loans").test().passed and not store.kb("loans").cases.list()
        with pytest.raises(kbstore.NotFoundError, match="there is no owner"):
            store.kb("loans").rules(owner="Risk")
    assert sql(place, "SELECT version_num FROM alembic_version") == [("0001",)]


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/offers.*")), ids=lambda path: f"{path.parent.name}{path.suffix}"
)
def test_a_released_export_gives_the_rules_and_answers_that_it_gave(path, place):
    expected = json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))
    with kbstore.open(place) as store:
        store.import_file(path, "offers")
    with kbstore.open(place) as store:
        assert exports.contents(store.kb("offers").base(), expected["facts"]) == expected["files"][path.name]
