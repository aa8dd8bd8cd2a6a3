"""This module measures how far several detectors agree."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

from kbstore.analysis.detectors.running import runs_of, sample_of
from kbstore.analysis.tables import Table
from kbstore.errors import InputError
from kbstore.rules import RuleBase
from kbstore.settings import Settings, fraction

if TYPE_CHECKING:
    from pandas import DataFrame

_PUBLISHED = {"rule": ("lof", "cof", "kmeans", "small-clusters"), "record": ("kmodes", "rock", "stirr")}


@dataclass(frozen=True)
class Agreement:
    """An agreement says how far several detectors flag the same rules or records."""

    methods: tuple[str, ...]
    """These detectors were compared."""
    pairs: Table
    """This table compares each two of them."""
    consensus: Mapping[float, tuple[Hashable, ...]]
    """This holds the keys that every detector flags at each share, in ascending order of share."""

    @property
    def outliers(self) -> tuple[Hashable, ...]:
        """This is the consensus at the smallest share that has one."""
        return next(filter(None, self.consensus.values()), ())

    @property
    def tables(self) -> dict[str, Table]:
        rows = [(share, len(keys), ", ".join(map(str, keys))) for share, keys in self.consensus.items()]
        consensus = Table("Flagged by every detector", ("share", "count", "outliers"), rows)
        return {"pairs": self.pairs, "consensus": consensus}

    def to_json(self) -> dict[str, Any]:
        return {
            "methods": list(self.methods),
            "pairs": self.pairs.to_json(),
            "consensus": [{"share": share, "outliers": list(keys)} for share, keys in self.consensus.items()],
        }


def agreement(
    source: "RuleBase | DataFrame",
    methods: Sequence[str] | None = None,
    settings: Settings | None = None,
    *,
    shares: Sequence[float] = (0.05, 0.10, 0.15),
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
) -> Agreement:
    """Compare detectors on rules or records; by default, those that the publications compare on each.

    `parameters` holds each detector's own, by its name.

    For each pair of detectors, it counts the rules that both flag, that neither flags, and on which they
    differ. It then lists what all of them flag at each of the `shares`.
    """
    sample = sample_of(source, settings or Settings())
    shares = sorted({fraction(share, "share") for share in shares})
    runs = runs_of(sample, methods or _PUBLISHED[sample.noun], parameters)
    if len(runs) < 2:
        raise InputError(
            "agreement needs at least two detectors; name two or more, or none for the usual ones"
        )
    pairs: list[tuple[Any, ...]] = []
    consensus = {}
    for share in shares:
        flagged = {run.method: set(run.flagged(share)) for run in runs}
        for (first, left), (second, right) in combinations(flagged.items(), 2):
            neither = len(sample) - len(left | right)
            pairs.append((share, first, second, len(left & right), neither, len(left ^ right)))
        common = set.intersection(*flagged.values())
        consensus[share] = tuple(sample.keys[row] for row in runs[0].flagged(share) if row in common)
    header = ("share", "first", "second", "both", "neither", "differ")
    return Agreement(tuple(run.method for run in runs), Table("Detectors in pairs", header, pairs), consensus)
