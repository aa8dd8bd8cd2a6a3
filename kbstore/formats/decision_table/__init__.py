"""Decision tables in CSV and XLSX: a row is a rule."""

from kbstore import limits
from kbstore.formats import association
from kbstore.formats.decision_table.layout import header_score
from kbstore.formats.decision_table.reading import rule_base
from kbstore.formats.decision_table.writing import grid
from kbstore.formats.format import Format, ReadOptions
from kbstore.formats.sheets.sheet import RowLimit
from kbstore.formats.sheets.table import find_table
from kbstore.formats.sheets.writing import csv_bytes, xlsx_bytes
from kbstore.rules import RuleBase


def _read(data: bytes, options: ReadOptions) -> RuleBase:
    """Association rules come in the same kinds of file, and their header tells them apart."""
    table = find_table(
        data,
        options,
        lambda cells: header_score(cells, options) + association.header_score(cells),
        RowLimit(limits.RULES, "rules in one base"),
    )
    if not options.outputs and association.header_score([column.name for column in table.columns]):
        return association.rule_base(table, options)
    return rule_base(table, options)


CSV = Format(extensions=(".csv",), tabular=True, read=_read, write=lambda base: csv_bytes(*grid(base)))
TSV = Format(extensions=(".tsv",), tabular=True, read=_read, write=lambda base: csv_bytes(*grid(base), "\t"))
XLSX = Format(
    extensions=(".xlsx",), tabular=True, read=_read, write=lambda base: xlsx_bytes(*grid(base), "Rules")
)
