"""Reads files within the size limit, and as text."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.passwords import shown
from kbstore.rules.values import composed

FilePath = str | os.PathLike[str]
"""A file is named by text or by a `Path`."""

LINES = 2_000_000
"""A file of rule text or RSES has at most this many lines."""

_ENCODINGS = {
    "ascii": "UTF-8",
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    **{f"cp{page}": f"Windows-{page}" for page in range(1250, 1258)},
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "cp949": "Windows-949",
    "big5hkscs": "Big5",
}
_ACCENT = re.compile(r"[^\W\x00-\x7f]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class Decoded(NamedTuple):
    text: str
    note: str
    """Names the encoding, for the import's summary."""


@contextmanager
def naming(path: FilePath | None) -> Iterator[None]:
    """Put the file's name on any InputError."""
    try:
        yield
    except InputError as error:
        error.file = error.file or (None if path is None else os.fspath(path))
        raise


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """Turn a refusal by the system, while a file is read, into an error."""
    try:
        yield
    except OSError as error:
        error.filename = shown(os.fspath(path))  # A traceback prints the cause too.
        raise InputError(f"it cannot be read: {error.strerror}") from error


def read_bytes(path: FilePath) -> bytes:
    with reading(path), Path(path).expanduser().open("rb") as file:
        limits.require(os.fstat(file.fileno()).st_size, limits.FILE_BYTES, "bytes in one file")
        data = file.read(limits.FILE_BYTES + 1)  # A pipe has no size.
    limits.require(len(data), limits.FILE_BYTES, "bytes in one file")
    return data


def opening(data: bytes) -> bytes:
    """Return enough of a file to tell its format by, with ASCII letters as they are, also from UTF-16."""
    return data[: 2**16].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """The text of a file. No library is sure of a few words, so the note shows one as it was read."""
    encoding = encoding or encoding_of(data)
    with decoding(encoding):
        text = data.decode(encoding)
    text = checked_text(text.removeprefix("\ufeff"))
    return Decoded(text, encoding_note(encoding, text))


def encoding_of(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:  # Most files are plain, and the library is slow to load.
        return "utf-8"
    from chardet import detect

    found = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"  # It names none for text with many control characters.


def encoding_note(encoding: str, text: str) -> str:
    return f"Read as {_ENCODINGS.get(encoding, encoding)}{_example(text)}."


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        raise InputError(f"there is no encoding {encoding!r}") from error
    except UnicodeError as error:
        raise InputError(
            f"it is not text in the encoding {encoding}; give the right one with --encoding: {error}"
        ) from error


def checked_text(text: str, first_line: int = 1) -> str:
    """Join accents to their letters, and refuse what is not text."""
    if "\0" in text:
        line = first_line + text.count("\n", 0, text.index("\0"))
        raise InputError(
            "it holds a NUL character; if it is text, give its encoding with --encoding", line=line
        )
    return composed(text)


def _example(text: str) -> str:
    mark = None if text.isascii() else _ACCENT.search(text) or _NOT_ASCII.search(text)
    if mark is None:
        return ""
    before = re.split(r"\W", text[max(0, mark.start() - 20) : mark.start()])[-1]
    after = re.split(r"\W", text[mark.end() : mark.end() + 20])[0]
    return f", with words such as {before + mark[0] + after!r}"


def lines_of(text: str) -> list[str]:
    """Without their outer spaces."""
    limits.require(max(text.count("\n"), text.count("\r")), LINES, "lines in one file")
    return [line.strip() for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
