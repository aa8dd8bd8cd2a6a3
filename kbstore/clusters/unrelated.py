"""This module joins the top of the tree: parts with nothing in common, which average linkage may join in any order.

The order here is the one that reads best. Large parts leave the top one by one, largest first, and strays are
gathered by the attribute that they test.
"""

from collections import Counter, defaultdict
from heapq import heapify, heappop, heappush
from math import sqrt

from kbstore.clusters.branch import Branch
from kbstore.rules import RuleBase

APART = 1.0
"""This is the distance between rules that have nothing in common."""
_TOPIC = 3  # The fewest strays on one attribute that stay by themselves.


def join_unrelated(parts: list[Branch], base: RuleBase, most: int) -> tuple[list[Branch], set[Branch]]:
    """Return the forks over the parts, with the root last, and those of them that gather strays.

    No more than `most` parts leave one by one, which keeps the tree shallow.
    """
    forks: list[Branch] = []
    fewest = sqrt(len(base)) / 4  # The fewest rules that deserve a cluster of their own.
    topics = defaultdict(list)
    for part in parts:
        if part.size < fewest:
            topics[_topic(part, base)].append(part)
    gathered = [_evenly(topics[name], forks) for name in sorted(topics)]
    rest = [group for group in gathered if group.size < min(fewest, _TOPIC)]
    large = [part for part in parts if part.size >= fewest]
    large += [group for group in gathered if group.size >= min(fewest, _TOPIC)]
    rest = [_evenly(rest, forks)] if rest else []
    gathering = set(forks)

    large.sort(key=lambda part: -part.size)
    rest += large[most:]
    top = _evenly(rest, forks) if rest else large.pop()
    for part in reversed(large[:most]):
        forks.append(top := Branch.over([part, top], APART))
    return forks, gathering


def _topic(part: Branch, base: RuleBase) -> str:
    """Return the attribute that it tests most, and of those the one that the base does."""
    tested = Counter(test.attribute for key in part.members() for test in base.by_key[key].conditions)
    return max(tested, key=lambda name: (tested[name], base.usage.tested[name], name), default="")


def _evenly(parts: list[Branch], forks: list[Branch]) -> Branch:
    """Join the two smallest until one is left, and note the forks."""
    heap = [(part.size, number, part) for number, part in enumerate(parts)]
    heapify(heap)
    while len(heap) > 1:
        (_, number, first), (_, _, second) = heappop(heap), heappop(heap)
        forks.append(fork := Branch.over([first, second], APART))
        heappush(heap, (fork.size, number, fork))
    return heap[0][-1]
