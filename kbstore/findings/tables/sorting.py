"""The rows of a table, sorted into kinds by their cell in one column."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from kbstore.findings.tables.table import Keys, Part, Row, Table

K = TypeVar("K", bound=Hashable)


class Sorting(Generic[K]):
    """This keeps the keys of the rules by what a function makes of their cell, unless that is empty."""

    def __init__(self, table: Table, name: str, aspect: Callable[[Part], K]) -> None:
        self._table, self._name, self._aspect = table, name, aspect
        self.rows: dict[K, Keys] = {}
        cells = [(aspect(table.part(next(iter(keys)), name)), keys) for keys in table.cells[name].values()]
        if len(kinds := {kind for kind, _ in cells}) == 1:
            self.rows = {kind: table.filled[name].copy() for kind in kinds if kind}
            return
        for kind, keys in cells:
            if kind in self.rows:
                self.rows[kind].update(keys)
            elif kind:
                self.rows[kind] = keys.copy()

    def add(self, key: str, row: Row) -> None:
        if kind := self._kind(key, row):
            self.rows.setdefault(kind, set()).add(key)

    def remove(self, key: str, row: Row) -> None:
        if kind := self._kind(key, row):
            self.rows[kind].remove(key)
            if not self.rows[kind]:
                del self.rows[kind]

    def _kind(self, key: str, row: Row) -> K | None:
        return self._aspect(self._table.part(key, self._name)) if self._name in row else None
