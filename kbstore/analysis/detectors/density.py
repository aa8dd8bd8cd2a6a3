"""This module holds what LOF and COF share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample
from kbstore.analysis.measures import Floats, Integers


class Points(NamedTuple):
    """Identical rules are one point, or their neighbours would seem infinitely isolated."""

    rows: Integers
    """This is the row that stands for each point."""
    of_row: Integers
    neighbours: int

    @classmethod
    def of(cls, sample: Sample, neighbours: int | None) -> "Points":
        rows, of_row, _ = sample.distinct
        usual = sample.settings.neighbours
        if sample.settings.preset == "paper":
            rows = of_row = np.arange(len(sample))
        else:
            # Where nearly all rules are everyone's neighbours, none can stand out.
            usual = min(usual, len(rows) // 2)
        return cls(rows, of_row, min(neighbours or usual, len(rows) - 1))

    def matrix(self, sample: Sample) -> Floats:
        if sample.settings.preset == "paper":
            return sample.points
        # Rounded, so that equal distances tie whatever the order of their sums.
        matrix = sample.points[np.ix_(self.rows, self.rows)]
        return matrix.round(12, out=matrix)


def above_zero(distances: Floats) -> Floats:
    """A point whose neighbours all coincide with it counts as no denser than the densest of the rest."""
    positive = distances[distances > 0]
    return np.maximum(distances, positive.min() if len(positive) else 1.0)


def factor_scores(
    sample: Sample, points: Points, factors: Floats, nearest: Callable[[int], Integers], quality: str
) -> Scores:
    def explain(row: int) -> tuple[str, list[str]]:
        point = points.of_row[row]
        others = points.rows[nearest(point)]
        clause, attributes = sample.contrast(row, others)
        them = f"the {sample.counted(len(others))} nearest to it"
        return f"It is {factors[point]:.2f} times as {quality} as {them}{clause}.", attributes

    return Scores(factors[points.of_row], explain, chosen={"neighbours": points.neighbours})
