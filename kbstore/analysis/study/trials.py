"""A baseline is one base's clustering, and a trial is the same again with some rules left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kbstore.analysis.detectors import Sample
from kbstore.analysis.indices import INDICES, quality
from kbstore.analysis.linkages import FEW_CLUSTERS, Dendrogram, cut, grow
from kbstore.analysis.tables import Report

Quality = Mapping[str, float | None]

OUTCOMES = ("improved", "worse", "unchanged", "undefined")
_SAME = 1e-9


class Baseline:
    """The linkage and the cluster count are chosen here, once, before any rule is removed."""

    def __init__(self, name: str, sample: Sample) -> None:
        self.name = name
        self.sample = sample
        tree = grow(sample.base, sample.settings, tuple(sample.rules), sample.distances, FEW_CLUSTERS)
        self.tree = tree if sample.settings.clusters else replace(tree, clusters=self._best_count(tree))
        self.before = self._quality(self.tree)

    def without(self, rows: Sequence[int]) -> Dendrogram:
        tree = self.tree
        kept = np.delete(np.arange(len(tree.rules)), list(rows))
        settings = replace(self.sample.settings, linkage=tree.linkage, clusters=tree.clusters or None)
        rules = tuple(tree.rules[row] for row in kept.tolist())
        return grow(self.sample.base, settings, rules, tree.distances[np.ix_(kept, kept)])

    def quality_without(self, rows: Sequence[int]) -> Quality:
        return self._quality(self.without(rows)) if rows else self.before

    def _quality(self, tree: Dendrogram) -> Quality:
        return quality(tree.distances, tree.labels, tree.merges, self.sample.settings)

    def outcomes(self, after: Quality) -> dict[str, str]:
        return {index: _outcome(index, self.before[index], after[index]) for index in after}

    def _best_count(self, tree: Dendrogram) -> int:
        """Return the count that beats the others most often over all indices; the smallest on a tie."""
        # A cut into nearly as many clusters as rules would have no indices once one is removed.
        most = min(len(self.sample.distinct.first), len(tree.rules) // 2)
        cuts = {
            count: quality(tree.distances, cut(tree.merges, count), settings=self.sample.settings)
            for count in FEW_CLUSTERS
            if count <= most
        }

        def wins(count: int) -> int:
            outcomes = [_outcome(i, other[i], cuts[count][i]) for other in cuts.values() for i in other]
            return outcomes.count("improved")

        return max(cuts, key=wins, default=tree.clusters)


def _outcome(index: str, before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return "undefined"
    gain = INDICES[index].gain(before, after)
    return "unchanged" if abs(gain) <= _SAME else "improved" if gain > 0 else "worse"


@dataclass(frozen=True)
class Trial:
    baseline: Baseline
    detector: str
    share: float | None
    """This is None where the detector's own outliers were removed."""
    removed: Sequence[int]
    after: Quality
    controls: Sequence[Quality]
    """These follow the removal of as many rules at random. Equal removals from one base share them."""


@dataclass(frozen=True)
class Study(Report):
    """Its tables are `bases`, `runs`, `indices`, `detectors` and `tests`."""

    trials: tuple[Trial, ...] = field(repr=False)
