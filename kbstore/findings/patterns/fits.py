"""Two ways to say, in bits, how well each outcome would suit each row of a table, going by the other rows.

Cells have a row for each attribute and a column for each rule, with 0 where it is not tested. Outcomes count from 0.
"""

import numpy as np
from numpy.typing import NDArray

from kbstore.rules.postings import Numbers

Cells = NDArray[np.int64]
Floats = NDArray[np.float64]

_DOUBT = 1.5
"""What steps do in general counts as so many examples of each."""
_RIDGE = 0.3
"""It draws the points of a rare cell towards none."""
_START = 10.0
"""The points that every row starts with are hardly drawn at all."""
_LEAST_VARIANCE = 0.01


def siblings(cells: Cells) -> tuple[Numbers, Numbers]:
    """Pair each rule with those that part from it on one attribute alone. They may test fewer."""
    parted = np.zeros((cells.shape[1],) * 2, np.int32)
    for column in cells:
        testing = np.flatnonzero(column)
        parted[testing] += (column[testing, None] != column) * np.where(column, 1, 2)
    other, own = np.nonzero(parted == 1)
    return own, other


def by_steps(cells: Cells, outcomes: Numbers, own: Numbers, other: Numbers) -> Floats:
    """Go by what the step to each sibling, which is a change of cells, does to the outcome elsewhere.

    A rule's own steps are left out, or it would vouch for itself.
    """
    differing = cells[:, own] != cells[:, other]
    left, taken = ((cells[:, side] * differing).sum(axis=0) for side in (own, other))
    step = np.unique(left * 1_000_003 + taken, return_inverse=True)[1]
    kinds, mine, theirs = outcomes.max() + 1, outcomes[own], outcomes[other]
    is_mine = np.eye(kinds)[mine]

    def tally(groups: Numbers, values: Numbers) -> Floats:
        counts = np.bincount(groups * kinds + values, minlength=(groups.max() + 1) * kinds)
        return counts.reshape(-1, kinds)[groups].astype(np.float64)

    # These are the outcomes found beside the sibling's: across this step, and across any.
    across, beside = tally(step * kinds + theirs, mine) - is_mine, tally(theirs, mine)
    repeats = tally(own, theirs)[np.arange(len(own)), theirs]
    seen = beside.sum(axis=1) - repeats
    beside = np.maximum(0, beside - is_mine * (repeats * (1 + (mine == theirs)))[:, None])
    usual = (beside + 0.5) / (seen + 0.5 * kinds)[:, None]
    fits = np.zeros((len(outcomes), kinds))
    np.add.at(fits, own, np.log2(across + _DOUBT * usual))
    # The steps from one rule are not independent witnesses.
    fits /= np.sqrt(np.bincount(own, minlength=len(outcomes)) + 1)[:, None]
    return fits


def by_points(cells: Cells, outcomes: Numbers) -> Floats:
    """Read the table as a scorecard, in which each cell adds points and each outcome has its place on the scale.

    This is a ridge regression with optimal scoring. The less a table is like a scorecard, the less it says.
    """
    count = len(outcomes)
    shared = np.zeros((count, count))
    for column in cells:
        testing = np.flatnonzero(column)
        shared[testing] += column[testing, None] == column
    inverse = np.linalg.inv(shared + _START + _RIDGE * np.eye(count))
    roots = np.sqrt(np.bincount(outcomes) / count)
    members = np.eye(len(roots))[outcomes] / roots
    # The scale is the one with the least misfit. The second term rules out one place for all outcomes.
    misfit = _RIDGE * members.T @ inverse @ members / count + 2 * np.outer(roots, roots)
    places = np.linalg.eigh(misfit)[1][:, 0] / roots
    # Each error is that of a fit without the rule itself.
    precision = inverse.diagonal()
    errors = inverse @ places[outcomes] / precision
    variances = np.mean(errors**2 * precision) / precision + _LEAST_VARIANCE
    distances = (places[outcomes] - errors)[:, None] - places
    fits: Floats = -(distances**2) / (2 * np.log(2) * variances[:, None])
    return fits
