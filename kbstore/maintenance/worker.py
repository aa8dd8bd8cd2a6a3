"""This module holds the service that keeps deferred bases analysed."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext

from kbstore.errors import KBStoreError, StoreError
from kbstore.maintenance.maintainer import Maintainer
from kbstore.maintenance.recipe import is_current
from kbstore.rules import printable
from kbstore.storage import bases, notifications
from kbstore.storage.bases import Head
from kbstore.storage.database import Database

log = logging.getLogger("kbstore.worker")

_RETRY_SECONDS = 30.0
_RECONNECT_SECONDS = 1.0
_TICK_SECONDS = 0.2


class _Stopped(BaseException):
    """This exception leaves a long analysis at its next step. Nothing of it has been written."""


class Worker:
    def __init__(
        self, database: Database, maintainer: Callable[[int], Maintainer], stop: threading.Event
    ) -> None:
        self._database = database
        self._maintainer = maintainer
        self._stop = stop
        self._failed: dict[int, tuple[int, float]] = {}
        """This holds each failed base's revision at the time, and when to try that again."""
        self._outage = ""
        """This is why the database is out of reach, so that a long outage is logged once."""

    def run(self, interval: float) -> None:
        """Work until stopped. Postgres wakes it at each edit, and `interval` bounds how long it looks away."""
        log.info("watching %s", self._database.location.name)
        while not self._stop.is_set():
            try:
                self._follow(interval)
            except StoreError as error:
                if str(error) != self._outage:
                    log.warning("%s; trying again", error)
                self._outage = str(error)
                self._stop.wait(_RECONNECT_SECONDS)
        log.info("stopped")

    def _follow(self, interval: float) -> None:
        database = self._database
        with notifications.listen(database) if database.is_postgres else nullcontext(self._stop.wait) as wait:
            while not self._stop.is_set():
                self.sweep()
                if self._outage:
                    log.info("connected again")
                    self._outage = ""
                deadline = time.monotonic() + interval
                while time.monotonic() < deadline and not self._stop.is_set() and not wait(_TICK_SECONDS):
                    pass

    def sweep(self) -> bool:
        """Bring each lagging base up to date once, and say whether none has failed."""
        if self._database.exists():
            with self._database.read() as connection:
                heads = bases.heads(connection)
            for head in heads:
                revision, retry_at = self._failed.get(head.id, (0, 0.0))
                if not self._stop.is_set() and (head.revision != revision or time.monotonic() >= retry_at):
                    self._maintain(head)
        return not self._failed

    def _maintain(self, head: Head) -> None:
        name, start = printable(head.name), time.monotonic()
        self._failed.pop(head.id, None)
        try:
            if not head.deferred or is_current(head):
                return
            with notifications.claim(self._database, head.id) as alone:
                if alone:
                    self._maintainer(head.id).catch_up(self._heed_stop)
                    log.info(
                        "%s: analysed revision %d in %.2f s", name, head.revision, time.monotonic() - start
                    )
        except _Stopped:
            log.info("%s: left unfinished", name)
        except Exception as error:
            log.error("%s: %s", name, error, exc_info=not isinstance(error, KBStoreError))
            pause = _RECONNECT_SECONDS if isinstance(error, StoreError) else _RETRY_SECONDS
            self._failed[head.id] = head.revision, time.monotonic() + pause

    def _heed_stop(self, stage: str, done: int, total: int) -> None:
        if self._stop.is_set():
            raise _Stopped
