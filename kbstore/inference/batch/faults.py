"""A case that cannot be answered either stops its batch or is set aside."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kbstore.errors import InputError, one_of
from kbstore.inference.batch.planes import Positions

BAD_INPUT = "bad input"
"""The status of a case that is set aside begins with these words."""


def is_strict(errors: str) -> bool:
    return one_of("choice for errors", errors, ("raise", "mark")) == "raise"


class BadCasesError(Exception):
    """This carries the errors of some cases of a chunk, by their positions in it."""

    def __init__(self, errors: Mapping[int, InputError], column: str | None = None) -> None:
        super().__init__()
        self.errors, self.column = errors, column


class Faults:
    """These are the cases of one frame that have been set aside. If it is `strict`, the first is an error."""

    def __init__(self, index: pd.Index, *, strict: bool) -> None:
        self._index, self.strict = index, strict
        self.statuses: dict[int, str] = {}
        self.marked = np.zeros(len(index), bool)

    def add(self, position: int, error: InputError, column: str | None = None) -> None:
        label = self._index[position]
        if self.strict:
            error.cause = f"case {label}: {error.cause}"
            error.args = (error.cause,)
            raise error from None
        # Only a file's rows have numbers that mean something to its reader.
        place = [f"row {label}"] * (self._index.name == "row") + [f"column {column!r}"] * (column is not None)
        self.statuses.setdefault(
            position, ": ".join(filter(None, (BAD_INPUT, ", ".join(place), error.cause)))
        )
        self.marked[position] = True

    def without(self, span: slice) -> "Rows":
        marked = self.marked[span]
        return Rows(span, np.flatnonzero(~marked) if marked.any() else None)


class Rows(NamedTuple):
    """These are the cases of a chunk that have not been set aside."""

    span: slice
    kept: Positions | None

    @property
    def size(self) -> int:
        return int(self.span.stop - self.span.start if self.kept is None else len(self.kept))

    @property
    def positions(self) -> Positions:
        return (
            np.arange(self.span.start, self.span.stop) if self.kept is None else self.kept + self.span.start
        )

    def of(self, cells: Any) -> Any:
        if self.size == len(cells):
            return cells
        return cells[self.span] if self.kept is None else cells[self.span][self.kept]
