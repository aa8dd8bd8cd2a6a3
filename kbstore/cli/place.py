"""These options say which store a command works on, and in which form it answers."""

import os
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import kbstore
from kbstore.cli.options.common import Database, Json
from kbstore.cli.options.values import store_named
from kbstore.cli.output.lines import Part, emit, say, warn
from kbstore.passwords import could_be_server
from kbstore.wording import counted


@dataclass
class Place:
    db: Database = None

    def __post_init__(self) -> None:
        # A cycle that holds each base keeps Python from freeing its rules one by one just before it exits.
        self._held: list[object] = [self]

    @cached_property
    def store(self) -> "kbstore.Store":
        return kbstore.open(store_named(self.db))

    def kb(self, name: str) -> "kbstore.KnowledgeBase":
        self._held.append(kb := self.store.kb(name))
        return kb

    def names_file(self, source: str) -> bool:
        """A file that exists comes first. Of what is neither, a name with an extension was meant as a file.

        A base comes before a folder of its name, which a final slash then chooses.
        """
        path = Path(source)
        if os.path.isdir(path):
            return source != path.name or source not in self.store
        return os.path.isfile(path) or (
            (bool(path.suffix) or source != path.name) and source not in self.store
        )

    def command(self, *words: object) -> str:
        """Return a command to suggest, which can be pasted. A URL is left for the user to fill in."""
        line = shlex.join(["kbstore", *map(str, words)])
        if self.db is None or self.db == os.environ.get("KBSTORE_DB"):
            return line
        return f"{line} --db {'URL' if could_be_server(self.db) else shlex.quote(self.db)}"

    def status(self, kb: "kbstore.KnowledgeBase") -> "kbstore.BaseStatus":
        """Return a base's status, and warn if its analysis is stale. Call this after reading that analysis."""
        status = kb.status()
        if status.lag:
            behind = f"is {counted(status.lag, 'revision')} behind" if status.analysed else "is not there yet"
            warn(f"the analysis of {status.name} {behind}; run `{self.command('worker', '--once')}`")
        elif status.cases_behind and status.deferred:
            warn(
                f"the analysis of {status.name} is behind its cases; run `{self.command('worker', '--once')}`"
            )
        return status

    def close(self) -> None:
        if "store" in vars(self):
            self.store.close()


@dataclass
class Call(Place):
    """These are the options of a command that reports, in text or in JSON."""

    json: Json = False

    def report(self, data: object, *text: Part) -> None:
        """Print the data if JSON was asked for, and otherwise the text."""
        if self.json:
            emit(data)
        else:
            say(*text)
