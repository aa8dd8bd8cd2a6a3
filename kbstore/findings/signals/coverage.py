"""Signals of how the cases that fire a rule lie among those that fire the others."""

import numpy as np

from kbstore.findings.signals.pairs import Flags, Floats, Levels, Pairs, half_bits, steps


def coverage(pairs: Pairs) -> dict[str, Levels]:
    """Each signal's level for each row."""
    taken = pairs.chance * pairs.overlapping  # The share of the column's cases that the row's rule takes.
    from_rivals, from_allies = taken * pairs.opposed, taken * pairs.agreeing
    contested = np.sqrt(from_rivals * from_rivals.T)
    weights = np.sqrt(pairs.supports)
    borders = pairs.chance * (pairs.contradicted == 1)

    def reach(others: Flags) -> Floats:
        share: Floats = ((pairs.overlapping & others).sum(axis=1) + 0.5) / (others.sum(axis=1) + 1)
        return share

    def border(others: Flags) -> Floats:
        length: Floats = (borders * others).sum(axis=1) + 0.2
        return length

    return {
        # It takes much of one rival's cases, or loses much of its own to one.
        "encroaching": steps(10 * from_rivals.max(axis=1)),
        "invaded": steps(10 * from_rivals.max(axis=0)),
        # It takes more of its rivals' records than its own support would explain.
        "outweighed": half_bits(1 + 8 * (from_rivals * weights).sum(axis=1) / weights),
        # Its rivals would have little trouble but for it.
        "to_blame": half_bits(1 + 16 * (contested**2 / (contested.sum(axis=0) + 0.05)).sum(axis=1)),
        # It takes much of an ally's cases, or more of an ally's records than it has itself.
        "crowding": steps(10 * from_allies.max(axis=1)),
        "undersupported": half_bits(1 + 8 * (from_allies * pairs.supports).max(axis=1) / pairs.supports),
        # Conditions are there to keep rivals out, so a sound rule overlaps its allies and borders on its rivals.
        "among_rivals": half_bits((4 * reach(pairs.opposed) / reach(pairs.agreeing)) ** 2) * pairs.exclusive,
        "fenced_from_allies": half_bits(4 * border(pairs.agreeing) / border(pairs.opposed)) * pairs.exclusive,
    }
