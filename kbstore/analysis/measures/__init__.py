"""This package measures how far apart two rules' premises are, by a measure chosen by name.

Each measure gives a distance between the conditions of two rules, which is 0 if they are identical.
Conclusions play no part. `weights`, as in `--weight zone=2`, scales an attribute's part in any measure.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kbstore import methods
from kbstore.errors import KBStoreError, LimitError
from kbstore.registry import Registry
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Metric = Callable[[Sequence[Rule], Sequence[Rule]], Floats]
"""A metric gives the distance from each of some rules (rows) to each of others (columns)."""
Measure = Callable[[RuleBase, Settings], Metric]
"""A measure learns what it needs from the base, such as ranges and frequencies."""

MATRIX_LIMIT = 10_000
"""A method that needs the distance between every pair takes at most this many rules, for 800 MB of distances."""
_BLOCK_CELLS = 4_000_000
_SUMMED_IN_ORDER = 1_000
"""Summing as R does breaks near-ties as published, but is far slower than a matrix product."""

_GEOMETRIC = ("euclidean", "city-block", "minkowski", "chebyshev", "hamming")
MEASURES: Registry[Measure] = methods.MEASURES


def require_matrix(count: int) -> None:
    if count > MATRIX_LIMIT:
        raise LimitError(
            f"this method needs the distance between every pair, so it takes at most {MATRIX_LIMIT:,} rules "
            f"or records, not {count:,}; the default clustering, lof with the default measure and preset, "
            "kmodes, stirr, gbod and rwdt work at this size"
        )


def distance_matrix(base: RuleBase, settings: Settings, rules: Sequence[Rule] | None = None) -> Floats:
    """Return the square matrix among some rules, or all in the base's order. Equal premises are at distance 0."""
    rules = base.rules if rules is None else rules
    require_matrix(len(rules))
    settings = settings.checked()
    metric = MEASURES[settings.measure](base, settings)
    premise = numbered(rule.premise_signature for rule in rules)
    distances = np.empty((len(rules), len(rules)))
    step = _BLOCK_CELLS // max(len(rules), 1)
    for start in range(0, len(rules), step):
        rows = slice(start, start + step)
        block = np.where(premise[rows, None] == premise, 0.0, metric(rules[rows], rules))
        if not (np.isfinite(block).all() and block.min() >= 0):
            raise KBStoreError(
                f"the measure {settings.measure!r} gives a negative or infinite distance on these rules; "
                "choose another, or smaller weights"
            )
        distances[rows] = block
    return distances


def geometry(distances: Floats, settings: Settings) -> Floats:
    """Return the distances that LOF, COF, K-means, Davies-Bouldin and pseudo-F see.

    The published recipe takes each row of the matrix as a point. Geometric measures have points already.
    """
    if settings.preset != "paper" or settings.measure in _GEOMETRIC:
        return distances
    if 0 < len(distances) <= _SUMMED_IN_ORDER:
        from scipy.spatial.distance import pdist, squareform

        return squareform(pdist(distances))
    squares = distances @ distances.T
    lengths = squares.diagonal().copy()
    squares *= -2
    squares += lengths[:, None] + lengths
    # Rounding clears the product's noise, so that equal rows are at exactly 0 and ties stay ties.
    return np.sqrt(squares.round(10).clip(min=0, out=squares), out=squares)


def numbered(items: Iterable[Hashable]) -> Integers:
    """Give equal items one number, counting from 0 in the order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], dtype=np.intp)


def in_tie_order(rules: Sequence[Rule], settings: Settings) -> tuple[Rule, ...]:
    """Return the order that breaks ties: by content, or the file's under the preset `paper`."""
    return tuple(rules if settings.preset == "paper" else sorted(rules, key=lambda rule: rule.signature))
