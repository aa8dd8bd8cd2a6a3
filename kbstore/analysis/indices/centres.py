"""This module holds indices of scatter about cluster centres.

Rules have no coordinates, and none are needed: a cluster's mean squared distance to its centre is half the
mean squared distance among its members.
"""

import numpy as np

from kbstore.analysis.indices import Index, Partition


def _davies_bouldin(p: Partition) -> float:
    variances = p.mean_squares.diagonal() / 2
    apart = np.sqrt((p.mean_squares - variances[:, None] - variances).round(12))
    np.fill_diagonal(apart, np.inf)
    scatter = np.sqrt(variances)
    return float(((scatter[:, None] + scatter) / apart).max(axis=1).mean())


def _pseudo_f(p: Partition) -> float:
    size, count = len(p.labels), len(p.sizes)
    total = p.sizes @ p.mean_squares @ p.sizes / (2 * size)
    within = p.sizes @ p.mean_squares.diagonal() / 2
    return float(((total - within) / (count - 1)) / (within / (size - count)))


davies_bouldin = Index("Davies-Bouldin", "lower", _davies_bouldin)
pseudo_f = Index("Pseudo-F", "higher", _pseudo_f)
