"""Finds the rows of totals in a table of cases or records.

A row of totals or subtotals is skipped if it has a label such as `Total` and adds up. A last row with only the label,
or only the sums, is refused.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from itertools import filterfalse, pairwise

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
_DOUBT = "this looks like a row of totals; delete it, or move it to the top if it is a case"
_EITHER = Numbers("."), Numbers(",")
_Sums = dict[int, tuple[Decimal, int]]
"""By a column's position, this is the sum and the count of its numbers other than 0."""


class Totals:
    """This looks through a table's parts for rows that may be totals, and adds up only if there are some."""

    def __init__(self) -> None:
        self._labelled: dict[str, list[int]] = {}
        """By each text such as Total, these are the rows that hold it, if all hold nothing else but numbers."""
        self._columns: dict[str, Column] = {}
        self._values: set[str] = set()
        self._blanks: Counter[int] = Counter()
        self._count = 0
        self._last: Table | None = None

    def look(self, part: Table) -> None:
        for column in part.columns:
            self._blanks[column.position] += column.cells.count("") if "" in column.texts else 0
            labels = set(filter(_LABEL.search, filterfalse(str.isdigit, column.texts))) - self._values
            for at, cell in enumerate(column.cells if labels else ()):
                if cell in labels and cell not in self._values:
                    if _has_only_numbers(part, at, column):
                        self._labelled.setdefault(cell, []).append(part.rows[at])
                        self._columns.setdefault(cell, replace(column, cells=()))
                    else:
                        self._values.add(cell)
                        self._labelled.pop(cell, None)
        self._count += len(part.rows)
        self._last = part if part.rows else self._last

    def rows(self, parts: Callable[[], Iterable[Table]], numbers: Numbers) -> set[int]:
        """Return the rows that are totals beyond doubt. A last row that may be one is refused."""
        if (end := self._last) is None:
            return set()
        may_be_bare = self._may_be_bare_sum(end)
        if not (self._labelled or may_be_bare):
            return set()
        labelled = {row for rows in self._labelled.values() for row in rows}
        adding, sums = _adding_up(parts(), labelled, end.rows[-1], numbers)
        # A label marks totals only if every row that has it adds up.
        totals = {row for rows in self._labelled.values() if adding.issuperset(rows) for row in rows}
        last = next((row for row in reversed(end.rows) if row not in totals), None)
        for label, rows in self._labelled.items():
            if rows == [last] and self._count > len(totals) + 1 and _CLOSING.fullmatch(label):
                raise end.error(self._columns[label], _DOUBT, last)
        filled = [column for column in end.columns if column.cells[-1] not in _NOTHING]
        if may_be_bare and not totals:
            shown = [(_number(numbers, column.cells[-1]), *sums[column.position]) for column in filled]
            if all(_is_sum(*each, least=2) for each in shown):
                raise end.error(end.columns[0], _DOUBT, last)
        return totals

    def _may_be_bare_sum(self, end: Table) -> bool:
        """Say whether the last row, without a label, has the look of the sums of the rows above."""
        filled = [cell for column in end.columns if (cell := column.cells[-1]) not in _NOTHING]
        first_gap = any(not column.cells[-1] and self._blanks[column.position] == 1 for column in end.columns)
        stands_out = first_gap or (len(filled) > 1 and self._count > 3)
        return self._count > 2 and stands_out and bool(filled) and all(map(_is_number, filled))


def _adding_up(
    parts: Iterable[Table], labelled: set[int], last: int, numbers: Numbers
) -> tuple[set[int], _Sums]:
    """Return the labelled rows that add up, and the sums of the other rows before the last."""
    sums: _Sums = defaultdict(lambda: (Decimal(0), 0))
    earlier, adding = sums.copy(), set()
    for part in parts:
        read = cache(partial(_number, numbers))
        stops = [at for at, row in enumerate(part.rows) if row in labelled or row == last]
        for before, at in pairwise([-1, *stops, len(part.rows)]):
            for column in part.columns:
                total, count = sums[column.position]
                for cell, times in Counter(column.cells[before + 1 : at]).items():
                    if number := read(cell):
                        total, count = total + number * times, count + times
                sums[column.position] = total, count
            if at < len(part.rows) and part.rows[at] in labelled:
                if _adds_up(part, at, sums, earlier, numbers):
                    adding.add(part.rows[at])
                earlier = sums.copy()
    return adding, sums


def _adds_up(part: Table, at: int, sums: _Sums, earlier: _Sums, numbers: Numbers) -> bool:
    """Say whether one of a row's numbers sums up all rows above it, or those since the last totals."""
    says = " ".join(column.cells[at] for column in part.columns).casefold()
    mean = "average" in says or "mean" in says
    least = 1 if re.search("sub|grand|. total", says.strip()) and not mean else 2
    for column in part.columns:
        shown, (total, count) = _number(numbers, column.cells[at]), sums[column.position]
        for start, counted in earlier[column.position], (Decimal(0), 0):
            if _is_sum(shown, total - start, count - counted, least, mean):
                return True
    return False


def _is_sum(shown: Decimal | None, total: Decimal, count: int, least: int, mean: bool = False) -> bool:
    """`least` is how many numbers other than 0 it must sum, to be no accident."""
    if not shown or count < least:
        return False
    return math.isclose(shown, total / count if mean else total, rel_tol=1e-9)


def _has_only_numbers(part: Table, at: int, label: Column) -> bool:
    cells = [column.cells[at] for column in part.columns if column is not label]
    return bool(cells) and all(cell in _NOTHING or _is_number(cell) for cell in cells)


def _is_number(cell: str) -> bool:
    """The table's decimal mark is not known until all of it has been seen."""
    return any(_number(numbers, cell) is not None for numbers in _EITHER)


def _number(numbers: Numbers, cell: str) -> Decimal | None:
    with suppress(InputError):
        number = Decimal(str(numbers.number(cell)))
        return number if number.is_finite() else None
    return None
