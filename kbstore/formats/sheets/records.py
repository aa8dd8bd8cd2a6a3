"""Reads a table of cases or records."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kbstore.errors import InputError
from kbstore.formats.files import FilePath, naming, read_bytes
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.dates import MOMENT, Dates, are_dates, checked_order
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.sheet import FAILED_FORMULA, ErrorText, RowLimit, not_read
from kbstore.formats.sheets.table import (
    Column,
    Recogniser,
    Table,
    columns_of,
    find_table,
    folded,
    named_columns,
    read_sheet,
)
from kbstore.formats.sheets.totals import totals_rows
from kbstore.rules import Attribute
from kbstore.rules.amounts import Amount
from kbstore.rules.values import GAPS, is_number

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE = 100
"""So many distinct cells show whether a column holds dates."""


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
    """Columns of strings with NA for blanks, indexed by row number in the file.

    `columns` names the columns of a file without a header; a first row of just those names is skipped. With
    `header=False` and no names, they are c1, c2, ... `expected` names help to find the header and the sheet.
    Dates are given in ISO form. If `expected` is a base's `attributes`, those that it takes as text stay as written.
    `frame.attrs` holds the name of the `file`, and `notes` on how it was read.
    """
    import pandas as pd

    options = ReadOptions(sheet=sheet, encoding=encoding, header_row=header_row, separator=separator)
    known = {folded(name) for name in (*expected, *(columns or ()))}

    def recognise(cells: Sequence[str]) -> int:
        return len(known.intersection(map(folded, cells)))

    with naming(path):
        data = read_bytes(path)
        if header_row is not None or (header and not columns):
            table = find_table(data, options, recognise, RowLimit())
            table = replace(table, columns=named_columns(table))
        else:
            table = _headless(data, options, recognise, len(set(map(folded, columns or ()))))
        names = _names(table, columns)
        distinct = (cell for column in table.columns for cell in set(column.cells))
        numbers = Numbers.of(distinct, table.sheet.separator, decimal)
        _refuse_errors(table)
        totals = [table.rows[at] for at in totals_rows(table, numbers)]
        order, notes, values = checked_order(dates), [*table.notes, *numbers.notes], {}
        for name, column in zip(names, table.columns, strict=True):
            if _may_take_dates(name, expected) and (written := _dates_of(name, column, order)):
                values[name] = _iso_values(table, column, written)
                notes += written.notes
            else:
                values[name] = _values(table, column, numbers)
    frame = pd.DataFrame(values, index=pd.Index(table.rows, name="row", dtype="int64"), dtype="string")
    frame = frame.drop(index=totals)
    frame.attrs["file"] = str(path)
    frame.attrs["notes"] = (*notes, *not_read("of totals", totals))
    return frame


def _headless(data: bytes, options: ReadOptions, recognise: Recogniser, named: int) -> Table:
    sheet, notes = read_sheet(data, options, recognise, RowLimit())
    if not sheet.rows:
        raise InputError("it is empty")
    rows = sheet.rows[sheet.names_columns or (bool(named) and recognise(sheet.rows[0].cells) >= named) :]
    columns = list(columns_of([""] * named, rows))
    while len(columns) > named and not any(columns[-1].cells):
        columns.pop()
    while len(columns) > named and not any(columns[0].cells):
        columns.pop(0)
    if named and rows and max(len(row.cells) for row in rows) < named and sheet.separator:
        columns = columns[: max(len(row.cells) for row in rows)]
    columns = [replace(column, name=f"c{number}") for number, column in enumerate(columns, start=1)]
    return Table(sheet, 0, columns, [row.number for row in rows], notes)


def _names(table: Table, given: Sequence[str] | None) -> list[str]:
    names = list(given or (column.name for column in table.columns))
    if len(names) != len(table.columns):
        raise InputError(f"it has {len(table.columns)} columns, but {len(names)} names were given")
    seen: set[str] = set()
    for name in names:
        if name in seen:
            hint = "" if given else "; if the file has no header, give --columns or --no-header"
            raise InputError(f"two columns are named {name[:60]!r}{hint}", line=table.header_row)
        seen.add(name)
    return names


def _refuse_errors(table: Table) -> None:
    """In delimited text, #N/A is also how data sets mark a gap."""
    for column in table.columns:
        for at, cell in enumerate(column.cells if "#" in "".join(column.cells) else ()):
            if isinstance(cell, ErrorText) or (cell != "#N/A" and FAILED_FORMULA.fullmatch(cell)):
                cause = f"{cell} is a spreadsheet's error, not a value; correct the cell or clear it"
                raise table.error(column, cause, table.rows[at])


def _may_take_dates(name: str, expected: Iterable[str]) -> bool:
    """A base that has no use for a column, or compares it with text, needs it as it is written."""
    if not isinstance(expected, Mapping):
        return True
    matching = (attribute for known, attribute in expected.items() if folded(known) == folded(name))
    return any(not (isinstance(attribute, Attribute) and attribute.kind.is_text) for attribute in matching)


def _dates_of(name: str, column: Column, order: str | None) -> Dates | None:
    """Learn how a column writes dates, if most of its distinct cells are dates."""
    texts = [cell for cell in dict.fromkeys(column.cells) if cell and cell.lower() not in GAPS]
    sample = texts[:_SAMPLE]
    dated = list(filter(MOMENT.fullmatch, sample))
    if 2 * len(dated) <= len(sample) or not are_dates(name, dated, order):
        return None
    return Dates.of(name, (match[1] for match in map(MOMENT.fullmatch, texts) if match), order)


def _iso_values(table: Table, column: Column, dates: Dates) -> list[str | None]:
    iso = table.parsed(column, lambda cell: dates.iso(cell) if MOMENT.fullmatch(cell) else str(cell) or None)
    return [iso[cell] for cell in column.cells]


def _values(table: Table, column: Column, numbers: Numbers) -> list[str | None]:
    if not numbers.shown:  # Columns that were pasted together may each show a mark of their own.
        own = Numbers.of(set(column.cells), table.sheet.separator, None)
        numbers = own if own.shown else numbers
    plain = table.parsed(column, partial(_value, numbers, table.sheet.separator))
    return [plain[cell] for cell in column.cells]


def _value(numbers: Numbers, separator: str, cell: str) -> str | None:
    """An ambiguous number may be a label, so it stays as it is written, for a numeric attribute to refuse."""
    try:
        return numbers.plain(cell) or _settled(cell, numbers) or str(cell) or None
    except InputError:
        # No attribute would refuse 1.200, and semicolons hint that it means 1200.
        if separator == ";" and is_number(cell):
            raise
        return cell


def _settled(cell: str, numbers: Numbers) -> str | None:
    """An amount may be a label, so it is respelt only if it would be misread away from its table."""
    amount = Amount.of(cell) if "," in cell or "." in cell else None
    figures = amount and numbers.figures(amount)
    if not (amount and figures):
        return None
    with suppress(InputError):
        if amount.usual_reading() == figures:
            return None
    if len(figures.partition(".")[2]) == 3:
        figures += "0"  # Three decimals could again be taken for thousands.
    leads = amount.unit_leads and amount.unit != "%"
    return f"{amount.unit}{figures}" if leads else f"{figures} {amount.unit}"
