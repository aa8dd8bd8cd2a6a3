"""This module gives a base's cluster tree, for browsing and for inference over it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kbstore import inference
from kbstore.api.handle import Handle
from kbstore.inference import Engine
from kbstore.rules import Rule, difference
from kbstore.settings import Settings
from kbstore.storage.assessments import is_flagged

if TYPE_CHECKING:
    from kbstore.clusters.representatives.description import Description
    from kbstore.clusters.representatives.traits import Describer
    from kbstore.maintenance.analysis import Analysis

_GRADES = (
    (0.7, "strong", "The clusters are clear: rules are far more like their own cluster than any other."),
    (
        0.5,
        "good",
        "The clusters are fairly clear: most rules are more like their own cluster than any other.",
    ),
    (0.25, "weak", "The clusters are loose: many rules would fit another cluster nearly as well."),
    (-2, "poor", "The rules do not fall into clear groups here, so take these clusters as a way to browse."),
)
"""These are Kaufman and Rousseeuw's bands of the mean silhouette."""


@dataclass(frozen=True)
class Cluster:
    """A cluster is a node of the tree. Those of the base's own cut keep their ids across edits."""

    id: int
    """This identifies it in the tree."""
    size: int
    """It holds this many rules."""
    height: float
    """This is the distance at which its parts were joined."""
    representative: str
    """It holds conditions in rule text, joined by AND: by default, those that its description shares."""
    flagged: int
    """This many of its rules have a finding."""
    rule: Rule | None
    """Only a leaf has a rule."""
    members: tuple[str, ...]
    """These are the keys of its rules, with like rules side by side."""
    description: "Description | None" = None
    """This says what is true of its rules. A leaf has none."""

    def to_json(self) -> dict[str, Any]:
        described = self.description and self.description.to_json()
        return {**vars(self), "rule": self.rule and self.rule.key, "description": described}


class Clusters:
    """This is the cluster tree as it is stored, which `kb.status().lag` may say is behind."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._describer: Describer | None = None

    def clusters(self, count: int | None = None, *, representative: str | None = None) -> list[Cluster]:
        """Return the clusters of a cut, largest first. Another cut or representative is only shown, not saved."""
        with self._analysis() as analysis:
            return [self._cluster(analysis, node, representative) for node in analysis.tree.cut(count)]

    def children(self, node: int, *, representative: str | None = None) -> list[Cluster]:
        """Return the clusters just below the one with this id."""
        with self._analysis() as analysis:
            return [self._cluster(analysis, child, representative) for child in analysis.tree.children(node)]

    def node(self, node: int, *, representative: str | None = None) -> Cluster:
        """Return the cluster with this id."""
        with self._analysis() as analysis:
            return self._cluster(analysis, node, representative)

    def cluster_of(self, key: str) -> int:
        """Return the id of the cluster that holds a rule, in the base's own cut."""
        with self._analysis() as analysis:
            return analysis.tree.cluster_of(key)

    def quality(self, count: int | None = None) -> dict[str, Any]:
        """Return a cut's `grade` and `words`, with its `indices` and how many rules those were `measured` on.

        The tree's `linkage` and `drift` come with them.

        The grade follows the mean silhouette: `strong` above 0.7, `good` above 0.5, `weak` above 0.25, and
        otherwise `poor`.
        """
        with self._analysis() as analysis:
            measured, tree = analysis.quality(count), analysis.tree
            graded = _graded(measured["indices"].get("silhouette"))
            return {**measured, "linkage": tree.linkage, "drift": tree.drift, **graded}

    def search(self, count: int | None = None) -> "inference.TreeSearch":
        """Prepare inference by the strategies `guided` and `pruned`, over the newest rules."""
        self._handle.maintainer.catch_up()
        with self._analysis() as analysis:
            newest = self._handle.engine()
            engine = Engine(
                analysis.base, None if difference(newest.base, analysis.base) else newest.provenance
            )
            return inference.TreeSearch(engine, analysis.tree.hierarchy(), analysis.tree.cut(count))

    def _analysis(self) -> AbstractContextManager["Analysis"]:
        with self._handle.read_analysis():
            pass
        return self._handle.maintainer.stored()

    def _cluster(self, analysis: "Analysis", node_id: int, method: str | None) -> Cluster:
        from kbstore.clusters.representatives import representative
        from kbstore.clusters.representatives.traits import Describer

        base, settings = analysis.base, analysis.settings
        node, members = analysis.tree.node(node_id), analysis.tree.members(node_id)
        flagged = sum(is_flagged(analysis.assessments[key]) for key in members)
        if node.rule is not None:
            rule = base.by_key[node.rule]
            return Cluster(node.id, node.size, node.height, rule.premise_text, flagged, rule, tuple(members))
        if self._describer is None or self._describer.base is not base:
            self._describer = Describer(base)
        description, text = self._describer.describe(members), node.representative
        if method is None and settings.representative == Settings.representative:
            # The stored one holds means, which guide a search well but may be true of no rule.
            text = " AND ".join(trait.text for trait in description.shared)
        elif method and method != settings.representative:
            rules = (base.by_key[key] for key in members)
            text = " AND ".join(map(str, representative(rules, base, method, settings.threshold)))
        return Cluster(node.id, node.size, node.height, text, flagged, None, tuple(members), description)


def _graded(silhouette: float | None) -> dict[str, str | None]:
    for least, grade, words in _GRADES:
        if silhouette is not None and silhouette > least:
            return {"grade": grade, "words": words}
    return {"grade": None, "words": "There are too few clusters or rules to judge this cut."}
