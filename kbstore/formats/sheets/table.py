"""Finds the table in a file: its sheet, its header under any title, and its columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

from kbstore import limits
from kbstore.caching import cached_property
from kbstore.errors import InputError
from kbstore.formats.files import decode
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.arff import is_arff, read_arff
from kbstore.formats.sheets.delimited import read_delimited
from kbstore.formats.sheets.sheet import CELLS, COLUMNS, TOP_ROWS, Row, RowLimit, Sheet, cell_name

Recogniser = Callable[[Sequence[str]], int]
"""How many of a row's cells show it to be the header that the caller is looking for."""

_T = TypeVar("_T")
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Column:
    position: int
    """From 0, in the sheet."""
    name: str
    cells: Sequence[str]

    @cached_property
    def texts(self) -> list[str]:
        """These are its distinct cells, in the order in which they first appear."""
        return list(dict.fromkeys(self.cells))


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header_row: int
    columns: list[Column]
    rows: list[int]
    """The row number of each of a column's cells."""
    notes: tuple[str, ...]

    def error(self, column: Column, cause: str, row: int | None = None) -> InputError:
        """About a cell, by default the column's header."""
        row = row or self.header_row
        return InputError(
            f"{cell_name(row, column.position)}: {cause}", line=row, column=column.position % COLUMNS + 1
        )

    def parsed(
        self, column: Column, parse: Callable[[str], _T], only: Iterable[str] | None = None
    ) -> dict[str, _T]:
        """What each distinct text of a column means, with the cell named in any error."""
        meanings = {}
        for cell in column.texts if only is None else only:
            try:
                meanings[cell] = parse(cell)
            except InputError as error:
                placed = self.error(column, error.cause, self.row_of(column, cell))
                raise type(error)(placed.cause, line=placed.line, column=placed.column) from error
        return meanings

    def without_first_row(self) -> "Table":
        columns = [replace(column, cells=column.cells[1:]) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[1:])

    def row_of(self, column: Column, cell: str) -> int:
        return self.rows[column.cells.index(cell)]


def folded(name: str) -> str:
    """A column's name as it is compared with one that a user gives."""
    return " ".join(name.casefold().replace("_", " ").split())


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(data: bytes, options: ReadOptions, limit: RowLimit) -> list[Sheet]:
    """Read the sheets that the options ask for, or else all. Delimited text is one sheet without a name."""
    given = options.sheet
    wanted = [str(name) for name in ([given] if isinstance(given, str | int) else given or ())]
    if not is_workbook(data):
        if wanted:
            raise InputError("--sheet is for workbooks, and this file is text")
        text, note = decode(data, options.encoding)
        return [read_arff(text, note, limit) if is_arff(text) else read_delimited(text, note, options, limit)]
    try:
        if data.startswith(_OLD_EXCEL):
            from kbstore.formats.sheets.xls import read_xls

            return read_xls(data, wanted, limit)
        from kbstore.formats.sheets.archive import Archive

        with Archive(data) as archive:
            if "content.xml" in archive.namelist():
                from kbstore.formats.sheets.ods import read_ods

                return read_ods(data, archive, wanted, limit)
            from kbstore.formats.sheets.xlsx import read_xlsx

            return read_xlsx(data, archive, wanted, limit)
    except InputError:
        raise
    except Exception as error:  # In these libraries, damage surfaces as any built-in error.
        raise InputError(
            f"it is not a workbook, or it is damaged: {str(error)[:100]}; "
            "open it in a spreadsheet program, and save it again"
        ) from error


def is_grid(sheet: Sheet) -> bool:
    """Say whether a sheet has the shape of a table, with several cells in several rows."""
    return sum(_filled(row) > 1 for row in sheet.rows[:TOP_ROWS]) > 1


def read_sheet(
    data: bytes, options: ReadOptions, recognise: Recogniser, limit: RowLimit
) -> tuple[Sheet, tuple[str, ...]]:
    """The one sheet that holds the table, and notes on how it was read."""
    sheets = read_sheets(data, options, limit)
    if sheets and sheets[0].separator:
        return sheets[0], sheets[0].notes
    sheets = [sheet for sheet in sheets if sheet.rows or sheet.fault]
    known = [sheet for sheet in sheets if any(recognise(row.cells) for row in sheet.rows[:TOP_ROWS])]
    grids = list(filter(is_grid, sheets))
    candidates = [sheet for sheet in known if sheet in grids] or known or grids or sheets or [Sheet([])]
    if len(candidates) > 1:
        names = ", ".join(repr(sheet.name) for sheet in candidates)
        raise InputError(f"several sheets hold a table: {names}; choose one with --sheet")
    [sheet] = candidates
    if sheet.fault:
        raise sheet.fault
    others = ", ".join(repr(other.name) for other in sheets if other is not sheet)
    return sheet, (f"Read the sheet {sheet.name!r}{others and f', and not {others}'}.", *sheet.notes)


def table_in(sheet: Sheet, header_row: int | None, recognise: Recogniser, notes: tuple[str, ...]) -> Table:
    if not sheet.rows:
        raise InputError("it is empty")
    at = header_index(sheet, recognise) if header_row is None else row_index(sheet, header_row)
    header = sheet.rows[at]
    if at:
        notes += (f"The header is in row {header.number}, and what is above it was not read.",)
    # Printed tables repeat their header on each page.
    body = [row for row in sheet.rows[at + 1 :] if row.cells != header.cells]
    if len(body) < len(sheet.rows) - at - 1:
        notes += ("Rows that repeat the header were skipped.",)
    refuse_second_table(sheet, [header, *body], recognise)
    columns = [column for column in columns_of(header.cells, body) if column.name or any(column.cells)]
    return Table(sheet, header.number, columns, [row.number for row in body], notes)


def refuse_second_table(sheet: Sheet, rows: list[Row], recognise: Recogniser) -> None:
    for above, row in pairwise(rows):
        if row.number - above.number > 1 and sheet.has_gap(above, row) and recognise(row.cells) > 1:
            raise InputError(
                "a second table begins here; put an empty row above it, or give each a sheet of its own",
                line=row.number,
            )


def columns_of(names: Sequence[str], rows: list[Row]) -> Iterator[Column]:
    grid = [row.cells for row in rows]
    width = max(len(names), max(map(len, grid), default=0))
    limits.require(width * len(rows), CELLS, "cells in one table")
    padded = [cells + [""] * (width - len(cells)) if len(cells) < width else cells for cells in grid]
    for position, cells in enumerate(_transposed(padded, width)):
        name = names[position] if position < len(names) else ""
        yield Column(position, " ".join(name.split()) if "\n" in name else str(name), cells)


def _transposed(grid: list[list[str]], width: int) -> list[tuple[str, ...]]:
    """Rows are turned a few at a time, which keeps them in the processor's cache."""
    columns: list[list[str]] = [[] for _ in range(width)]
    for start in range(0, len(grid), 256):
        for column, cells in zip(columns, zip(*grid[start : start + 256], strict=True), strict=True):
            column += cells
    return list(map(tuple, columns))


def is_count(cells: Sequence[str]) -> bool:
    """Whether the cells are distinct whole numbers, as those of rows are."""
    return all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def named_columns(table: Table) -> list[Column]:
    """The columns without the row numbers that pandas and R save. Any other column needs a name."""
    first = table.columns[0]
    numbered = not first.name and is_count(first.cells)
    columns = table.columns[numbered:]
    for column in columns:
        if not column.name:
            cell = next(filter(None, column.cells))
            raise table.error(column, nameless(cell, table), table.row_of(column, cell))
    return columns


def nameless(cell: str, table: Table) -> str:
    return (
        f"{cell[:60]!r} is in a column that has no name in row {table.header_row}; name it, "
        "put a cell that holds the separator in quotes, or give the header's row with --header-row"
    )


def row_index(sheet: Sheet, header_row: int) -> int:
    for index, row in enumerate(sheet.rows):
        if row.number == header_row:
            return index
    raise InputError(
        f"row {header_row} is empty, so it cannot be the header; give --header-row another, or leave it out"
    )


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def header_index(sheet: Sheet, recognise: Recogniser) -> int:
    """The first row that is no title, unless the caller knows another."""
    if sheet.names_columns:
        return 0
    rows = sheet.rows[:TOP_ROWS]
    # One row that runs over must not make the header look like a title.
    uses = Counter(position for row in rows for position, cell in enumerate(row.cells) if cell)
    width = sum(count > 1 for count in uses.values())
    first = next((i for i, pair in enumerate(pairwise(rows)) if not _is_title(sheet, *pair, width)), 0)
    scores = [recognise(row.cells) for row in rows]
    best = scores.index(max(scores))
    # One match alone may be a word in a title or a value in a row.
    return best if scores[best] > max(1, scores[first]) else first


def _is_title(sheet: Sheet, row: Row, following: Row, width: int) -> bool:
    said = len(set(row.cells) - {""}) if row.number in sheet.merged_across else _filled(row)
    said += not row.cells[0] and following.cells[0].isdigit()  # Row numbers have no name.
    stands_apart = said == 2 < width and bool(row.cells[0]) and following.number > row.number + 1
    is_comment = row.cells[0].startswith("# ") and said < _filled(following)
    return 2 * said <= width or said == 1 < _filled(following) or stands_apart or is_comment
