"""This module finds the header and the columns of a table of cases or records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

from kbstore.errors import InputError
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.sheet import Sheet
from kbstore.formats.sheets.table import Recogniser, Table, columns_of, folded, named_columns, table_in


@dataclass(frozen=True)
class Layout:
    """These are the options of `read_table`."""

    sheet: str | Sequence[str] | None = None
    encoding: str | None = None
    header: bool = True
    columns: Sequence[str] | None = None
    expected: Iterable[str] = ()
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(
            sheet=self.sheet, encoding=self.encoding, header_row=self.header_row, separator=self.separator
        )

    @cached_property
    def recognise(self) -> Recogniser:
        known = {folded(name) for name in (*self.expected, *(self.columns or ()))}
        return lambda cells: len(known.intersection(map(folded, cells)))

    def table(self, sheet: Sheet, notes: tuple[str, ...], *, strict: bool) -> tuple[Table, dict[int, str]]:
        """Return the table, and the names of its columns by position.

        Unless it is `strict`, a few rows may run over into columns that have no name.
        """
        if self.header_row is not None or (self.header and not self.columns):
            table = table_in(sheet, self.header_row, self.recognise, notes)
            used = [c for c in table.columns if strict or c.name or 2 * c.cells.count("") < len(c.cells)]
            named = named_columns(replace(table, columns=used or table.columns))
            table = replace(table, columns=[c for c in table.columns if c in named or c not in used])
        else:
            table = _headless(sheet, notes, self.recognise, len(set(map(folded, self.columns or ()))))
            named = table.columns
        names = _names(replace(table, columns=named), self.columns)
        return table, {column.position: name for column, name in zip(named, names, strict=True)}


def _headless(sheet: Sheet, notes: tuple[str, ...], recognise: Recogniser, named: int) -> Table:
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
        raise InputError(
            f"it has {len(table.columns)} columns, but {len(names)} names were given; "
            "give --columns a name for each"
        )
    seen: set[str] = set()
    for name in names:
        if name in seen:
            hint = "" if given else "; if the file has no header, give --columns or --no-header"
            raise InputError(f"two columns are named {name[:60]!r}{hint}", line=table.header_row)
        seen.add(name)
    return names


LAYOUT_OPTIONS = tuple(field.name for field in fields(Layout) if field.name != "expected")
"""A caller may give these for a file of cases. The expected names come from the base."""
