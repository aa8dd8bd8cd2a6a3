"""This is the ranked weighted decision table: rare granules, ranked by how common their values are."""

import numpy as np

from kbstore.analysis.detectors.detection import Scores
from kbstore.analysis.detectors.sample import Sample, grouped_rows


def rwdt(sample: Sample, *, min_support: int = 2) -> Scores:
    """A frequent pattern scores 0. Any other scores the mean share of rows that differ on an attribute.

    A pattern with `min_support` rows is frequent. A rarer one is an outlier if its values are rarer than the
    mean, and otherwise uncertain; `Detection.groups` says which. A reason names the attributes whose values
    are rarer than the row's mean.

    The weights are inferred from the worked example in the text on weighted decision tables, which they
    reproduce. The chapter that defines them was not available.
    """
    table = sample.categories
    first, granule, counts = grouped_rows(table.codes)
    weights = table.counts[table.codes]
    totals = weights.sum(axis=1)
    mean = totals[first].mean()
    rare = counts[granule] < min_support
    flagged = rare & (totals < mean)
    kinds = np.select([flagged, rare], ["outlier", "uncertain"], "frequent").tolist()

    def explain(row: int) -> tuple[str, list[str]]:
        values, attributes = table.describe(row, np.flatnonzero(weights[row] < weights[row].mean()))
        total = f"The counts of its values add up to {totals[row]:,}, against a mean of {mean:,.2f}"
        return f"{total}{values and f'; the rarest are {values}'}.", attributes

    return Scores(rare * (1 - totals / weights.size), explain, flagged, kinds)
