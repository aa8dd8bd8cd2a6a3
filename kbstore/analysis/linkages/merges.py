"""This module makes a tree from a distance matrix, and cuts it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kbstore import methods
from kbstore.analysis.measures import Floats, Integers, numbered
from kbstore.registry import Registry
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings


@dataclass(frozen=True)
class Leaves:
    """The leaves are what is being clustered. Only linkage by representatives needs more than the distances."""

    distances: Floats
    settings: Settings
    base: RuleBase | None
    rules: Sequence[Rule]


Linkage = Callable[[Leaves], Floats]
LINKAGES: Registry[Linkage] = methods.LINKAGES


def link(
    distances: Floats,
    method: str,
    settings: Settings | None = None,
    base: RuleBase | None = None,
    rules: Sequence[Rule] = (),
) -> Floats:
    """Return SciPy's linkage matrix, in the order of merging, from a square matrix of distances.

    Under the preset `paper` ties break as in R's `hclust`. The linkage `representatives` needs the base and
    the rules that the rows stand for.
    """
    linkage = LINKAGES[method]
    if len(distances) < 2:
        return np.empty((0, 4))
    return linkage(Leaves(np.asarray(distances, dtype=float), settings or Settings(), base, rules))


def cut(merges: Floats, count: int) -> Integers:
    """Return each leaf's cluster when `count` are left, numbered from 0 by first appearance.

    It goes by the order of merging, since centroid heights can fall.
    """
    size = len(merges) + 1
    top = list(range(2 * size - 1))
    pairs = merges[: max(size - count, 0), :2].astype(int).tolist()
    for node, (left, right) in reversed(list(enumerate(pairs, size))):
        top[left] = top[right] = top[node]
    return numbered(top[:size])
