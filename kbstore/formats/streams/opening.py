"""This module opens a file of cases in any format, to read it in chunks or whole."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from kbstore import limits
from kbstore.bulk import collector_paused
from kbstore.errors import InputError
from kbstore.formats.chunks import Chunk, Stream, chunk_rows
from kbstore.formats.files import FilePath, naming, opening, reading
from kbstore.formats.sheets.arff import is_arff
from kbstore.formats.sheets.layout import Layout
from kbstore.formats.sheets.records import Records
from kbstore.formats.sheets.sheet import CELLS, ROWS, RowLimit
from kbstore.formats.sheets.table import Table, is_workbook, read_sheet
from kbstore.formats.streams.lines import stream_lines
from kbstore.formats.streams.text import TextParts
from kbstore.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

PIPE = "-"
ENDINGS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".pq": "parquet"}
_NAMES = {"jsonl": "JSON Lines", "parquet": "Parquet"}
_OPENING_BYTES = 2**16


def read_table(
    path: FilePath,
    *,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    header: bool = True,
    columns: Sequence[str] | None = None,
    expected: Iterable[str] = (),
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
) -> "pd.DataFrame":
    """Columns of strings with NA for blanks, indexed by row number. Parquet and JSON Lines keep their types.

    `columns` names the columns of a file without a header; a first row of just those names is skipped. With
    `header=False` and no names, they are c1, c2, ... `expected` names help to find the header and the sheet.
    Dates are given in ISO form. If `expected` is a base's `attributes`, those that it takes as text stay as written.
    `frame.attrs` holds the name of the `file`, `notes` on how it was read, and whether it `is_text`.
    """
    import pandas as pd

    layout = Layout(sheet, encoding, header, columns, expected, header_row, separator, decimal, dates)
    with collector_paused(), open_cases(path, layout, whole=True) as stream, naming(stream.file):
        if stream.format != "csv":
            limits.require(stream.count, ROWS, "rows in one table")
            limits.require(stream.count * len(stream.columns), CELLS, "cells in one table")
        frames = []
        for chunk in stream.chunks():
            for fault in chunk.faults:
                raise fault.error
            frames.append(chunk.frame)
    frame = pd.concat(frames)
    frame.attrs = {"file": stream.file, "notes": stream.notes, "is_text": stream.format == "csv"}
    return frame


@contextmanager
def open_cases(
    path: FilePath, layout: Layout, progress: Progress = silent, *, whole: bool = False
) -> Iterator[Stream]:
    """Open a file, or standard input for `-`. One that is to be held `whole` has a limit on its size."""
    name = "standard input" if path == PIPE else os.fspath(path)
    with ExitStack() as stack:
        with naming(name), reading(name):
            file = _rereadable(path, stack, limits.FILE_BYTES if whole else sys.maxsize)
            size, is_open = file.seek(0, os.SEEK_END), False

            def report() -> None:
                if not is_open:
                    progress("Reading the cases", file.tell(), size)

            stream = _stream(file, Path(name).suffix.lower(), layout, report, whole)
            is_open = True

        def chunks() -> Iterator[Chunk]:
            with naming(name), reading(name):
                yield from stream.chunks()

        yield replace(stream, chunks=chunks, file=name)


def _rereadable(path: FilePath, stack: ExitStack, most: int) -> BinaryIO:
    """A pipe is saved to a temporary file, as its last row may settle how its first is read."""
    if path == PIPE and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("nothing is piped in; pipe the cases to the command, or name their file")
    file = sys.stdin.buffer if path == PIPE else stack.enter_context(Path(path).expanduser().open("rb"))
    if path == PIPE or not Path(path).expanduser().is_file():
        source, file = file, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        while file.tell() <= most and (data := source.read(_OPENING_BYTES)):
            file.write(data)
    limits.require(file.seek(0, os.SEEK_END), most, "bytes in one file")
    return file


def _stream(file: BinaryIO, ending: str, layout: Layout, report: Callable[[], None], whole: bool) -> Stream:
    file.seek(0)
    start = file.read(_OPENING_BYTES)
    file.seek(0)
    if form := _shown_format(start) or ENDINGS.get(ending):
        plain = Layout(expected=layout.expected, encoding=layout.encoding if form == "jsonl" else None)
        for option in (option for option in vars(plain) if getattr(layout, option) != getattr(plain, option)):
            flag = "no-header" if option == "header" else option.replace("_", "-")
            raise InputError(f"--{flag} does not apply to {_NAMES[form]}")
        if form == "jsonl":
            return stream_lines(file, layout.encoding, list(layout.expected), report)
        from kbstore.formats.streams.parquet import stream_parquet

        return stream_parquet(file)
    parts: Callable[[], Iterable[Table]]
    if whole or layout.sheet or is_workbook(start) or is_arff(opening(start).decode("latin-1")):
        limits.require(os.fstat(file.fileno()).st_size, limits.FILE_BYTES, "bytes in one file")
        sheet, notes = read_sheet(file.read(), layout.options, layout.recognise, RowLimit())
        table, names = layout.table(sheet, notes, strict=whole)
        parts = _divided(table).copy
    else:
        parts = text = TextParts(file, layout, report)
        names = text.names
    records = Records(parts, names, layout)
    return Stream(list(names.values()), records.count, records.chunks, notes=records.notes)


def _divided(table: Table) -> list[Table]:
    """Going down a column of a long table again and again would miss the processor's cache at every cell."""
    height = chunk_rows(len(table.columns))
    spans = (slice(start, start + height) for start in range(0, len(table.rows) or 1, height))
    return [
        replace(
            table, columns=[replace(c, cells=c.cells[span]) for c in table.columns], rows=table.rows[span]
        )
        for span in spans
    ]


def _shown_format(start: bytes) -> str | None:
    """A pipe has no name to tell its format by."""
    if start.startswith(b"PAR1") and b"\0" in start:
        return "parquet"
    return "jsonl" if b"".join(opening(start)[:100].split()).startswith((b'{"', b"{}", b'[{"')) else None
