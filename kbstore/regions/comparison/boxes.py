"""A box is a region in which each variable is limited on its own. A diagram is read out as boxes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

from kbstore.inference.bitsets import slots_of
from kbstore.regions.comparison.variables import Variable
from kbstore.regions.comparison.verdicts import Verdict
from kbstore.rules import quote

HAS, LACKS = 2, 1
"""These are the two answers to a question about one cell of a variable with several values."""


class Axis(NamedTuple):
    """An axis is the one value of a variable or, if it has several, whether any lies in one cell."""

    variable: Variable
    cell: int = 0

    @property
    def all(self) -> int:
        return HAS | LACKS if self.cell else self.variable.all


Box = Mapping[Axis, int]
Shift = tuple[Verdict, Verdict]


class Node:
    """A node is a choice on one axis or, with no arms, the verdicts before and after."""

    def __init__(
        self, axis: Axis | None = None, arms: "Sequence[tuple[int, Node]]" = (), shift: Shift | None = None
    ) -> None:
        self.axis, self.arms, self.shift = axis, arms, shift
        self.regions: int = 1 if shift else sum(child.regions for _, child in arms)

    def boxes(self, within: Box) -> Iterator[tuple[Box, Shift]]:
        stack = [(self, within)]
        while stack:
            node, box = stack.pop()
            if node.shift:
                yield box, node.shift
            elif node.axis:
                stack += [(child, {**box, node.axis: cells}) for cells, child in reversed(node.arms)]


def merged(regions: Iterable[tuple[Box, Shift]]) -> list[tuple[Box, Shift]]:
    """Join regions with the same verdicts that differ on only one axis, until no two do."""
    found, count = list(regions), -1
    while count != len(found):
        count = len(found)
        uses = Counter(item for box, _ in found for item in box.items())
        for axis in {axis: None for (axis, _), boxes in uses.items() if boxes < count}:
            joined: dict[tuple[frozenset[tuple[Axis, int]], Shift], int] = defaultdict(int)
            for box, shift in found:
                joined[frozenset([item for item in box.items() if item[0] != axis]), shift] |= box.get(
                    axis, axis.all
                )
            if len(joined) < len(found):
                found = [
                    (dict(rest) | ({} if cells == axis.all else {axis: cells}), shift)
                    for (rest, shift), cells in joined.items()
                ]
    return found


def by_variable(box: Box) -> dict[Variable, tuple[int, int]]:
    """Give each variable the cells in which its values may lie, and those that must each hold one."""
    found: dict[Variable, tuple[int, int]] = {}
    for (variable, cell), cells in sorted(box.items(), key=lambda item: item[0].variable.position):
        allowed, held = found.get(variable, (variable.all, 0))
        if not cell:
            allowed &= cells
        elif cells == HAS:
            held |= 1 << cell
        else:
            allowed &= ~(1 << cell)
        found[variable] = allowed, held
    return found


def point(cells: Mapping[Variable, int]) -> Box:
    """Return the box of the cases whose values lie in just these cells."""
    box: dict[Axis, int] = {}
    for variable, own in cells.items():
        if variable.many:
            box |= {Axis(variable, n): HAS if own >> n & 1 else LACKS for n in range(1, len(variable.cells))}
        else:
            box[Axis(variable)] = own
    return box


def share(box: Box) -> float:
    """Measure a box by its share of the cells, in which a missing value counts for little."""
    return prod(
        (cells.bit_count() - (0 if axis.cell else cells & 1) * 0.9) / axis.all.bit_count()
        for axis, cells in box.items()
    )


def holds(limits: tuple[int, int], cells: int) -> bool:
    """Say whether a fact that lies in these cells is within the limits of its variable."""
    allowed, held = limits
    return bool(cells) and cells & allowed == cells and cells & held == held


def words(box: Box) -> Iterator[str]:
    for variable, (allowed, held) in by_variable(box).items():
        if not variable.many or allowed == 1:
            yield variable.text(allowed)
            continue
        name = quote(variable.name)
        yield from (f"{name} has {variable.values_text(1 << cell)}" for cell in slots_of(held))
        if allowed != variable.all:
            is_closed = allowed == held | 1
            yield f"{name} has {'nothing else' if is_closed else 'no ' + variable.values_text(variable.all ^ allowed)}"


def plainest(box: Box) -> dict[str, Any]:
    """Return the fewest facts that lie in a box."""
    facts: dict[str, Any] = {}
    for variable, (allowed, held) in by_variable(box).items():
        if held:
            facts[variable.name] = list(variable.examples(held))
        elif not allowed & 1:
            facts[variable.name] = next(variable.examples(allowed))
    return facts
