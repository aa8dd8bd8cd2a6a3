"""This module connects to an SQLite file, and explains its errors."""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from kbstore.errors import NO_ROOM, StoreError
from kbstore.storage.forks import forks
from kbstore.storage.location import Location

FULL = "cannot grow, because the disk is full"
LOCKED = "is locked by another writer; try again"

_NOT_WRITTEN = "cannot grow: the disk is full or failing, or a limit on the size of files is reached"
_CAUSES = {
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR_WRITE: _NOT_WRITTEN,
    sqlite3.SQLITE_IOERR_SHMSIZE: _NOT_WRITTEN,
    sqlite3.SQLITE_READONLY: "is read-only; check the permissions of it, its folder, and any -wal and -shm beside it",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that its folder exists, and your permissions",
    sqlite3.SQLITE_NOTADB: "is not a kbstore database",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore it from a copy",
}
_PROBE_BYTES = 65_536


class SQLite:
    """These are the connections to one file, none of which crosses a fork."""

    driver_error = sqlite3.Error

    def __init__(self, location: Location, path: Path, lock_wait: float) -> None:
        self._name, self._file, self._lock_wait = location.name, path.resolve(), lock_wait
        # The driver would begin transactions too late, so `begin` does it.
        options = {"isolation_level": None, "timeout": lock_wait}
        self._engine = sa.create_engine(location.url, connect_args=options, max_overflow=-1)
        sa.event.listen(self._engine, "connect", _configure)
        assert isinstance(self._engine.pool, sa.QueuePool)
        forks.empty_first(self._engine.pool, self._file)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        with forks.delayed(self._file):
            if forks.is_inherited(self._file):
                raise StoreError(
                    f"{self._name} was in use when this process was forked, so it cannot be locked here; "
                    "close the store before such a fork, and open it afterwards"
                )
            with self._engine.connect() as connection:
                yield connection

    def begin(self, connection: sa.Connection, *, write: bool) -> None:
        if write:
            self._when_unlocked(connection, "BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("BEGIN")

    def begin_migration(self, connection: sa.Connection) -> None:
        self._when_unlocked(connection, "PRAGMA journal_mode = WAL")  # Readers need not wait.
        # Rebuilding a table with foreign keys on would delete its children's rows.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        self.begin(connection, write=True)

    def close(self) -> None:
        with forks.delayed(self._file):
            if not forks.is_inherited(self._file):
                self._engine.pool.dispose()  # The pool itself stays, since it is the one that a fork empties.

    def explain(self, error: BaseException) -> str | None:
        """Return what a known error says of the store."""
        code = getattr(error, "sqlite_errorcode", 0)
        if code & 0xFF in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and _is_full(self._file.parent):
            return FULL
        return _CAUSES.get(code) or _CAUSES.get(code & 0xFF)

    def _when_unlocked(self, connection: sa.Connection, statement: str) -> None:
        """SQLite's own wait is deaf to Ctrl-C, and the switch to WAL does not wait at all."""
        deadline = time.monotonic() + self._lock_wait
        driver: Any = connection.connection.driver_connection
        driver.execute("PRAGMA busy_timeout = 100")
        try:
            while True:
                try:
                    driver.execute(statement)
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.002)
        finally:
            driver.execute(f"PRAGMA busy_timeout = {self._lock_wait * 1000:.0f}")


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA cache_size = -128000")


def _is_full(folder: Path) -> bool:
    """SQLite hides the system's error if a quota is reached, or if there is no room for its side files."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_PROBE_BYTES))
    except OSError as error:
        return error.errno in NO_ROOM
    return False
