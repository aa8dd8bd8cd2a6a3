"""This module gives a base's cluster tree, for browsing and for inference over it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kbstore.api.handle import Handle
from kbstore.inference import Engine, TreeSearch
from kbstore.rules import Rule, difference
from kbstore.storage.assessments import is_flagged

if TYPE_CHECKING:
    from kbstore.maintenance.analysis import Analysis


@dataclass(frozen=True)
class Cluster:
    """A cluster is a node of the tree. Those of the base's own cut keep their ids across edits."""

    id: int
    size: int
    height: float
    representative: str
    """It holds conditions in rule text, joined by AND."""
    flagged: int
    """This many of its rules have a finding."""
    rule: Rule | None
    """Only a leaf has a rule."""
    members: tuple[str, ...]
    """These are the keys of its rules, with like rules side by side."""

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "rule": self.rule and self.rule.key}


class Clusters:
    """This is the cluster tree as it is stored, which `kb.status().lag` may say is behind."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def clusters(self, count: int | None = None, *, representative: str | None = None) -> list[Cluster]:
        """Return the clusters of a cut, largest first. Another cut or representative is only shown, not saved."""
        with self._analysis() as analysis:
            return [_cluster(analysis, node, representative) for node in analysis.tree.cut(count)]

    def children(self, node: int, *, representative: str | None = None) -> list[Cluster]:
        with self._analysis() as analysis:
            return [_cluster(analysis, child, representative) for child in analysis.tree.children(node)]

    def node(self, node: int, *, representative: str | None = None) -> Cluster:
        with self._analysis() as analysis:
            return _cluster(analysis, node, representative)

    def cluster_of(self, key: str) -> int:
        with self._analysis() as analysis:
            return analysis.tree.cluster_of(key)

    def quality(self, count: int | None = None) -> dict[str, Any]:
        """Return the `indices` of a cut, how many rules they were `measured` on, the `linkage` and its `drift`."""
        with self._analysis() as analysis:
            return {
                **analysis.quality(count),
                "linkage": analysis.tree.linkage,
                "drift": analysis.tree.drift,
            }

    def search(self, count: int | None = None) -> TreeSearch:
        """Prepare inference by the strategies `guided` and `pruned`, over the newest rules."""
        self._handle.maintainer.catch_up()
        with self._analysis() as analysis:
            newest = self._handle.engine()
            engine = Engine(
                analysis.base, None if difference(newest.base, analysis.base) else newest.provenance
            )
            return TreeSearch(engine, analysis.tree.hierarchy(), analysis.tree.cut(count))

    def _analysis(self) -> AbstractContextManager["Analysis"]:
        with self._handle.read_analysis():
            pass
        return self._handle.maintainer.stored()


def _cluster(analysis: "Analysis", node_id: int, method: str | None) -> Cluster:
    base, node, members = analysis.base, analysis.tree.node(node_id), analysis.tree.members(node_id)
    rule = None if node.rule is None else base.by_key[node.rule]
    text = rule.premise_text if rule else node.representative
    if method and method != analysis.settings.representative and not rule:
        from kbstore.clusters.representatives import representative as represent

        rules = (base.by_key[key] for key in members)
        text = " AND ".join(map(str, represent(rules, base, method, analysis.settings.threshold)))
    flagged = sum(is_flagged(analysis.assessments[key]) for key in members)
    return Cluster(node.id, node.size, node.height, text, flagged, rule, tuple(members))
