"""This module reads delimited text a part at a time, just as it would be read whole."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

from kbstore import limits
from kbstore.formats.chunks import chunk_rows
from kbstore.formats.files import checked_text, decoding, encoding_note, encoding_of
from kbstore.formats.sheets.delimited import ROW_CHARACTERS, delimited_sheet, filled_rows, separator_of
from kbstore.formats.sheets.layout import Layout
from kbstore.formats.sheets.sheet import TOP_ROWS, Row, with_plain_spaces
from kbstore.formats.sheets.table import Table, columns_of, refuse_second_table

BLOCK_BYTES = 2**20
_TELLING_BLOCKS = 4


class TextParts:
    """The first part settles the separator, the header and the columns. Each call gives all parts anew."""

    def __init__(self, file: BinaryIO, layout: Layout, report: Callable[[], None]) -> None:
        self._file, self._layout, self._report = file, layout, report
        sample = _telling_bytes(file)
        self._encoding = layout.encoding or encoding_of(sample)
        with decoding(self._encoding):
            note = encoding_note(self._encoding, sample.decode(self._encoding, "ignore"))
        self._separator, self._start = separator_of(next(self._blocks()), layout.options)
        rows = self._rows()
        top = list(islice(rows, TOP_ROWS))
        self._height = chunk_rows(max((len(row.cells) for row in top), default=0))
        top += islice(rows, max(self._height, layout.header_row or 0) - len(top))
        sheet = delimited_sheet(top, self._separator, note)
        self._first, self.names = layout.table(sheet, sheet.notes, strict=False)

    def __call__(self) -> Iterator[Table]:
        first, top = self._first, self._first.sheet.rows
        yield first
        header = next((row.cells for row in top if row.number == first.header_row), None)
        numbered = {0} - {column.position for column in first.columns} if top[-1].cells[0] else set()
        rows, above = islice(self._rows(), len(top), None), top[-1]
        while part := list(islice(rows, self._height)):
            body = [row for row in part if row.cells != header]
            if header:
                refuse_second_table(first.sheet, [above, *body], self._layout.recognise)
            columns = [
                column
                for column in columns_of([""] * (max(self.names) + 1), body)
                if column.position in self.names or (any(column.cells) and column.position not in numbered)
            ]
            notes = ("Rows that repeat the header were skipped.",) * (len(body) < len(part))
            yield replace(first, columns=columns, rows=[row.number for row in body], notes=notes)
            above = part[-1]
            self._report()

    def _rows(self) -> Iterator[Row]:
        blocks = self._blocks()
        texts = map(with_plain_spaces, chain([next(blocks)[self._start :]], blocks))
        return filled_rows(chain.from_iterable(map(io.StringIO, texts)), self._separator)

    def _blocks(self) -> Iterator[str]:
        """Give the text in runs of whole lines, which all end in a plain line feed."""
        self._file.seek(0)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)(), translate=True)
        rest, line, data = "", 1, b"."
        while data:
            data = self._file.read(BLOCK_BYTES)
            with decoding(self._encoding):
                text = rest + decoder.decode(data, final=not data)
            end = text.rfind("\n") + 1 if data else len(text)
            text, rest = text[:end], text[end:]
            limits.require(len(rest), ROW_CHARACTERS, "characters in one row")
            if text or not data:
                yield checked_text(text.removeprefix("\ufeff") if line == 1 else text, line)
                line += text.count("\n")


def _telling_bytes(file: BinaryIO) -> bytes:
    """Return the opening and the first stretches that are not plain ASCII, which show the encoding."""
    file.seek(0)
    opening = file.read(BLOCK_BYTES)
    if b"\0" in opening:  # UTF-16 has a mark, and cannot be cut at a byte that looks like a line's end.
        return opening
    opening += file.readline(BLOCK_BYTES)
    blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
    return opening + b"".join(islice((block for block in blocks if not block.isascii()), _TELLING_BLOCKS))
