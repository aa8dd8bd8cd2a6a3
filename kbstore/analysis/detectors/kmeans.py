"""This is K-means: a rule is as strange as it is far from its cluster's centre.

Rules have distances and no coordinates, which scikit-learn would need. Lloyd's steps need only the former:
the squared distance to a centre is the mean one to its members, less half the mean one among them.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample
from kbstore.analysis.measures import Floats, Integers
from kbstore.errors import InputError, not_found

_ROUNDS = 100


def kmeans(
    sample: Sample,
    *,
    clusters: int | None = None,
    start: Sequence[Hashable] | None = None,
    restarts: int = 10,
    seed: int = 0,
) -> Scores:
    """The score is the distance from a rule to the centre of its cluster.

    It starts from the rules in `start`, by key or by number from 1, or else keeps the best of `restarts`
    starts by k-means++. It takes at most 10,000 rules.
    """
    given = None if start is None else _rows(sample, start, clusters)
    squares = sample.points**2
    rng = np.random.default_rng(seed)
    starts = (
        [given] if given else [_spread(squares, clusters or sample.classes, rng) for _ in range(restarts)]
    )
    labels, own = min((_lloyd(squares, rows) for rows in starts), key=lambda fit: fit[1].sum().round(9))
    distances = np.sqrt(own)

    def explain(row: int) -> tuple[str, list[str]]:
        members = np.flatnonzero(labels == labels[row])
        clause, attributes = sample.contrast(row, members)
        return (
            f"It is {distances[row]:.2f} from the centre of its cluster of {sample.counted(len(members))}, "
            f"whose mean is {distances[members].mean():.2f}{clause}."
        ), attributes

    return Scores(distances, explain, groups=labels.tolist(), chosen={"clusters": len(np.unique(labels))})


def _rows(sample: Sample, start: Sequence[Hashable], clusters: int | None) -> list[int]:
    if not isinstance(start, Sequence) or isinstance(start, str) or not start:
        raise InputError(f"start must be a list of {sample.noun}s, one for each cluster")
    rows = {str(key): row for row, key in enumerate(sample.keys)}
    known = {str(number): rows[str(key)] for number, key in enumerate(sample.given, 1)} | rows
    for name in map(str, start):
        if name not in known:
            raise not_found(sample.noun, name, rows)
    chosen = [known[str(name)] for name in start]
    if len(set(chosen)) < len(chosen):
        raise InputError(f"start names one {sample.noun} twice; give a different one for each cluster")
    if clusters not in (None, len(chosen)):
        raise InputError(
            f"{clusters} clusters cannot start from {sample.counted(len(chosen))}; give one for each"
        )
    return chosen


def _spread(squares: Floats, count: int, rng: np.random.Generator) -> list[int]:
    rows = [int(rng.integers(len(squares)))]
    gaps = squares[rows[0]]
    while len(rows) < count and gaps.any():
        rows.append(int(rng.choice(len(gaps), p=gaps / gaps.sum())))
        gaps = np.minimum(gaps, squares[rows[-1]])
    return rows


def _lloyd(squares: Floats, start: list[int]) -> tuple[Integers, Floats]:
    """Return each row's cluster, and its squared distance to the centre."""
    nearest = squares[:, start].argmin(axis=1)
    for _ in range(_ROUNDS):
        _, labels, sizes = np.unique(nearest, return_inverse=True, return_counts=True)
        members = (labels[:, None] == np.arange(len(sizes))) / sizes
        to_members = squares @ members
        to_centres = (to_members - (members * to_members).sum(axis=0) / 2).round(12)
        nearest = to_centres.argmin(axis=1)
        if np.array_equal(nearest, labels):
            break
    # A measure that is not Euclidean can put a central rule a little below 0.
    return labels, to_centres[np.arange(len(labels)), labels].clip(min=0)
