"""A decision diagram holds the undecided cases. It shares equal parts, so it can hold very many regions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import prod
from typing import Any

from kbstore.regions.gaps.domains import Cell, Domain
from kbstore.rules import Condition, Rule, Value
from kbstore.rules.values import jsonable


@dataclass(frozen=True)
class Region:
    conditions: tuple[Condition, ...]
    count: int
    example: Mapping[str, Value]
    confirmed: bool = True
    """If not, no inputs were found that lead here, and the example gives the values of expressions instead."""
    is_odd: bool = False
    """It holds only cases with a negative number, where no rule speaks of negative numbers."""

    def __str__(self) -> str:
        return Rule("", self.conditions, ()).premise_text + " (unconfirmed)" * (not self.confirmed)

    def to_json(self) -> dict[str, Any]:
        conditions = Rule("", self.conditions, ()).premise_text
        fields = {"conditions": conditions, "count": self.count, "example": jsonable(self.example)}
        return fields if self.confirmed else fields | {"confirmed": False}


@dataclass(frozen=True, eq=False, slots=True)
class Fork:
    """A fork is a node of the diagram. It counts whole cases, as if nothing above had narrowed them."""

    undecided: int = 0
    unexplored: int = 0
    regions: int = 0
    largest: int = 0
    domain: Domain | None = None
    arms: "tuple[tuple[tuple[Cell, ...], Fork], ...]" = ()


_Path = tuple[tuple[Domain, tuple[Cell, ...]], ...]


class Diagram:
    def __init__(self, domains: Mapping[str, Domain]) -> None:
        self.domains = domains
        self.total = total = prod(len(domain.cells) for domain in domains.values())
        self.decided = Fork()
        self.undecided = Fork(undecided=total, regions=1, largest=total)
        self.unexplored = Fork(unexplored=total)
        self._forks: dict[tuple[object, ...], Fork] = {}

    def fork(self, domain: Domain, children: list[Fork]) -> Fork:
        """Make the choice on one input, from what follows each of its cells."""
        if len(set(children)) == 1:
            return children[0]
        key = domain, *children
        if key not in self._forks:
            grouped: dict[tuple[Fork, bool], list[Cell]] = {}
            for cell, child in zip(domain.cells, children, strict=True):
                if child.undecided:
                    grouped.setdefault((child, cell.example is None), []).append(cell)
            arms = tuple((tuple(cells), child) for (child, _), cells in grouped.items())
            self._forks[key] = Fork(
                sum(child.undecided for child in children) // len(children),
                sum(child.unexplored for child in children) // len(children),
                sum(child.regions for _, child in arms),
                max((child.largest * len(cells) for cells, child in arms), default=0) // len(children),
                domain,
                arms,
            )
        return self._forks[key]

    def regions(self, root: Fork) -> Iterator[Region]:
        """Yield the regions, largest first. Each costs one walk down, since a fork knows its largest region."""
        newest = count(0, -1)
        heap: list[tuple[int, int, Fork, _Path]] = [(-root.largest, 0, root, ())]
        while root.undecided and heap:
            size, _, fork, path = heappop(heap)
            if fork.domain is None:
                yield self._region(path, -size)
                continue
            for cells, child in reversed(fork.arms):
                best = size * child.largest * len(cells) // (fork.largest * len(fork.domain.cells))
                heappush(heap, (best, next(newest), child, (*path, (fork.domain, cells))))

    def _region(self, path: _Path, size: int) -> Region:
        chosen = {name: domain.ranked(domain.cells)[0] for name, domain in self.domains.items()}
        chosen.update((domain.name, domain.ranked(cells)[0]) for domain, cells in path)
        example = {name: cell.example for name, cell in chosen.items() if cell.example is not None}
        conditions = tuple(domain.condition(cells) for domain, cells in path)
        return Region(conditions, size, example, is_odd=any(cell.is_odd for cell in chosen.values()))
