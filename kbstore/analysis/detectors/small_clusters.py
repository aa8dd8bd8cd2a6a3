"""This module finds rules that the tree leaves in small clusters."""

from dataclasses import replace

import numpy as np

from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample
from kbstore.analysis.linkages import FEW_CLUSTERS, grow


def small_clusters(
    sample: Sample, *, clusters: int | None = None, linkage: str | None = None, small: float = 0.05
) -> Scores:
    """The score is the share of the rules that lie outside a rule's cluster.

    Its own outliers are the clusters that hold up to the share `small`. Here `clusters` defaults to the
    base's setting, or else to the best silhouette from 2 to 10. It takes at most 10,000 rules.
    """
    settings = sample.settings
    settings = replace(settings, clusters=clusters or settings.clusters, linkage=linkage or settings.linkage)
    tree = grow(sample.base, settings, tuple(sample.rules), sample.distances, FEW_CLUSTERS)
    labels = tree.labels
    sizes = np.bincount(labels)[labels]

    def explain(row: int) -> tuple[str, list[str]]:
        clause, attributes = sample.contrast(row, np.flatnonzero(labels != labels[row]))
        rest = sample.counted(len(sample) - sizes[row])
        where = "It stands alone," if sizes[row] == 1 else f"Its cluster of {sizes[row]:,} stands"
        return f"{where} apart from the other {rest}{clause}.", attributes

    flagged = sizes <= round(small * len(sample), 9)
    chosen = {"clusters": tree.clusters, "linkage": tree.linkage}
    return Scores(1 - sizes / len(sample), explain, flagged, labels.tolist(), chosen)
