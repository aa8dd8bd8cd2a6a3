"""This module computes the local outlier factor of Breunig, Kriegel, Ng and Sander."""

from collections.abc import Callable

import numpy as np

from kbstore.analysis.detectors.density import Points, above_zero, factor_scores
from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample
from kbstore.analysis.measures import Floats, Integers
from kbstore.similarity.lof import mean_reachability, outlier_factor
from kbstore.similarity.rule_space import RuleSpace

Near = tuple[Integers, Floats]
"""These are points, and their distances from one."""

_KEPT = 100
"""Ties can make every rule a neighbour. Longer lists are found again, to keep memory linear."""


def lof(sample: Sample, *, neighbours: int | None = None) -> Scores:
    """The score says how much sparser a rule's surroundings are than its neighbours'.

    This is the local outlier factor of Breunig, Kriegel, Ng and Sander. Ties for the last neighbour all
    count. It needs no distance matrix with the default measure and preset, and otherwise takes at most 10,000
    rules.
    """
    points = Points.of(sample, neighbours)
    candidates = _candidates(sample, points)
    kept: dict[int, Near] = {}

    def around(point: int) -> Near:
        if point in kept:
            return kept[point]
        others, distances = candidates(point)
        # The point itself is among the candidates, at 0.
        close = np.flatnonzero(distances <= np.partition(distances, points.neighbours)[points.neighbours])
        close = close[others[close] != point]
        found = others[close], distances[close]
        if len(close) <= points.neighbours + _KEPT:
            kept[point] = found
        return found

    everyone = range(len(points.rows))
    radii = above_zero(np.array([around(point)[1].max() for point in everyone]))
    reach = np.array([mean_reachability(gaps, radii[others]) for others, gaps in map(around, everyone)])
    factors = np.array([outlier_factor(reach[point], reach[around(point)[0]]) for point in everyone])
    return factor_scores(sample, points, factors, lambda point: around(point)[0], "isolated")


def _candidates(sample: Sample, points: Points) -> Callable[[int], Near]:
    """The default distance has an index, and so needs no matrix."""
    settings = sample.settings
    everyone = np.arange(len(points.rows))
    if (settings.preset, settings.measure) != ("default", "gower"):
        matrix = points.matrix(sample)
        return lambda point: (everyone, matrix[point])
    rules = [sample.rules[row] for row in points.rows.tolist()]
    space = RuleSpace(sample.base, settings.weights)
    rows = np.array([space.row_of[rule.key] for rule in rules])
    point_of = np.zeros(rows.max() + 1, dtype=np.intp)
    point_of[rows] = everyone

    def candidates(point: int) -> Near:
        related, distances = space.near(rules[point])
        if len(related) > points.neighbours:
            return point_of[related], distances
        return everyone, space.distances(rules[point])[rows]

    return candidates
