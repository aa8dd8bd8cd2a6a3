"""This module measures how faithfully a tree's heights keep the distances."""

import numpy as np
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from kbstore.analysis.indices import Index, Partition


def _cpcc(p: Partition) -> float | None:
    if p.merges is None or len(p.merges) < 2 or np.ptp(p.merges[:, 2]) < 1e-12:
        return None
    # In place, since SciPy's own correlation holds five arrays of every pair at once.
    distances, heights = squareform(p.distances, checks=False), cophenet(p.merges)
    if np.ptp(distances) < 1e-12:
        return None
    distances -= distances.mean()
    heights -= heights.mean()
    return float(distances @ heights / (np.linalg.norm(distances) * np.linalg.norm(heights)))


cpcc = Index("CPCC", "higher", _cpcc, rates_cut=False)
