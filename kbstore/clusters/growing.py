"""This module builds a whole tree: its shape, its cut, and its ids.

The automatic cut has the best silhouette among those of at most 1.5 √N clusters, for N different sets of
conditions, and never more than 40. It keeps twins together. So it does small parts that have nothing in
common but the attribute that they test, such as `country = France` and `country = Spain`. Where it can, it
avoids a cluster with over three quarters of the rules. Silhouettes use a sample of at most 1,500 rules.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress, count
from math import ceil, sqrt

import numpy as np

from kbstore.clusters.branch import Branch, splits
from kbstore.clusters.linkage import DisjointSets, average_linkage
from kbstore.clusters.unrelated import APART, join_unrelated
from kbstore.progress import Progress
from kbstore.rules import Rule
from kbstore.similarity.columns import Floats, Rows
from kbstore.similarity.rule_space import RuleSpace

MOST_CLUSTERS = 40
SAMPLE = 1_500
_STABILITY = 0.02  # What it is worth, in silhouette, to keep the number of clusters that people know.
_LARGEST = 0.75  # The share of the rules that one cluster may hold, where any cut allows it.


def sample_of(space: RuleSpace) -> list[Rule]:
    """Return all rules, or SAMPLE of them at even steps through the order of their digests."""
    rules = [rule for row in space.in_order().tolist() for rule in space.groups[row]]
    return rules if len(rules) <= SAMPLE else [rules[n * len(rules) // SAMPLE] for n in range(SAMPLE)]


def grow(space: RuleSpace, wanted: int | None, progress: Progress, usual: int) -> list[Branch]:
    """Return the branches of the default tree, with the root first and the `wanted` number marked as clusters.

    An automatic cut keeps to the `usual` number of clusters, if that is not 0, unless another is clearly better.
    """
    groups = [space.groups[row] for row in space.in_order().tolist()]
    leaves = {rule.key: Branch(rule=rule.key) for group in groups for rule in group}
    twins = {
        n: Branch.over([leaves[r.key] for r in group], 0.0) for n, group in enumerate(groups) if group[1:]
    }
    branches = [*leaves.values(), *twins.values()]
    tops = [twins.get(number) or leaves[group[0].key] for number, group in enumerate(groups)]
    joined = DisjointSets(len(tops))
    sizes = np.array([len(group) for group in groups], np.float64)
    for height, first, second in average_linkage(space, [group[0] for group in groups], sizes, progress):
        if height < APART:
            first, second = joined.leader(first), joined.leader(second)
            branches.append(Branch.over([tops[first], tops[second]], height))
            tops[joined.join(first, second)[0]] = branches[-1]
    parts = list(compress(tops, joined.sizes))
    forks, strays = join_unrelated(parts, space.base, MOST_CLUSTERS)
    branches += forks
    branches.reverse()
    for number, branch in enumerate(branches):
        branch.id = number
    if wanted:
        _, clusters = splits(branches[0], min(wanted, len(groups)))
    else:
        whole = strays | {*twins.values()}
        _, clusters = splits(
            branches[0], _useful_count(branches[0], whole, leaves, space, usual), whole=whole
        )
    for branch in clusters:
        branch.is_cluster = True
    return branches


def _useful_count(
    root: Branch, whole: set[Branch], leaves: Mapping[str, Branch], space: RuleSpace, usual: int
) -> int:
    """Return the cut with the best silhouette, among those that an expert can take in and that part no `whole`."""
    undone, finest = splits(root, min(MOST_CLUSTERS, ceil(1.5 * sqrt(len(space)))), whole=whole)
    rules = sample_of(space)
    column = {branch: number for number, branch in enumerate(finest)}
    labels = np.array([column[leaves[rule.key].within(column)] for rule in rules])
    distances = space.matrix(rules)
    sums = np.array([distances[labels == number].sum(axis=0) for number in range(len(finest))])
    ratings = {1: (-np.inf, 0.0)}
    for clusters, fork in zip(count(len(finest), -1), reversed(undone), strict=False):
        # Average linkage peels off strays first, and a few strays beside all the rest is no overview.
        largest = max(branch.size for branch in column) / root.size
        ratings[clusters] = (
            -max(largest, _LARGEST),
            _silhouette(sums, labels) + _STABILITY * (clusters == usual),
        )
        kept, gone = (column.pop(child) for child in fork.children)
        column[fork] = labels[labels == gone] = kept
        sums[kept] += sums[gone]
    return max(sorted(ratings), key=ratings.__getitem__)


def _silhouette(sums: Floats, labels: Rows) -> float:
    """Compute the silhouette from each rule's summed distance to each cluster, which merges cheaply."""
    sizes = np.bincount(labels, minlength=len(sums))
    own = labels, np.arange(len(labels))
    with np.errstate(all="ignore"):
        within = sums[own] / (sizes[labels] - 1)
        means = np.where(sizes[:, None], sums / sizes[:, None], np.inf)
        means[own] = np.inf
        outside = means.min(axis=0)
        return float(np.nan_to_num((outside - within) / np.maximum(outside, within)).mean())


def assign_ids(branches: Sequence[Branch], earlier: Mapping[str, int]) -> None:
    """Give ids. Clusters take the earlier ids (by key) that they overlap most, or else the lowest free."""
    clusters = sorted((branch for branch in branches if branch.is_cluster), key=lambda branch: -branch.size)
    overlaps = Counter(
        (place, earlier[key])
        for place, cluster in enumerate(clusters)
        for key in cluster.members()
        if key in earlier
    )
    inherited: dict[int, int] = {}
    for place, old in sorted(overlaps, key=lambda pair: (-overlaps[pair], pair)):
        if place not in inherited and old not in inherited.values():
            inherited[place] = old
    taken = set(earlier.values())
    free = (id for id in count(1) if id not in taken)
    for place, cluster in enumerate(clusters):
        cluster.id = inherited[place] if place in inherited else next(free)
    for branch in branches:
        if not branch.is_cluster:
            branch.id = next(free)
