"""A hierarchy is a cluster tree as inference sees it: flat, plain, and free of how it was built."""

from collections.abc import Mapping
from dataclasses import dataclass

from kbstore.rules import Condition


@dataclass(frozen=True, slots=True)
class Node:
    children: tuple[int, ...] = ()
    """The children are node ids. A leaf has none."""
    rule: str | None = None
    """A leaf has its rule's key."""
    representative: tuple[Condition, ...] = ()
    """It may be empty, and may test one attribute several times. A leaf's is taken from its rule."""


@dataclass(frozen=True)
class Hierarchy:
    root: int | None
    """A base with no rules has no root."""
    nodes: Mapping[int, Node]
