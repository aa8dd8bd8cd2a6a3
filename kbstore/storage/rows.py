"""This module reads and writes many rows at once, and the JSON that some of their columns hold."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import sqlalchemy as sa

if TYPE_CHECKING:
    from msgspec.json import Encoder

T = TypeVar("T")
Row = tuple[Any, ...]

_VARIABLES = 900  # Any build of either database takes so many in one statement.
_MANY = 500
BATCH = 10_000
"""So many rows, or rules, are written between two reports of progress."""


def to_json(value: object) -> str:
    return _encoder().encode(value).decode()


@cache
def _encoder() -> "Encoder":
    from msgspec.json import Encoder  # Reading a queue need not wait for it.

    return Encoder(enc_hook=_plain, order="deterministic")


def _plain(value: Any) -> str | float:
    """Some texts and numbers are of subclasses, which keep how they were written."""
    return float.__float__(value) if isinstance(value, float) else str.__str__(value)


def insert(connection: sa.Connection, table: sa.Table, rows: Sequence[Row], scattered: bool = False) -> None:
    """Rows give every column, in order. Going straight to the driver is several times quicker.

    They are `scattered` if they land all over an index.
    """
    if not rows:
        return
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    if connection.dialect.name == "sqlite":
        # A statement costs more than a row does. But one of many rows first copies each page that it alters.
        step = 1 if scattered else _VARIABLES // len(table.columns)
        marks, whole = f"({', '.join('?' * len(table.columns))})", len(rows) - len(rows) % step
        with closing(connection.connection.cursor()) as writer:
            for some, count in (rows[:whole], step), (rows[whole:], len(rows) - whole):
                if some:
                    statement = f"INSERT INTO {table.name} ({columns}) VALUES {', '.join([marks] * count)}"
                    values = [chain.from_iterable(some)] * (count * len(table.columns))
                    writer.executemany(statement, zip(*values, strict=True))  # type: ignore[arg-type]
        return
    if len(rows) > _MANY:
        # A plan for checking foreign keys that was made while a table was small would read all of it for each row.
        connection.exec_driver_sql("DISCARD PLANS")
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def select(
    connection: sa.Connection, table: sa.Table, base_id: int, keys: Iterable[str | int] | None = None
) -> list[Row]:
    """Read a base's rows without their `base_id`, or those of some keys. Plain tuples are twice as quick."""
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    columns = ", ".join(f'"{column.name}"' for column in list(table.columns)[1:])
    query = f"SELECT {columns} FROM {table.name} WHERE base_id = {mark}"
    with closing(connection.connection.cursor()) as cursor:
        found: list[Row] = []
        for chunk in [[]] if keys is None else chunks(keys):
            listed = f" AND {table.c[1].name} IN ({', '.join([mark] * len(chunk))})" if chunk else ""
            cursor.execute(query + listed, [base_id, *chunk])
            found += cursor.fetchall()
        return found


def large_value(connection: sa.Connection, column: sa.Column[Any], *where: sa.ColumnElement[bool]) -> bytes:
    """Read the bytes in a column of one row, or none without one. A query would have SQLite hold two more copies."""
    if connection.dialect.name != "sqlite":
        return bytes(connection.scalar(sa.select(column).where(*where)) or b"")
    if (
        row := connection.scalar(sa.select(sa.column("rowid")).select_from(column.table).where(*where))
    ) is None:
        return b""
    driver: Any = connection.connection.driver_connection
    [usual] = driver.execute("PRAGMA cache_size").fetchone()
    driver.execute("PRAGMA cache_size = 100")
    try:
        with driver.blobopen(column.table.name, column.name, row, readonly=True) as blob:
            return bytes(blob.read())
    finally:
        driver.execute(f"PRAGMA cache_size = {usual}")


def has_table(connection: sa.Connection, table: sa.Table) -> bool:
    """A read-only store may predate a table. None ever goes away, so each connection asks until it is there."""
    if not connection.info.get(table):
        connection.info[table] = sa.inspect(connection).has_table(table.name)
    return bool(connection.info[table])


def chunks(items: Iterable[T], size: int = _VARIABLES) -> Iterator[list[T]]:
    """Cut the items into pieces, which by default are short enough for an IN list."""
    listed = list(items)
    return (listed[start : start + size] for start in range(0, len(listed), size))


def next_number(connection: sa.Connection, table: sa.Table, base_id: int) -> int:
    """Return the next free number of a base's rows in a table. The caller holds the base's lock."""
    last = connection.scalar(sa.select(sa.func.max(table.c.number)).where(table.c.base_id == base_id))
    return int(last or 0) + 1
