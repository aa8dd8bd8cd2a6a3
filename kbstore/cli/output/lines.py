"""Lines of text are wrapped and coloured on a terminal, and whole and plain in a pipe."""

import json
import logging
import math
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TextIO

from kbstore.cli.output import passwords
from kbstore.errors import reason_for

if TYPE_CHECKING:
    from rich.console import Console

Part = str | tuple[str, str]
"""A part is text, or text and its Rich style. It is never read as markup."""

_OPERATOR = re.compile(r" ([<>!]?=|[<>]|IN) ")
_GLUE = "\N{BRAILLE PATTERN BLANK}"
"""This keeps a condition on one line while text is wrapped. Rich would break at a no-break space."""


class OutputError(Exception):
    """Standard output takes no more: its disk is full, or its reader has gone."""


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def is_interactive() -> bool:
    return is_terminal(sys.stdin) and is_terminal(sys.stdout)


@cache
def console(stream: TextIO) -> "Console":
    from rich.console import Console

    # Rich would keep bold and dim under NO_COLOR.
    colours: Any = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, color_system=colours, highlight=False, markup=False, emoji=False)


def width() -> float:
    return console(sys.stdout).width if is_terminal(sys.stdout) else math.inf


def say(*parts: Part, indent: int = 0, hang: int = 0) -> None:
    """Print a paragraph of the answer. Its later lines are indented by `hang` more."""
    write(_rendered(sys.stdout, parts, indent, hang))


@contextmanager
def aside() -> Iterator[None]:
    """What is said inside goes to standard error, for standard output holds data."""
    flush()
    with redirect_stdout(sys.stderr):
        yield


def heading(text: str) -> None:
    say()
    say((text, "bold"))


def hint(label: str, command: str) -> None:
    """Print a command to try next. It is not wrapped, so that it can be copied."""
    write(_rendered(sys.stdout, ((f"{label}: ", "dim"), (command, "cyan")), 0, 0, wrap=False))


def tell(*parts: Part) -> None:
    """Print a message beside the answer, on standard error."""
    safe = [(passwords.hidden(text), style) for text, style in map(styled, parts)]
    with suppress(OSError, OutputError):
        if is_terminal(sys.stdout):
            flush()
        if sys.stderr:
            sys.stderr.write(_rendered(sys.stderr, tuple(safe), 0, 0))
            sys.stderr.flush()


def note(message: str) -> None:
    tell(("note: ", "dim"), message)


def warn(message: str) -> None:
    tell(("warning: ", "yellow"), message)


def emit(value: Any) -> None:
    """Print strict JSON in ASCII, so that any reader and any terminal can take it."""
    indent = 2 if is_terminal(sys.stdout) else None
    write(json.dumps(_plain(value), indent=indent, allow_nan=False) + "\n")


def write_data(text: str) -> None:
    """Print CSV, which only a terminal gets with its control characters escaped."""
    write(safe(text.replace("\r\n", "\n"), sys.stdout) if is_terminal(sys.stdout) else text)


def write_bytes(data: bytes) -> None:
    """Print a whole file, which a pipe gets byte for byte."""
    if is_terminal(sys.stdout):
        write_data(data.decode("utf-8-sig", "replace"))
    elif sys.stdout:
        with _writing():
            sys.stdout.buffer.write(data)


def write(text: str) -> None:
    with _writing():
        print(text, end="")


def flush() -> None:
    with _writing():
        print(end="", flush=True)


class LogHandler(logging.Handler):
    """This handler shows the library's log as warnings, unless it is given a format."""

    def emit(self, record: logging.LogRecord) -> None:
        text = passwords.hidden(self.format(record), anywhere=bool(record.exc_info))
        (tell if self.formatter else warn)(text)


def styled(part: Part) -> tuple[str, str]:
    return (part, "") if isinstance(part, str) else part


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"the output cannot be written: {reason_for(error)}") from error


def safe(text: str, stream: TextIO | None) -> str:
    """Return the text with control characters, and those that the stream cannot encode, as escapes."""
    if text.isascii() and text.isprintable():
        return text
    from kbstore.rules import printable

    encoding = getattr(stream, "encoding", None) or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def _rendered(stream: TextIO, parts: tuple[Part, ...], indent: int, hang: int, wrap: bool = True) -> str:
    pieces = [(safe(text, stream), style) for text, style in map(styled, parts)]
    if is_terminal(stream):
        lines = _coloured(console(stream), pieces, indent, hang, wrap)
    else:
        lines = "".join([text for text, _ in pieces]).split("\n")
    return (" " * indent + ("\n" + " " * (indent + hang)).join(lines)).rstrip(" ") + "\n"


def _coloured(
    screen: "Console", pieces: list[tuple[str, str]], indent: int, hang: int, wrap: bool
) -> list[str]:
    from rich.text import Text

    text = Text.assemble(*pieces)
    lines = [text]
    if wrap and (text.cell_len > screen.width - indent or "\n" in text.plain):
        # The first line has `hang` more columns than the others, so that much of it is set aside.
        lead, rest = text[:hang], text[hang:]
        rest.plain = _OPERATOR.sub(rf"{_GLUE}\1{_GLUE}", rest.plain)
        first, *later = rest.wrap(screen, max(screen.width - indent - hang, 10), overflow="fold")
        lines = [lead + first, *later]
    with screen.capture() as captured:
        for line in lines:
            line.plain = line.plain.replace(_GLUE, " ")
            line.rstrip()
            screen.print(line, soft_wrap=True)
    return captured.get().removesuffix("\n").split("\n")


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "to_json"):
        return _plain(value.to_json())
    return _plain(vars(value) if is_dataclass(value) else value.tolist())
