"""This module holds indices that set distances within clusters against those between them."""

import numpy as np
from sklearn.metrics import silhouette_score

from kbstore.analysis.indices import Index, Partition


def _silhouette(p: Partition) -> float | None:
    return silhouette_score(p.distances, p.labels, metric="precomputed") if p.is_proper else None


def _dunn(p: Partition) -> float | None:
    return p.between[0] / p.within[-1] if p.is_proper else None


def _hubert_levine(p: Partition) -> float | None:
    if not p.is_proper:
        return None
    # As in clusterSim, whose values the study reports, a lone rule brings 1 into the extremes.
    extremes = [p.within[0], p.within[-1], *([1.0] if p.sizes.min() == 1 else [])]
    return float((p.within.mean() - min(extremes)) / np.ptp(extremes))


def _gamma(p: Partition) -> float | None:
    if not p.is_proper:
        return None
    discordant = np.searchsorted(p.between, p.within, "left").sum()
    concordant = len(p.within) * len(p.between) - np.searchsorted(p.between, p.within, "right").sum()
    return float((concordant - discordant) / (concordant + discordant))


silhouette = Index("Silhouette", "higher", _silhouette)
dunn = Index("Dunn", "higher", _dunn)
hubert_levine = Index("Hubert-Levine", "lower", _hubert_levine)
gamma = Index("Gamma", "higher", _gamma)
