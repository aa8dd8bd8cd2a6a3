"""Tells which rows of a worksheet are struck out.

A row that is wholly struck out is skipped, and the summary says so. A partly struck row or cell is refused.
"""

from collections.abc import Iterable, Mapping, Sequence

from kbstore.errors import InputError
from kbstore.formats.sheets.sheet import cell_name


class StruckRows:
    """A row that is wholly struck out was withdrawn. What a partly struck one means, only its author knows."""

    def __init__(self) -> None:
        self.rows: set[int] = set()
        self.fault: InputError | None = None

    def look_at(self, row: int, texts: Sequence[str], strikes: Mapping[int, set[bool]]) -> None:
        filled = {column: strikes.get(column, {False}) for column, text in enumerate(texts) if text}
        if all(own == {True} for own in filled.values()):
            self.rows.add(row)
            return
        for column, own in filled.items():
            if True in own:
                cause = (
                    "part of it is struck out" if False in own else "it is struck out, but not all its row"
                )
                self._refuse(row, column + 1, cause)

    def look_at_merged(self, areas: Iterable[Sequence[int]], grid: Mapping[int, list[str]]) -> None:
        for left, top, _, bottom in areas:
            if top in self.rows and any(grid[top][left - 1 : left]):
                below = range(top, min(bottom, max(grid)) + 1)
                if any(row in grid and row not in self.rows for row in below):
                    self._refuse(top, left, "it is struck out, but not all the rows that it spans")

    def _refuse(self, row: int, column: int, cause: str) -> None:
        fix = "delete what no longer holds, or strike out the whole row"
        error = InputError(f"{cell_name(row, column - 1)}: {cause}; {fix}", line=row, column=column)
        self.fault = self.fault or error
