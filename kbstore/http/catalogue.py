"""The catalogue holds the engines that a worker answers from, and follows the store."""

import asyncio
import logging
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from starlette.exceptions import HTTPException

import kbstore
from kbstore import limits
from kbstore.api.resolving import LIVE, NEWEST
from kbstore.errors import KBStoreError, NotFoundError, StoreError, not_found
from kbstore.http.edition import Edition
from kbstore.http.options import Options
from kbstore.passwords import could_be_server

log = logging.getLogger("kbstore")

_INTERVAL = 0.25
_PATIENCE = 5
"""After so many seconds without an answer, the database counts as gone."""
_KEPT = 8


@dataclass(frozen=True)
class Served:
    """This is what was last read of one base."""

    newest: Edition
    kb: "kbstore.KnowledgeBase | None"
    labels: dict[str, int]
    """Each release has its revision."""
    live: Edition | None
    others: dict[str, Edition]
    """Requests have named these lately, each by its number or label."""

    @property
    def default(self) -> Edition:
        return self.live or self.newest

    def loaded(self, at: str) -> Edition | None:
        if at == NEWEST and at not in self.labels:
            return self.newest
        if at.lower() == LIVE:
            return self.live
        for edition in self.default, self.newest:
            if at in (str(edition.revision), edition.release):
                return edition
        return self.others.get(at)


class Catalogue:
    """Requests only read it. One thread replaces its entries whole, so no request sees half of a change."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._files = {
            name: Served(Edition(name, kbstore.Engine(base)), None, {}, None, {})
            for name, base in options.files.items()
        }
        self.bases = dict(self._files)
        self._store: kbstore.Store | None = None
        self._identity: object = None
        self._kbs: dict[str, kbstore.KnowledgeBase] = {}
        self._trouble: str | None = None
        self._read_at = 0.0
        self._loaders = ThreadPoolExecutor(2, "kbstore-load")

    @property
    def is_current(self) -> bool:
        """It is current while every base is as the store had it a moment ago."""
        recent = time.monotonic() - self._read_at < _PATIENCE
        return self._options.store is None or (recent and self._trouble is None)

    async def edition(self, name: str, at: str | None) -> Edition:
        if (served := self.bases.get(name)) is None:
            if not (self._read_at or self.is_current):
                raise HTTPException(503, "the database cannot be read, and no base has been loaded from it")
            raise HTTPException(404, str(not_found("base", name[:600], self.bases)))
        return served.default if at is None else served.loaded(at) or await self._load(served, at)

    async def _load(self, served: Served, at: str) -> Edition:
        name, kb = served.newest.name, served.kb
        if kb is None:
            raise HTTPException(
                404, f"{name!r} is served from a file, which has no revision or release {at!r}"
            )
        try:
            if self._trouble and self._store is None:
                raise StoreError(self._trouble)
            loading = asyncio.wrap_future(self._loaders.submit(lambda: Edition(name, kb.engine(at))))
            edition = await asyncio.wait_for(loading, limits.REQUEST_SECONDS)
        except NotFoundError as error:
            raise HTTPException(404, str(error)) from None
        except (StoreError, TimeoutError):
            raise HTTPException(503, f"the database cannot be read, and {at!r} is not loaded") from None
        if at.lower() != LIVE:
            served.others[at] = edition
            for oldest in list(served.others)[:-_KEPT]:
                del served.others[oldest]
        return edition

    def follow(self, stop: threading.Event) -> None:
        while not stop.wait(_INTERVAL):
            self.refresh()
        self._close()

    def refresh(self) -> None:
        """Read what has changed. Whatever goes wrong, what has been loaded stays."""
        if self._options.store is None:
            return
        try:
            trouble = self._read(self._open(self._options.store))
        except Exception as error:
            trouble = str(error) if isinstance(error, KBStoreError) else type(error).__name__
            self._close()
        if trouble and not self._trouble:
            log.warning("answering from the rules already loaded, as the store cannot be read: %s", trouble)
        elif self._trouble and not trouble:
            log.warning("the store can be read again")
        self._trouble = trouble

    def _open(self, place: str) -> "kbstore.Store":
        """An open SQLite file can still be read after it is removed or replaced, so its path is watched too."""
        try:
            identity = None if could_be_server(place) else os.stat(os.path.expanduser(place)).st_ino
        except OSError:
            raise StoreError("its file is gone") from None
        if identity != self._identity:
            self._close()
        if self._store is None:
            self._store, self._identity = kbstore.open(place), identity
            self._kbs = {}
        if not self._store.exists():
            raise StoreError("the database holds no store")
        return self._store

    def _close(self) -> None:
        store, self._store = self._store, None
        if store:
            with suppress(KBStoreError):
                store.close()

    def _read(self, store: "kbstore.Store") -> str | None:
        """One base that cannot be read keeps no other from being followed."""
        wanted, trouble = self._options.names, None
        names = [each.name for each in store.bases() if not wanted or each.name in wanted]
        for name in (name for name in names if name not in self._files):
            try:
                self.bases = self.bases | {name: self._served(store, name)}
            except NotFoundError:  # It has just been deleted or renamed, and its name may be another's now.
                self._kbs.pop(name, None)
            except KBStoreError as error:
                trouble = str(error)
        self.bases = {name: self.bases[name] for name in (*names, *self._files) if name in self.bases}
        self._kbs = {name: self._kbs[name] for name in names if name in self._kbs}
        self._read_at = time.monotonic()
        return trouble

    def _served(self, store: "kbstore.Store", name: str) -> Served:
        kb = self._kbs[name] = self._kbs.get(name) or store.kb(name)
        engine = kb.engine()
        if engine.provenance and engine.provenance.base != name:
            raise NotFoundError(f"{name!r} has been renamed")
        # The releases are read second, so that an edit made after a first release is never the default.
        labels = {release.label: release.revision for release in kb.releases.list()}
        engines = [engine, kb.engine(LIVE)] if labels else [engine]
        last = self.bases.get(name)
        kept = {each.engine: each for each in (last.newest, last.default)} if last else {}
        newest, *live = (kept.get(each) or Edition(name, each) for each in engines)
        others = last.others if last and last.kb is kb else {}
        if last and last.labels != labels:  # A revision that was asked for by number may have a label now.
            others = {at: each for at, each in dict(others).items() if at in labels}
        return Served(newest, kb, labels, live[0] if live else None, others)
