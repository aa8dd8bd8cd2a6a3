"""How far the cells of one column settle those of another."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kbstore.findings.tables.table import Part, Row, Table

Aspect = Callable[[Part], str]
"""An aspect is what to compare in place of the whole cell, such as its type. It is empty where there is none."""

_MOST_EXCEPTIONS = 20
_WIDEST = 60
"""Only so many columns, the fullest, are crossed with each output."""


class Break(NamedTuple):
    """Among rows that share a cell in one column, the `odd` ones differ in another from the `usual` ones."""

    odd: set[str]
    usual: set[str]


class Crossing:
    """Rows that share a `source` cell are a family, and those without its commonest `target` are exceptions.

    Most columns do not settle each other. That shows after a few rows, and then no more are read.
    """

    def __init__(self, table: Table, source: str, target: str, aspect: Aspect | None = None) -> None:
        self._table, self._source, self._target, self._aspect = table, source, target, aspect
        self._families: dict[str, dict[str, set[str]]] = {}
        self._targets: dict[str, str] = {}
        self._is_whole = False
        self._mixed: dict[str, int] = {}
        """These families have so many exceptions."""
        self._several = 0
        """So many families have several rows."""
        self.exceptions = 0

    @property
    def confirmations(self) -> int:
        """Count the rows that repeat what another of their family says."""
        return len(self._targets) - len(self._families) - self.exceptions

    @property
    def faithful(self) -> int:
        """Count the families of several rows that have no exception."""
        return self._several - len(self._mixed)

    def nearly_holds(self) -> bool:
        """Say whether there are exceptions, but few. Only then may the other members be read."""
        limit = min(_MOST_EXCEPTIONS, len(self._table) // 6)
        if not self._is_whole and self.exceptions <= limit:
            self._is_whole = self._read_on(limit)
        return 0 < self.exceptions <= limit

    def breaks(self) -> Iterator[Break]:
        """Where a family is evenly split, each side is odd to the other."""
        for cell in self._mixed:
            sides = self._families[cell]
            for target, odd in sides.items():
                _, usual = max(
                    ((t, keys) for t, keys in sides.items() if t != target), key=lambda s: (len(s[1]), s[0])
                )
                if len(odd) <= len(usual):
                    yield Break(odd, usual)

    def add(self, key: str, row: Row) -> None:
        if self._is_whole and self._source in row:
            family = self._table.cells[self._source][row[self._source]]
            for member in family if len(family) == 2 else [key]:
                self._take(member, row[self._source])

    def remove(self, key: str, row: Row) -> None:
        if (target := self._targets.pop(key, None)) is not None:
            cell = row[self._source]
            sides = self._families[cell]
            sides[target].remove(key)
            if not sides[target]:
                del sides[target]
            self._several -= self._recount(cell) == 1
            if not sides:
                del self._families[cell]

    def _read_on(self, limit: int) -> bool:
        """A row that is alone in its family says nothing, and is read when a second joins it."""
        has_target = self._table.filled[self._target].__contains__
        for cell, keys in self._table.cells[self._source].items():
            for key in filter(has_target, keys) if len(keys) > 1 else ():
                self._take(key, cell)
                if self.exceptions > limit:
                    return False
        return True

    def _take(self, key: str, cell: str) -> None:
        target = None if key in self._targets else self._table.row(key).get(self._target)
        if target and self._aspect:
            target = self._aspect(self._table.part(key, self._target))
        if target:
            self._targets[key] = target
            self._families.setdefault(cell, {}).setdefault(target, set()).add(key)
            self._several += self._recount(cell) == 2

    def _recount(self, cell: str) -> int:
        """Count a family's exceptions anew, and return its size."""
        sizes = [*map(len, self._families[cell].values())]
        self.exceptions -= self._mixed.pop(cell, 0)
        if len(sizes) > 1:
            self._mixed[cell] = sum(sizes) - max(sizes)
            self.exceptions += self._mixed[cell]
        return sum(sizes)


def fullest(table: Table, least: int) -> list[str]:
    """Name the columns in which at least so many rows repeat another's cell."""
    repeats = {name: len(table.filled[name]) - len(cells) for name, cells in table.cells.items()}
    names = [name for name in repeats if repeats[name] >= least]
    return sorted(names, key=lambda name: (-repeats[name], name))[:_WIDEST]
