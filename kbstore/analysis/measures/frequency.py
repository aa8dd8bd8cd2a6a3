"""This module holds measures that weigh a value by how many rules use it, after Boriah, Chandola and Kumar."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from kbstore.analysis.measures import Floats, Measure
from kbstore.analysis.measures.columns import Domain, Test
from kbstore.analysis.measures.similarity import similarity

_ByCount = Callable[[Floats, int], Floats]
"""It gives a figure for each value, from the ascending counts of an attribute's values and the number of rules."""


def _measure(match: _ByCount | None = None, penalty: _ByCount | None = None) -> Measure:
    """A shared value scores `match`, or 1. Others score 1 / (1 + the product of their penalties), or 0."""

    def term(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
        if domain.numeric:
            return 1 - domain.gaps(first, second) / domain.span
        values = sorted(domain.counts, key=domain.counts.__getitem__)
        counts = np.array([domain.counts[value] for value in values], dtype=float)
        likeness = np.zeros((len(first), len(second)))
        if penalty:
            cost = dict(zip(values, penalty(counts, domain.rules), strict=True))
            left, right = (
                [min(cost.get(value, 0.0) for value in domain.values(test)) for test in tests]
                for tests in (first, second)
            )
            likeness = 1 / (1 + np.outer(left, right))
        score = dict(zip(values, match(counts, domain.rules), strict=True)) if match else {}
        for value, pairs in domain.shared(first, second):
            likeness[pairs] = np.maximum(likeness[pairs], score.get(value, 1.0))
        return likeness

    return partial(similarity, term=term)


def _chance(counts: Floats, size: int) -> Floats:
    """Return the chance that two rules drawn at random both have the value."""
    return counts * (counts - 1) / max(size * (size - 1), 1)


def _unless_as_rare(counts: Floats, size: int) -> Floats:
    sums: Floats = _chance(counts, size).cumsum()[np.searchsorted(counts, counts, "right") - 1]
    return 1 - sums


def _unless_as_common(counts: Floats, size: int) -> Floats:
    sums: Floats = _chance(counts, size)[::-1].cumsum()[::-1][np.searchsorted(counts, counts)]
    return 1 - sums


of = _measure(penalty=lambda counts, size: np.log(size / counts))
iof = _measure(penalty=lambda counts, size: np.log(counts))
goodall1 = _measure(match=_unless_as_rare)
goodall2 = _measure(match=_unless_as_common)
goodall3 = _measure(match=lambda counts, size: 1 - _chance(counts, size))
goodall4 = _measure(match=_chance)
