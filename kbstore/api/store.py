"""A store is a database of rule bases."""

import getpass
import json
import os
import threading
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kbstore import formats
from kbstore.api.handle import Handle
from kbstore.api.knowledge_base import KnowledgeBase
from kbstore.api.reports import BaseStatus
from kbstore.api.reviewing import status_of
from kbstore.errors import RULES, InputError, NotFoundError, not_found, require_type
from kbstore.formats.files import FilePath
from kbstore.passwords import shown
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase, difference, printable
from kbstore.rules.values import check_name, check_text
from kbstore.settings import Settings
from kbstore.storage import bases, copying, integrity, revisions
from kbstore.storage.bases import Head
from kbstore.storage.database import Database
from kbstore.storage.location import Location

if TYPE_CHECKING:
    from kbstore.maintenance.doctor import Fault


def open(place: FilePath = "kbstore.db", *, author: str | None = None) -> "Store":
    """Open an SQLite file or a postgresql:// URL. A new store is created by the first write, not here.

    `author` signs revisions, verdicts, sessions and cases. It defaults to KBSTORE_AUTHOR, then to the login name. A
    location that looks like a mistyped URL or a list of connection settings is refused, and never becomes a file.
    So if the name of a new SQLite store holds `@`, `:` or `=`, end it in `.db`, `.sqlite` or `.sqlite3`. No message
    repeats a password.
    """
    author = check_name(author or os.environ.get("KBSTORE_AUTHOR") or _login_name(), "author")
    return Store(Database(Location.of(place)), author)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run as a user with no name.
        return "unknown"


class Store:
    """A store is one database, which holds any number of bases. `kbstore.open` gives it, and `with` closes it.

    It may be shared between threads, and stay open across a `fork`: each process then makes its own connections,
    and a child keeps the engines that were loaded. On SQLite, a fork first waits up to a minute for other threads'
    transactions. If it comes from inside a transaction, or from C code that skips Python's fork hooks, the child
    gets a `StoreError` for this store.
    """

    def __init__(self, database: Database, author: str) -> None:
        self.author: str = author
        """This name signs the revisions, verdicts, sessions and cases that are saved through this object."""
        self._database = database
        self._handles: dict[int, Handle] = {}

    @property
    def location(self) -> str:
        """The location is the path or URL, without any password."""
        return self._database.location.name

    def exists(self) -> bool:
        """Say whether the store has been created, which its first write does."""
        return self._database.exists()

    def bases(self) -> list[BaseStatus]:
        """List the bases by name, or none if the store does not exist yet."""
        if not self._database.exists():
            return []
        with self._database.read() as connection:
            return [status_of(connection, head) for head in bases.heads(connection)]

    def kb(self, name: str) -> KnowledgeBase:
        """Return the base with this name, or raise `NotFoundError`."""
        return KnowledgeBase(self._handle(self._head(name).id))

    def import_file(
        self,
        path: FilePath,
        name: str | None = None,
        *,
        message: str = "",
        deferred: bool = False,
        progress: Progress = silent,
        **options: Any,
    ) -> KnowledgeBase:
        """Make a base from a file, by default named after it. The options are those of `kbstore.read`."""
        message = message or f"Import {printable(Path(path).name)}"
        name = Path(path).stem if name is None else name
        base = formats.read(path, **options)
        return self.create(name, base, message=message, deferred=deferred, progress=progress)

    def create(
        self,
        name: str,
        base: RuleBase | None = None,
        *,
        message: str = "",
        deferred: bool = False,
        progress: Progress = silent,
    ) -> KnowledgeBase:
        """Make a new base, empty or with the given rules. `deferred` leaves its analysis to `kbstore worker`."""
        check_name(name, "name of the base")
        message = check_text(message, "message") or "Create the base"
        require_type(base, RuleBase | None, RULES)
        empty = RuleBase.of(())
        base = replace(
            empty if base is None else base, name="", notes=(), generated_keys=frozenset(), origin=None
        )
        progress("Saving the rules", 0, 1)
        self._database.create()
        with self._database.write() as connection:
            base_id = bases.create(connection, name, json.dumps(asdict(Settings())), deferred)
            head = bases.head(connection, base_id)
            revisions.record(connection, head, base, difference(empty, base), self.author, message, progress)
        handle = self._handle(head.id)
        handle.snapshots.keep(1, base)
        if not deferred:
            handle.maintain(progress)
        return KnowledgeBase(handle)

    def rename(self, name: str, new_name: str) -> None:
        """Give a base another name, which must be free. It keeps its history."""
        base_id = self._head(name).id
        with self._database.write() as connection:
            bases.rename(connection, base_id, check_name(new_name, "name of the base"))

    def delete(self, name: str, *, confirm: bool = False) -> None:
        """Delete a base for good, with its history, releases, verdicts, sessions and cases.

        It raises `InputError` unless you `confirm` it.
        """
        base_id = self._head(name).id
        if not confirm:
            raise InputError(
                f"deleting {name!r} also deletes its history, releases, verdicts, sessions and cases; "
                "pass confirm=True if that is meant"
            )
        with self._database.write() as connection:
            bases.delete(connection, base_id)
        self._handles.pop(base_id, None)

    def copy(self, place: FilePath, *, progress: Progress = silent) -> None:
        """Copy everything into a new store, as a move between databases or as a backup. Others may keep working."""
        self._require()
        location = Location.of(place)
        if location == self._database.location:
            raise InputError("a store cannot be copied onto itself; name a new file or an empty database")
        with Store(Database(location), self.author) as target:
            target._database.create()
            with self._database.read() as source, target._database.write() as connection:
                copying.copy(source, connection, progress)

    def doctor(
        self, name: str | None = None, *, repair: bool = False, progress: Progress = silent
    ) -> list["Fault"]:
        """List what is wrong with one base, or with all. `repair` rebuilds faulty derived data."""
        from kbstore.maintenance.doctor import Fault, examine

        self._require()
        with self._database.read() as connection:
            faults = [Fault(None, text, derived=False) for text in integrity.database_faults(connection)]
        for head in self._heads() if name is None else [self._head(name)]:
            with self._database.read() as connection:
                found = examine(connection, head.id, progress)
            if repair and any(fault.derived for fault in found):
                self._handle(head.id).maintainer.repair(progress)
                found = [replace(fault, repaired=fault.derived) for fault in found]
            faults += found
        return faults

    def work(self, stop: threading.Event | None = None, *, interval: float = 1.0, once: bool = False) -> bool:
        """Keep deferred bases analysed until `stop` is set, or do so `once`. False if a base is left failing.

        It logs to `kbstore.worker`.
        """
        from kbstore.maintenance.worker import Worker

        worker = Worker(self._database, lambda base: self._handle(base).maintainer, stop or threading.Event())
        if once:
            self._require()
            return worker.sweep()
        worker.run(interval)
        return True

    def close(self) -> None:
        """Close the connections to the database. Engines that you hold go on working."""
        self._handles.clear()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, name: str) -> bool:
        return any(head.name == name for head in self._heads())

    def __repr__(self) -> str:
        return f"<Store {self.location}>"

    def _require(self) -> None:
        if not self._database.exists():
            raise NotFoundError(
                f"there is no store at {self.location}; import a base to create it", what="store"
            )

    def _heads(self) -> list[Head]:
        if not self._database.exists():
            return []
        with self._database.read() as connection:
            return bases.heads(connection)

    def _head(self, name: str) -> Head:
        if not self._database.exists():
            cause = f"there is no base {shown(name)!r}: there is no store at {self.location} yet"
            raise NotFoundError(cause, what="base", name=name)
        heads = {head.name: head for head in self._heads()}
        if name not in heads:
            raise not_found("base", name, heads)
        return heads[name]

    def _handle(self, base_id: int) -> Handle:
        return self._handles.setdefault(base_id, Handle(self._database, base_id, self.author))
