"""This module holds the cluster tree as plain values, for storage and display."""

from typing import NamedTuple


class Node(NamedTuple):
    id: int
    parent: int | None
    """This is None at the root."""
    height: float
    size: int
    """This is the number of rules at or below it."""
    rule: str | None
    """This is the rule's key, for a leaf."""
    is_cluster: bool
    """This says whether it is a root of the cut. Its id is then the cluster's."""
    representative: str
    """These are conditions in rule text, joined by AND. Empty for a leaf, unless it is a cluster by itself."""


class TreeChanges(NamedTuple):
    """Write `changed` over the stored nodes and delete `removed`, and they equal the tree."""

    changed: tuple[Node, ...] = ()
    """Parents come before their children."""
    removed: tuple[int, ...] = ()
    rebuilt: bool = False
    """After a rebuild, `changed` holds every node, and none of the stored ones stays."""
