"""A grid of text, as a file holds it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError

ROWS = 2_000_000
"""A table that is read whole has at most this many rows."""
COLUMNS = 16_384
"""A table has at most this many columns, and a file of JSON Lines as many different keys."""
CELLS = 20_000_000
"""A table that is read whole has at most this many cells, which the sheets of a workbook share."""
TOP_ROWS = 100
"""Titles and the header lie within these."""

FAILED_FORMULA = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")

_NAMED_ROWS = 10
_HARD_SPACE = re.compile("(?<![0-9])\u00a0|\u00a0(?![0-9])")


class DateText(str):
    """A cell that a workbook holds as a date or a time, in ISO form."""

    __slots__ = ()


class PartialDate(DateText):
    """A date that its cell shows without its year or its day, as Excel shows what it made of 1-2."""

    __slots__ = ()


class ErrorText(str):
    """A cell that a workbook holds as an error, such as #DIV/0!."""

    __slots__ = ()


class NumberText(str):
    """A fraction that its file marks as a number. Its point is a decimal point, whatever the table's mark."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        """Cells are read once for each distinct text, and a typed 1.125 may mean 1125."""
        return isinstance(other, NumberText) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class RowLimit(NamedTuple):
    """How many filled rows the caller can use, so that reading stops early."""

    most: int = ROWS
    what: str = "rows in one table"

    def require(self, rows: int) -> None:
        limits.require(rows - TOP_ROWS, self.most, self.what)


class Row(NamedTuple):
    number: int
    """From 1, as a spreadsheet shows it."""
    cells: list[str]
    """Without outer spaces."""


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    """Those that are not empty."""
    name: str = ""
    separator: str = ""
    """Empty for a workbook."""
    notes: tuple[str, ...] = ()
    double_lines: Mapping[int, set[int]] = field(default_factory=dict)
    """By row number, the columns that have a double border on their left."""
    merged_across: set[int] = field(default_factory=set)
    """The rows in which a merged cell repeats its value sideways."""
    struck: frozenset[int] = frozenset()
    """The rows that are struck out. They are not among `rows`, and are no gap between tables."""
    names_columns: bool = False
    """Its first row is the header for certain."""
    hidden: bool = False
    """It was not read, and so has no rows."""
    fault: InputError | None = None
    """Why it cannot be used, which matters only if it is chosen."""

    def has_gap(self, above: Row, below: Row) -> bool:
        """Say whether an empty row lies between two that follow each other."""
        return not self.struck.issuperset(range(above.number + 1, below.number))


def with_plain_spaces(text: str) -> str:
    """Pasted text has no-break spaces that look like any other. Between digits they group thousands."""
    return _HARD_SPACE.sub(" ", text) if "\u00a0" in text else text


def column_name(column: int) -> str:
    """A for column 0, and AA for column 26."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = chr(ord("A") + letter) + letters, column - 1
    return letters


def not_read(kind: str, rows: Collection[int]) -> tuple[str, ...]:
    """The note on rows that were left out, if any were."""
    more = f" and {len(rows) - _NAMED_ROWS:,} more" if len(rows) > _NAMED_ROWS else ""
    named = ", ".join(map(str, sorted(rows)[:_NAMED_ROWS]))
    return (f"Rows {kind} were not read: {named}{more}.",) if rows else ()


def cell_name(row: int, column: int) -> str:
    """The columns that are made out of one column stand a multiple of COLUMNS after it, and go by its name."""
    return f"cell {column_name(column % COLUMNS)}{row}"
