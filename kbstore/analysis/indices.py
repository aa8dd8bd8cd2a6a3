"""This module measures how good a clustering is, by seven indices.

Two of them need cluster centres. Rules have no coordinates, and none are needed: a cluster's mean squared
distance to its centre is half the mean squared distance among its members.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kbstore.analysis.measures import Floats, geometry
from kbstore.settings import Settings


class Partition:
    """A partition is a clustering, with the sums and pairs that several indices share."""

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


@dataclass(frozen=True)
class Index:
    title: str
    better: Literal["higher", "lower"]
    compute: Callable[[Partition], float | None]
    rates_cut: bool = True

    def __call__(self, partition: Partition) -> float | None:
        """Return None where the index is undefined, as for one cluster or for identical rules."""
        with np.errstate(all="ignore"):
            value = None if self.rates_cut and not partition.is_proper else self.compute(partition)
        return float(value) if value is not None and isfinite(value) else None

    def gain(self, before: float, after: float) -> float:
        """Return the change in the index, which is positive for an improvement."""
        return after - before if self.better == "higher" else before - after


def _silhouette(p: Partition) -> float:
    """This is the mean of (b - a) / max(a, b) over the rules.

    Here a is a rule's mean distance to its own cluster, and b that to the nearest other. A lone rule counts
    0.
    """
    from sklearn.metrics import silhouette_score

    return float(silhouette_score(p.distances, p.labels, metric="precomputed"))


def _dunn(p: Partition) -> float:
    """This is the least distance between clusters over the greatest within one."""
    return float(p.between[0] / p.within[-1])


def _hubert_levine(p: Partition) -> float:
    """This says where the mean distance within clusters lies between the least and the greatest.

    As in R's clusterSim, whose values the outlier study reports, a lone rule adds 1 to the candidates for
    both.
    """
    extremes = [p.within[0], p.within[-1], *([1.0] if p.sizes.min() == 1 else [])]
    return float((p.within.mean() - min(extremes)) / np.ptp(extremes))


def _gamma(p: Partition) -> float:
    """This says how much more often a distance within clusters is below one between them than above it.

    It runs from -1 to 1.
    """
    discordant = np.searchsorted(p.between, p.within, "left").sum()
    concordant = len(p.within) * len(p.between) - np.searchsorted(p.between, p.within, "right").sum()
    return float((concordant - discordant) / (concordant + discordant))


def _davies_bouldin(p: Partition) -> float:
    """This is the mean of each cluster's worst ratio of two scatters to the distance between the centres.

    A scatter is a root mean square, where scikit-learn takes a mean.
    """
    variances = p.mean_squares.diagonal() / 2
    apart = np.sqrt((p.mean_squares - variances[:, None] - variances).round(12))
    np.fill_diagonal(apart, np.inf)
    scatter = np.sqrt(variances)
    return float(((scatter[:, None] + scatter) / apart).max(axis=1).mean())


def _pseudo_f(p: Partition) -> float:
    """This is the variance between clusters over that within them, after Caliński and Harabasz."""
    size, count = len(p.labels), len(p.sizes)
    total = p.sizes @ p.mean_squares @ p.sizes / (2 * size)
    within = p.sizes @ p.mean_squares.diagonal() / 2
    return float(((total - within) / (count - 1)) / (within / (size - count)))


def _cpcc(p: Partition) -> float | None:
    """This is the correlation between the distances of pairs and the heights at which the tree joins them."""
    from scipy.cluster.hierarchy import cophenet
    from scipy.spatial.distance import squareform

    if p.merges is None or len(p.merges) < 2 or np.ptp(p.merges[:, 2]) < 1e-12:
        return None
    # In place, since SciPy's own correlation holds five arrays of every pair at once.
    distances, heights = squareform(p.distances, checks=False), cophenet(p.merges)
    if np.ptp(distances) < 1e-12:
        return None
    distances -= distances.mean()
    heights -= heights.mean()
    return float(distances @ heights / (np.linalg.norm(distances) * np.linalg.norm(heights)))


INDICES = {
    "silhouette": Index("Silhouette", "higher", _silhouette),
    "dunn": Index("Dunn", "higher", _dunn),
    "davies-bouldin": Index("Davies-Bouldin", "lower", _davies_bouldin),
    "pseudo-f": Index("Pseudo-F", "higher", _pseudo_f),
    "hubert-levine": Index("Hubert-Levine", "lower", _hubert_levine),
    "gamma": Index("Gamma", "higher", _gamma),
    "cpcc": Index("CPCC", "higher", _cpcc, rates_cut=False),
}


def quality(
    distances: Floats, labels: ArrayLike, merges: Floats | None = None, settings: Settings | None = None
) -> dict[str, float | None]:
    """Return every index, from a square matrix. One that is undefined, as for a single cluster, is None.

    CPCC needs the merges. The settings matter only under `paper`.
    """
    distances = np.asarray(distances, dtype=float)
    partition = Partition(distances, labels, merges, geometry(distances, settings or Settings()))
    return {name: index(partition) for name, index in INDICES.items()}
