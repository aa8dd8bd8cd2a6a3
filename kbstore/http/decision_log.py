"""The decision log is a folder with a file of JSON Lines for each base, which can be loaded as cases."""

import hashlib
import logging
import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.exceptions import HTTPException

from kbstore import Result, Status
from kbstore.errors import InputError, reason_for
from kbstore.http.bodies import encode
from kbstore.http.edition import Edition
from kbstore.rules import Attribute, Kind, Value
from kbstore.rules.boxes import boxed, opened

log = logging.getLogger("kbstore")


def prepare(folder: Path) -> None:
    """Make the folder, or refuse it before the service starts."""
    if os.name != "posix":
        raise InputError("a decision log needs the file permissions and locks of Linux or macOS")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError("this is a file, and a decision log is a folder", file=str(folder)) from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(
            "the decision log cannot be written to this folder; choose one that you own", file=str(folder)
        )


def record(folder: Path, edition: Edition, results: Sequence[Result]) -> None:
    """A decision that cannot be logged is not given."""
    lines = b"".join(encode(_entry(edition, result)) + b"\n" for result in results)
    try:
        _append(folder / _file_name(edition.name), lines)
    except OSError as error:
        log.warning("the decision log cannot be written: %s", reason_for(error))
        raise HTTPException(503, f"the decision log cannot be written: {reason_for(error)}") from None


def _file_name(base: str) -> str:
    name = quote(base, safe="")
    if len(name) > 200:
        name = f"{name[:180]}-{hashlib.sha256(base.encode()).hexdigest()[:16]}"
    return f"{name}.jsonl"


def _append(path: Path, lines: bytes) -> None:
    """Add whole lines or none. The file is opened each time, so that it can be moved away at any moment."""
    import fcntl

    file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        before = os.fstat(file)
        if before.st_mode & 0o077:
            os.fchmod(file, 0o600)
        try:
            while lines:
                lines = lines[os.write(file, lines) :]
        except OSError:
            os.ftruncate(file, before.st_size)
            raise
    finally:
        os.close(file)


def _entry(edition: Edition, result: Result) -> dict[str, Any]:
    attributes = edition.engine.base.attributes
    decided = [name for name in result.values if result.status.get(name) is Status.DECIDED]
    return {
        "now": (result.network.now or datetime.now().astimezone()).isoformat(),
        **edition.stamp,
        "facts": {name: _spelt(attributes[name], values) for name, values in result.facts.items()},
        "expected": {name: _spelt(attributes[name], result.known(name)) for name in decided},
        "status": result.status,
    }


def _spelt(attribute: Attribute, values: Sequence[Value]) -> Any:
    has_types = attribute.exact or attribute.kind is Kind.ANY
    spelt = [_exactly(opened(value), has_types) for value in values]
    return spelt if attribute.many or attribute.policy.collects else spelt[0]


def _exactly(value: Any, has_types: bool) -> Any:
    """Keep every digit, and where types count, write a date, time or duration as in FEEL."""
    if isinstance(value, Mapping):
        return {name: _exactly(part, has_types) for name, part in value.items()}
    if isinstance(value, list):
        return [_exactly(part, has_types) for part in value]
    if isinstance(value, str | int | float | Decimal | None):
        return value
    return boxed(value)[:] if has_types else str(value)
