"""This is STIRR, by Gibson, Kleinberg and Raghavan: values fall into two camps, and a row of neither is strange."""

from collections.abc import Callable

import numpy as np

from kbstore.analysis.detectors.categories import Categories
from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample
from kbstore.analysis.measures import Floats, numbered
from kbstore.errors import not_among

_ROUNDS = 300
_NOISE = 1e-9

Others = Callable[[np.ufunc, Floats, float], Floats]
"""It applies an operation, with its neutral number, to the weights of the other values in each value's row."""


def _largest(others: Others, weights: Floats, power: float) -> Floats:
    high, low = others(np.maximum, weights, 0), others(np.minimum, weights, 0)
    return np.where(high >= -low, high, low)


def _norm(others: Others, weights: Floats, power: float) -> Floats:
    sums = others(np.add, np.sign(weights) * np.abs(weights) ** power, 0)
    return np.asarray(np.sign(sums) * np.abs(sums) ** (1 / power))


# All keep a weight's sign, which is what tells the camps apart.
_COMBINERS: dict[str, Callable[[Others, Floats, float], Floats]] = {
    "sum": lambda others, weights, power: others(np.add, weights, 0),
    "product": lambda others, weights, power: others(np.multiply, weights / np.abs(weights).max(), 1),
    "p-norm": _norm,
    "max": _largest,
}


def stirr(sample: Sample, *, combiner: str = "sum", power: float = 3, seed: int = 0) -> Scores:
    """The score is 1 for a row whose weights sum to 0, and 0 for the row with the largest sum.

    Two vectors of weights for the values are iterated, the second kept orthogonal to the first. The signs of
    the second split the values, and so the rows, into two groups. The `combiner` is `sum`, `product`, `max`,
    or `p-norm` with its `power`.

    The method is from Gibson, Kleinberg and Raghavan, *Clustering Categorical Data: An Approach Based on
    Dynamical Systems*. The code behind the study of qualitative data orthogonalises against every earlier
    iterate, which leaves rounding noise, so its counts differ.
    """
    table = sample.categories
    weights = basin(table, combiner, power, seed)
    sums = weights[table.codes].sum(axis=1).round(10)
    pull = np.abs(sums) / max(np.abs(sums).max(), _NOISE)
    # A row joins the camp of most of its values. Its sum would not do: the larger camp's weights are tiny.
    camps = np.where(np.abs(weights) > _NOISE, np.sign(weights), 0)[table.codes].sum(axis=1)
    sides = (np.where(camps, camps, sums) > 0).tolist()

    def explain(row: int) -> tuple[str, list[str]]:
        own = weights[table.codes[row]]
        lead = f"Its pull towards either main group is {pull[row]:.0%} of the strongest {sample.noun}'s"
        if own.min() > -_NOISE or own.max() < _NOISE:
            return f"{lead}.", []
        places = sorted((int(own.argmax()), int(own.argmin())))
        one, other = (table.texts[table.codes[row, place]] for place in places)
        return f"{lead}: {one} points to one, and {other} to the other.", [table.names[p] for p in places]

    return Scores(1 - pull, explain, groups=numbered(sides).tolist())


def basin(table: Categories, combiner: str, power: float, seed: int) -> Floats:
    """Return each value's weight in the first non-principal basin."""
    if combiner not in _COMBINERS:
        raise not_among("combiner", combiner, _COMBINERS)
    # Each row's values, packed to the front and padded with code 0, which is never a value.
    codes = np.sort(table.codes * table.present[table.codes], axis=1)[:, ::-1]
    codes = np.ascontiguousarray(codes[:, codes.any(axis=0)].T)

    def others(operation: np.ufunc, weights: Floats, neutral: float) -> Floats:
        cells = np.r_[neutral, weights[1:]][codes]
        combined = np.full(cells.shape, float(neutral))
        for place in range(1, len(cells)):
            operation(combined[place - 1], cells[place - 1], out=combined[place])
        later = cells[-1]
        for place in reversed(range(len(cells) - 1)):
            operation(combined[place], later, out=combined[place])
            later = operation(later, cells[place])
        return combined

    def step(weights: Floats) -> Floats:
        combined = _COMBINERS[combiner](others, weights, power)
        return _unit(np.bincount(codes.ravel(), combined.ravel(), len(weights)) * used.astype(float))

    used = table.present & (table.counts > 0)
    principal = _unit(used.astype(float))
    second = np.random.default_rng(seed).standard_normal(len(used)) * used
    second = _unit(second - (second @ principal) * principal)
    for _ in range(_ROUNDS):
        if not (second.any() and principal.any()):
            break
        before = second
        principal, second = step(principal), step(second)
        second = _unit(second - (second @ principal) * principal, least=_NOISE)
        if min(np.abs(second - before).max(), np.abs(second + before).max()) < 1e-12:
            break
    return second


def _unit(weights: Floats, least: float = 0) -> Floats:
    """Scale to length 1, or to all zeros where too little is left to be more than rounding."""
    length = float(np.linalg.norm(weights))
    return weights / length if length > least else np.zeros(len(weights))
