"""This module copies a whole store, between any two databases."""

import sqlalchemy as sa

from kbstore.errors import InputError
from kbstore.progress import Progress
from kbstore.storage import rows
from kbstore.storage.schema import Time, bases, metadata

_BATCH = 20_000


def copy(source: sa.Connection, target: sa.Connection, progress: Progress) -> None:
    """The source is one consistent view, and the target gets all of it or nothing."""
    postgres = target.dialect.name == "postgresql"
    if postgres:
        target.exec_driver_sql("LOCK TABLE bases IN EXCLUSIVE MODE")
    if target.scalar(sa.select(bases.c.id).limit(1)) is not None:
        raise InputError("the target already holds bases; copy into a new store")
    present = sa.inspect(source).get_table_names()  # A read-only store may predate some tables.
    for done, table in enumerate(each for each in metadata.sorted_tables if each.name in present):
        progress("Copying", done, len(metadata.tables))
        for batch in source.execute(sa.select(table), execution_options={"yield_per": _BATCH}).partitions():
            if any(isinstance(column.type, Time) for column in table.columns):
                target.execute(
                    table.insert(), [row._asdict() for row in batch]
                )  # Each spells time its own way.
            else:
                rows.insert(target, table, [tuple(row) for row in batch])
    if postgres:
        target.exec_driver_sql("SELECT setval(pg_get_serial_sequence('bases', 'id'), max(id)) FROM bases")
