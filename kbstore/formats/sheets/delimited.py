"""Reads text whose cells are separated by commas, semicolons, tabs or bars.

The separator is the comma, semicolon, tab or bar that splits the rows evenly, or the one that Excel's `sep=` line
names.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from kbstore import limits
from kbstore.errors import InputError, LimitError
from kbstore.formats.format import ReadOptions
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.guard import unguarded
from kbstore.formats.sheets.sheet import (
    CELLS,
    COLUMNS,
    ROWS,
    TOP_ROWS,
    Row,
    RowLimit,
    Sheet,
    with_plain_spaces,
)

# Where two fit equally, the earlier wins: commas also stand inside cells, in lists and decimals.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_STATED = lazy_regex(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)
_R_TABLE = lazy_regex(r'"[^"\n]*+"(?: "[^"\n]*+")++\r?\n')
_ONE_COLUMN_OF_NUMBERS = lazy_regex(r"[^,;|\t\r\n]++(?:[\r\n]\s*+-?[0-9]++(?:,[0-9]*+)?)++\s*+")
_MARKDOWN = lazy_regex(r"```\w*|\|?(?::?-{3,}:?\|)+(?::?-{3,}:?)?")
"""A code fence, or the line under a table's header."""
ROW_CHARACTERS = 10_000_000
"""A row of CSV or a line of JSON Lines has at most this many characters.

A cell of CSV has as many as Python's `csv` module takes, which is normally 131,072.
"""
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 200


def read_delimited(text: str, note: str, options: ReadOptions, limit: RowLimit) -> Sheet:
    separator, start = separator_of(text, options)
    text = text[start:]
    limits.require(max(text.count("\n"), text.count("\r")), ROWS, "rows in one table")
    limits.require(text.count(separator), CELLS, "cells in one table")
    filled = filled_rows(io.StringIO(with_plain_spaces(text), newline=None), separator)
    rows = list(islice(filled, limit.most + TOP_ROWS + 1))
    limit.require(len(rows))
    return delimited_sheet(rows, separator, note)


def separator_of(text: str, options: ReadOptions) -> tuple[str, int]:
    """Find the separator from the start of a text, and where the rows begin."""
    separator = {"tab": "\t", "\\t": "\t"}.get(options.separator or "", options.separator)
    stated = _STATED.match(text)
    separator = separator or (stated[1] if stated else _likeliest(text[:_SAMPLE_CHARACTERS]))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{separator!r} cannot separate cells; give one character, or tab")
    return separator, stated.end() if stated else 0


def filled_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    source = iter(lines)
    quoted = _QuotedRecords(source, separator)
    longest = 0 if separator == " " else min(csv.field_size_limit(), ROW_CHARACTERS)
    for number, line in enumerate(source, start=1):
        if '"' in line or len(line) > longest:
            cells = list(map(str.strip, quoted.record(line, number)))
            line = "".join(cells)
        else:
            line = line.rstrip("\r\n")
            cells = line.split(separator)
            if " " in line or not line.isprintable():  # No other white space is printable.
                cells = list(map(str.strip, cells))
        if len(cells) > COLUMNS:
            limits.require(len(cells), COLUMNS, "columns in one table")
        is_markdown = (len(cells) == 1 or separator == "|") and _MARKDOWN.fullmatch("|".join(cells))
        if any(cells) and not is_markdown:
            yield Row(number, [unguarded(c) if c[:1] == "'" else c for c in cells] if "'" in line else cells)


def delimited_sheet(rows: list[Row], separator: str, note: str) -> Sheet:
    separated = f"Cells are separated by {_SEPARATORS.get(separator, repr(separator))}."
    return Sheet(rows, separator=separator, notes=(note,) if separator == "," else (note, separated))


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _likeliest(sample: str) -> str:
    if _R_TABLE.match(sample):
        return " "
    if "," in sample and _ONE_COLUMN_OF_NUMBERS.fullmatch(sample):
        return ";"
    return max(_SEPARATORS, key=lambda separator: _fit(sample, separator))


def _fit(sample: str, separator: str) -> tuple[float, bool]:
    """How well a separator explains the text: it splits most rows, and into equally many cells."""
    records: list[list[str]] = []
    with suppress(csv.Error):
        filled = (r for r in _reader(io.StringIO(sample, newline=""), separator) if "".join(r).strip())
        records.extend(islice(filled, _SAMPLE_ROWS))
    widths = Counter(len(record) for record in records if len(record) > 1)
    if not widths:
        return 0, separator == ","
    return (widths.total() + max(widths.values()) / 2) / len(records), False


class _QuotedRecords:
    """This reads the records that have quotation marks, and so may go on in further lines."""

    def __init__(self, source: Iterator[str], separator: str) -> None:
        self._source, self._separator = source, separator
        self._reader = _reader(iter(self._next_line, ""), separator)
        self._first, self._length = "", 0
        self._taken: list[str] = []
        self._further_lines = 0

    def record(self, line: str, number: int) -> list[str]:
        """Read the record of this number, which begins with this line."""
        self._first, self._length, self._taken = line, 0, []
        try:
            record = next(self._reader, [])
            if len(self._taken) > 1 or line.count('"') % 2:
                # A stray quotation mark would swallow the rows after it, so this record must be well formed.
                tidy = (re.sub(rf'" ++(?={re.escape(self._separator)}|$)', '"', each) for each in self._taken)
                next(_reader(tidy, self._separator, strict=True))
        except csv.Error as error:
            at = number + self._further_lines
            if "limit" in str(error):
                cause = f"a cell has over {csv.field_size_limit():,} characters"
                raise LimitError(f"{cause}, or a quotation mark is never closed", line=at) from error
            raise InputError(
                "a quotation mark is never closed; close it, or double one that is part of the text", line=at
            ) from error
        self._further_lines += len(self._taken) - 1
        return record

    def _next_line(self) -> str:
        line = next(self._source, "") if self._taken else self._first
        self._length += len(line)
        limits.require(self._length, ROW_CHARACTERS, "characters in one row")
        self._taken.append(line)
        return line
