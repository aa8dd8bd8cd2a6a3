"""This module holds measures that weigh a value by how many rules use it.

These come from Boriah, Chandola and Kumar, *Similarity Measures for Categorical Data: A Comparative
Evaluation*. Each attribute that both rules test has a score, and the distance is 1 less their sum over the
number of attributes that either tests. Numbers score 1 less the gap between their centres over the range, and
two sets score as their most favourable pair of values. Of N rules, f(x) accept the value x, and p(x) =
f(x)(f(x) - 1) / (N(N - 1)) is the chance that two rules both do.
"""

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
"""Equal values score 1, and others 1 / (1 + ln(N/f(x)) ln(N/f(y)))."""
iof = _measure(penalty=lambda counts, size: np.log(counts))
"""Equal values score 1, and others 1 / (1 + ln f(x) ln f(y))."""
goodall1 = _measure(match=_unless_as_rare)
"""A shared value x scores 1 - Σ p(q), over the values q that are no commoner than x. Others score 0."""
goodall2 = _measure(match=_unless_as_common)
"""A shared value x scores 1 - Σ p(q), over the values q that are no rarer than x. Others score 0."""
goodall3 = _measure(match=lambda counts, size: 1 - _chance(counts, size))
"""A shared value x scores 1 - p(x). Others score 0."""
goodall4 = _measure(match=_chance)
"""A shared value x scores p(x). Others score 0."""
