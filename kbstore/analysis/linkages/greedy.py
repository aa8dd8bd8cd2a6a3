"""This module merges the nearest pair again and again, taking the lowest-numbered of tied pairs."""

from collections.abc import Callable

import numpy as np

from kbstore.analysis.measures import Floats

Update = Callable[[Floats, Floats, int, int], Floats]
"""An update gives the merged cluster's distance to each other, from the matrix, the sizes, and the merging rows."""


def merge_nearest(distances: Floats, update: Update) -> Floats:
    """A merged cluster takes the first of its two rows. Size 0 marks a row that is gone."""
    size = len(distances)
    matrix = distances.copy()
    sizes = np.ones(size)
    nodes = list(range(size))
    # Each row remembers its nearest among the later rows, and keeps it on a tie.
    nearest = np.zeros(size, dtype=int)
    gap = np.full(size, np.inf)

    def look(row: int) -> None:
        if row < size - 1:
            nearest[row] = row + 1 + matrix[row, row + 1 :].argmin()
            gap[row] = matrix[row, nearest[row]]

    for row in range(size):
        look(row)
    merges = np.empty((size - 1, 4))
    for step in range(size - 1):
        first = int(gap.argmin())
        second = int(nearest[first])
        merges[step] = *sorted((nodes[first], nodes[second])), gap[first], sizes[first] + sizes[second]
        with np.errstate(invalid="ignore"):
            merged = update(matrix, sizes, first, second)
        nodes[first], sizes[first], sizes[second] = size + step, merges[step, 3], 0
        merged[sizes == 0] = np.inf
        matrix[first] = matrix[:, first] = merged
        matrix[:, second] = gap[second] = np.inf
        closer = np.flatnonzero(merged[:first] < gap[:first])
        nearest[closer], gap[closer] = first, merged[closer]
        for row in np.flatnonzero((sizes > 0) & ((nearest == first) | (nearest == second))).tolist():
            look(row)
    return merges
