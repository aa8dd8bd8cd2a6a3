"""This module writes answers beside their cases, a chunk at a time."""

import codecs
import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import cache, partial
from numbers import Number
from pathlib import Path
from types import NoneType
from typing import Any, BinaryIO

import numpy as np

from kbstore import formats, limits
from kbstore.api.batches.job import Answered
from kbstore.errors import InputError, one_of
from kbstore.formats.chunks import Stream
from kbstore.formats.files import FilePath
from kbstore.formats.sheets.sheet import CELLS
from kbstore.formats.sheets.writing import EXCEL_ROWS, csv_field
from kbstore.formats.streams.opening import ENDINGS
from kbstore.rules.boxes import boxed
from kbstore.rules.values import jsonable, spell

Writer = Callable[[BinaryIO, Stream, Iterable[Answered]], None]


def writer_for(path: FilePath | None, form: str | None) -> Writer:
    """Choose by the format's name, or else by the ending. A strange one is refused, so no store is replaced."""
    if form:
        return _WRITERS[one_of("format of answers", form, _WRITERS)]
    if path is None:
        return lambda file, stream, parts: _WRITERS[stream.format](file, stream, parts)
    ending = Path(path).suffix.lower()
    if form := (ENDINGS | {".csv": "csv", ".tsv": "tsv"}).get(ending):
        return _WRITERS[form]
    if ending not in (others := formats.table_writers()):
        raise InputError(f"a table is written as {', '.join(others)}, .jsonl or .parquet", file=str(path))
    return partial(_write_whole, others[ending])


def _write_text(separator: str, file: BinaryIO, _: Stream, parts: Iterable[Answered]) -> None:
    is_ascii, is_first = True, True
    for part in parts:
        field = partial(csv_field, separator=separator)
        text = cache(field)
        columns = [
            list(map(text if set(map(type, each)) <= {str, NoneType} else field, each))
            for each in _cells(part)
        ]
        rows = [list(map(field, part.header))] * is_first + list(zip(*columns, strict=True))
        lines = "".join([separator.join(row) + "\n" for row in rows])
        file.write(lines.encode(errors="backslashreplace"))
        is_ascii, is_first = is_ascii and lines.isascii(), False
    if (
        not is_ascii and file.seekable() and file.readable()
    ):  # Excel reads UTF-8 only after a byte-order mark.
        _prepend(codecs.BOM_UTF8, file)


def _prepend(data: bytes, file: BinaryIO) -> None:
    with tempfile.TemporaryFile() as copy:
        file.seek(0)
        shutil.copyfileobj(file, copy)
        file.seek(copy.seek(0))
        file.write(data)
        shutil.copyfileobj(copy, file)


def _write_whole(
    write: Callable[..., bytes], file: BinaryIO, stream: Stream, parts: Iterable[Answered]
) -> None:
    limits.require(stream.count + 1, EXCEL_ROWS, "rows for a workbook")
    limits.require(stream.count * len(stream.columns), CELLS, "cells in one table")
    header: list[str] = []
    rows: list[Any] = []
    for part in parts:
        header = part.header
        rows += zip(*_cells(part), strict=True)
    file.write(write(header, rows))


def _cells(part: Answered) -> Iterator[list[Any]]:
    """Give the columns as a sheet holds them, with collected values side by side in one cell."""
    given = len(part.chunk.frame.columns)
    for at, column in enumerate(part.columns()):
        is_plain = set(map(type, column)) <= {str, int, float, NoneType}
        yield (
            column
            if is_plain
            else [
                _cell(cell) if at >= given or isinstance(cell, tuple | list | dict) else cell
                for cell in column
            ]
        )


def _cell(value: Any) -> Any:
    """A list, a context, a time or a duration is written as the text that reads back as it."""
    if isinstance(value, tuple):
        return "; ".join(spell(_cell(each)) if each is not None else "null" for each in value)
    if value is None or isinstance(value, str | Number | np.bool_) or type(value) is date:
        return value
    with suppress(InputError):  # What passes through may be nothing that an expression could read.
        return str.__str__(boxed(value)) if isinstance(value, list | dict) else jsonable(value)
    return _json(value)


def _write_lines(file: BinaryIO, _: Stream, parts: Iterable[Answered]) -> None:
    for part in parts:
        header, names = part.header, part.chunk.frame.columns.tolist()
        if (objects := part.chunk.objects) is None:
            cases = [dict(zip(header, row, strict=True)) for row in zip(*part.columns(), strict=True)]
        else:  # Each line keeps its own keys.
            labels, added = dict(zip(names, header, strict=False)), header[len(names) :]
            if header[: len(names)] != names:
                objects = [
                    dict(zip(map(labels.__getitem__, case), case.values(), strict=True)) for case in objects
                ]
            rows = zip(*part.added_columns(), strict=True) if added else [()] * len(objects)
            cases = [
                case | dict(zip(added, row, strict=True)) for case, row in zip(objects, rows, strict=True)
            ]
        file.write("".join([_json(case) + "\n" for case in cases]).encode(errors="backslashreplace"))


def _json(value: Any) -> str:
    with suppress(ValueError):
        return _ENCODER.encode(value)
    # The encoder refuses a decimal, which must keep its digits, and NaN and infinity, which JSON lacks.
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(str(key))}: {_json(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ", ".join(map(_json, value)) + "]"
    return str(value) if isinstance(value, Decimal) and value.is_finite() else "null"


def _spelt(value: Any) -> Any:
    if isinstance(value, Decimal):
        raise ValueError(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.hex()
    with suppress(InputError):
        return jsonable(value)
    return str(value)


def _write_parquet(file: BinaryIO, stream: Stream, parts: Iterable[Answered]) -> None:
    from kbstore.formats.streams.parquet import as_table, schema_of, write_tables

    schema = schema_of(stream)
    write_tables(file, (part.beside(as_table(part.chunk, schema)) for part in parts))


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_spelt)
_WRITERS: dict[str, Writer] = {
    "csv": partial(_write_text, ","),
    "tsv": partial(_write_text, "\t"),
    "jsonl": _write_lines,
    "parquet": _write_parquet,
}
