"""This module holds the tree in memory, and the walks over it. None of them recurses."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush

from kbstore.clusters.nodes import Node
from kbstore.clusters.representatives import Tally
from kbstore.rules.postings import Numbers, Postings


@dataclass(eq=False, repr=False, slots=True)
class Branch:
    """A leaf has a rule. A fork has two children or, at height 0, all the rules that share one premise."""

    id: int = 0
    height: float = 0.0
    size: int = 1
    rule: str | None = None
    is_cluster: bool = False
    representative: str = ""
    parent: "Branch | None" = None
    children: "tuple[Branch, ...]" = ()
    tally: Tally | None = None
    """A large branch keeps its tally, so that an edit need not read its rules."""

    @classmethod
    def over(cls, children: "list[Branch]", height: float) -> "Branch":
        fork = cls(0, height, 0, children=tuple(children))
        for child in children:
            child.parent = fork
            fork.size += child.size
        return fork

    def adopt(self, children: "list[Branch]") -> None:
        self.children = tuple(children)
        for child in children:
            child.parent = self

    def node(self) -> Node:
        parent = self.parent.id if self.parent else None
        return Node(self.id, parent, self.height, self.size, self.rule, self.is_cluster, self.representative)

    def ancestors(self) -> Iterator["Branch"]:
        branch = self.parent
        while branch:
            yield branch
            branch = branch.parent

    def within(self, branches: "Container[Branch]") -> "Branch":
        """Return the branch of a cut that holds this one."""
        branch = self
        while branch not in branches and branch.parent:
            branch = branch.parent
        return branch

    def walk(self) -> "list[Branch]":
        """Return this branch and all below it, parents first."""
        found = [self]
        for branch in found:
            found += branch.children
        return found

    def members(self) -> list[str]:
        return [branch.rule for branch in self.walk() if branch.rule is not None]

    def folded(self) -> tuple[Postings, Numbers] | None:
        """Return the rules of a stored fork whose children have not been made, as numbers among a base's."""
        return None

    def sample(self, count: int) -> list[str]:
        """Return the keys of up to so many rules, spread evenly, in an order that a restored tree gives too."""
        keys = []
        pending = [(self, min(count, self.size))]
        while pending:
            branch, quota = pending.pop()
            if branch.rule is not None:
                keys.append(branch.rule)
            elif not branch.height:
                keys += branch.children[0].members()[:1] * quota  # Twins, so any will do.
            else:
                first, second = sorted(branch.children, key=lambda child: child.id)
                share = round(quota * first.size / branch.size)
                pending += [part for part in ((first, share), (second, quota - share)) if part[1]]
        return keys


def splits(
    root: Branch, count: int, first: Container[Branch] = (), whole: Container[Branch] = ()
) -> tuple[list[Branch], list[Branch]]:
    """Cut into `count` branches, from the top. Returns the forks in the order undone, and the branches.

    The forks in `first` are undone before all others, and those in `whole` never.
    """

    def rank(branch: Branch) -> tuple[bool, bool, float, int, Branch]:
        return not branch.children or branch in whole, branch not in first, -branch.height, branch.id, branch

    undone: list[Branch] = []
    heap = [rank(root)]
    while len(heap) < count and not heap[0][0]:
        undone.append(heappop(heap)[-1])
        for child in undone[-1].children:
            heappush(heap, rank(child))
    return undone, [entry[-1] for entry in heap]
