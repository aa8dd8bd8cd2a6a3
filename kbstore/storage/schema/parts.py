"""These are the parts from which the tables are built."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Column, Integer, Table

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_N_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)


class Time(sa.TypeDecorator[datetime]):
    """A time is always UTC, though SQLite keeps no zone and Postgres answers in the session's."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def part_of(parent: str, **columns: str) -> sa.ForeignKeyConstraint:
    """Make a foreign key within one base. Only deleting the base removes users' rows."""
    targets = ["id" if parent == "bases" else "base_id", *columns.values()]
    return sa.ForeignKeyConstraint(
        ["base_id", *columns], [f"{parent}.{target}" for target in targets], ondelete="CASCADE"
    )


def base_table(name: str, *parts: Any) -> Table:
    return Table(name, metadata, key("base_id", Integer), *parts, sqlite_with_rowid=False)


def valid(table: Table, base_id: int, revision: int) -> sa.ColumnElement[bool]:
    """Return the test for the rows of a versioned table that hold at a revision."""
    lasts = table.c.until.is_(None) | (table.c.until > revision)
    return sa.and_(table.c.base_id == base_id, table.c.since <= revision, lasts)
