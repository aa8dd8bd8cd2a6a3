"""Writes a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kbstore.errors import InputError, reason_for
from kbstore.passwords import could_hold_password


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file in one step, so that a full disk or Ctrl-C leaves the old one as it was."""
    if could_hold_password(os.fspath(path)):
        raise InputError(
            "the file's name looks like a database's address, so nothing was written; choose another"
        )
    target = Path(path).expanduser()
    with writing(path):
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # A pipe or a device cannot be replaced.
        else:
            _replace(Path(os.path.realpath(target)), data)


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn a refusal by the system, while a file is made, into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"it cannot be written: {reason_for(error)}", file=os.fspath(path)) from error


def _replace(target: Path, data: bytes) -> None:
    existed = target.exists()
    if existed:
        target.open("ab").close()  # Renaming would get round a read-only file.
    draft = target.with_name(f".kbstore-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if existed:
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
