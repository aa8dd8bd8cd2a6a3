"""Rough sets say which records can be told apart from those with another decision."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.induction.columns import MISSING, Column, Rows


class Approximations(NamedTuple):
    certain: NDArray[np.bool_]
    """For each record, this says whether all that agree with its known values share its decision."""
    possible: dict[int, list[Rows]]
    """For each decision, these are the records that agree with one of its uncertain records."""


def approximate(columns: Sequence[Column], decisions: Rows, *, missing_is_value: bool) -> Approximations:
    table = np.column_stack([column.codes for column in columns])
    order = np.lexsort(table.T)
    starts = np.flatnonzero((np.diff(table[order], axis=0) != 0).any(axis=1)) + 1
    result = Approximations(np.ones(len(table), dtype=bool), {})
    for twins in np.split(order, starts):
        record, alike = table[twins[0]], twins
        if not missing_is_value and MISSING in record:
            alike = np.arange(len(table))
            for column, code in zip(columns, record, strict=True):
                if code != MISSING:
                    alike = alike[column.codes[alike] == code]
        if len(alike) > 1 and (decisions[alike] != decisions[alike[0]]).any():
            result.certain[twins] = False
            for decision in np.unique(decisions[twins]).tolist():
                result.possible.setdefault(decision, []).append(alike)
    return result
