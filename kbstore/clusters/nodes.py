"""The cluster tree as plain values, for storage and display."""

from typing import NamedTuple


class Node(NamedTuple):
    id: int
    parent: int | None
    """None at the root."""
    height: float
    size: int
    """The number of rules at or below it."""
    rule: str | None
    """The rule's key, for a leaf."""
    is_cluster: bool
    """Whether it is a root of the cut. Its id is then the cluster's."""
    representative: str
    """Conditions in rule text, joined by AND. Empty for a leaf, unless it is a cluster by itself."""


class TreeChanges(NamedTuple):
    """Write `changed` over the stored nodes and delete `removed`, and they equal the tree."""

    changed: tuple[Node, ...] = ()
    """Parents come before their children. After a rebuild, this is every node."""
    removed: tuple[int, ...] = ()
    rebuilt: bool = False
