"""Decision tables in CSV and XLSX: a row is a rule."""

from collections.abc import Callable, Sequence
from functools import partial

from kbstore import limits
from kbstore.formats import association
from kbstore.formats.decision_table.layout import header_score
from kbstore.formats.decision_table.reading import rule_base
from kbstore.formats.decision_table.writing import grid
from kbstore.formats.format import Format, ReadOptions, Rows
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


def _table(extension: str, write_rows: Callable[[Sequence[str], Rows], bytes], **for_rules: str) -> Format:
    return Format(
        extensions=(extension,),
        tabular=True,
        read=_read,
        write=lambda base: write_rows(*grid(base), **for_rules),
        write_rows=write_rows,
    )


CSV = _table(".csv", csv_bytes)
TSV = _table(".tsv", partial(csv_bytes, separator="\t"))
XLSX = _table(".xlsx", xlsx_bytes, title="Rules")
