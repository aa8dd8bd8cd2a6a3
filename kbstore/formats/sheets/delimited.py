"""Reads text whose cells are separated by commas, semicolons, tabs or bars."""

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
from kbstore.formats.sheets.guard import unguarded
from kbstore.formats.sheets.sheet import CELLS, COLUMNS, ROWS, Row, RowLimit, Sheet, with_plain_spaces

# Where two fit equally, the earlier wins: commas also stand inside cells, in lists and decimals.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_STATED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)
_R_TABLE = re.compile(r'"[^"\n]*+"(?: "[^"\n]*+")++\r?\n')
_ONE_COLUMN_OF_NUMBERS = re.compile(r"[^,;|\t\r\n]++(?:[\r\n]\s*+-?[0-9]++(?:,[0-9]*+)?)++\s*+")
_MARKDOWN = re.compile(r"```\w*|\|?(?::?-{3,}:?\|)+(?::?-{3,}:?)?")
"""A code fence, or the line under a table's header."""
ROW_CHARACTERS = 10_000_000
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 200


def read_delimited(text: str, note: str, options: ReadOptions, limit: RowLimit) -> Sheet:
    separator, start = separator_of(text, options)
    text = text[start:]
    limits.require(max(text.count("\n"), text.count("\r")), ROWS, "rows in one table")
    limits.require(text.count(separator), CELLS, "cells in one table")
    rows = []
    for row in filled_rows(io.StringIO(with_plain_spaces(text), newline=None), separator):
        rows.append(row)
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
    for number, record in enumerate(_records(lines, separator), start=1):
        limits.require(len(record), COLUMNS, "columns in one table")
        cells = list(map(str.strip, record))
        is_markdown = (len(cells) == 1 or separator == "|") and _MARKDOWN.fullmatch("|".join(cells))
        if (joined := "".join(cells)) and not is_markdown:
            yield Row(
                number, [unguarded(c) if c[:1] == "'" else c for c in cells] if "'" in joined else cells
            )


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


def _records(source: Iterable[str], separator: str) -> Iterator[list[str]]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        length = 0
        for line in source:
            length = len(line) + (length if taken else 0)
            limits.require(length, ROW_CHARACTERS, "characters in one row")
            taken.append(line)
            yield line

    first_line = 1
    try:
        for record in _reader(lines(), separator):
            if len(taken) > 1 or taken[0].count('"') % 2:
                # A stray quotation mark would swallow the rows after it, so this record must be well formed.
                tidy = (re.sub(rf'" ++(?={re.escape(separator)}|$)', '"', line) for line in taken)
                next(_reader(tidy, separator, strict=True))
            yield record
            first_line += len(taken)
            taken.clear()
    except csv.Error as error:
        if "limit" in str(error):
            cause = f"a cell has over {csv.field_size_limit():,} characters"
            raise LimitError(f"{cause}, or a quotation mark is never closed", line=first_line) from error
        raise InputError("a quotation mark is never closed", line=first_line) from error
