"""This module reads JSON Lines, in which each line is an object and each key a column."""

import json
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from itertools import repeat
from typing import Any, BinaryIO

from kbstore import limits
from kbstore.errors import InputError, LimitError
from kbstore.formats.chunks import Chunk, Fault, Stream, chunk_rows
from kbstore.formats.files import decoding
from kbstore.formats.sheets.delimited import ROW_CHARACTERS
from kbstore.formats.sheets.sheet import COLUMNS
from kbstore.rules.sources import prefixes
from kbstore.rules.values import fold

_CHUNK_CHARACTERS = 2**23
_Line = tuple[int, int, dict[str, Any] | InputError]
"""A line has its number, its length, and its case or what is wrong with it."""


def stream_lines(
    file: BinaryIO, encoding: str | None, attributes: Collection[str], report: Callable[[], None]
) -> Stream:
    """Go through the file once for its keys, since any line may bring a new one."""
    encoding = encoding or json.detect_encoding(file.read(4))
    attributes = {fold(start) for name in attributes for start in prefixes(name)}
    columns: dict[str, Any] = {}
    count, first_error, is_read = 0, None, False
    for count, (_, _, case) in enumerate(_lines(file, encoding, attributes), start=1):
        if isinstance(case, InputError):
            first_error = first_error or case
        else:
            columns.update(case)
            is_read = True
            limits.require(len(columns), COLUMNS, "different keys in one file")
        if not count % 10_000:
            report()
    if first_error and not is_read:
        first_error.cause += "; JSON Lines has one object on each line"
        raise first_error

    def chunks() -> Iterator[Chunk]:
        part: list[_Line] = []
        size, height = 0, chunk_rows(len(columns))
        for line in _lines(file, encoding, attributes):
            if len(part) == height or size > _CHUNK_CHARACTERS:
                yield _chunk(part, columns)
                part, size = [], 0
            part.append(line)
            size += line[1]
        yield _chunk(part, columns)

    return Stream(list(columns), count, chunks, "jsonl")


def _chunk(lines: list[_Line], columns: Collection[str]) -> Chunk:
    import numpy as np
    import pandas as pd

    faults = [Fault(number, None, case) for number, _, case in lines if isinstance(case, InputError)]
    cases = [case if isinstance(case, dict) else {} for _, _, case in lines]
    cells = {name: np.fromiter(map(dict.get, cases, repeat(name)), object) for name in columns}
    index = pd.Index([number for number, _, _ in lines], name="row", dtype="int64")
    return Chunk(pd.DataFrame(cells, index=index, dtype=object), faults, objects=cases)


def _lines(file: BinaryIO, encoding: str, attributes: Collection[str]) -> Iterator[_Line]:
    # A wrong byte spoils only its own line.
    with (
        decoding(encoding),
        open(file.fileno(), encoding=encoding, errors="surrogateescape", closefd=False) as text,
    ):
        text.seek(0)
        for number, line in enumerate(iter(lambda: text.readline(ROW_CHARACTERS + 1), ""), start=1):
            if len(line) > ROW_CHARACTERS:
                raise LimitError(f"a line has over {ROW_CHARACTERS:,} characters", line=number)
            if line := line.lstrip("\ufeff").strip():
                try:
                    yield number, len(line), _flat(_object(line), attributes)
                except InputError as error:
                    yield number, len(line), type(error)(error.cause, line=number)


def _object(line: str) -> dict[str, Any]:
    try:
        line.encode()
        case = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise InputError(f"this is not valid JSON: {problem} of {line[:60]!r}") from None
    except UnicodeError:
        raise InputError("this is not UTF-8; save it as UTF-8, or give --encoding") from None
    except (RecursionError, ValueError, ArithmeticError):
        raise LimitError("it is nested too deeply, or holds a number that is too long") from None
    if not isinstance(case, dict):
        raise InputError(f"a case is an object in braces, and this is {line[:60]!r}")
    if line.count("{") + line.count("[") > limits.NESTING:
        level: list[Any] = [case]
        for _ in range(limits.NESTING):
            inner = (each.values() if isinstance(each, dict) else each for each in level)
            level = [part for parts in inner for part in parts if isinstance(part, dict | list)]
        limits.require(limits.NESTING + len(level), limits.NESTING, "levels of nesting")
    return case


def _fraction(text: str) -> float | Decimal:
    """A number keeps the digits that a float would lose."""
    near = float(text)
    return near if repr(near) == text or Decimal(repr(near)) == Decimal(text) else Decimal(text)


_DECODER = json.JSONDecoder(parse_float=_fraction)


def _flat(case: dict[str, Any], attributes: Collection[str]) -> dict[str, Any]:
    """A known case may have its facts and its expected answers as two parts, with times as FEEL writes them."""
    if not isinstance(case.get("facts"), dict) or "facts" in attributes:
        return case
    from kbstore.cases.reading import with_times

    facts = case.pop("facts")
    expected = case.pop("expected") if isinstance(case.get("expected"), dict) else {}
    # What stands beside the parts, such as a log's `base` or `status`, must not pass for a fact.
    about = {key: value for key, value in case.items() if fold(key) not in attributes}
    if "now" in case and "now" in attributes:
        about["now()"] = case["now"]  # It is still the clock.
    return about | dict(with_times(expected | facts))
