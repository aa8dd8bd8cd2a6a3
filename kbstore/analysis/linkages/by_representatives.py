"""Two clusters are as far apart as their representatives, which are made anew after each merge."""

import numpy as np

from kbstore.analysis.linkages.greedy import merge_nearest
from kbstore.analysis.linkages.merges import Leaves
from kbstore.analysis.measures import MEASURES, Floats
from kbstore.clusters.representatives import representative
from kbstore.errors import InputError, LimitError
from kbstore.rules import Rule

LIMIT = 2_000
"""Linkage by representatives takes at most this many rules, as its time grows with their square."""


def representatives(leaves: Leaves) -> Floats:
    """This is the distance between their representatives, which are made anew after each merge.

    The clustering study calls it centroid linkage. It takes at most 2,000 rules.
    """
    base, settings = leaves.base, leaves.settings
    if base is None or len(leaves.rules) != len(leaves.distances):
        raise InputError("linkage by representatives needs the rules as well as their distances")
    if len(leaves.rules) > LIMIT:
        raise LimitError(f"linkage by representatives takes at most {LIMIT:,} rules; average takes more")
    metric = MEASURES[settings.measure](base, settings)
    members = {row: [rule] for row, rule in enumerate(leaves.rules)}
    standing = dict(enumerate(leaves.rules))

    def update(matrix: Floats, sizes: Floats, first: int, second: int) -> Floats:
        members[first] += members.pop(second)
        del standing[second]
        premise = representative(members[first], base, settings.representative, settings.threshold)
        standing[first] = Rule("", premise, ())
        merged = np.zeros(len(matrix))
        merged[list(standing)] = metric([standing[first]], list(standing.values()))[0]
        return merged

    return merge_nearest(leaves.distances, update)
