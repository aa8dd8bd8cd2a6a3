"""This is the connectivity-based outlier factor of Tang, Chen, Fu and Cheung, as in DDoutlier and PyOD."""

import numpy as np

from kbstore.analysis.detectors.density import Points, above_zero, factor_scores
from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample


def cof(sample: Sample, *, neighbours: int | None = None) -> Scores:
    """The score is the cost of chaining a rule to its nearest rules, against what the same costs them.

    This is the connectivity-based outlier factor of Tang, Chen, Fu and Cheung. It takes at most 10,000 rules.
    """
    points = Points.of(sample, neighbours)
    distances, count = points.matrix(sample), points.neighbours
    weights = 2 * np.arange(count, 0, -1) / (count * (count + 1))
    earlier = np.tri(count, count + 1, dtype=bool)
    nearest, costs = [], []
    for point, row in enumerate(distances):
        order = np.argsort(row, kind="stable")
        nearest.append(order[order != point][:count].copy())
        steps = distances[np.ix_(nearest[-1], np.r_[point, nearest[-1]])]
        costs.append(steps.min(axis=1, where=earlier, initial=np.inf) @ weights)
    cost = above_zero(np.array(costs))
    factors = cost / cost[nearest].mean(axis=1)
    return factor_scores(sample, points, factors, nearest.__getitem__, "loosely connected")
