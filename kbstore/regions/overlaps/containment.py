"""This module finds all the pairs of premises of which one lies inside the other, by a join over a whole base.

A premise is a path of numbered tests in a trie. Those that contain it are the paths that can be walked with the
tests that it implies, so the cost follows the length of a premise and not the size of the base.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np

from kbstore.inference.bitsets import slots_of
from kbstore.regions.overlaps.column import Column
from kbstore.regions.overlaps.index import RuleIndex, Test
from kbstore.regions.overlaps.spans import MISSING
from kbstore.rules.postings import Numbers, ranges

_RUN = 1024
"""So many premises walk together, which keeps the arrays small."""
_RULES_PER_TEST = 8
"""Where rules share their tests less than this, comparing the tests is no quicker than comparing the rules."""


class Lists:
    """Each of so many owners has a list of numbers below a limit, in rising order and without repeats."""

    def __init__(self, owners: Numbers, members: Numbers, size: int, limit: int) -> None:
        pairs = np.sort(owners * limit + members)
        self.owners, self.members = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], limit)
        self.sizes = np.bincount(self.owners, minlength=size)
        self.starts = self.sizes.cumsum() - self.sizes

    def of(self, owners: Numbers) -> tuple[Numbers, Numbers]:
        """Return the members of some lists, and before them the position of each one's owner among those given."""
        sizes = self.sizes[owners]
        return np.arange(len(owners)).repeat(sizes), self.members[ranges(self.starts[owners], sizes)]


def containment(index: RuleIndex, steps: int) -> tuple[Numbers, Numbers, Numbers] | None:
    """Number each rule's premise, and return those numbers with the inner and the outer premise of every pair.

    A premise counts as lying inside itself. The result is None if it would take more than so many steps.
    """
    if not 0 < index.variety * _RULES_PER_TEST <= len(index.base):
        return None
    tests, own = _numbered(index)
    edges, ends = _trie(own, len(tests))
    nodes, examples, premises = np.unique(ends, return_index=True, return_inverse=True)
    premise_at = np.full(len(edges) + 1, -1)
    premise_at[nodes] = np.arange(len(nodes))
    pairs = np.array(list(islice(_implications(tests), len(ends) + 1)), np.intp).reshape(-1, 2)
    implied = Lists(pairs[:, 0], pairs[:, 1], len(tests), len(tests))
    if len(pairs) > len(ends) or implied.sizes[own.members].sum() > steps:
        return None
    inner, outer = [], []
    for start in range(0, len(nodes), _RUN):
        rows, held = own.of(examples[start : start + _RUN])
        places, passed = implied.of(held)
        usable = Lists(rows[places], passed, min(_RUN, len(nodes) - start), len(tests))
        walkers, places, stops = np.arange(len(usable.sizes)), usable.starts, usable.starts + usable.sizes
        reached = np.zeros_like(walkers)
        while len(walkers):
            found = premise_at[reached]
            inner.append(walkers[found >= 0] + start)
            outer.append(found[found >= 0])
            left = stops[walkers] - places
            if (steps := steps - int(left.sum())) < 0:
                return None
            places = ranges(places, left)
            wanted = reached.repeat(left) * len(tests) + usable.members[places]
            nearest = edges.searchsorted(wanted)
            exists = edges.take(nearest, mode="clip") == wanted
            walkers, places, reached = walkers.repeat(left)[exists], places[exists] + 1, nearest[exists] + 1
    return premises, np.concatenate(inner), np.concatenate(outer)


def _numbered(index: RuleIndex) -> tuple[list[Test], Lists]:
    """Return the distinct tests, and the numbers of each rule's."""
    postings = index.base.postings
    numbers: dict[Test, int] = defaultdict(count().__next__)
    merged = postings.conditions.repeating
    plain = np.delete(np.arange(len(postings.rules)), merged)
    parts = postings.among(plain).conditions
    uses = np.array([numbers[index.test(condition)] for condition in parts.distinct], np.intp)[parts.uses]
    more = [(n, numbers[test]) for n in merged.tolist() for test in index.tests(postings.rules[n])]
    owners, members = np.hstack([[plain[parts.owners], uses], np.array(more, np.intp).reshape(-1, 2).T])
    return list(numbers), Lists(owners, members, len(postings.rules), len(numbers))


def _trie(own: Lists, tests: int) -> tuple[Numbers, Numbers]:
    """Return the sorted edges, each as its parent and its test, and the node at which each rule ends.

    The root is node 0, and edge n leads to node n + 1.
    """
    ends, rules = np.zeros_like(own.sizes), np.arange(len(own.sizes))
    levels, nodes = [np.empty(0, np.intp)], 1
    for depth in range(own.sizes.max()):
        rules = rules[own.sizes[rules] > depth]
        taken = ends[rules] * tests + own.members[own.starts[rules] + depth]
        edges, children = np.unique(taken, return_inverse=True)
        ends[rules] = nodes + children
        levels.append(edges)
        nodes += len(edges)
    return np.concatenate(levels), ends


def _implications(tests: Sequence[Test]) -> Iterator[tuple[int, int]]:
    """Pair the number of each test with those of the tests that hold wherever it does."""
    by_name = defaultdict(list)
    for number, (name, _, _) in enumerate(tests):
        by_name[name].append(number)
    for numbers in by_name.values():
        column = Column()
        column.extend((tests[number][2], [slot]) for slot, number in enumerate(numbers))
        for number in numbers:
            _, excludes, spans = tests[number]
            for other in map(numbers.__getitem__, slots_of(column.wider(spans)) if spans else ()):
                if excludes or not tests[other][1] or spans == MISSING:
                    yield number, other
