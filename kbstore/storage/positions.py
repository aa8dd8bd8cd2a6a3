"""Positions let a rule be put between two others without moving the rest."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise


def place(keys: Sequence[str], old: Mapping[str, float]) -> dict[str, float]:
    """Return increasing positions for the keys, which keep as many of the old ones as they can."""
    kept = _longest_increasing([(index, old[key]) for index, key in enumerate(keys) if key in old])
    first = (-1, kept[0][1] - kept[0][0] - 1 if kept else 0.0)
    last_index, last_position = kept[-1] if kept else first
    positions: list[float] = []
    for (start, low), (end, high) in pairwise(
        [first, *kept, (len(keys), last_position + len(keys) - last_index)]
    ):
        positions += [low + (high - low) * step / (end - start) for step in range(1, end - start)] + [high]
    if any(a >= b for a, b in pairwise(positions)):  # The gap is too narrow for a float to split.
        return place(keys, {})
    return dict(zip(keys, positions, strict=False))


def _longest_increasing(items: list[tuple[int, float]]) -> list[tuple[int, float]]:
    ends: list[int] = []  # For each length, the item that ends the best run of that length.
    before: list[int | None] = []
    for number, (_, position) in enumerate(items):
        length = bisect_left(ends, position, key=lambda end: items[end][1])
        before.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [number]
    run = []
    current = ends[-1] if ends else None
    while current is not None:
        run.append(items[current])
        current = before[current]
    return run[::-1]
