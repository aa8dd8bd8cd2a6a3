"""This package measures how good a clustering is, by seven indices."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kbstore.analysis.indices.partition import Partition
from kbstore.analysis.measures import Floats, geometry
from kbstore.registry import Registry
from kbstore.settings import Settings

__all__ = ["INDICES", "Index", "Partition", "quality"]


@dataclass(frozen=True)
class Index:
    title: str
    better: Literal["higher", "lower"]
    compute: Callable[[Partition], float | None]
    rates_cut: bool = True

    def __call__(self, partition: Partition) -> float | None:
        """Return None where the index is undefined, as for one cluster or for identical rules."""
        with np.errstate(all="ignore"):
            value = None if self.rates_cut and not partition.is_proper else self.compute(partition)
        return float(value) if value is not None and isfinite(value) else None

    def gain(self, before: float, after: float) -> float:
        """Return the change in the index, which is positive for an improvement."""
        return after - before if self.better == "higher" else before - after


INDICES: Registry[Index] = Registry(
    "index",
    {
        "silhouette": f"{__name__}.pairs:silhouette",
        "dunn": f"{__name__}.pairs:dunn",
        "davies-bouldin": f"{__name__}.centres:davies_bouldin",
        "pseudo-f": f"{__name__}.centres:pseudo_f",
        "hubert-levine": f"{__name__}.pairs:hubert_levine",
        "gamma": f"{__name__}.pairs:gamma",
        "cpcc": f"{__name__}.cophenetic:cpcc",
    },
)


def quality(
    distances: Floats, labels: ArrayLike, merges: Floats | None = None, settings: Settings | None = None
) -> dict[str, float | None]:
    """Return every index, from a square matrix. CPCC needs the merges; the settings matter only under `paper`."""
    distances = np.asarray(distances, dtype=float)
    partition = Partition(distances, labels, merges, geometry(distances, settings or Settings()))
    return {name: INDICES[name](partition) for name in INDICES}
