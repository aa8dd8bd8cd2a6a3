"""These two formulas define the local outlier factor of Breunig, Kriegel, Ng and Sander.

The last axis of each array runs over a point's neighbours, so they take one point or many.
"""

import numpy as np

from kbstore.similarity.columns import Floats


def mean_reachability(distances: Floats, radii: Floats) -> Floats:
    """Return the inverse of the local density, from the neighbours' distances and their own k-distances."""
    return _mean(np.maximum(distances, radii))


def outlier_factor(own: Floats, neighbours: Floats) -> Floats:
    """Return how much denser the neighbours are than the point, from the mean reachability of each."""
    return _mean(1 / neighbours) * own


def _mean(values: Floats) -> Floats:
    # A running sum has a fixed order, so a point's rounding never depends on which others come with it.
    mean: Floats = values.cumsum(axis=-1)[..., -1] / values.shape[-1]
    return mean
