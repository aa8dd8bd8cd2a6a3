"""Signals of how a rule's conclusions compare with those of its neighbours."""

import numpy as np

from kbstore.findings.signals.layout import Floats
from kbstore.findings.signals.pairs import Pairs, steps
from kbstore.rules.postings import Numbers

_DOUBT = 0.05
"""Added to both sides of a vote, so that a few distant neighbours count for little."""


def conclusions(pairs: Pairs) -> dict[str, Numbers]:
    """Each signal's level for each rule."""
    tests, sizes, parted = pairs.tests, pairs.sizes, pairs.contradicted == 1
    # Siblings part on one condition alone, like next rows of a table or leaves of one branch.
    siblings = pairs.peers & parted & (pairs.shared == sizes - 1) & (pairs.their_sizes <= sizes)
    count, alike = siblings.sum(axis=0), (siblings & pairs.agreeing).sum(axis=0)
    sharing = pairs.requiring & pairs.peers[:, tests.owners]
    is_alone = ~(sharing & pairs.agreeing[:, tests.owners]).any(axis=0)
    is_needed = (pairs.contradicting & (pairs.opposed & parted)[:, tests.owners]).any(axis=0)
    ally, rival = (
        np.where(others, pairs.distances, 1).min(axis=0) for others in (pairs.agreeing, pairs.opposed)
    )
    return {
        # Its neighbours favour one other conclusion, or any but its own.
        "dissent": steps(pairs.conclusions.most(_odds_against(pairs))),
        "outnumbered": steps(10 * pairs.opposed.sum(axis=0) / (pairs.peers.sum(axis=0) + 1)),
        # No neighbour with one of its conditions concludes what it does.
        "exception": steps(tests.most(1.0 * sharing.sum(axis=0) * is_alone)) * pairs.exclusive,
        # Few of its siblings agree with it, or all do, where a split otherwise makes a difference.
        "island": steps(10 * (count - alike) / (count + 1)) * pairs.exclusive,
        "needless_split": (count > 0) * (alike == count),
        # Its nearest rival is nearer than its nearest ally.
        "nearest_rival": steps(5 + 20 * (ally - rival).clip(-0.25, 0.5)) * pairs.exclusive,
        # Few of its conditions are all that keeps some rival out.
        "idle": steps(8 * tests.by_rule(~is_needed) / np.maximum(1, sizes)),
    }


def _odds_against(pairs: Pairs) -> Floats:
    """The odds against each conclusion, in half bits, where nearer neighbours count for more."""
    said = pairs.conclusions
    votes = ((1 - pairs.distances) ** 3 * pairs.near)[:, said.owners] * (said.theirs >= 0)
    own = (votes * (said.theirs == said.own)).sum(axis=0)
    votes *= said.theirs != said.own
    favourite = np.max([(votes * (said.theirs == value)).sum(axis=0) for value in said.theirs], axis=0)
    # Neighbours that differ among themselves, like the rows of a price list, are no majority.
    against = favourite**2 / np.maximum(votes.sum(axis=0), 1e-12)
    odds: Floats = 2 * np.log2((against + _DOUBT) / (own + _DOUBT)) + 2
    return np.where((favourite > 0) & pairs.wants_one, odds, 0.0)
