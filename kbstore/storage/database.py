"""This module gives connections and transactions, with the same guarantees on SQLite and Postgres."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import sqlalchemy as sa

from kbstore.errors import NotFoundError, StoreError, reason_for
from kbstore.storage import versions
from kbstore.storage.location import Location
from kbstore.storage.postgres import Postgres
from kbstore.storage.sqlite import SQLite

LOCK_WAIT_SECONDS = 60
"""A writer waits at most this many seconds for another, and then fails with a `StoreError`."""

Connection = sa.Connection

log = logging.getLogger("kbstore")


class Database:
    """Nothing is created until a transaction asks for it."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self._backend = (
            SQLite(location, location.path, LOCK_WAIT_SECONDS)
            if location.path
            else Postgres(location, LOCK_WAIT_SECONDS)
        )
        self._ready = False
        try:
            self.exists()
        except BaseException:
            self.close()
            raise

    @property
    def is_postgres(self) -> bool:
        return self.location.path is None

    def exists(self) -> bool:
        """Say whether there is a store yet. An older one is upgraded, and anything else is refused."""
        if not self._ready and not self._is_absent():
            with self.read() as connection:
                version = versions.current(connection, self.location.name)
            if version is not None and version != versions.newest():
                self._upgrade(version)
            self._ready = version is not None
        return self._ready

    def create(self) -> None:
        if not self.exists():
            self._migrate()
            self._ready = True

    def read(self) -> AbstractContextManager[sa.Connection]:
        """Open one consistent view, which never waits for a writer."""
        return self._transaction(write=False)

    def write(self) -> AbstractContextManager[sa.Connection]:
        """Open a transaction that writes all or nothing. On Postgres, the caller locks the row that it changes."""
        return self._transaction(write=True)

    @contextmanager
    def session(self) -> Iterator[sa.Connection]:
        """Open a Postgres connection outside any transaction, closed afterwards with its locks and channels."""
        with self._connect() as connection:
            try:
                yield connection.execution_options(isolation_level="AUTOCOMMIT")
            finally:
                connection.invalidate()

    def close(self) -> None:
        self._backend.close()

    def _is_absent(self) -> bool:
        with self._clear_errors():
            return self.location.path is not None and not self.location.path.exists()

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[sa.Connection]:
        if self._is_absent():
            raise NotFoundError(f"there is no store at {self.location.name}; import a base to create it")
        with self._connect() as connection, connection.begin():
            self._backend.begin(connection, write=write)
            yield connection

    def _upgrade(self, version: str) -> None:
        """A store that cannot be changed, such as a read-only backup, is used as it is if its tables allow."""
        try:
            self._migrate()
        except StoreError as error:
            if not versions.has_newest_tables(version):
                raise
            log.debug("the store stays at schema %s: %s", version, error)

    def _migrate(self) -> None:
        with self._connect() as connection:
            try:
                self._backend.begin_migration(connection)
                versions.upgrade(connection, self.location.name)
                connection.commit()
            finally:
                connection.invalidate()

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        with self._clear_errors(), self._backend.connect() as connection:
            yield connection

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, self._backend.driver_error) as error:
            cause = getattr(error, "orig", error)
            first_line = str(cause).strip().partition("\n")[0]
            trouble = self._backend.explain(cause) or f"cannot be used: {first_line}"
            raise StoreError(f"{self.location.name} {trouble}") from cause
        except OSError as error:
            raise StoreError(f"{self.location.name} cannot be used: {reason_for(error)}") from error
