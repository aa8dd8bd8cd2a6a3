"""Two shapes of gap look like mistakes: a stretch between two bands, and a cell that a full grid lacks."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from kbstore.regions.gaps.grid import Box, Grid
from kbstore.rules import Rule

_EMPTY_SHARE = 0.34
_RULES_A_CELL = 8
"""A grid is otherwise full if it lacks at most that share, and one cell for so many rules."""


class Suspect(NamedTuple):
    box: Box
    rules: tuple[Rule, ...]
    along: str = ""
    """This is the attribute whose bands it lies between. A missing cell has none."""
    step: Decimal | None = None
    """This is 1 for the stretch between `<= 17` and `>= 18`, and 0.01 between `<= 9.99` and `>= 10`."""


def suspects(grid: Grid) -> list[Suspect]:
    between = list(_between_bands(grid))
    # Nobody who writes 9.99 and 10 expects a value between them.
    return [each for each in between if each.step in (None, 1)] + _missing_cells(grid, between)


def _between_bands(grid: Grid) -> Iterator[Suspect]:
    banded, seen = [name for name, axis in grid.axes.items() if axis.is_banded], set()
    for rule in sorted(grid.rules.values(), key=lambda rule: rule.signature) if banded else ():
        if grid.steps <= 0:
            return
        box = grid.box(rule)
        for name in filter(box.get, banded):
            beside, cells = grid.meeting(box, but=name) & grid.testing(name), grid.axes[name].cells
            ordered = box[name] & (1 << len(cells) - (not cells[-1].band)) - 1
            for end, way in zip(reversed(_ends(ordered)), (1, -1), strict=True) if ordered else ():
                at = end + way
                while (inside := 0 <= at < len(cells) and cells[at].band) and not (
                    beside & grid.at(name, at)
                ):
                    at += way
                grid.steps -= abs(at - end) // 10
                if not inside or at == end + way:
                    continue
                stretch = (1 << max(end, at)) - (2 << min(end, at))
                for other in grid.among(beside & grid.at(name, at)):
                    if (shared := _shared(box, grid.box(other), name)) is not None:
                        pair = (rule, other)[::way]
                        if (mark := (pair[0].key, pair[1].key, name)) not in seen:
                            seen.add(mark)
                            yield Suspect(shared | {name: stretch}, pair, name, _step(grid, name, stretch))
                        break


def _ends(cells: int) -> tuple[int, int]:
    return (cells & -cells).bit_length() - 1, cells.bit_length() - 1


def _shared(first: Box, second: Box, but: str) -> Box | None:
    """Return the cases that two rules are both about. Rules that merely cross are no neighbours."""
    both = (first.keys() & second.keys()) - {but}
    if not (first.keys() <= second.keys() or second.keys() <= first.keys()):
        return None
    shared = {name: first[name] & second[name] for name in both}
    is_nested = all(cells in (first[name], second[name]) for name, cells in shared.items())
    return first | second | shared if is_nested else None


def _step(grid: Grid, name: str, stretch: int) -> Decimal | None:
    axis = grid.axes[name]
    first, last = (axis.cells[end].band for end in _ends(stretch))
    if axis.kind.is_discrete or not (first and last) or first.low_closed or last.high_closed:
        return None
    low, high = Decimal(str(first.low)), Decimal(str(last.high))
    step = high - low
    if step == 1 and low % 1 == 0:
        return step
    return step if step in (Decimal("0.01"), Decimal("0.001"), Decimal("0.0001")) else None


def _missing_cells(grid: Grid, between: list[Suspect]) -> list[Suspect]:
    found, empty = [], 0.0
    for box, share in grid.empty_boxes():
        grid.steps -= len(between)
        if not any(_overlap(box, other.box) for other in between):
            found.append(Suspect(box, _around(grid, box)))
            empty += share
        if empty > _EMPTY_SHARE or len(found) > max(2, len(grid.rules) // _RULES_A_CELL):
            return []
    return [each for each in found if len(each.rules) > 1] if grid.steps > 0 else []


def _overlap(first: Box, second: Box) -> bool:
    return all(first[name] & second[name] for name in first.keys() & second.keys())


def _around(grid: Grid, box: Box) -> tuple[Rule, ...]:
    """Return the nearest rule along each axis, and on both sides if there is only one axis."""
    around: list[Rule] = []
    for name, cells in box.items():
        beside, start, count = grid.meeting(box, but=name), _ends(cells)[0], len(grid.axes[name].cells)
        nearest = (cell for far in range(count) for cell in (start - far, start + far) if 0 <= cell < count)
        found: dict[int, Rule] = {}
        for rules in filter(None, (beside & grid.at(name, cell) for cell in nearest)):
            found[rules] = grid.among(rules)[0]
            if len(found) > (len(box) == 1):
                break
        around += found.values()
    return tuple(dict.fromkeys(around))
