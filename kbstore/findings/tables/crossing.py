"""How far the cells of one column settle those of another."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kbstore.findings.tables.table import Part, Row, Table

Aspect = Callable[[Part], str]
"""An aspect is what to compare in place of the whole cell, such as its type. It is empty where there is none."""

_MOST_EXCEPTIONS = 30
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
        self._totals: Counter[str] = Counter()
        self._is_whole = False
        self._mixed: dict[str, int] = {}
        """These families have so many exceptions."""
        self._several = 0
        """So many families have several rows."""

    @property
    def exceptions(self) -> int:
        return sum(self._mixed.values())

    @property
    def confirmations(self) -> int:
        """Count the rows that repeat what another of their family says."""
        return len(self._targets) - len(self._families) - self.exceptions

    @property
    def faithful(self) -> int:
        """Count the families of several rows that have no exception."""
        return self._several - len(self._mixed)

    @property
    def variety(self) -> float:
        """Give the share of rows that would be exceptions if all were one family."""
        return 1 - max(self._totals.values()) / len(self._targets)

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
            self._take(key, row)

    def remove(self, key: str, row: Row) -> None:
        if (target := self._targets.pop(key, None)) is not None:
            cell = row[self._source]
            sides = self._families[cell]
            sides[target].remove(key)
            self._totals[target] -= 1
            if not sides[target]:
                del sides[target]
            self._several -= self._recount(cell) == 1
            if not sides:
                del self._families[cell]

    def _read_on(self, limit: int) -> bool:
        for cell, keys in self._table.cells[self._source].items():
            for key in keys:
                if key not in self._targets:
                    self._take(key, self._table.row(key))
                    if cell in self._mixed and self.exceptions > limit:
                        return False
        return True

    def _take(self, key: str, row: Row) -> None:
        target = row.get(self._target)
        if target and self._aspect:
            target = self._aspect(self._table.part(key, self._target))
        if target:
            self._targets[key] = target
            self._totals[target] += 1
            self._families.setdefault(row[self._source], {}).setdefault(target, set()).add(key)
            self._several += self._recount(row[self._source]) == 2

    def _recount(self, cell: str) -> int:
        """Count a family's exceptions anew, and return its size."""
        sizes = [*map(len, self._families[cell].values())]
        if len(sizes) > 1:
            self._mixed[cell] = sum(sizes) - max(sizes)
        else:
            self._mixed.pop(cell, None)
        return sum(sizes)


def fullest(table: Table, least: int) -> list[str]:
    """Name the columns in which at least so many rows repeat another's cell."""
    repeats = {name: sum(map(len, cells.values())) - len(cells) for name, cells in table.cells.items()}
    return sorted((name for name in repeats if repeats[name] >= least), key=lambda n: (-repeats[n], n))[
        :_WIDEST
    ]
