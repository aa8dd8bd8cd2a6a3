"""This is ROCK, by Guha, Rastogi and Shim: clusters grow by common neighbours, and what stays alone is an outlier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbstore.analysis.detectors.categories import Categories
from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample, grouped, grouped_rows
from kbstore.analysis.measures import Floats, Integers
from kbstore.errors import LimitError

LIMIT = 13_000
"""The detector `rock` takes at most this many different rows, whose links then take up to 1.4 GB."""
_BLOCK = 1_000
_SPARSE = 0.05


def rock(sample: Sample, *, theta: float = 0.5, clusters: int | None = None) -> Scores:
    """The smaller a row's cluster, the higher its score; at equal size, the fewer its neighbours.

    Two rows are neighbours if their Jaccard index is at least `theta`, and clusters merge by their common
    neighbours. Identical rows start in one cluster. Its own outliers are the rows that are left alone. It
    takes at most 13,000 different rows.

    The method is from Guha, Rastogi and Shim, *ROCK: A Robust Clustering Algorithm for Categorical
    Attributes*. The code behind the study of qualitative data counts direct neighbours instead, so its counts
    differ.
    """
    table = sample.categories
    first, group, counts = grouped_rows(table.codes)
    if len(first) > LIMIT:
        raise LimitError(
            f"rock takes at most {LIMIT:,} different {sample.noun}s, not {len(first):,}; "
            "kmodes, stirr, gbod and rwdt work at this size"
        )
    near = neighbours(table, first, theta)
    degrees = np.array([counts[row].sum() - 1 for row in near])
    merged = merge(links(near, counts, degrees), counts, theta, clusters or sample.classes)
    _, labels, members = grouped(merged[group].tolist())
    sizes, degree = members[labels], degrees[group]

    def explain(row: int) -> tuple[str, list[str]]:
        own = table.codes[row]
        rarest = np.argsort(table.counts[own], kind="stable")
        values, attributes = table.describe(row, rarest[table.present[own[rarest]]][:3])
        where = "It joins no cluster" if sizes[row] == 1 else f"Its cluster has {sample.counted(sizes[row])}"
        alike = f"it is at least {theta:.0%} like {sample.counted(degree[row])}"
        return f"{where}, and {alike}{values and f'; its rarest values are {values}'}.", attributes

    scores = 1 / (sizes + degree / len(sample))
    return Scores(scores, explain, sizes == 1, labels.tolist(), {"clusters": len(members)})


def neighbours(table: Categories, rows: Integers, theta: float) -> NDArray[np.bool_]:
    """Say whether the Jaccard similarity of two rows' sets of values is at least theta."""
    present = table.present[table.codes[rows]]
    lengths = present.sum(axis=1, dtype=np.int16)
    # Row by row against columns, which holds nothing larger than the answer.
    columns = np.ascontiguousarray(table.codes[rows].T, dtype=np.int32)
    totals = np.arange(2 * lengths.max() + 1)
    needed = np.ceil(theta * totals / (1 + theta) - 1e-9).astype(np.int16)
    near = np.empty((len(rows), len(rows)), dtype=bool)
    for row, own in enumerate(present):
        tested = columns if own.all() else columns[own]
        shared = (tested == tested[:, row, None]).sum(axis=0, dtype=np.int16)
        near[row] = shared >= needed[lengths[row] :][lengths]
    return near


def links(near: NDArray[np.bool_], counts: Integers, degrees: Integers) -> NDArray[Any]:
    """Count the common neighbours of each two groups of identical rows, summed over their pairs of members."""
    size = len(near)
    most = int(counts.astype(float) @ degrees.astype(float) ** 2)
    total = np.empty((size, size), dtype=np.uint32 if most < 2**32 else np.float64)
    weights = counts.astype(np.float32)
    blocks = [slice(start, start + _BLOCK) for start in range(0, size, _BLOCK)]
    sparse = None
    if np.count_nonzero(near) < _SPARSE * near.size:
        places = np.divmod(np.flatnonzero(near), size)  # Several times faster than SciPy's own search.
        sparse = csr_array((np.ones(len(places[0]), dtype=np.float32), places), shape=near.shape)
    for rows in blocks:
        if sparse is None:
            weighted = near[rows] * weights
            common = np.hstack([weighted @ near[others].astype(np.float32).T for others in blocks])
        else:
            common = ((sparse[rows] * weights) @ sparse).toarray()
        np.subtract(common, 2, out=common, where=near[rows])  # Neither of a pair is its own neighbour.
        np.fill_diagonal(common[:, rows], 0)
        total[rows] = common if counts.max() == 1 else common * counts[rows, None] * counts
    return total


def merge(cross: NDArray[Any], counts: Integers, theta: float, clusters: int) -> Integers:
    """Merge the pair of greatest goodness, the lowest-numbered on a tie, and give each row's cluster."""
    size = len(cross)
    expected = np.arange(2 * counts.sum() + 1) ** (1 + 2 * (1 - theta) / (1 + theta))
    sizes = counts.copy()
    # A cluster that is gone expects endless links, so that nothing needs to be cleared.
    own = expected[sizes]
    into = np.arange(size)

    def goodness(row: int, others: slice) -> Floats:
        gain = expected[sizes[row] :][sizes[others]] - (own[others] + own[row])
        good: Floats = cross[row, others] / gain
        return good

    if theta == 1:  # Only identical rows are neighbours, and they are grouped already.
        return into
    # For each row, a bound on its goodness with later rows, made exact only when it leads.
    best = np.array([goodness(row, slice(row + 1, None)).max(initial=0) for row in range(size)])
    left = size
    while left > clusters and best[first := int(best.argmax())] > 0:
        good = goodness(first, slice(first + 1, None))
        second = first + 1 + int(good.argmax())
        if good[second - first - 1] < best[first]:
            best[first] = good[second - first - 1]
            continue
        into[into == second] = first
        sizes[first] += sizes[second]
        own[first], own[second], best[second] = expected[sizes[first]], -np.inf, 0
        linked = np.flatnonzero((cross[second] > 0) & (own > 0))
        linked = linked[linked != first]
        cross[first, linked] += cross[second, linked]
        cross[linked, first] = cross[first, linked]
        good = goodness(first, slice(None))
        np.maximum(best[:first], good[:first], out=best[:first])
        best[first] = good[first + 1 :].max()
        left -= 1
    return into
