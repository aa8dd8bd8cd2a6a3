"""This module connects to a Postgres server, whatever its defaults, and explains its errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

import sqlalchemy as sa

from kbstore.errors import StoreError
from kbstore.storage.forks import forks
from kbstore.storage.location import Location
from kbstore.storage.sqlite import FULL, LOCKED

_MIGRATION_LOCK = 0x6B6273746F7265
_DEFAULTS = {"connect_timeout": "10", "application_name": "kbstore"}
_SETTINGS = """
    SET DateStyle = 'ISO, YMD';           -- The driver reads times in no other style.
    SET TimeZone = 'UTC';
    SET extra_float_digits = 3;           -- With fewer, scores and positions come back rounded.
    SET standard_conforming_strings = on;
    -- An acknowledged edit is on the disk. Any stricter setting stays.
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
"""
_CAUSES = {
    "22P05": "cannot hold this text in its encoding; copy the store into a database that uses UTF8",
    "25006": "is read-only",
    "53100": FULL,
    "55P03": LOCKED,
}


class Postgres:
    """These are the connections to one database. A forked child lets go of its parent's, and makes its own."""

    def __init__(self, location: Location, lock_wait: float) -> None:
        self._location, self._lock_wait = location, lock_wait
        self._opened: WeakSet[Any] = WeakSet()
        self._engine = self._new_engine()
        self.driver_error: type[Exception] = self._engine.dialect.loaded_dbapi.Error
        forks.notify(self)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        forks.notice()
        try:
            connection = self._engine.connect()
        except (sa.exc.DBAPIError, ValueError, TypeError) as error:
            failure = self._location.unreachable(str(getattr(error, "orig", error)))
        else:
            with connection:
                yield connection
            return
        raise StoreError(failure)  # Out here it has no chain to the driver's error, which quotes the URL.

    def begin(self, connection: sa.Connection, *, write: bool) -> None:
        if not write:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def begin_migration(self, connection: sa.Connection) -> None:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))

    def close(self) -> None:
        forks.notice()
        self._engine.dispose()

    def explain(self, error: BaseException) -> str | None:
        """Return what a known error says of the store."""
        return _CAUSES.get(getattr(error, "sqlstate", ""))

    def after_fork(self) -> None:
        """A goodbye would end the parent's sessions, and a socket left open would keep their locks alive."""
        with open(os.devnull, "r+b") as nowhere:
            for connection in self._opened:
                if not connection.closed:
                    os.dup2(nowhere.fileno(), connection.fileno(), inheritable=False)
        self._opened = WeakSet()
        self._engine = self._new_engine()

    def _new_engine(self) -> sa.Engine:
        url = self._location.url
        url = url.set(query={**_DEFAULTS, **url.query, "client_encoding": "utf8"})
        try:
            with suppress(sa.exc.ArgumentError, ValueError):
                # A writer that has waited for a lock must see what the last one committed.
                engine = sa.create_engine(
                    url, isolation_level="READ COMMITTED", pool_pre_ping=True, max_overflow=-1
                )
                sa.event.listen(engine, "connect", self._configure, insert=True)
                return engine
        except ImportError as error:
            raise StoreError(
                "Postgres needs psycopg; install it with: pip install 'kbstore[postgres]'"
            ) from error
        raise StoreError(self._location.unreachable("the options in its URL cannot be read"))

    def _configure(self, connection: Any, _: Any) -> None:
        self._opened.add(connection)
        connection.execute(f"{_SETTINGS} SET lock_timeout = '{self._lock_wait}s'")
        connection.commit()
