"""This module holds the seven linkages that work out a merged cluster's distances from those of its two parts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from kbstore.analysis.linkages.greedy import merge_nearest
from kbstore.analysis.linkages.merges import Leaves
from kbstore.analysis.measures import Floats


@dataclass(frozen=True)
class Formula:
    """SciPy does the work, except under the preset `paper`: its ties break otherwise than R's."""

    scipy_name: Literal["single", "complete", "average", "centroid", "weighted", "ward"]
    update: Callable[[Floats, Floats, float, float, float, Floats], Floats]
    """It takes the distances to parts a and b, the distance between them, their sizes, and all sizes."""
    power: int = 1
    """The update works on distances raised to this."""

    def __call__(self, leaves: Leaves) -> Floats:
        if leaves.settings.preset == "paper":
            merges = merge_nearest(leaves.distances**self.power, self._merged)
            merges[:, 2] **= 1 / self.power
            return merges
        # SciPy squares what it is given for these two.
        power = self.power / 2 if self.scipy_name in ("centroid", "ward") else 1
        condensed = squareform(leaves.distances, checks=False)
        condensed **= power
        merges = linkage(condensed, self.scipy_name)
        merges[:, 2] **= 1 / power
        return merges

    def _merged(self, matrix: Floats, sizes: Floats, a: int, b: int) -> Floats:
        return self.update(matrix[a], matrix[b], matrix[a, b], sizes[a], sizes[b], sizes)


def _centroid(a: Floats, b: Floats, gap: float, m: float, n: float, sizes: Floats) -> Floats:
    return (m * a + n * b - m * n * gap / (m + n)) / (m + n)


def _ward(a: Floats, b: Floats, gap: float, m: float, n: float, sizes: Floats) -> Floats:
    return ((m + sizes) * a + (n + sizes) * b - sizes * gap) / (m + n + sizes)


single = Formula("single", lambda a, b, *_: np.minimum(a, b))
"""This is the least distance between their members."""
complete = Formula("complete", lambda a, b, *_: np.maximum(a, b))
"""This is the greatest distance between their members."""
average = Formula("average", lambda a, b, gap, m, n, sizes: (m * a + n * b) / (m + n))
"""This is the mean distance between their members."""
mcquitty = Formula("weighted", lambda a, b, *_: (a + b) / 2)
"""This is the plain mean of the distances to the two parts of the newer cluster."""
centroid = Formula("centroid", _centroid)
"""This is the centroid update on unsquared distances, as in R's `hclust`."""
ward_d = Formula("ward", _ward)
"""This is Ward's update on unsquared distances, as in R's `hclust`."""
ward_d2 = Formula("ward", _ward, power=2)
"""This is Ward's update on squared distances, which is SciPy's `ward`."""
