"""Parts a sheet into the tables that stand one under another.

A row of new words after an empty row is the header of another table, unless the rows around it share values, or its
letter case differs from that of the header above.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from kbstore.formats.decision_table import rows as kinds
from kbstore.formats.decision_table.titles import HIT_POLICIES, is_caption, said
from kbstore.formats.sheets.sheet import TOP_ROWS, Row, Sheet
from kbstore.formats.sheets.table import Recogniser, Table, columns_of, folded, header_index, row_index

_CAPTIONS = 4
"""So many lines of title may stand above a later table's header."""


class Block(NamedTuple):
    sheet: Sheet
    """It has only the rows of this table, with its title."""
    header_row: int
    is_later: bool
    """Another block stands above it."""


def blocks_of(sheet: Sheet, header_row: int | None, recognise: Recogniser) -> Iterator[Block]:
    """A later table begins after an empty row, with a header and perhaps a title."""
    rows, start = sheet.rows, 0
    header = None if header_row is None else row_index(sheet, header_row)
    first = (header or 0) + 1
    wide = list(islice((at for at in range(first, len(rows)) if not is_caption(rows[at - 1])), 2))
    for at in range(wide[1], len(rows) - 1) if wide[1:] else ():
        is_next = rows[at].number == rows[at - 1].number + 1
        if is_next or (header is not None and at <= header + 1) or not _follows_gap(sheet, at):
            continue
        own = header if header is not None else _header(sheet, at, recognise)
        if at > own + 1 and (following := _next_header(sheet, own, at, recognise)):
            yield Block(replace(sheet, rows=rows[start:at]), rows[own].number, start > 0)
            start, header = at, following
    own = header if header is not None else _header(sheet, len(rows), recognise)
    yield Block(replace(sheet, rows=rows[start:]) if start else sheet, rows[own].number, start > 0)


def _header(sheet: Sheet, end: int, recognise: Recogniser) -> int:
    """Find the first table's header. A line such as "Hit policy | First" is never one."""
    top = sheet.rows[: min(end, TOP_ROWS)]
    plain = [
        row._replace(cells=said(row)[:1]) if len(said(row)) > 1 and is_caption(row) else row for row in top
    ]
    return header_index(replace(sheet, rows=plain), recognise)


def _follows_gap(sheet: Sheet, at: int) -> bool:
    return sheet.has_gap(sheet.rows[at - 1], sheet.rows[at])


def _next_header(sheet: Sheet, header: int, start: int, recognise: Recogniser) -> int | None:
    """Find the header of a table that begins at `start`, if one does."""
    rows = sheet.rows
    near = range(start, min(start + _CAPTIONS + 1, len(rows) - 1))
    at = next(
        (at for at in near if not (is_caption(rows[at]) or kinds.are_headings(rows[at : at + 2]))), None
    )
    if at is None:
        return None
    row, titled = rows[at], at > start
    if row.cells == rows[header].cells:
        return at if titled else None
    if recognise(row.cells) > 1 and any(":" in text for text in row.cells):
        return at
    if _has_corner(rows[at : at + 3]):
        return at
    if not all(map(kinds.is_name, said(row))) or _follows_gap(sheet, at + 1):
        return None
    end = min(at + TOP_ROWS, len(rows))
    end = next((later for later in range(at + 2, end) if _follows_gap(sheet, later)), end)
    before = rows[max(header + 1, start - TOP_ROWS) : start]
    around = [*before, *rows[at:end]]
    table = Table(sheet, rows[header].number, list(columns_of(rows[header].cells, around)), [], ())
    index = len(before)
    if any(c.cells[index] and c.cells.count(c.cells[index]) > 1 for c in table.columns):
        return None
    if titled or any(c.cells[index] and not c.name and not any(c.cells[:index]) for c in table.columns):
        return at
    # Under marks, a header without any must show itself by naming one of those columns.
    names = {folded(name.rpartition(":")[2]) for name in rows[header].cells}
    if any(":" in name for name in rows[header].cells) and names.isdisjoint(map(folded, said(row))):
        return None
    return None if kinds.goes_on(table, index) else at


def _has_corner(rows: Sequence[Row]) -> bool:
    """Say whether a hit policy stands above the first rule's number."""
    column, corner = next((column, text) for column, text in enumerate(rows[0].cells) if text)
    return corner.upper() in HIT_POLICIES and any(row.cells[column : column + 1] == ["1"] for row in rows[1:])
