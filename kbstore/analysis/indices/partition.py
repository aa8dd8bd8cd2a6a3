"""A partition is a clustering, with the sums and pairs that several indices share."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from kbstore.analysis.measures import Floats


class Partition:
    def __init__(
        self, distances: Floats, labels: ArrayLike, merges: Floats | None = None, points: Floats | None = None
    ) -> None:
        """`points` are the distances that centres are found by, where those differ."""
        self.distances = distances
        self.points = distances if points is None else points
        self.merges = merges
        _, self.labels, self.sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)

    @property
    def is_proper(self) -> bool:
        """This says whether there are pairs both within and between clusters."""
        return 1 < len(self.sizes) < len(self.labels)

    @cached_property
    def within(self) -> Floats:
        """This is the distance of each pair in one cluster, ascending."""
        return self._pairs(together=True)

    @cached_property
    def between(self) -> Floats:
        return self._pairs(together=False)

    @cached_property
    def mean_squares(self) -> Floats:
        """This is the mean squared distance from a member of each cluster to a member of each other."""
        count = len(self.sizes)
        sums = np.zeros((count, count))
        for label, row in zip(self.labels, self.points, strict=True):
            sums[label] += np.bincount(self.labels, row * row, count)
        return sums / np.outer(self.sizes, self.sizes)

    def _pairs(self, together: bool) -> Floats:
        pairs: Floats = self.distances[np.triu((self.labels[:, None] == self.labels) == together, 1)]
        # Equal fractions summed in different orders must still tie.
        pairs.round(12, out=pairs).sort()
        return pairs
