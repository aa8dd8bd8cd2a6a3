"""Decision tables in delimited text and workbooks: a row is a rule."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from kbstore.errors import InputError
from kbstore.formats import association
from kbstore.formats.decision_table.books import parting
from kbstore.formats.decision_table.books.finding import Found, find_tables
from kbstore.formats.decision_table.books.joining import rule_base
from kbstore.formats.decision_table.layout import header_score
from kbstore.formats.decision_table.preview import columns_of
from kbstore.formats.decision_table.writing import grid
from kbstore.formats.format import FileColumn, Format, ReadOptions, Rows
from kbstore.formats.sheets.table import Table
from kbstore.formats.sheets.writing import csv_bytes, workbook_bytes, xlsx_bytes
from kbstore.rules import RuleBase


def _find(data: bytes, options: ReadOptions) -> tuple[Found, list[Table]]:
    """Find the tables, and those among them whose header shows that they hold association rules."""
    found = find_tables(
        data, options, lambda cells: header_score(cells, options) + association.header_score(cells)
    )
    return found, [
        t
        for t in found.tables
        if not options.outputs and association.header_score([c.name for c in t.columns])
    ]


def _columns(data: bytes, options: ReadOptions, rows: int) -> list[FileColumn]:
    found, mined = _find(data, options)
    return [] if mined else columns_of(found, options, rows)


def _read(data: bytes, options: ReadOptions) -> RuleBase:
    found, mined = _find(data, options)
    if not mined:
        return rule_base(found, options)
    if options.inputs or options.kinds:
        raise InputError(f"--{'inputs' if options.inputs else 'kinds'} does not apply to association rules")
    if len(found.tables) > 1:
        cause = "association rules are read alone, and the file has other tables; choose a sheet with --sheet"
        raise mined[0].error(mined[0].columns[0], cause)
    return association.rule_base(replace(mined[0], notes=(*found.notes, *mined[0].notes)), options)


def _delimited(extension: str, write_rows: Callable[[Sequence[str], Rows], bytes]) -> Format:
    return Format(
        extensions=(extension,),
        tabular=True,
        read=_read,
        columns=_columns,
        write=lambda base: write_rows(*grid(base)),
        write_rows=write_rows,
    )


CSV = _delimited(".csv", csv_bytes)
"""A decision table in delimited text has a row for each rule.

An export keeps all rules and declarations, those of a chained base too, in one table.
"""
TSV = _delimited(".tsv", partial(csv_bytes, separator="\t"))
"""This is as `csv`, and an export has tabs between its cells."""
XLSX = Format(
    extensions=(".xlsx",),
    tabular=True,
    read=_read,
    columns=_columns,
    write=lambda base: workbook_bytes(parting.sheets(base)),
    write_rows=xlsx_bytes,
)
"""An Excel workbook holds decision tables. An export keeps all rules and declarations, with a sheet for each table."""
XLS = Format(extensions=(".xls",), tabular=True, read=_read, columns=_columns)
"""An older Excel workbook does not show whether its formulas were computed, so their saved results are trusted."""
ODS = Format(extensions=(".ods",), tabular=True, read=_read, columns=_columns)
"""An OpenDocument workbook, as LibreOffice saves it, holds decision tables."""
