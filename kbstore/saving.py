"""Writes a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kbstore.errors import InputError, reason_for
from kbstore.passwords import could_hold_password


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Replace a file in one step when the block ends, so that a failure or Ctrl-C leaves the old one as it was."""
    if could_hold_password(os.fspath(path)):
        raise InputError(
            "the file's name looks like a database's address, so nothing was written; choose another"
        )
    target = Path(path).expanduser()
    with writing(path):
        is_device = target.exists() and not target.is_file()  # A pipe or a device cannot be replaced.
        with target.open("wb") if is_device else _draft(Path(os.path.realpath(target))) as file:
            yield file


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn a refusal by the system, while a file is made, into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"it cannot be written: {reason_for(error)}", file=os.fspath(path)) from error


@contextmanager
def _draft(target: Path) -> Iterator[BinaryIO]:
    existed = target.exists()
    if existed:
        target.open("ab").close()  # Renaming would get round a read-only file.
    draft = target.with_name(f".kbstore-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x+b") as file:
            if existed:
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
