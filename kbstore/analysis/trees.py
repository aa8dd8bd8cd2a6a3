"""This module applies the published linkages and indices to a base's cluster tree."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kbstore.analysis.indices import quality
from kbstore.analysis.linkages import dendrogram
from kbstore.analysis.measures import Floats, distance_matrix
from kbstore.clusters import ClusterTree
from kbstore.clusters.branch import Branch
from kbstore.clusters.describing import smallest_first
from kbstore.clusters.growing import sample_of
from kbstore.progress import Progress


class DendrogramTree(ClusterTree):
    """This is the tree for any other measure or linkage than the default. Each edit builds it anew."""

    def _grow(self, progress: Progress, usual: int) -> list[Branch]:
        tree = dendrogram(self.space.base, self.settings)
        self.linkage = tree.linkage
        branches = [Branch(rule=rule.key) for rule in tree.rules]
        for first, second, height, _ in tree.merges.tolist():
            branches.append(Branch.over([branches[int(first)], branches[int(second)]], height))
        branches.reverse()
        # The cut undoes the last merges. Heights are no guide, since a centroid's can fall.
        undone = branches[: tree.clusters - 1]
        for branch in {branches[0], *(child for fork in undone for child in fork.children)} - set(undone):
            branch.is_cluster = True
        return branches


class TreeQuality:
    """This rates the cuts of a tree until its next edit. A large base is measured on a sample."""

    def __init__(self, tree: ClusterTree) -> None:
        space, settings, rules = tree.space, tree.settings, sample_of(tree.space)
        self._tree = tree
        self._leaves = [tree.topology.leaves[rule.key] for rule in rules]
        self._distances = (
            space.matrix(rules) if settings.is_repairable else distance_matrix(space.base, settings, rules)
        )
        self._merges = _merges_among(self._leaves)

    def of_cut(self, count: int | None = None) -> dict[str, Any]:
        """Return the seven `indices`, with the numbers of `clusters`, `rules`, and rules `measured`."""
        tree = self._tree
        cut = {tree.topology.by_id[id] for id in tree.cut(count)}
        labels = [leaf.within(cut).id for leaf in self._leaves]
        return {
            "indices": quality(self._distances, labels, self._merges, tree.settings),
            "clusters": len(cut),
            "rules": len(tree.space.base),
            "measured": len(labels),
        }


def _merges_among(leaves: Sequence[Branch]) -> Floats:
    """Return the tree with only these leaves, as SciPy's linkage matrix."""
    forks: dict[Branch, None] = {}
    for leaf in leaves:
        for fork in leaf.ancestors():
            if fork in forks:
                break
            forks[fork] = None
    found = {leaf: (number, 1) for number, leaf in enumerate(leaves)}
    merges: list[tuple[int, int, float, int]] = []
    for fork in smallest_first(forks):
        (number, size), *others = [found[child] for child in fork.children if child in found]
        for other, more in others:
            merges.append((number, other, fork.height, size + more))
            number, size = len(leaves) + len(merges) - 1, size + more
        found[fork] = number, size
    return np.array(merges, np.float64).reshape(-1, 4)
