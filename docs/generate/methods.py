"""Each measure, linkage, index, representative and detector, from the catalogue."""

from itertools import groupby

from docs.generate.source import details, docstring
from kbstore.analysis.detectors import estimators, parameters_of
from kbstore.analysis.indices import INDICES
from kbstore.methods import DETECTORS, LINKAGES, MEASURES, REPRESENTATIVES
from kbstore.wording import listed

DEFAULTS = "similarity.neighbourhood", "clusters.linkage", "clusters.growing", "clusters.cluster_tree"
FAMILIES = {"frequency": "Measures by frequency", "geometric": "Geometric measures"}


def page():
    yield "# Catalogue of methods"
    yield "[Methods](../methods.md) shows how to run these, and [Sources](#sources) names the publications."
    yield "## The default analysis"
    yield from map(details, DEFAULTS)
    yield from ("## Presets", docstring("settings.PRESETS"))

    yield from ("## Measures", details("analysis.measures"), details("analysis.measures.columns"))
    for module, names in groupby(_built_in(MEASURES), lambda name: MEASURES.path(name).split(".")[-2]):
        if module in FAMILIES:
            yield from (f"## {FAMILIES[module]}", details(f"analysis.measures.{module}"))
        yield from _entries(MEASURES, names)

    yield from ("## Linkages", details("analysis.linkages"), *_entries(LINKAGES, LINKAGES))
    yield "## Indices"
    for name, index in INDICES.items():
        yield from (f"### `{name}`", docstring(f"analysis.indices.{index.compute.__name__}"))
        yield f"{index.better.capitalize()} is better."
    yield from ("## Representative methods", details("clusters.representatives.methods"))
    yield from _entries(REPRESENTATIVES, _built_in(REPRESENTATIVES))

    yield from ("## Detectors", details("analysis.detectors.running"))
    for name in _built_in(DETECTORS):
        yield from _entries(DETECTORS, [name])
        taken = (key if value is None else f"{key}={value!r}" for key, value in parameters_of(name).items())
        yield f"Its parameters are {_listed(taken)}."
    yield from ("## Records", details("analysis.detectors.records"))
    classes = _listed(one.__name__ for one in estimators.RecordDetector.__subclasses__())
    yield f"`{estimators.__name__}` has {classes}."
    yield docstring("analysis.detectors.estimators.RecordDetector")
    yield from ("## Sources", details("methods"))


def _built_in(registry):
    return [name for name, plugin in registry.versions.items() if not plugin]


def _entries(registry, names):
    for name in names:
        yield from (f"### `{name}`", docstring(registry.path(name)))


def _listed(names):
    return listed([f"`{name}`" for name in names], 20)
