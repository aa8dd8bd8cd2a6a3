"""Signals of how a rule's conditions compare with those of its neighbours."""

import numpy as np

from kbstore.findings.signals.layout import NEAREST, Floats
from kbstore.findings.signals.pairs import Pairs, half_bits, steps
from kbstore.findings.wording import NAMED
from kbstore.rules.postings import Numbers, ranges

_CONDITIONS = 24
"""A condition is paired with so many of those that follow it."""


def likeness(pairs: Pairs, lofs: Floats) -> dict[str, Numbers]:
    """Each signal's level for each rule."""
    tests, sizes = pairs.tests, np.maximum(1, pairs.sizes)
    ranked = np.sort(np.where(pairs.near, pairs.their_sizes, np.inf), axis=0)
    usual = np.where(pairs.near.any(axis=0), ranked[(pairs.near_count - 1) // 2, np.arange(pairs.count)], 0)
    return {
        # How far away its nearest rules are, and its local outlier factor.
        "distant": steps(20 * pairs.distances[:NAMED].mean(axis=0)),
        "outlying": np.minimum(10, steps(10 * (lofs - 1))),
        # It has fewer conditions than its neighbours, or lacks one that they have.
        "short": steps(4 * np.log2(np.maximum(usual, 0.5) / np.maximum(pairs.sizes, 0.5))),
        "omission": half_bits(1 + _omitted(pairs)),
        # Even the neighbour most like it lacks many of its conditions, or none has two of them together.
        "unshared": steps(sizes - (pairs.shared * pairs.near).max(axis=0)),
        "strangers": steps(8 * _apart(pairs)),
        "rare_attributes": steps(48.5 - 4 * tests.by_rule(pairs.layout.commonness[tests.own]) / sizes),
    }


def _omitted(pairs: Pairs) -> Floats:
    """For each attribute that the rule does not test, count the nearest peers in a row that do, less one."""
    tests, rules = pairs.layout.tests, np.arange(pairs.count)
    first = pairs.nearest[pairs.peers.argmax(axis=0), rules]
    owners, theirs = (
        rules.repeat(tests.sizes[first]),
        tests.uses[ranges(tests.starts[first], tests.sizes[first])],
    )
    lacking = tests.of(owners + pairs.rows.start, theirs) < 0
    owners, theirs = owners[lacking], theirs[lacking]
    peers = pairs.peers[:, owners]
    unbroken = np.logical_and.accumulate((tests.of(pairs.nearest[:, owners], theirs) >= 0) | ~peers, axis=0)
    runs = np.maximum(0, (unbroken & peers).sum(axis=0) - 1)
    return np.bincount(owners, runs, pairs.count).astype(np.float64)


def _apart(pairs: Pairs) -> Floats:
    """The share of the pairs of its conditions that no peer among its neighbours requires."""
    owners = pairs.tests.owners
    holders = (1 << np.arange(NEAREST)) @ (pairs.requiring & pairs.peers[:, owners])
    apart, paired = np.zeros(pairs.count), np.ones(pairs.count)
    for gap in range(1, min(_CONDITIONS + 1, pairs.sizes.max())):
        is_pair = owners[gap:] == owners[:-gap]
        apart += np.bincount(owners[gap:], is_pair & (holders[gap:] & holders[:-gap] == 0), pairs.count)
        paired += np.maximum(0, pairs.sizes - gap)
    return apart / paired
