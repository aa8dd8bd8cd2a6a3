"""This module compares trees by how well the published descent infers over them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import ceil, sqrt
from statistics import fmean
from typing import Any

from kbstore.analysis.linkages import LINKAGES
from kbstore.analysis.linkages.by_representatives import LIMIT
from kbstore.analysis.measures import require_matrix
from kbstore.analysis.study.cases import made_up
from kbstore.analysis.tables import Report, Table
from kbstore.analysis.trees import DendrogramTree
from kbstore.clusters import ClusterTree
from kbstore.inference import Engine, Search, TreeSearch
from kbstore.methods import REPRESENTATIVES
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase
from kbstore.settings import Settings, fraction, whole
from kbstore.similarity.neighbourhood import Neighbourhood

_FACTORS = ("base", "linkage", "representative", "facts")
_TOTALS = ("goal_achievable", "goal_reached", "rules_fireable", "rules_fired")
_MEANS = (
    "new_facts",
    "clusters_searched",
    "share_touched",
    "clusters",
    "biggest_cluster",
    "singletons",
    "empty_representatives",
    "mean_representative_length",
    "biggest_representative_length",
)
_Runs = list[tuple[tuple[Any, ...], Search]]


def inference_study(
    bases: Mapping[str, RuleBase],
    settings: Settings | None = None,
    *,
    linkages: Sequence[str] | None = None,
    representatives: Sequence[str] | None = None,
    facts: Sequence[float] = (1, 0.75, 0.5, 0.25, 0.1, 0.01),
    cases: int = 20,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Run `guided` on cases made from the rules, given the first shares `facts` of each.

    The tables are `trees`, and the same runs pooled by `representatives`, `linkages` and `facts`.

    Each of up to `cases` cases satisfies one rule, whose conclusion is the goal, and has random values for
    the other inputs. The trees are cut into ⌈√N⌉ clusters.
    """
    settings = (settings or Settings()).checked()
    shares = [fraction(share, "a share of the facts") for share in facts]
    cases, seed = whole(cases, "cases"), whole(seed, "seed", least=0)
    largest = max(map(len, bases.values()), default=0)
    require_matrix(largest)
    published = ["single", "complete", "average", *(["representatives"] if largest <= LIMIT else [])]
    representers = [REPRESENTATIVES.resolve(name) for name in representatives or REPRESENTATIVES]
    methods = list(product(map(LINKAGES.resolve, linkages or published), representers))
    runs: _Runs = []
    for name, base in bases.items():
        engine, neighbourhood, asked = Engine(base), Neighbourhood.build(base), made_up(base, cases, seed)
        # One count for all of a base's trees, or the comparison would be of their cuts.
        cut = replace(settings, clusters=settings.clusters or ceil(sqrt(len(base))) or None)
        for done, (linkage, method) in enumerate(methods):
            progress(f"Inferring over {name}", done, len(methods))
            chosen = replace(cut, linkage=linkage, representative=method)
            tree = (ClusterTree if chosen.is_repairable else DendrogramTree).build(neighbourhood, chosen)
            search = TreeSearch(engine, tree.hierarchy(), tree.cut())
            for share, (known, goal) in product(shares, asked):
                given = dict(list(known.items())[: ceil(share * len(known))])
                runs.append(((name, linkage, method, share), search.infer(given, "guided", goal)))
        progress(f"Inferring over {name}", len(methods), len(methods))
    return Report(
        {
            "trees": _pooled("Each tree", runs, "base", "linkage", "representative"),
            "representatives": _pooled("By representative", runs, "representative"),
            "linkages": _pooled("By linkage", runs, "linkage"),
            "facts": _pooled("By the share of facts given", runs, "facts"),
        }
    )


def _pooled(title: str, runs: _Runs, *factors: str) -> Table:
    """Goals and rules are totals over the runs. The other measures are means."""
    groups: dict[tuple[Any, ...], list[Search]] = {}
    for levels, search in runs:
        groups.setdefault(tuple(levels[_FACTORS.index(factor)] for factor in factors), []).append(search)
    rows = [
        (
            *levels,
            len(group),
            *(sum(getattr(search, measure) for search in group) for measure in _TOTALS),
            *(fmean(getattr(search, measure) for search in group) for measure in _MEANS),
        )
        for levels, group in groups.items()
    ]
    return Table(title, (*factors, "runs", *(name.replace("_", " ") for name in _TOTALS + _MEANS)), rows)
