"""Settings are the methods chosen for a base."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real

from kbstore.errors import InputError, not_among, not_found
from kbstore.methods import DETECTORS, LINKAGES, MEASURES, REPRESENTATIVES
from kbstore.rules import quote

PRESETS = ("default", "paper")
"""The preset `paper` is there to reproduce the outlier study. It differs from `default` in four ways.

- Gower's distance is a mean over the attributes that both rules test, so two rules with none in common are at
  distance 0. That makes it a poor choice for review.
- LOF, COF, K-means, Davies-Bouldin and pseudo-F take each row of the distance matrix as a Euclidean point,
  unless the measure is geometric. By default they use the distances themselves.
- Ties break by the order of the file, as in R. By default they break by content, so that shuffling a file
  changes no score or cluster.
- In LOF and COF, rules with identical conditions are separate points. By default they are one.
"""
_HEAVIEST = 1e9


@dataclass(frozen=True)
class Settings:
    """Settings choose the methods by which a base is analysed. `kb.configure` takes the same names."""

    preset: str = "default"
    """"paper" follows the published recipe for distances, and the order of the file for ties."""
    measure: str = "gower"
    """This is the name of the distance between rules."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """This is each attribute's weight in the measure; 1 where none is given."""
    linkage: str = "average"
    """This is a linkage, or "auto" for the one with the highest CPCC."""
    clusters: int | None = None
    """This says where to cut the tree; None chooses."""
    representative: str = "typical"
    """This is the name of the method that sums up a cluster."""
    threshold: float = 0.5
    """This is the share of members that the threshold and weighted representatives ask for."""
    detector: str | None = None
    """This is a detector whose flags join the queue."""
    neighbours: int = 10
    """A detector compares each rule with this many neighbours."""
    share: float = 0.05
    """This is the share of rules that the detector flags."""
    power: float = 3.0
    """This is the exponent of the measure `minkowski`."""

    @property
    def is_repairable(self) -> bool:
        """The default tree is the only one that can be repaired, since an edit changes it only locally."""
        methods = self.preset, self.measure, self.linkage
        return methods == ("default", "gower", "average") and not self.weights

    def checked(self, attributes: Iterable[str] | None = None) -> "Settings":
        """Return these settings with names in their registered spelling, or raise an error that names the bad value.

        Give the base's attributes when a user chooses weights, to catch a mistyped name. Stored weights
        need no such check: they may outlive their attribute.
        """
        preset = str(self.preset).lower()
        if preset not in PRESETS:
            raise not_among("preset", self.preset, PRESETS)
        if not isinstance(self.weights, Mapping) or not all(isinstance(name, str) for name in self.weights):
            raise InputError("weights must map attributes' names to numbers")
        known = list(self.weights if attributes is None else attributes)
        for name in self.weights:
            if name not in known:
                raise not_found("attribute", name, known)
        return Settings(
            preset=preset,
            measure=MEASURES.resolve(str(self.measure)),
            weights={
                name: number(weight, f"the weight of {quote(name)}", 0, _HEAVIEST)
                for name, weight in sorted(self.weights.items())
            },
            linkage=linkage_name(self.linkage),
            clusters=None if self.clusters is None else whole(self.clusters, "clusters"),
            representative=REPRESENTATIVES.resolve(str(self.representative)),
            threshold=number(self.threshold, "threshold", 0, 1),
            detector=None if self.detector is None else DETECTORS.resolve(str(self.detector)),
            neighbours=whole(self.neighbours, "neighbours"),
            share=fraction(self.share, "share"),
            power=exponent(self.power, "power"),
        )


def linkage_name(name: str) -> str:
    return "auto" if str(name).lower() == "auto" else LINKAGES.resolve(str(name))


def whole(value: object, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}")
    return int(value)


def number(value: object, name: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:,.0f} to {high:,.0f}, not {value!r}")
    return float(value)


def fraction(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} must be above 0 and at most 1 (100%), not {value!r}")
    return float(value)


def exponent(value: object, name: str) -> float:
    """Higher powers overflow, and differ little from taking the largest."""
    return number(value, name, 1, 20)
