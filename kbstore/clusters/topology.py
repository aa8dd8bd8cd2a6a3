"""This module holds the links between branches, and puts a rule in or takes one out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kbstore.clusters.branch import Branch
from kbstore.clusters.nodes import Node
from kbstore.clusters.representatives import Tally
from kbstore.clusters.stored import StoredTree
from kbstore.errors import StoreError


class Topology:
    """A topology is the branches of one tree, with a record of those that an edit has touched."""

    def __init__(self, branches: Sequence[Branch], next_id: int = 1) -> None:
        self.by_id = {branch.id: branch for branch in branches}
        self.leaves = {branch.rule: branch for branch in branches if branch.rule is not None}
        self.clusters = {branch for branch in branches if branch.is_cluster}
        self.root = next((branch for branch in branches if branch.parent is None), None)
        self.next_id = max(next_id, max(self.by_id, default=0) + 1)
        self.before: dict[int, Node | None] = {}
        """This holds each id that an edit has touched, with what it stood for. The caller clears it."""

    @classmethod
    def of(cls, nodes: Iterable[Node]) -> "Topology":
        branches = []
        children: dict[int | None, list[Branch]] = defaultdict(list)
        for id, parent, height, size, rule, is_cluster, representative in nodes:
            branches.append(branch := Branch(id, height, size, rule, bool(is_cluster), representative))
            children[parent].append(branch)
        roots = children.pop(None, ())
        for branch in branches:
            if branch.rule is None:
                branch.adopt(children.pop(branch.id, []))
        if children or len(roots) != bool(branches):
            raise StoreError("the stored cluster tree is broken; run `kbstore doctor --repair`")
        return cls(branches)

    @classmethod
    def resumed(cls, stored: StoredTree, next_id: int) -> "Topology":
        """Its `by_id` and `leaves` find any branch, but list only those that have been made."""
        self = cls([], max(next_id, stored.last_id + 1))
        self.by_id, self.leaves, self.clusters, self.root = (
            stored.by_id,
            stored.leaves,
            stored.clusters,
            stored.root,
        )
        return self

    def walk(self) -> list[Branch]:
        """Return every branch, parents first."""
        return self.root.walk() if self.root else []

    def remove(self, key: str, counts: Tally) -> None:
        leaf = self.leaves[key]
        del self.leaves[key]
        self._resize(leaf, counts, -1)
        self._discard(leaf)
        fork = leaf.parent
        if fork is None:
            self.root = None
            return
        fork.children = tuple([child for child in fork.children if child is not leaf])
        if len(fork.children) == 1:
            (heir,) = fork.children
            self._replace(fork, heir)
            if fork.is_cluster:
                self._hand_over(fork, heir)
            self._discard(fork)

    def insert(self, key: str, counts: Tally, beside: Branch | None, height: float, alone: bool) -> None:
        """Join a rule to a branch, at height 0 as its twin. `alone` makes it a cluster by itself."""
        leaf = self.leaves[key] = self._enter(Branch(rule=key, is_cluster=alone))
        if beside is None:
            self.root = leaf
        elif beside.children and not height:
            leaf.parent = beside
            beside.children += (leaf,)
        else:
            fork = self._enter(Branch(0, height, beside.size))
            self._replace(beside, fork)
            fork.adopt([beside, leaf])
            if beside.is_cluster and not alone:
                self._hand_over(beside, fork)
        self._resize(leaf, counts, 1)

    def _resize(self, leaf: Branch, counts: Tally, sign: int) -> None:
        for branch in leaf.ancestors():
            self._touch(branch)
            branch.size += sign
            if branch.tally:
                branch.tally.merge(counts, sign)

    def _replace(self, old: Branch, new: Branch) -> None:
        self._touch(old, new)
        new.parent = parent = old.parent
        if parent:
            parent.children = tuple([new if child is old else child for child in parent.children])
        else:
            self.root = new

    def _hand_over(self, old: Branch, new: Branch) -> None:
        """A cluster's id follows it to its new root."""
        self._touch(old, new, *old.children, *new.children)
        old.id, new.id = new.id, old.id
        self.by_id.update({old.id: old, new.id: new})
        old.is_cluster, new.is_cluster = False, True
        self.clusters ^= {old, new}

    def _enter(self, branch: Branch) -> Branch:
        branch.id = self.next_id
        self.next_id += 1
        self.by_id[branch.id] = branch
        self.before[branch.id] = None
        if branch.is_cluster:
            self.clusters.add(branch)
        return branch

    def _discard(self, branch: Branch) -> None:
        self._touch(branch)
        del self.by_id[branch.id]
        self.clusters.discard(branch)

    def _touch(self, *branches: Branch) -> None:
        for branch in branches:
            if branch.id not in self.before:
                self.before[branch.id] = branch.node()
