"""A base's cluster tree is built once, repaired after each edit, and rebuilt when it has drifted.

A removed rule leaves the tree, and its sibling takes their parent's place. A new rule starts beside its
nearest rule, and climbs while its mean distance to the branch exceeds the parent's height. If it is too far
from every cluster it starts its own, unless the number of clusters is set. A new conclusion changes no node.

Drift is the share of rules added, removed or moved since the last build, with more for a range that has
stretched. The tree is rebuilt when drift passes 15%, when a tested attribute changes its kind, or when
repairs leave more than 80 clusters or other than the set number. Each cluster then takes the id of the old
one that it overlaps most.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import fsum
from typing import Any, Self

from kbstore.clusters.branch import Branch, splits
from kbstore.clusters.describing import describe, smallest_first, tally
from kbstore.clusters.growing import MOST_CLUSTERS, assign_ids, grow
from kbstore.clusters.nodes import Node, TreeChanges
from kbstore.clusters.placing import place
from kbstore.clusters.representatives import Representer
from kbstore.clusters.stored import NodeTable, StoredTree
from kbstore.clusters.topology import Topology
from kbstore.errors import InputError, NotFoundError
from kbstore.inference import hierarchy
from kbstore.progress import Progress, silent
from kbstore.rules import Condition, Difference, Rule, RuleBase
from kbstore.settings import Settings
from kbstore.similarity.neighbourhood import Neighbourhood

MOST_DRIFT = 0.15


class ClusterTree:
    """This is the default tree: average linkage on the default distance."""

    def __init__(self, neighbourhood: Neighbourhood, settings: Settings) -> None:
        """Use `build` or `restore`."""
        self.settings = settings
        self.linkage = settings.linkage
        """This is the linkage that was used, which the setting "auto" leaves open."""
        self.drift = 0.0
        """This is the share of rules that repairs have moved since the last build, with more for moved ranges."""
        self.space = neighbourhood.space
        self._spans = self.space.spans()
        self._representer = Representer(self.space.base, settings.representative, settings.threshold)
        self.topology = Topology([])

    @classmethod
    def build(
        cls,
        neighbourhood: Neighbourhood,
        settings: Settings,
        progress: Progress = silent,
        previous: Iterable[Node] = (),
    ) -> Self:
        """Clusters keep the ids that they have in `previous`, the nodes of any earlier tree of the base."""
        self = cls(neighbourhood, settings)
        self.topology = Topology.of(previous)
        self._rebuild(progress)
        return self

    @classmethod
    def restore(
        cls,
        neighbourhood: Neighbourhood,
        settings: Settings,
        nodes: NodeTable,
        summary: Mapping[str, Any],
    ) -> Self:
        """Restore a tree from its `summary` and `nodes`, in any order. It goes on exactly as the original would."""
        self = cls(neighbourhood, settings)
        self.topology = Topology.resumed(StoredTree(nodes, self.space.base.postings), summary["next_id"])
        self.drift, self.linkage = summary["drift"], summary["linkage"]
        return self

    def summary(self) -> dict[str, Any]:
        topology = self.topology
        return {
            "linkage": self.linkage,
            "clusters": len(topology.clusters),
            "drift": self.drift,
            "next_id": topology.next_id,
        }

    def nodes(self) -> Iterator[Node]:
        """Yield every node, parents first."""
        return map(Branch.node, self.topology.walk())

    def node(self, id: int) -> Node:
        return self._branch(id).node()

    def children(self, id: int) -> list[int]:
        """Return the ids of a node's children, largest first."""
        return _largest_first(self._branch(id).children)

    def cluster_of(self, key: str) -> int:
        return self.topology.leaves[self.space.base.rule(key).key].within(self.topology.clusters).id

    def members(self, id: int) -> list[str]:
        """Return the keys of the rules at or below a node, with like rules side by side."""
        keys, pending = [], [self._branch(id)]
        while pending:
            branch = pending.pop()
            pending += sorted(branch.children, key=lambda child: (child.size, -child.id))
            if branch.rule is not None:
                keys.append(branch.rule)
        return keys

    def representative(self, id: int) -> tuple[Condition, ...]:
        """Return a node's whole representative, of which its stored text may hold only a part."""
        return self._representer.conditions(tally(self._branch(id), self._representer))

    def cut(self, count: int | None = None) -> list[int]:
        """Return the ids of so many nodes that hold all rules, largest first; by default, the clusters.

        Rules with one premise are never parted, so there may be fewer.
        """
        if count is not None and count < 1:
            raise InputError(f"a tree cannot be cut into {count} clusters; ask for 1 or more")
        topology = self.topology
        branches: Iterable[Branch] = topology.clusters
        if count and topology.root:
            above = {fork for cluster in topology.clusters for fork in cluster.ancestors()}
            branches = splits(topology.root, min(count, len(self.space)), first=above)[1]
        return _largest_first(branches)

    def hierarchy(self) -> hierarchy.Hierarchy:
        nodes = {
            branch.id: hierarchy.Node(
                tuple(sorted(child.id for child in branch.children)),
                branch.rule,
                self.representative(branch.id) if branch.children else (),
            )
            for branch in smallest_first(self.topology.walk())
        }
        return hierarchy.Hierarchy(self.topology.root.id if self.topology.root else None, nodes)

    def update(self, base: RuleBase, difference: Difference) -> TreeChanges:
        """Follow an edit that the neighbourhood has just followed."""
        moved = [
            (old, new) for old, new in difference.changed if old.premise_signature != new.premise_signature
        ]
        spans, self._spans = self._spans, self.space.spans()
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
        if self.settings.is_repairable and self.drift <= MOST_DRIFT and not retyped:
            outgoing = [*difference.removed, *(old for old, _ in moved)]
            self._repair(outgoing, [*difference.added, *(new for _, new in moved)])
            if self._cut_stands():
                return self._repairs()
        self._rebuild(silent, usual=len(self.topology.clusters))
        return TreeChanges(tuple(self.nodes()), rebuilt=True)

    def _repair(self, outgoing: list[Rule], incoming: list[Rule]) -> None:
        topology, space = self.topology, self.space
        for rule in sorted(outgoing, key=lambda rule: (rule.signature, rule.key)):
            topology.remove(rule.key, self._representer.tally([rule]))
        self._representer.follow(space.base)
        rows = {space.row_of[rule.key] for rule in incoming}
        absent = {row for row in rows if not any(rule.key in topology.leaves for rule in space.groups[row])}
        for rule in sorted(incoming, key=lambda rule: (rule.signature, rule.key)):
            where = place(rule, topology, space, absent, may_part=not self.settings.clusters)
            topology.insert(rule.key, self._representer.tally([rule]), *where)
            absent.discard(space.row_of[rule.key])

    def _cut_stands(self) -> bool:
        count, wanted = len(self.topology.clusters), self.settings.clusters
        return count == min(wanted, len(self.space)) if wanted else count <= 2 * MOST_CLUSTERS

    def _repairs(self) -> TreeChanges:
        before, by_id = self.topology.before, self.topology.by_id
        self.topology.before = {}
        touched = [by_id[id] for id in sorted(before) if id in by_id]
        describe(touched, self._representer)
        nodes = [branch.node() for branch in reversed(smallest_first(touched))]
        removed = sorted(id for id, node in before.items() if node and id not in by_id)
        return TreeChanges(tuple(node for node in nodes if node != before[node.id]), tuple(removed))

    def _rebuild(self, progress: Progress, usual: int = 0) -> None:
        settings = self.settings
        branches = self._grow(progress, usual) if self.space.base.rules else []
        assign_ids(
            branches, {key: cluster.id for cluster in self.topology.clusters for key in cluster.members()}
        )
        self.topology, self.drift = Topology(branches), 0.0
        self._representer = Representer(self.space.base, settings.representative, settings.threshold)
        describe(branches, self._representer, progress)

    def _grow(self, progress: Progress, usual: int) -> list[Branch]:
        assert self.settings.is_repairable, "other settings need a DendrogramTree"
        return grow(self.space, self.settings.clusters, progress, usual)

    def _branch(self, id: int) -> Branch:
        if id not in self.topology.by_id:
            raise NotFoundError(f"there is no cluster {id}", what="cluster")
        return self.topology.by_id[id]


def _largest_first(branches: Iterable[Branch]) -> list[int]:
    return [branch.id for branch in sorted(branches, key=lambda branch: (-branch.size, branch.id))]
