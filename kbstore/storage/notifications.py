"""Workers on Postgres hear of edits through this module, and keep out of each other's way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from kbstore.storage.database import Database

_CHANNEL = "kbstore_revisions"


def announce(connection: sa.Connection) -> None:
    """Listeners hear it when the transaction commits."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"NOTIFY {_CHANNEL}")


@contextmanager
def listen(database: Database) -> Iterator[Callable[[float], bool]]:
    """Yield a function that waits some seconds for an announcement, and says whether one came."""
    with database.session() as connection:
        connection.exec_driver_sql(f"LISTEN {_CHANNEL}")
        driver: Any = connection.connection.driver_connection
        yield lambda seconds: bool(list(driver.notifies(timeout=seconds, stop_after=1)))


@contextmanager
def claim(database: Database, base_id: int) -> Iterator[bool]:
    """Say whether this worker alone has the base. The claim ends with the connection, even after kill -9."""
    if not database.is_postgres:
        yield True  # An analysis is only ever written on top of the one that it came from, so none is needed.
        return
    with database.session() as connection:
        # The table's oid tells apart the stores in different schemas of one database.
        query = sa.text("SELECT pg_try_advisory_lock('bases'::regclass::oid::int, :base)")
        yield bool(connection.scalar(query, {"base": base_id}))
