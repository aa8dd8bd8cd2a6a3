"""Finds the rows of totals in a table of cases or records."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

from kbstore.errors import InputError
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.table import Column, Table

_TOTAL = (
    r"(?:grand |sub-? ?)?total(?:s|es?|t)?|sum|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|totaal|somme"
    r"|summa|suma|razem|celkem|toplam|итого|всего|合計|合计"
)
_CLOSING = re.compile(rf"(?:{_TOTAL})(?: ?\(.*\))?\W*", re.IGNORECASE)
_LABEL = re.compile(rf"(?<!\w)(?:{_TOTAL}|average|mean)(?!\w)", re.IGNORECASE)
"""These may also be part of a value, as in `total loss`, so the row's numbers must bear them out."""
_NOTHING = ("", "-", "–", "—")


def totals_rows(table: Table, numbers: Numbers) -> list[int]:
    """The positions of the rows that are totals beyond doubt. A last row that may be one is refused."""
    grid = _Grid(table, numbers)
    labelled = grid.labelled()
    totals = grid.proven(labelled)
    last = max(set(range(len(table.rows))).difference(totals), default=0)
    for label, (column, rows) in labelled.items():
        if rows == [last] and last and _CLOSING.fullmatch(label) and grid.has_only_numbers(last, column):
            raise _doubt(table, column, last)
    if not totals and grid.is_bare_sum(last):
        raise _doubt(table, table.columns[0], last)
    return totals


def _doubt(table: Table, column: Column, row: int) -> InputError:
    cause = "this looks like a row of totals; delete it, or move it to the top if it is a case"
    return table.error(column, cause, table.rows[row])


class _Grid:
    def __init__(self, table: Table, numbers: Numbers) -> None:
        self._columns, self._numbers = table.columns, numbers
        self._sums: dict[int, list[tuple[Decimal, int]]] = {}
        self._labelled: set[int] = set()

    def labelled(self) -> dict[str, tuple[Column, list[int]]]:
        """By each text such as Total, its column and the rows that hold it."""
        found: dict[str, tuple[Column, list[int]]] = {}
        for column in self._columns:
            labels = set(filter(_LABEL.search, set(column.cells)))
            rows: dict[str, list[int]] = defaultdict(list)
            if labels:
                for row, cell in enumerate(column.cells):
                    if cell in labels:
                        rows[cell].append(row)
            found = {label: (column, own) for label, own in rows.items()} | found
        return found

    def proven(self, labelled: dict[str, tuple[Column, list[int]]]) -> list[int]:
        """A label marks totals only if every row that has it adds up."""
        groups = [
            rows for column, rows in labelled.values() if all(self.has_only_numbers(r, column) for r in rows)
        ]
        self._labelled = {row for rows in groups for row in rows}
        ordered = sorted(self._labelled)
        starts = dict(zip(ordered, [0, *(row + 1 for row in ordered)], strict=False))
        return sorted(
            row for rows in groups if all(self._adds_up(r, starts[r]) for r in rows) for row in rows
        )

    def has_only_numbers(self, row: int, label: Column) -> bool:
        cells = [column.cells[row] for column in self._columns if column is not label]
        return bool(cells) and all(cell in _NOTHING or self._number(cell) is not None for cell in cells)

    def is_bare_sum(self, row: int) -> bool:
        """Whether a row without a label holds nothing but the sums of the rows above."""
        filled = [column for column in self._columns if row > 1 and column.cells[row] not in _NOTHING]
        blank = [column for column in self._columns if row > 1 and not column.cells[row]]
        if not (any(all(column.cells[:row]) for column in blank) or (len(filled) > 1 and row > 2)):
            return False
        return bool(filled) and all(self._is_sum(column, row, 0, least=2) for column in filled)

    def _adds_up(self, row: int, start: int) -> bool:
        """Whether one of its numbers sums up all rows above it, or those since the last totals."""
        says = " ".join(column.cells[row] for column in self._columns).casefold()
        mean = "average" in says or "mean" in says
        least = 1 if re.search("sub|grand|. total", says.strip()) and not mean else 2
        return any(
            self._is_sum(column, row, first, least, mean) for column in self._columns for first in (start, 0)
        )

    def _is_sum(self, column: Column, row: int, start: int, least: int, mean: bool = False) -> bool:
        """`least` is how many numbers other than 0 it must sum, to be no accident."""
        shown = self._number(column.cells[row])
        if not shown:
            return False
        sums = self._running(column)
        total, count = sums[row][0] - sums[start][0], sums[row][1] - sums[start][1]
        return count >= least and math.isclose(shown, total / count if mean else total, rel_tol=1e-9)

    def _running(self, column: Column) -> list[tuple[Decimal, int]]:
        """For each row, the sum and the count of the column's numbers above it."""
        if column.position not in self._sums:
            read = {cell: self._number(cell) for cell in set(column.cells)}
            sums = self._sums[column.position] = [(Decimal(0), 0)]
            for row, cell in enumerate(column.cells):
                number = None if row in self._labelled else read[cell]
                sums.append((sums[-1][0] + number, sums[-1][1] + 1) if number else sums[-1])
        return self._sums[column.position]

    def _number(self, cell: str) -> Decimal | None:
        with suppress(InputError):
            number = Decimal(str(self._numbers.number(cell)))
            return number if number.is_finite() else None
        return None
