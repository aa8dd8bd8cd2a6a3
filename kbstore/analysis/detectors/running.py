"""This module runs a detector by name, and turns its scores into findings.

A higher score is always stranger, a run repeats exactly, and each outlier has a reason. `share` flags that
share of the rules, rounded up. Without it, a detector that has outliers of its own flags those, and the
others flag the base's `share`. Equal scores are never parted, so a tie at the cut is left out. A tie for
first place is flagged whole, if it holds under half of the rules and at most twice the share.

`lof`, `cof`, `kmeans` and `small-clusters` come from the outlier study, and use the measure. The others take
each distinct test as a category, and ignore the measure and the weights. `neighbours` defaults to the base's
setting. `clusters` defaults to the number of different conclusions (at most ⌈√N⌉ under the default preset),
or to 2 for records.
"""

from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from kbstore import methods
from kbstore.analysis.detectors.detection import Detection, Outlier, Scores, standing_out
from kbstore.analysis.detectors.sample import Sample
from kbstore.errors import InputError, KBStoreError, require_options
from kbstore.registry import Registry
from kbstore.rules import RuleBase
from kbstore.settings import Settings, exponent, fraction, linkage_name, whole

if TYPE_CHECKING:
    from pandas import DataFrame

Detector = Callable[..., Scores]
"""A detector takes a sample with at least two different rows. Its keyword-only arguments are its parameters."""

DETECTORS: Registry[Detector] = methods.DETECTORS

_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "share": fraction,
    "small": fraction,
    "theta": fraction,
    "neighbours": whole,
    "clusters": whole,
    "restarts": whole,
    "min_support": whole,
    "seed": lambda value, name: whole(value, name, least=0),
    "power": exponent,
    "linkage": lambda value, name: linkage_name(value),
}
"""These check the built-in detectors' parameters. A plugin's own names pass unchecked."""


def detect(base: RuleBase, method: str, settings: Settings | None = None, **parameters: Any) -> Detection:
    """Score every rule. A parameter that is None takes its default.

    With `share`, about that share of the rules is flagged. Without it, a method that defines its own outliers
    flags those, and the others flag the settings' share.
    """
    return Run(Sample(base, settings or Settings()), method, parameters).detection()


def detect_records(
    frame: "DataFrame", method: str, settings: Settings | None = None, **parameters: Any
) -> Detection:
    """Score the rows of a table, as `detect` scores rules. Blanks, NA and `?` are missing values."""
    return Run(sample_of(frame, settings or Settings()), method, parameters).detection()


def sample_of(source: "RuleBase | DataFrame", settings: Settings) -> Sample:
    if isinstance(source, RuleBase):
        return Sample(source, settings)
    from kbstore.analysis.detectors.records import Records

    return Records(source, settings)


def parameters_of(method: str) -> dict[str, Any]:
    """Return the parameters that a detector takes, with their defaults. None is left to the settings or the data."""
    own = signature(DETECTORS[method]).parameters.values()
    return {"share": None} | {p.name: p.default for p in own if p.kind is p.KEYWORD_ONLY}


def require_parameters(names: Iterable[str]) -> None:
    """Refuse a name that no detector takes. A usual one passes without loading any."""
    if unusual := [name for name in names if name not in _CHECKS]:
        require_options(unusual, sorted({name for method in DETECTORS for name in parameters_of(method)}))


class Run:
    """A run holds one detector's scores on one sample, which can be cut at any share."""

    def __init__(self, sample: Sample, method: str, parameters: Mapping[str, Any]) -> None:
        self.sample = sample
        self.method = DETECTORS.resolve(method)
        self._parameters = parameters_of(method)
        for name, value in parameters.items():
            if value is None:
                continue
            if name not in self._parameters:
                taken = ", ".join(self._parameters)
                raise InputError(f"{self.method} has no parameter {name!r}; it takes {taken}")
            self._parameters[name] = _CHECKS[name](value, name) if name in _CHECKS else value
        self._share = self._parameters.pop("share")
        if len(sample.distinct.first) < 2:
            alike = f"It is no different from any other {sample.noun}."
            self._scores = Scores(np.zeros(len(sample)), lambda row: (alike, ()))
        else:
            self._scores = DETECTORS[method](sample, **self._parameters)
        # Rounding keeps the noise of arithmetic from ordering scores that are equal.
        self._values = np.asarray(self._scores.values, dtype=float).round(10) + 0.0
        if self._values.shape != (len(sample),) or not np.isfinite(self._values).all():
            raise KBStoreError(f"the detector {self.method!r} did not give each {sample.noun} a finite score")

    def flagged(self, share: float | None) -> list[int]:
        """Return the flagged rows, strangest first. Where all score alike none is, unless all are asked for."""
        ranking: list[int] = np.argsort(-self._values, kind="stable").tolist()
        if not ranking or (np.ptp(self._values) == 0 and share != 1):
            return []
        if share is None and self._scores.flagged is not None:
            return [row for row in ranking if self._scores.flagged[row]]
        share = self.sample.settings.share if share is None else share
        return ranking[: standing_out(self._values.tolist(), share)]

    def detection(self) -> Detection:
        sample, scores = self.sample, self._scores
        values = self._values.tolist()
        outliers = []
        for row in self.flagged(self._share):
            reason, attributes = scores.explain(row)
            outliers.append(Outlier(sample.keys[row], values[row], reason, tuple(attributes)))
        rows = {key: row for row, key in enumerate(sample.keys)}
        share = self._share or (sample.settings.share if scores.flagged is None else None)
        return Detection(
            self.method,
            {"share": share, **self._parameters, **scores.chosen},
            {key: values[rows[key]] for key in sample.given},
            tuple(outliers),
            {} if scores.groups is None else {key: scores.groups[rows[key]] for key in sample.given},
            sample.noun,
            sample.notes,
        )


def runs_of(
    sample: Sample, detectors: Iterable[str], parameters: Mapping[str, Mapping[str, Any]] | None
) -> list[Run]:
    """Run several detectors on one sample, each with the parameters given under its name."""
    names = list(dict.fromkeys(map(DETECTORS.resolve, detectors)))
    own = {DETECTORS.resolve(name): given for name, given in (parameters or {}).items()}
    if unused := [name for name in own if name not in names]:
        raise InputError(f"there are parameters for {unused[0]}, which is not among the detectors to run")
    return [Run(sample, name, own.get(name, {})) for name in names]
