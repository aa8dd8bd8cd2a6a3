"""These measures are norms of the attributes' differences.

In these geometric measures, numbers differ by the gap between their centres, in their own units, so weight
them if their scales differ. Sets differ by 1 less their Jaccard index. An attribute that only one rule tests
differs by its range, or by 1 if it is symbolic.
"""

from collections.abc import Sequence
from functools import partial
from math import inf

import numpy as np

from kbstore.analysis.measures import Floats, Metric
from kbstore.analysis.measures.columns import Comparison, Domain, Term, Test, domains, unequal
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings


def _difference(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
    if domain.numeric:
        return domain.gaps(first, second)
    shared = np.zeros((len(first), len(second)))
    for _, pairs in domain.shared(first, second):
        shared[pairs] += 1
    left, right = (np.array([len(domain.values(test)) for test in tests]) for tests in (first, second))
    jaccard: Floats = shared / (left[:, None] + right - shared)
    return 1 - jaccard


def _norm(base: RuleBase, settings: Settings, power: float, term: Term = _difference) -> Metric:
    known = domains(base)

    def widest(domain: Domain, tests: Sequence[Test]) -> float:
        return 1.0 if term is unequal else domain.span

    @np.errstate(over="ignore")  # `distance_matrix` refuses what overflows.
    def metric(first: Sequence[Rule], second: Sequence[Rule]) -> Floats:
        total = np.zeros((len(first), len(second)))
        for name, differences in Comparison(known, first, second).each_attribute(term, widest):
            differences *= settings.weights.get(name, 1.0)
            total = np.maximum(total, differences) if power == inf else total + differences**power
        return total if power == inf else total ** (1 / power)

    return metric


def minkowski(base: RuleBase, settings: Settings) -> Metric:
    """This is the p-th root of the sum of the differences to the power p, which is the setting `power`."""
    return _norm(base, settings, settings.power)


euclidean = partial(_norm, power=2)
"""This is the square root of the sum of the squared differences."""
city_block = partial(_norm, power=1)
"""This is the sum of the differences."""
chebyshev = partial(_norm, power=inf)
"""This is the largest difference."""
hamming = partial(_norm, power=1, term=unequal)
"""This counts the attributes whose tests are not identical."""
