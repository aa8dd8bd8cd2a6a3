"""This module prints aligned columns. No cell is ever cut short."""

import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from kbstore.cli.output.lines import safe, say, width
from kbstore.cli.output.words import figure

_GAP = "  "
_WIDEST = 48
"""A longer cell pushes the rest of its own row along, and no other."""
_NARROWEST = 20
"""This is the room that a last column of text needs in order to wrap within itself."""


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, labels: int = 1, indent: int = 0
) -> None:
    """In a pipe, a row is a line. A terminal that is too narrow gets blocks that repeat `labels` columns."""
    values = list(rows)
    numeric = [all(isinstance(row[n], int | float | None) for row in values) for n in range(len(header))]
    grid = [[safe(figure(cell).replace("\n", " "), sys.stdout) for cell in row] for row in (header, *values)]
    sizes = [min(max(map(cell_len, column)), _WIDEST) for column in zip(*grid, strict=True)]
    needs = [*sizes[:-1], sizes[-1] if numeric[-1] else min(sizes[-1], _NARROWEST)]
    for number, block in enumerate(_blocks(needs, labels, width() - indent)):
        if number:
            say()
        hang = sum(sizes[n] + len(_GAP) for n in block[:-1])
        for row in grid if any(header) else grid[1:]:
            line = _GAP.join(_padded(row[n], sizes[n], right=numeric[n]) for n in block).rstrip()
            say((line, "bold" if row is grid[0] else ""), indent=indent, hang=hang)


def first_rows(header: Sequence[str], rows: Sequence[Sequence[object]], most: int) -> None:
    table(header, rows[:most])
    if len(rows) > most:
        say((f"and {len(rows) - most:,} more; --json lists them all", "dim"))


def fields(rows: Iterable[tuple[str, object]], *, indent: int = 0) -> None:
    """Print labels, each with its value beside it."""
    table(("", ""), [(label, figure(value)) for label, value in rows], indent=indent)


def _padded(text: str, size: int, *, right: bool) -> str:
    space = " " * (size - cell_len(text))
    return space + text if right else text + space


def _blocks(sizes: Sequence[int], labels: int, room: float) -> list[list[int]]:
    blocks = [list(range(labels))]
    for column in range(labels, len(sizes)):
        used = sum(sizes[n] + len(_GAP) for n in blocks[-1])
        if used + sizes[column] > room and len(blocks[-1]) > labels:
            blocks.append(list(range(labels)))
        blocks[-1].append(column)
    return blocks
