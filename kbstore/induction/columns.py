"""A table of records becomes columns of integer codes, each of which offers tests to a growing rule."""

import math
import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.errors import InputError
from kbstore.rules import Attribute, Condition, Interval, Kind, Value, equals, in_range, quote
from kbstore.rules.amounts import amounts_among
from kbstore.rules.values import GAPS, UNKNOWN, in_order, is_number, spell

if TYPE_CHECKING:
    import pandas as pd

Rows = NDArray[np.intp]
MISSING = -1
_MOST_DECLARED_VALUES = 100


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: list[Any]
    """These are the distinct values in order. A code is a position here, or MISSING."""
    codes: Rows

    @property
    def attribute(self) -> Attribute:
        listed = self.kind.is_text and len(self.values) <= _MOST_DECLARED_VALUES
        return Attribute(self.name, self.kind, values=tuple(self.values) if listed else ())

    @cached_property
    def sizes(self) -> Rows:
        return self.counts(np.arange(len(self.codes)))

    @property
    def is_like_an_id(self) -> bool:
        """No value repeats, and they are names or numbers that count up."""
        counting = self.kind.is_number and all(b - a == 1 for a, b in pairwise(self.values))
        return bool(self.sizes.max() == 1) and (counting or self.kind.is_text)

    def counts(self, rows: Rows) -> Rows:
        """Count how many of the rows have each code. MISSING comes last, so that it indexes its own count."""
        return np.roll(np.bincount(self.codes[rows] + 1, minlength=len(self.values) + 1), -1)


class Test(NamedTuple):
    """A test passes the rows whose code in a column is from `low` to `high`."""

    column: Column
    low: int
    high: int

    def keep(self, rows: Rows) -> Rows:
        codes = self.column.codes[rows]
        return rows[
            codes == self.low if self.low == self.high else (codes >= self.low) & (codes <= self.high)
        ]

    @property
    def condition(self) -> Condition:
        column, values = self.column, self.column.values
        if self.low == MISSING:
            return Condition(column.name, missing=True)
        if not column.kind.is_ordered:
            return equals(column.name, values[self.low])
        if self.low > 0:
            return in_range(column.name, [Interval.compared(">", _cut(values, self.low - 1))])
        return in_range(column.name, [Interval.compared("<=", _cut(values, self.high))])


def _cut(values: list[float], code: int) -> float:
    """Return the shortest decimal between a value and the next."""
    low, high = values[code], values[min(code + 1, len(values) - 1)]
    middle = low / 2 + high / 2
    return next((cut for digits in range(1, 18) if low < (cut := float(f"{middle:.{digits}g}")) < high), low)


def encode(name: str, series: "pd.Series[Any]", *, symbolic: bool = False) -> Column:
    """Blanks and `?` are missing. A column is numeric if all else in it is a number or an amount."""
    try:
        positions, distinct = series.factorize()
    except TypeError as error:
        raise InputError(
            f"the column {quote(name)} holds lists or other compound values; ignore it"
        ) from error
    cells = [_cell(cell) for cell in distinct.tolist()]
    known = [cell for cell in cells if cell is not None]
    kind = Kind.SYMBOLIC
    if known and not symbolic and series.dtype.name != "category":
        if all(map(Kind.BOOLEAN.has, known)):
            kind = Kind.BOOLEAN
        elif (rest := [c for c in known if not _is_gap(c)]) and (amounts := amounts_among(rest)) is not None:
            kind, cells = Kind.NUMERIC, [None if _is_gap(c) else amounts.get(c, c) for c in cells]
    typed = [None if cell is None else Attribute(name, kind).typed(cell) for cell in cells]
    values = in_order({value for value in typed if value is not None})
    code_of: dict[Value | None, int] = {value: code for code, value in enumerate(values)}
    codes = np.array([*(code_of.get(value, MISSING) for value in typed), MISSING], dtype=np.intp)
    return Column(name, kind, values, codes[positions])


def _cell(cell: object) -> Value | None:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, int | float):
        return math.inf if abs(cell) > sys.float_info.max else cell  # Refused, as no cut could lie beside it.
    text = str(cell).strip()
    return None if text in ("", UNKNOWN) else text


def _is_gap(cell: Value | None) -> bool:
    return isinstance(cell, str) and cell.lower() in GAPS


def stray_text(column: Column) -> str | None:
    """Return a value that keeps a column of many numbers from being numeric."""
    words = [spell(value) for value in column.values if not is_number(value)]
    return words[0] if 0 < len(words) <= len(column.values) // 5 else None
