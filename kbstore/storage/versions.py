"""This module finds the version of a database's schema, and upgrades it to the newest."""

from functools import cache
from importlib.resources import files

import sqlalchemy as sa

from kbstore.errors import StoreError
from kbstore.storage.schema import metadata

_SCRIPTS = "kbstore.migrations"
_NOT_FOR_READING = {"0002", "0003", "0004", "0005"}
"""These are the migrations that a store can be read without: they add only indexes and tables that start empty."""


@cache
def known() -> list[str]:
    """Read the versions from the scripts' names, such as v0001_first_schema.py, as Alembic is slow to import."""
    names = (script.name for script in (files(_SCRIPTS) / "versions").iterdir())
    return sorted(name[1:5] for name in names if name.startswith("v"))


def newest() -> str:
    return known()[-1]


def has_newest_tables(version: str) -> bool:
    """Say whether a store of this version can be read without its upgrade."""
    return all(later in _NOT_FOR_READING for later in known() if later > version)


def current(connection: sa.Connection, name: str) -> str | None:
    """Return the schema's version, or None where a store can be created. Refuse a foreign or newer database."""
    tables = set(sa.inspect(connection).get_table_names())
    if {"alembic_version", "rule_versions"} <= tables:
        version = str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
        if version not in known():
            raise StoreError(f"{name} was written by a newer kbstore (schema {version}); update kbstore")
        return version
    if connection.dialect.name == "sqlite" and tables:
        raise StoreError(f"{name} is not a kbstore database; name a store, or a file that does not exist yet")
    if taken := sorted(tables & {"alembic_version", *metadata.tables}):
        raise StoreError(
            f"{name} is not a kbstore database, and already has a table named {taken[0]}; "
            "give kbstore a database or a schema of its own"
        )
    return None


def upgrade(connection: sa.Connection, name: str) -> None:
    """Run the migrations inside the caller's transaction, which holds the lock."""
    from alembic import command
    from alembic.config import Config

    if current(connection, name) == newest():
        return
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files(_SCRIPTS)).replace("%", "%%"))
    command.upgrade(config, "head")
    if connection.dialect.name == "sqlite" and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise StoreError(
            f"{name} has rows that refer to nothing, so it was not upgraded; restore it from a copy"
        )
