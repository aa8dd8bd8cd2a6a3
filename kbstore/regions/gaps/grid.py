"""A grid lays out one table: an axis for each attribute that it tests, with the rules that accept each cell."""

from collections.abc import Iterator
from functools import lru_cache
from math import prod

from kbstore.inference.bitsets import mask_of, slots_of, without
from kbstore.inference.network import Network
from kbstore.regions.descent import halves
from kbstore.regions.gaps.domains import Domain
from kbstore.rules import Condition, Rule

Box = dict[str, int]
"""A box gives some attributes a set of their cells, as bits, and leaves the others free."""
_REMEMBERED = 4096


class Grid:
    """Its loops end early once `steps` are used up."""

    def __init__(self, network: Network, output: str, steps: int) -> None:
        self.steps, self._index = steps, network.index
        self.live = without(network.decision[output].rules, network.impossible)
        self.rules = dict(network.index.rules(self.live))
        tests: dict[str, set[Condition]] = {}
        for rule in self.rules.values():
            for test in rule.conditions:
                tests.setdefault(test.attribute, set()).add(test)
        self.axes = {name: Domain(network.vocabulary[name], tests[name]) for name in sorted(tests)}
        self._network = network
        self.accepting = lru_cache(_REMEMBERED)(self._accepting)
        self._cells = lru_cache(_REMEMBERED)(lambda test: self.axes[test.attribute].accepted_by(test))

    def _accepting(self, name: str, cells: int) -> int:
        """Return the rules that accept any of these cells."""
        if cells & (cells - 1):
            lower, upper = halves(cells)
            self.steps -= 1
            return self.accepting(name, lower) | self.accepting(name, upper)
        return cells and self.at(name, cells.bit_length() - 1)

    def at(self, name: str, cell: int) -> int:
        return self._network.allowing(self.live, name, self.axes[name].facts[cell])

    def testing(self, name: str) -> int:
        return self.live & self._index.testing(name)

    def among(self, rules: int) -> list[Rule]:
        return sorted((rule for _, rule in self._index.rules(rules)), key=lambda rule: rule.signature)

    def box(self, rule: Rule) -> Box:
        box: Box = {}
        for test in rule.conditions:
            box[test.attribute] = box.get(test.attribute, -1) & self._cells(test)
        return box

    def meeting(self, box: Box, but: str = "") -> int:
        """Return the rules that share a case with the box, leaving one attribute aside."""
        rules = self.live
        self.steps -= len(box)
        for name, cells in box.items():
            if name != but:
                rules &= self.accepting(name, cells)
        return rules

    def spoken(self, name: str) -> list[int]:
        """Return the cells that a rule asks for, or that the attribute declares."""
        axis, testing = self.axes[name], self.testing(name)
        return [n for n in range(len(axis.cells)) if axis.is_listed or self.at(name, n) & testing]

    def empty_boxes(self) -> Iterator[tuple[Box, float]]:
        """Yield the boxes of spoken cells that no rule meets, each with its share of the grid."""
        spoken = {name: self.spoken(name) for name in self.axes}
        names = sorted(
            self.axes, key=lambda name: (self.axes[name].is_banded, -self.testing(name).bit_count())
        )
        waiting: list[tuple[Box, int]] = [({}, self.live)]
        while waiting and self.steps > 0:
            box, rules = waiting.pop()
            left, tested = [name for name in names if name not in box and rules & self.testing(name)], 0
            for name in left:
                tested |= self.testing(name)
            self.steps -= len(names)
            if not rules:
                yield box, prod(cells.bit_count() / len(spoken[name]) for name, cells in box.items())
            elif not without(rules, tested):
                name, alike = left[0], dict[int, list[int]]()
                self.steps -= len(spoken[name])
                for cell in spoken[name]:
                    alike.setdefault(rules & self.at(name, cell), []).append(cell)
                waiting += [(box | {name: mask_of(cells)}, kept) for kept, cells in alike.items()]

    def conditions(self, box: Box) -> tuple[Condition, ...]:
        """Return tests for a box. Of a value and its absence, they keep the value."""
        tests = []
        for name, numbers in box.items():
            cells = [self.axes[name].cells[number] for number in slots_of(numbers)]
            tests.append(self.axes[name].condition([c for c in cells if c.example is not None] or cells))
        return tuple(tests)
