"""This module holds indices that set distances within clusters against those between them."""

import numpy as np
from sklearn.metrics import silhouette_score

from kbstore.analysis.indices import Index, Partition


def _silhouette(p: Partition) -> float:
    return float(silhouette_score(p.distances, p.labels, metric="precomputed"))


def _dunn(p: Partition) -> float:
    return float(p.between[0] / p.within[-1])


def _hubert_levine(p: Partition) -> float:
    # As in clusterSim, whose values the study reports, a lone rule brings 1 into the extremes.
    extremes = [p.within[0], p.within[-1], *([1.0] if p.sizes.min() == 1 else [])]
    return float((p.within.mean() - min(extremes)) / np.ptp(extremes))


def _gamma(p: Partition) -> float:
    discordant = np.searchsorted(p.between, p.within, "left").sum()
    concordant = len(p.within) * len(p.between) - np.searchsorted(p.between, p.within, "right").sum()
    return float((concordant - discordant) / (concordant + discordant))


silhouette = Index("Silhouette", "higher", _silhouette)
dunn = Index("Dunn", "higher", _dunn)
hubert_levine = Index("Hubert-Levine", "lower", _hubert_levine)
gamma = Index("Gamma", "higher", _gamma)
