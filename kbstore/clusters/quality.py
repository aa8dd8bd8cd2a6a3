"""The indices of a tree as it stands, on a sample if the base is large."""

from collections.abc import Mapping, Sequence

import numpy as np

from kbstore.analysis.indices import quality
from kbstore.analysis.measures import distance_matrix
from kbstore.clusters.branch import Branch
from kbstore.clusters.describing import smallest_first
from kbstore.clusters.growing import is_repairable, sample_of
from kbstore.settings import Settings
from kbstore.similarity.columns import Floats
from kbstore.similarity.rule_space import RuleSpace


class Gauge:
    """Holds what all cuts of one tree share."""

    def __init__(self, space: RuleSpace, leaves: Mapping[str, Branch], settings: Settings) -> None:
        rules = sample_of(space)
        self.leaves = [leaves[rule.key] for rule in rules]
        self._settings = settings
        self._distances = (
            space.matrix(rules) if is_repairable(settings) else distance_matrix(space.base, settings, rules)
        )
        self._merges = _merges_among(self.leaves)

    def indices(self, cut: Sequence[Branch]) -> dict[str, float | None]:
        branches = set(cut)
        labels = [leaf.within(branches).id for leaf in self.leaves]
        return quality(self._distances, labels, self._merges, self._settings)


def _merges_among(leaves: Sequence[Branch]) -> Floats:
    """The tree with only these leaves, as SciPy's linkage matrix."""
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
