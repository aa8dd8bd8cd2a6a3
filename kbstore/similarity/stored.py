"""Stored neighbours are arrays with a line for each rule of a base, in its order."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NEIGHBOURS = 10
Listed = tuple[Sequence[Sequence[Any]], float]
"""These are one rule's neighbours, each as a key and a distance, and its local outlier factor."""


class StoredLists(NamedTuple):
    nearest: NDArray[np.int32]
    """A rule goes by its number in the base. Twins are left out, and -1 fills a short list."""
    distances: NDArray[np.float64]
    lof: NDArray[np.float64]

    @classmethod
    def of(cls, listed: Sequence[Listed], numbers: Mapping[str, int]) -> "StoredLists":
        pairs: list[Sequence[Any]] = []
        for neighbours, _ in listed:
            others = (
                neighbours if neighbours and neighbours[0][1] else [pair for pair in neighbours if pair[1]]
            )
            pairs += (
                others if len(others) == NEIGHBOURS else [*others, *[("", 1.0)] * (NEIGHBOURS - len(others))]
            )
        shape = len(listed), NEIGHBOURS
        return cls(
            np.fromiter(map(numbers.get, map(itemgetter(0), pairs), repeat(-1)), np.int32).reshape(shape),
            np.fromiter(map(itemgetter(1), pairs), np.float64).reshape(shape),
            np.array([lof for _, lof in listed], np.float64),
        )
