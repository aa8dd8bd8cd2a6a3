"""This module says where a store is, and how to name it without giving a password away."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from kbstore.errors import InputError
from kbstore.passwords import HIDDEN, could_be_server, shown

_URL_FORM = "postgresql://user:password@host:port/database, with any @ in the password as %40"
_PLAIN = re.compile(r"[\w.-]+")
_WORD = re.compile(r"[^\W_]+")
_OPTION_WORDS = {"password", "user", "host", "port", "sslmode", "connect", "timeout"}
_LAST_PORT = 65_535


@dataclass(frozen=True)
class Location:
    """A location is an SQLite file or a Postgres database."""

    url: URL = field(repr=False)
    name: str = field(repr=False)
    """The name is safe to show. Until a Postgres server has accepted it, use `unreachable`."""
    path: Path | None = field(default=None, repr=False)
    """Only an SQLite store has a path."""

    @classmethod
    def of(cls, place: str | os.PathLike[str]) -> "Location":
        text = os.fspath(place).removeprefix("sqlite:///")
        if text.lower().startswith("postgres") and ":/" in text:
            return cls._postgres(text)
        if not text or text == ":memory:" or "\0" in text:
            raise InputError("a store needs a file; for rules in memory alone, use kbstore.Engine")
        path = Path(os.path.expanduser(text)).absolute()
        if could_be_server(text) and not os.path.isfile(path):
            raise InputError(
                "the store's location is neither a plain file name nor a Postgres URL, and is not shown in case "
                f"it holds a password; give a file such as rules.db, or {_URL_FORM}"
            )
        return cls(URL.create("sqlite", database=str(path)), shown(text), path)

    @classmethod
    def _postgres(cls, text: str) -> "Location":
        with suppress(ArgumentError, ValueError):  # These quote the URL, so nothing may be chained to them.
            url = make_url(text).set(drivername="postgresql+psycopg")
            # After a stray @, the rest of a password would be taken for the host or the database.
            stray = (
                text.count("@") > 1 + (url.username or "").count("@") or "@" in f"{url.host}{url.database}"
            )
            if not stray and 0 <= (url.port or 0) <= _LAST_PORT:
                name = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
                return cls(url, name.render_as_string())
        raise InputError(f"the database URL cannot be read; write it as {_URL_FORM}")

    def unreachable(self, cause: str) -> str:
        """Return the message for a failure to connect, when a slip may have put the password in any part of the URL."""
        url, name = self.url, self._cautious_name()
        given = f"{url.username} {url.password} {url.host} {url.port} {url.database} {dict(url.query)}"
        secret = set(_WORD.findall(given)) - set(_WORD.findall(name)) - _OPTION_WORDS
        pieces = cause.strip().partition("\n")[0].split()
        told = " ".join(HIDDEN if secret.intersection(_WORD.findall(piece)) else piece for piece in pieces)
        return f"{name} cannot be used: {told}"

    def _cautious_name(self) -> str:
        url = self.url
        user, host, database = (
            part if _PLAIN.fullmatch(part) else part and HIDDEN
            for part in (url.username or "", url.host or "", url.database or "")
        )
        # With no password in its own place, it may have run into the user, or stand where the port would.
        if user and not (url.password or "password" in url.query):
            user = HIDDEN
        port = url.port if user or "." in host or host == "localhost" else url.port and HIDDEN
        return f"postgresql://{user and f'{user}@'}{host}{f':{port}' if port else ''}/{database}"
