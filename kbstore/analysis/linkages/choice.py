"""This module builds a base's tree, choosing the linkage and the cut where the settings leave them open."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf, sqrt

import numpy as np

from kbstore.analysis.indices import INDICES, Partition
from kbstore.analysis.linkages.merges import LINKAGES, cut, link
from kbstore.analysis.measures import Floats, Integers, distance_matrix, in_tie_order
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings

FEW_CLUSTERS = range(2, 11)
"""These are the counts tried when looking for outliers. With many more, most clusters would be small."""


@dataclass(frozen=True, eq=False)
class Dendrogram:
    rules: tuple[Rule, ...]
    """These are the leaves, in the order that `merges` and `distances` number them."""
    distances: Floats
    merges: Floats
    linkage: str
    clusters: int

    @property
    def labels(self) -> Integers:
        return cut(self.merges, self.clusters)[: len(self.rules)]


def dendrogram(base: RuleBase, settings: Settings) -> Dendrogram:
    """Return the tree of a base."""
    settings = settings.checked()
    ordered = in_tie_order(base.rules, settings)
    return grow(base, settings, ordered, distance_matrix(base, settings, ordered))


def grow(
    base: RuleBase, settings: Settings, rules: tuple[Rule, ...], distances: Floats, counts: Sequence[int] = ()
) -> Dendrogram:
    """Return the tree of rules whose order and distances are settled. `counts` replaces the published candidates."""
    names = [name for name in LINKAGES if name != "representatives"]
    trees = {
        name: link(distances, name, settings, base, rules)
        for name in (names if settings.linkage == "auto" else [settings.linkage])
    }
    linkage = settings.linkage
    if linkage == "auto":
        # Average comes first so that it wins a tie, as when no tree has a CPCC.
        linkage = max(["average", *names], key=lambda name: _rating("cpcc", distances, trees[name], 1))
    merges = trees[linkage]
    # More clusters than premises would part identical rules by their position.
    most = len({rule.premise_signature for rule in rules})
    count = settings.clusters or max(
        (count for count in counts or cluster_counts(len(rules)) if 1 < count <= most and count < len(rules)),
        key=lambda count: _rating("silhouette", distances, merges, count),
        default=1,
    )
    return Dendrogram(rules, distances, merges, linkage, min(count, most))


def cluster_counts(size: int) -> list[int]:
    """Return the published candidates: around the square root of the size, in steps of 1% of it."""
    if not size:
        return []
    middle, step = ceil(sqrt(size)), ceil(size / 100)
    reach = ceil(middle / step)
    return [count for i in range(1 - reach, reach + 1) if (count := middle + i * step) <= size]


def _rating(index: str, distances: Floats, merges: Floats, count: int) -> float:
    value = INDICES[index](Partition(distances, cut(merges, count), merges))
    return -inf if value is None else float(np.round(value, 12))
