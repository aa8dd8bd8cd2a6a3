"""The store that a command works on, and the form of its answer."""

import os
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import kbstore
from kbstore.cli.options.common import Database, Json
from kbstore.cli.options.values import store_named
from kbstore.cli.output.lines import Part, emit, say, warn
from kbstore.cli.output.words import counted
from kbstore.passwords import could_be_server

if TYPE_CHECKING:
    from kbstore import BaseStatus, KnowledgeBase, Store


@dataclass
class Place:
    db: Database = None

    def __post_init__(self) -> None:
        # A cycle that holds each base keeps Python from freeing its rules one by one just before it exits.
        self._held: list[object] = [self]

    @cached_property
    def store(self) -> "Store":
        return kbstore.open(store_named(self.db))

    def kb(self, name: str) -> "KnowledgeBase":
        self._held.append(kb := self.store.kb(name))
        return kb

    def command(self, *words: object) -> str:
        """A command to suggest, which can be pasted. A URL is left for the user to fill in."""
        line = shlex.join(["kbstore", *map(str, words)])
        if self.db is None or self.db == os.environ.get("KBSTORE_DB"):
            return line
        return f"{line} --db {'URL' if could_be_server(self.db) else shlex.quote(self.db)}"

    def status(self, kb: "KnowledgeBase") -> "BaseStatus":
        """To be called once analysis has been read, and before it is shown: it warns if that is stale."""
        status = kb.status()
        if status.lag:
            behind = f"is {counted(status.lag, 'revision')} behind" if status.analysed else "is not there yet"
            warn(f"the analysis of {status.name} {behind}; run `{self.command('worker', '--once')}`")
        return status

    def close(self) -> None:
        if "store" in vars(self):
            self.store.close()


@dataclass
class Call(Place):
    """For a command that reports."""

    json: Json = False

    def report(self, data: object, *text: Part) -> None:
        """Print the data if JSON was asked for, and otherwise the text."""
        if self.json:
            emit(data)
        else:
            say(*text)
