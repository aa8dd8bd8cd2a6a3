"""This module says what to do next about an error. The API cannot, as it knows nothing of what was typed."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from kbstore.cli.place import Place
from kbstore.errors import InputError, NotFoundError
from kbstore.passwords import HIDDEN, shown
from kbstore.wording import listed

_ELSEWHERE = "If your bases are in another store, name it with --db or KBSTORE_DB."
_ATTRIBUTES = "rules --attributes"
_LISTED_BY = {
    "rule": "rules",
    "rule or attribute": "rules",
    "attribute": _ATTRIBUTES,
    "concluded attribute": _ATTRIBUTES,
    "release": "releases",
    "session": "sessions",
    "case": "cases",
    "cluster": "clusters",
}


def advice(error: InputError, place: Place, given: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines that follow an error's message. `given` holds the command's arguments, by name."""
    match error:
        case NotFoundError(what="base"):
            yield from _about_bases(error.name, place)
        case NotFoundError(what="store"):
            yield _ELSEWHERE
        case NotFoundError(what=what) if what in _LISTED_BY and given.get("name") and not error.file:
            command, *options = _LISTED_BY[what].split()
            if not place.names_file(given["name"]):
                yield f"See what there is: {place.command(command, given['name'], *options)}"
        case InputError(__cause__=IsADirectoryError()):
            yield "Name a file in that folder."
        case InputError(__cause__=FileNotFoundError(), file=str(file)) if shown(file) != HIDDEN:
            yield _about_path(Path(file))
        case InputError(column=int(column), file=None) if text := given.get("text"):
            yield f"It is at column {column} of: {text}"
            yield "`kbstore add --help` and `kbstore declare --help` show how the text is written."


def _about_bases(name: str, place: Place) -> Iterator[str]:
    bases = [base.name for base in place.store.bases()]
    if bases:
        yield f"The bases in {place.store.location} are: {listed(bases, 10)}"
    if os.path.isfile(name) and Path(name).stem not in bases:
        yield f"That is a file. Make a base from it first: {place.command('import', name)}"
    elif not bases:
        yield f"Make a base from your file: {place.command('import', 'FILE')}"
        yield _ELSEWHERE


def _about_path(path: Path) -> str:
    if not os.path.isdir(folder := os.path.expanduser(path.parent)):
        return f"There is no folder {path.parent}. Check the path, or make the folder."
    with suppress(OSError):
        for nearest in get_close_matches(path.name, set(os.listdir(folder)) - {path.name}, n=1, cutoff=0.8):
            return f"Did you mean {path.with_name(nearest)}?"
    return f"Check the name. It was looked for in {os.path.abspath(folder)}"
