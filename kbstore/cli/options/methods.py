"""These options choose methods, and give their parameters."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.declaring import option, real, whole
from kbstore.cli.options.values import names, number, pair

SETTINGS = "Methods (default: the base's settings)"
_OWN = "Parameters of some detectors"


def _choice(flag: str, help: str, registry: str, section: str | None = SETTINGS) -> Any:
    return option(flag, "NAME", help, section, autocompletion=completion.registered(registry))


_DETECTORS = "lof, cof, kmeans, small-clusters, kmodes, rock, stirr, gbod or rwdt"
Detectors = Annotated[
    list[str] | None,
    _choice("--method", f"The detector: {_DETECTORS}. Give several as A,B.", "methods.DETECTORS", None),
]
Detector = Annotated[
    str | None,
    _choice("--method", "A detector whose flags join the queue, or none.", "methods.DETECTORS"),
]
Shares = Annotated[list[str] | None, option("--share", "SHARE", "The share to flag, written as 10% or 0.1.")]
Representative = Annotated[
    str | None,
    _choice(
        "--representative",
        "What stands for a cluster: typical, threshold, lower, upper or weighted.",
        "methods.REPRESENTATIVES",
    ),
]
Cut = Annotated[int | None, whole("--clusters", "The number of clusters, or 0 to have it chosen.", SETTINGS)]


def shares_of(given: Iterable[str] | None) -> list[float]:
    return [number(text, "--share") for text in names(given)]


@dataclass
class Methods:
    preset: Annotated[
        str | None,
        option(
            "--preset",
            "NAME",
            "A set of methods: default, or paper for the published one.",
            SETTINGS,
            autocompletion=completion.among("default paper"),
        ),
    ] = None
    measure: Annotated[
        str | None,
        _choice(
            "--measure",
            "The distance between rules, such as gower, smc, iof or euclidean.",
            "methods.MEASURES",
        ),
    ] = None
    weight: Annotated[
        list[str] | None, option("--weight", "ATTRIBUTE=N", "An attribute's weight in the measure.", SETTINGS)
    ] = None
    power: Annotated[float | None, real("--power", "P", "The exponent of minkowski or stirr.", SETTINGS)] = (
        None
    )
    linkage: Annotated[
        str | None,
        _choice(
            "--linkage",
            "The distance between clusters, such as average, single, complete or auto.",
            "methods.LINKAGES",
        ),
    ] = None
    clusters: Cut = None
    neighbours: Annotated[
        int | None, whole("--neighbours --neighbors", "How many neighbours count.", SETTINGS, least=1)
    ] = None

    def changes(self, old: "kbstore.Settings") -> dict[str, Any]:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if "clusters" in given:
            given["clusters"] = self.clusters or None
        if pairs := [pair(text, "ATTRIBUTE=WEIGHT") for text in given.pop("weight", ())]:
            weights = {**old.weights, **{name: number(text, "--weight") for name, text in pairs}}
            given["weights"] = {name: weight for name, weight in weights.items() if weight != 1}
        return given

    def applied(self, old: "kbstore.Settings", attributes: Iterable[str]) -> "kbstore.Settings":
        return replace(old, **self.changes(old)).checked([*attributes, *old.weights])


@dataclass
class Tuning:
    start: Annotated[
        list[str] | None, option("--start", "A,B", "kmeans: its first centres, by key or number.", _OWN)
    ] = None
    restarts: Annotated[int | None, whole("--restarts", "kmeans, kmodes: starts to try.", _OWN)] = None
    seed: Annotated[int | None, whole("--seed", "The seed of whatever is drawn at random.", _OWN)] = None
    small: Annotated[float | None, real("--small", "SHARE", "small-clusters: the size to flag.", _OWN)] = None
    theta: Annotated[float | None, real("--theta", "X", "rock: the likeness of neighbours.", _OWN)] = None
    combiner: Annotated[str | None, option("--combiner", "NAME", "stirr: how weights combine.", _OWN)] = None
    min_support: Annotated[int | None, whole("--min-support", "gbod, rwdt: what is frequent.", _OWN)] = None
    parameter: Annotated[
        list[str] | None,
        option("--parameter", "NAME=VALUE", "Any other parameter, such as a plugin's.", _OWN),
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        given: dict[str, Any] = asdict(self) | {"start": names(self.start) or None, "parameter": None}
        given |= {name: _literal(text) for name, text in map(pair, self.parameter or ())}
        return {name: value for name, value in given.items() if value is not None}


def _literal(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text
