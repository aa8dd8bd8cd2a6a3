"""This is average linkage: exact for a few thousand premises, and in blocks above that.

The default tree has average linkage, with twins under one node at height 0. It is exact for up to 4,000
different sets of conditions. For up to 1,414, up to five orders of breaking ties are tried, and the highest
CPCC wins. A larger tree is approximate: blocks of 1,000 similar rules are clustered exactly, and the 1,000
pieces that result are joined by mean distances, estimated from up to four members of each.
"""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import groupby
from math import inf
from operator import itemgetter

import numpy as np

from kbstore.progress import Progress
from kbstore.rules import Rule
from kbstore.similarity.columns import Floats, Rows
from kbstore.similarity.index import PremiseIndex
from kbstore.similarity.rule_space import RuleSpace
from kbstore.similarity.terms import terms_of

EXACT = 4_000
"""This is the most premises that get a full matrix, which then takes 128 MB."""
BLOCK = 1_000
PIECES = 1_000
_ATTEMPTS = 5
_PROBES = 4  # How many members measure a piece's mean distance to the others.
_SMALL = 128  # A matrix with fewer lines is not worth shrinking.

Merge = tuple[float, int, int]
"""A merge is a height, and one item from each of the two clusters that join there."""


class DisjointSets:
    """These are disjoint sets of numbered items."""

    def __init__(self, count: int) -> None:
        self._above = list(range(count))
        self.sizes = [1] * count
        """This is the size of each leader's set, and 0 for any other item."""

    def leader(self, item: int) -> int:
        while not self.sizes[item]:
            item = self._above[item]
        return item

    def join(self, first: int, second: int) -> tuple[int, int]:
        """Join the sets of two items. Return the leader of the whole, and the one that has given way."""
        large, small, sizes = self.leader(first), self.leader(second), self.sizes
        if sizes[large] < sizes[small]:
            large, small = small, large
        self._above[small], sizes[large], sizes[small] = large, sizes[large] + sizes[small], 0
        return large, small


def average_linkage(
    space: RuleSpace, rules: Sequence[Rule], sizes: Floats, progress: Progress
) -> list[Merge]:
    """Return the merges of distinct premises that stand for `sizes` rules each, lowest first.

    The premises come in the order of their digests, so ties and samples depend on content alone.
    """
    if len(rules) <= EXACT:
        return _balanced(_best_attempt(space.matrix(rules), sizes), len(rules))
    index = space.index_of(rules)
    merges: list[Merge] = []
    blocks = _blocks(space, index, rules, progress)
    for done, block in enumerate(blocks):
        progress("Clustering", done, len(blocks))
        local = agglomerate(space.matrix([rules[item] for item in block]), sizes[block])
        merges += [(height, block[first], block[second]) for height, first, second in local]
    # A block's last merges are its worst, since it could not see its neighbours. They are made anew.
    merges = sorted(merges, key=itemgetter(0))[: len(rules) - max(PIECES, len(blocks))]
    pieces = _components(merges, len(rules))
    piece_sizes = np.array([sizes[piece].sum() for piece in pieces])
    floor = merges[-1][0]
    for height, first, second in agglomerate(_between(index, rules, sizes, pieces, progress), piece_sizes):
        merges.append((max(height, floor), pieces[first][0], pieces[second][0]))
    return _balanced(merges, len(rules))


def _best_attempt(distances: Floats, sizes: Floats) -> list[Merge]:
    """Luck in breaking ties can move CPCC by 0.05, so a small base tries several orders."""
    count = len(sizes)
    attempts = min(_ATTEMPTS, (EXACT // 2) ** 2 // count**2)
    if attempts < 2:
        return agglomerate(distances, sizes)

    def attempt(shift: int) -> list[Merge]:
        merges = agglomerate(np.roll(distances, (-shift, -shift), (0, 1)), np.roll(sizes, -shift))
        return [(height, (kept + shift) % count, (gone + shift) % count) for height, kept, gone in merges]

    def explained(merges: list[Merge]) -> float:
        """Each height is the mean of the distances that it stands for, so CPCC rises with this sum."""
        total, joined = 0.0, sizes.tolist()
        for height, kept, gone in merges:
            total += joined[kept] * joined[gone] * height**2
            joined[kept] += joined[gone]
        return total

    return max((attempt(count * number // attempts) for number in range(attempts)), key=explained)


def agglomerate(distances: Floats, sizes: Floats) -> list[Merge]:
    """This is the nearest-neighbour chain, in place. SciPy's cannot start from clusters of several rules."""
    np.fill_diagonal(distances, inf)
    items, heights = np.arange(len(sizes)), np.zeros(len(sizes))
    merges: list[Merge] = []
    chain: list[int] = []
    # The matrix sheds what is merged away each time that this is half of it, and soon fits the processor's cache.
    while len(items) > 1:
        lines, names, weights, tops = list(distances), items.tolist(), sizes.tolist(), heights.tolist()
        merged_away = np.zeros(len(lines))  # Infinite where so: adding it beats clearing a column.
        row, columns = np.empty(len(lines)), distances.T
        for _ in range(len(lines) // 2 if len(lines) > _SMALL else len(lines) - 1):
            chain = chain or [0]  # The lower of two is kept, so the first is never merged away.
            while True:
                nearest = int(np.add(lines[chain[-1]], merged_away, row).argmin())
                if len(chain) > 1 and (nearest == chain[-2] or row[nearest] >= row[chain[-2]]):
                    break
                chain.append(nearest)
            kept, gone = sorted([chain.pop(), chain.pop()])
            mean, other = lines[kept], lines[gone]
            # Rounding must not put a merge below those inside it.
            tops[kept] = max(mean.item(gone), tops[kept], tops[gone])
            merges.append((tops[kept], names[kept], names[gone]))
            for line, weight in (mean, weights[kept]), (other, weights[gone]):
                if weight != 1:
                    line *= weight
            weights[kept] += weights[gone]
            mean += other
            mean /= weights[kept]
            columns[kept] = mean
            merged_away[gone] = inf
        left = np.flatnonzero(merged_away == 0)
        distances, chain = distances.take(left, 0).take(left, 1), left.searchsorted(chain).tolist()
        items, sizes, heights = items[left], np.take(weights, left), np.take(tops, left)
    return sorted(merges, key=itemgetter(0))


def _components(merges: Sequence[Merge], count: int) -> list[list[int]]:
    """Return the items of each cluster that the merges make, with those that were joined early side by side."""
    groups, members = DisjointSets(count), {item: [item] for item in range(count)}
    for _, first, second in merges:
        large, small = groups.join(first, second)
        members[large] += members.pop(small)
    return list(members.values())


def _balanced(merges: list[Merge], count: int) -> list[Merge]:
    """Clusters that join at one height are all that far apart, so any order is right. This one is shallow."""
    groups = DisjointSets(count)
    balanced = []
    for _, tied in groupby(merges, key=lambda merge: round(merge[0], 12)):
        run = list(tied)
        sizes = {top: groups.sizes[top] for merge in run for top in map(groups.leader, merge[1:])}
        for _, first, second in run:
            groups.join(first, second)
        heaps: dict[int, list[tuple[int, int]]] = {}
        for item, size in sizes.items():
            heappush(heaps.setdefault(groups.leader(item), []), (size, item))
        for heap in heaps.values():
            while len(heap) > 1:
                (size, first), (more, second) = heappop(heap), heappop(heap)
                heappush(heap, (size + more, first))
                balanced.append((run[-1][0], first, second))
    return balanced


def _blocks(
    space: RuleSpace, index: PremiseIndex, rules: Sequence[Rule], progress: Progress
) -> list[list[int]]:
    """Return groups of at most BLOCK like premises. Each premise goes with the nearest cluster of a sample."""
    sample = rules[: min(2 * BLOCK, max(BLOCK, len(rules) // 20))]
    merges = agglomerate(space.matrix(sample), np.ones(len(sample)))
    (order,) = _components(merges, len(sample))
    seeds = _components(_below_size(merges, len(sample) * BLOCK / len(rules) / 4), len(sample))
    place = np.argsort(order)
    seeds.sort(key=lambda seed: place[seed[0]])

    best, labels = np.zeros(len(rules)), np.full(len(rules), len(seeds))
    for number, seed in enumerate(seeds):
        progress("Grouping like rules", number, len(seeds))
        likeness = np.zeros(len(rules))
        for item in seed:
            rows, distances = index.near(terms_of(sample[item]))
            np.add.at(likeness, rows, (1 - distances) / len(seed))
        labels[likeness > best] = number
        np.maximum(best, likeness, out=best)

    blocks: list[list[int]] = [[]]
    for _, group in groupby(np.lexsort((-best, labels)).tolist(), key=labels.tolist().__getitem__):
        items = list(group)
        if len(blocks[-1]) + len(items) <= BLOCK:
            blocks[-1] += items
        else:
            blocks += [items[start : start + BLOCK] for start in range(0, len(items), BLOCK)]
    return [sorted(block) for block in blocks if block]


def _below_size(merges: list[Merge], most: float) -> list[Merge]:
    """Return the merges from `agglomerate` that make a cluster of at most so many items."""
    sizes = [1] * (len(merges) + 1)
    small = []
    for merge in merges:
        _, kept, gone = merge
        sizes[kept] += sizes[gone]
        if sizes[kept] <= most:
            small.append(merge)
    return small


def _between(
    index: PremiseIndex, rules: Sequence[Rule], sizes: Floats, pieces: list[list[int]], progress: Progress
) -> Floats:
    """Return the mean distance between each two pieces, from a few members of either to all of the other."""
    labels: Rows = np.empty(len(rules), np.intp)
    for number, piece in enumerate(pieces):
        labels[piece] = number
    likeness = np.zeros((len(pieces), len(pieces)))
    for number, piece in enumerate(pieces):
        progress("Joining clusters", number, len(pieces))
        probes = piece[:: -(-len(piece) // _PROBES)]
        for item, share in zip(probes, sizes[probes] / sizes[probes].sum(), strict=True):
            rows, distances = index.near(terms_of(rules[item]))
            weighed = np.subtract(1, distances, distances) * sizes.take(rows)
            likeness[number] += share * np.bincount(labels.take(rows), weighed, len(pieces))
    likeness /= np.bincount(labels, sizes)
    return 1 - (likeness + likeness.T) / 2
