"""This is granule-based outlier detection: a granule is a distinct row, and the rare ones are candidates."""

import numpy as np

from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample, grouped_rows


def gbod(sample: Sample, *, min_support: int = 2) -> Scores:
    """The score is 1 over the number of identical rows.

    Its own outliers are the patterns with fewer rows than `min_support`. It can tell nothing where every row
    is unique. The method is from the text on weighted decision tables.
    """
    _, granule, counts = grouped_rows(sample.categories.codes)
    support = counts[granule]
    rare = support < min_support

    def explain(row: int) -> tuple[str, list[str]]:
        found = f"Its combination of values occurs in {sample.counted(support[row])} of {len(sample):,}"
        return f"{found}; a frequent one occurs in {min_support:,} or more.", []

    return Scores(1 / support, explain, rare, np.where(rare, "outlier", "frequent").tolist())
