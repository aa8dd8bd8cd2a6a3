"""The cluster tree of a base: built once, repaired after each edit, and rebuilt when it has drifted."""

from collections.abc import Iterable, Iterator, Mapping
from math import fsum
from typing import TYPE_CHECKING, Any

from kbstore.clusters.branch import Branch, splits
from kbstore.clusters.describing import describe, smallest_first, tally
from kbstore.clusters.growing import MOST_CLUSTERS, grow, is_repairable, number
from kbstore.clusters.nodes import Node, TreeChanges
from kbstore.clusters.placing import place
from kbstore.clusters.representatives import Representer
from kbstore.clusters.shape import Shape
from kbstore.errors import InputError, NotFoundError, StoreError
from kbstore.inference import hierarchy
from kbstore.progress import Progress, silent
from kbstore.rules import Condition, Difference, Rule, RuleBase
from kbstore.settings import Settings
from kbstore.similarity.neighbourhood import Neighbourhood

if TYPE_CHECKING:
    from kbstore.clusters.quality import Gauge

MOST_DRIFT = 0.15


class ClusterTree:
    def __init__(self, neighbourhood: Neighbourhood, settings: Settings) -> None:
        """Use `build` or `restore`."""
        self.settings = settings
        self.linkage = settings.linkage
        """The linkage that was used, which the setting "auto" leaves open."""
        self.drift = 0.0
        """The share of rules that repairs have moved since the last build, with more for moved ranges."""
        self._space = neighbourhood.space
        self._spans = self._space.spans()
        self._representer = Representer(self._space.base, settings.representative, settings.threshold)
        self._shape = Shape([])
        self._gauge: Gauge | None = None

    @classmethod
    def build(
        cls,
        neighbourhood: Neighbourhood,
        settings: Settings,
        progress: Progress = silent,
        previous: "ClusterTree | Iterable[Node] | None" = None,
    ) -> "ClusterTree":
        """Clusters keep the ids that they have in `previous`: any earlier tree of the base, or its nodes."""
        self = cls(neighbourhood, settings)
        if previous is not None:
            self._shape = previous._shape if isinstance(previous, ClusterTree) else Shape.of(previous, 1)
        self._rebuild(progress)
        return self

    @classmethod
    def restore(
        cls,
        neighbourhood: Neighbourhood,
        settings: Settings,
        nodes: Iterable[Node],
        summary: Mapping[str, Any],
    ) -> "ClusterTree":
        """From `nodes`, in any order, and `summary`. It goes on exactly as the original would."""
        self = cls(neighbourhood, settings)
        self._shape = Shape.of(nodes, summary["next_id"])
        self.drift, self.linkage = summary["drift"], summary["linkage"]
        if self._shape.leaves.keys() != self._space.row_of.keys():
            raise StoreError("the stored cluster tree does not fit the rules; rebuild the analysis")
        return self

    def summary(self) -> dict[str, Any]:
        shape = self._shape
        return {
            "linkage": self.linkage,
            "clusters": len(shape.clusters),
            "drift": self.drift,
            "next_id": shape.next_id,
        }

    def nodes(self) -> Iterator[Node]:
        """Parents first."""
        return map(Branch.node, self._branches())

    def node(self, id: int) -> Node:
        return self._branch(id).node()

    def children(self, id: int) -> list[int]:
        """Largest first."""
        return _largest_first(self._branch(id).children)

    def cluster_of(self, key: str) -> int:
        return self._shape.leaves[self._space.base.rule(key).key].within(self._shape.clusters).id

    def members(self, id: int) -> list[str]:
        """The keys of the rules at or below a node, with like rules side by side."""
        keys, pending = [], [self._branch(id)]
        while pending:
            branch = pending.pop()
            pending += sorted(branch.children, key=lambda child: (child.size, -child.id))
            if branch.rule is not None:
                keys.append(branch.rule)
        return keys

    def representative(self, id: int) -> tuple[Condition, ...]:
        """In full, where a node's text is bounded."""
        return self._representer.conditions(tally(self._branch(id), self._representer))

    def cut(self, count: int | None = None) -> list[int]:
        """The ids of so many nodes that hold all rules, largest first; by default, the clusters.

        Rules with one premise are never parted, so there may be fewer.
        """
        if count is not None and count < 1:
            raise InputError(f"a tree cannot be cut into {count} clusters")
        shape = self._shape
        branches: Iterable[Branch] = shape.clusters
        if count and shape.root:
            above = {fork for cluster in shape.clusters for fork in cluster.ancestors()}
            branches = splits(shape.root, min(count, len(self._space)), first=above)[1]
        return _largest_first(branches)

    def quality(self, count: int | None = None) -> dict[str, Any]:
        """The seven `indices` of a cut, with the numbers of `clusters`, `rules`, and rules `measured`."""
        from kbstore.clusters.quality import Gauge

        cut = [self._shape.by_id[id] for id in self.cut(count)]
        self._gauge = self._gauge or Gauge(self._space, self._shape.leaves, self.settings)
        sizes = {"clusters": len(cut), "rules": len(self._shape.leaves), "measured": len(self._gauge.leaves)}
        return {"indices": self._gauge.indices(cut), **sizes}

    def hierarchy(self) -> hierarchy.Hierarchy:
        nodes = {
            branch.id: hierarchy.Node(
                tuple(sorted(child.id for child in branch.children)),
                branch.rule,
                self.representative(branch.id) if branch.children else (),
            )
            for branch in smallest_first(self._branches())
        }
        return hierarchy.Hierarchy(self._shape.root.id if self._shape.root else None, nodes)

    def update(self, base: RuleBase, difference: Difference) -> TreeChanges:
        """Follow an edit that the neighbourhood has just followed."""
        self._gauge = None
        moved = [
            (old, new) for old, new in difference.changed if old.premise_signature != new.premise_signature
        ]
        spans, self._spans = self._spans, self._space.spans()
        stretched = [
            spans.get(n, span).stretch(span) * base.usage.tested[n] for n, span in self._spans.items()
        ]
        self.drift += fsum([len(moved), len(difference.added), len(difference.removed), *stretched]) / max(
            len(base), 1
        )
        retyped = any(
            old and new and old.kind is not new.kind and new.name in base.usage.tested
            for old, new in difference.attributes
        )
        if is_repairable(self.settings) and self.drift <= MOST_DRIFT and not retyped:
            outgoing = [*difference.removed, *(old for old, _ in moved)]
            self._repair(outgoing, [*difference.added, *(new for _, new in moved)])
            if self._cut_stands():
                return self._repairs()
        stored = {id for id, node in self._shape.before.items() if node} | (
            self._shape.by_id.keys() - self._shape.before.keys()
        )
        self._rebuild(silent, usual=len(self._shape.clusters))
        return TreeChanges(
            tuple(self.nodes()), tuple(sorted(stored - self._shape.by_id.keys())), rebuilt=True
        )

    def _repair(self, outgoing: list[Rule], incoming: list[Rule]) -> None:
        shape, space = self._shape, self._space
        for rule in sorted(outgoing, key=lambda rule: (rule.signature, rule.key)):
            shape.remove(rule.key, self._representer.tally([rule]))
        self._representer.follow(space.base)
        rows = {space.row_of[rule.key] for rule in incoming}
        absent = {row for row in rows if not any(rule.key in shape.leaves for rule in space.groups[row])}
        for rule in sorted(incoming, key=lambda rule: (rule.signature, rule.key)):
            where = place(rule, shape, space, absent, may_part=not self.settings.clusters)
            shape.insert(rule.key, self._representer.tally([rule]), *where)
            absent.discard(space.row_of[rule.key])

    def _cut_stands(self) -> bool:
        count, wanted = len(self._shape.clusters), self.settings.clusters
        return count == min(wanted, len(self._space)) if wanted else count <= 2 * MOST_CLUSTERS

    def _repairs(self) -> TreeChanges:
        before, by_id = self._shape.before, self._shape.by_id
        self._shape.before = {}
        touched = [by_id[id] for id in sorted(before) if id in by_id]
        describe(touched, self._representer)
        nodes = [branch.node() for branch in reversed(smallest_first(touched))]
        removed = sorted(id for id, node in before.items() if node and id not in by_id)
        return TreeChanges(tuple(node for node in nodes if node != before[node.id]), tuple(removed))

    def _rebuild(self, progress: Progress, usual: int = 0) -> None:
        settings = self.settings
        branches, self.linkage = grow(self._space, settings, progress, usual)
        number(branches, {key: cluster.id for cluster in self._shape.clusters for key in cluster.members()})
        self._shape, self.drift = Shape(branches), 0.0
        progress("Finding representatives", 0, 1)
        self._representer = Representer(self._space.base, settings.representative, settings.threshold)
        describe(branches, self._representer)
        progress("Finding representatives", 1, 1)

    def _branches(self) -> list[Branch]:
        return self._shape.root.walk() if self._shape.root else []

    def _branch(self, id: int) -> Branch:
        if id not in self._shape.by_id:
            raise NotFoundError(f"there is no cluster {id}")
        return self._shape.by_id[id]


def _largest_first(branches: Iterable[Branch]) -> list[int]:
    return [branch.id for branch in sorted(branches, key=lambda branch: (-branch.size, branch.id))]
