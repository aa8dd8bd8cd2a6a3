"""This module finds where in the tree a new rule belongs."""

from collections.abc import Iterable
from math import fsum, inf
from typing import NamedTuple

import numpy as np

from kbstore.clusters.branch import Branch
from kbstore.clusters.topology import Topology
from kbstore.clusters.unrelated import APART
from kbstore.rules import Rule
from kbstore.similarity.rule_space import RuleSpace

_TIE = 1e-12
_PROBES = 64  # The mean distance to a larger branch is taken from so many of its rules.


class Place(NamedTuple):
    beside: Branch | None
    height: float = 0.0
    alone: bool = False
    """This says whether the rule is too far from every cluster to join one."""


def place(rule: Rule, topology: Topology, space: RuleSpace, absent: Iterable[int], may_part: bool) -> Place:
    """Start at the nearest rule, and climb while the mean distance to the branch exceeds its parent's height.

    `absent` are the rows with no rule in the tree yet. Only if `may_part` can the rule start a cluster.
    """
    if topology.root is None:
        return Place(None, alone=True)
    distances = space.distances(rule)
    offers = np.where(space.in_use, distances, inf)
    offers[list(absent)] = inf
    least = offers.min()
    if least == APART and may_part and (strays := _strays_like(rule, topology, space)):
        return Place(_shallowest(strays, APART), APART)
    tied = np.flatnonzero(offers == least)
    group = space.groups[tied[space.digests[tied].argmin()]]
    branch = next(topology.leaves[twin.key] for twin in group if twin.key in topology.leaves)
    if branch.parent and not branch.parent.height:
        branch = branch.parent
    if not least:
        return Place(branch)

    height = float(least)
    while branch.parent and height > branch.parent.height - _TIE and (may_part or not branch.is_cluster):
        branch = branch.parent
        probes = [space.row_of[key] for key in branch.sample(_PROBES)]
        height = max(fsum(distances[probes].tolist()) / len(probes), branch.height)
    if height < least + _TIE:
        branch = _shallowest(branch, height)
    height = min(height, branch.parent.height if branch.parent else APART)
    if not may_part:
        return Place(branch, height)
    if branch.is_cluster:
        return Place(branch, height, alone=height > _cut_height(topology))
    return Place(branch, height, alone=not branch.within(topology.clusters).is_cluster)


def _shallowest(branch: Branch, height: float) -> Branch:
    """Among merges that tie, any spot is right. This one keeps like rules from forming a chain."""
    while branch.height > height - _TIE:
        branch = min(branch.children, key=lambda child: (child.size, child.id))
    return branch


def _strays_like(rule: Rule, topology: Topology, space: RuleSpace) -> Branch | None:
    """Find the cluster of unrelated rules that tests this rule's attributes most often."""
    names = {test.attribute for test in rule.conditions}

    def overlap(cluster: Branch) -> tuple[float, int]:
        probes = [space.base.by_key[key] for key in cluster.sample(_PROBES)]
        shared = sum(test.attribute in names for probe in probes for test in probe.conditions)
        return shared / len(probes), cluster.id

    return max(
        (cluster for cluster in topology.clusters if cluster.height == APART), key=overlap, default=None
    )


def _cut_height(topology: Topology) -> float:
    """Return the lowest merge that the cut undoes. At 1 a rule has nothing in common with its neighbour."""
    return min(
        [np.nextafter(APART, 0), *(cluster.parent.height for cluster in topology.clusters if cluster.parent)]
    )
