"""This module defines what a detector gives, and what its user gets."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.analysis.measures import Floats


@dataclass(frozen=True)
class Scores:
    """Scores are a detector's answer, row for row with its sample."""

    values: Floats
    """Each row has a number, and a higher one is stranger."""
    explain: Callable[[int], tuple[str, Sequence[str]]]
    """This gives a flagged row's reason in a sentence, and the attributes to mark."""
    flagged: NDArray[np.bool_] | None = None
    """These are the outliers by the method's own definition, if it has one."""
    groups: Sequence[int | str] | None = None
    """This is each row's cluster, or kind of pattern."""
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """These are parameters that were left open or had to shrink, as they were used."""


class Outlier(NamedTuple):
    """An outlier is a rule or a record that a detector flags."""

    key: Any
    """This is the rule's key, or the record's label in its table's index."""
    score: float
    """The higher this is, the stranger it is."""
    reason: str
    """This says in a sentence why it stands out."""
    attributes: tuple[str, ...]
    """These are the attributes to mark."""


@dataclass(frozen=True)
class Detection:
    """A detection holds one detector's scores, and the rules or records that it flags."""

    method: str
    """This is the detector's name."""
    parameters: Mapping[str, Any]
    """These are the parameters as they were used."""
    scores: Mapping[Hashable, float]
    """There is a score for every rule or record, in the order of the input."""
    outliers: tuple[Outlier, ...]
    """The strangest comes first."""
    groups: Mapping[Hashable, int | str]
    """This is each one's cluster, or for `gbod` and `rwdt` its kind of pattern. Empty for `lof` and `cof`."""
    noun: str = "rule"
    notes: tuple[str, ...] = ()
    """This says what was done to a table of records first."""

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {self.noun: key, "score": score, "reason": reason, "attributes": list(attributes)}
            for key, score, reason, attributes in self.outliers
        ]


def standing_out(scores: Collection[float], share: float) -> int:
    """Return how many of the highest scores a share flags. Equal scores are flagged together, or not at all."""
    quota = ceil(round(share * len(scores), 9))
    if quota >= len(scores):
        return len(scores)
    cut = sorted(scores, reverse=True)[quota]
    above, tied = sum(score > cut for score in scores), sum(score == cut for score in scores)
    # A few that tie for first place would otherwise hide each other.
    return tied if not above and tied <= 2 * quota and 2 * tied < len(scores) else above
