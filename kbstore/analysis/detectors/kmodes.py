"""This is Huang's K-modes: a row is as strange as it has mismatches with its cluster's mode."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from kbstore import limits
from kbstore.analysis.detectors.categories import CELLS, Categories
from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample
from kbstore.analysis.measures import Integers

_ROUNDS = 100


def kmodes(sample: Sample, *, clusters: int | None = None, restarts: int = 10, seed: int = 0) -> Scores:
    """The score is the number of a row's mismatches with the mode of its cluster.

    Of `restarts` seeded starts, the one with the fewest mismatches is kept. The method is from Huang, *A Fast
    Clustering Algorithm to Cluster Very Large Categorical Data Sets in Data Mining*.
    """
    table = sample.categories
    count = min(clusters or sample.classes, len(sample.distinct.first))
    limits.require(count * max(len(sample), len(table.texts)), CELLS, f"clusters times {sample.noun}s")
    ones, ends = np.ones(table.codes.size, dtype=np.float32), np.arange(len(sample) + 1) * len(table.names)
    hot = csr_array((ones, table.codes.ravel(), ends), shape=(len(sample), len(table.texts)))
    fits = (_fit(table, hot, modes) for modes in _starts(table, count, restarts, seed))
    _, labels, modes = max(fits, key=lambda fit: fit[0])
    differs = table.codes != modes[labels]
    sizes = np.bincount(labels)

    def explain(row: int) -> tuple[str, list[str]]:
        values, attributes = table.describe(row, np.flatnonzero(differs[row]))
        mode = f"the mode of its cluster of {sample.counted(sizes[labels[row]])}"
        if not attributes:
            return f"It is {mode}.", []
        return f"It differs from {mode} in {len(attributes)} of {len(table.names)}: {values}.", attributes

    chosen = {"clusters": int(np.count_nonzero(sizes))}
    return Scores(differs.sum(axis=1, dtype=float), explain, groups=labels.tolist(), chosen=chosen)


def _starts(table: Categories, count: int, restarts: int, seed: int) -> Iterator[Integers]:
    """Cao's start takes the most typical row, then each time the most typical and distant from those taken.

    Later starts take turns between rows drawn at random, and Cao's with the typicality shaken.
    """
    rng = np.random.default_rng(seed)
    columns = np.ascontiguousarray(table.codes.T, dtype=np.int32)
    typical = table.counts[columns].sum(axis=0)
    for start in range(restarts):
        if start % 2:
            yield table.codes[rng.choice(len(typical), count, replace=False)]
            continue
        weights = typical * (1 + rng.random(len(typical))) if start else typical
        rows = [weights.argmax()]
        gaps = np.full(len(typical), len(columns), dtype=np.int32)
        while len(rows) < count:
            gaps = np.minimum(gaps, (columns != columns[:, rows[-1], None]).sum(axis=0, dtype=np.int32))
            rows.append((weights * gaps).argmax())
        yield table.codes[rows]


def _fit(table: Categories, hot: "csr_array[np.float32]", modes: Integers) -> tuple[int, Integers, Integers]:
    """Return the total of matches, each row's cluster, and the modes, once the total stops growing."""
    count, width = len(modes), len(table.texts)
    clusters = np.arange(count)[:, None]
    total = -1
    for _ in range(_ROUNDS):
        marks = np.zeros((width, count), dtype=np.float32)
        marks[modes, clusters] = 1
        labels = (hot @ marks).argmax(axis=1)
        cells = (table.codes + width * labels[:, None]).ravel()
        counts = np.bincount(cells, minlength=count * width).reshape(count, width)
        # A count and its code in one number, so that one pass finds each attribute's commonest value.
        best = np.maximum.reduceat(counts * width + np.arange(width), table.starts, axis=1)
        before, total = total, int((best // width).sum())
        if total == counts[clusters, modes].sum() or total == before:
            break
        modes = np.where(best >= width, best % width, modes)  # An empty cluster keeps its mode.
    return total, labels, modes
