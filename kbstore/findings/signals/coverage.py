"""Signals of how the cases that fire a rule lie among those that fire its neighbours."""

import numpy as np

from kbstore.findings.signals.pairs import Pairs, half_bits, steps
from kbstore.rules.postings import Numbers


def coverage(pairs: Pairs) -> dict[str, Numbers]:
    """Each signal's level for each rule."""
    taken = pairs.chance * pairs.overlapping  # The share of the neighbour's cases that the rule takes.
    lost = pairs.their_chance * pairs.overlapping * pairs.opposed
    from_rivals, from_allies = taken * pairs.opposed, taken * pairs.agreeing
    supports = pairs.their_supports / pairs.supports
    borders = pairs.chance * (pairs.contradicted == 1)
    with_allies, with_rivals = (
        (borders * others).sum(axis=0) + 0.2 for others in (pairs.agreeing, pairs.opposed)
    )
    denser = np.log2(supports) + pairs.layout.breadths[pairs.rows] - pairs.layout.breadths[pairs.nearest]
    return {
        # It loses much of its cases to one rival.
        "invaded": steps(10 * lost.max(axis=0)),
        # It takes more of its rivals' records than its own support would explain.
        "outweighed": half_bits(1 + 8 * (from_rivals * np.sqrt(supports)).sum(axis=0)),
        # It and its rivals take much from each other.
        "to_blame": half_bits(1 + 16 * np.sqrt(from_rivals * lost).sum(axis=0)),
        # It takes much of an ally's cases, or more of an ally's records than it has itself.
        "crowding": steps(10 * from_allies.max(axis=0)),
        "undersupported": half_bits(1 + 8 * (from_allies * supports).max(axis=0)),
        # Conditions are there to keep rivals out, so a sound rule borders on its rivals.
        "fenced_from_allies": half_bits(4 * with_allies / with_rivals) * pairs.exclusive,
        # For the cases that it spans, it has less support than its neighbours.
        "thin": steps(8 + 2 * (denser * pairs.near).sum(axis=0) / pairs.near_count),
    }
