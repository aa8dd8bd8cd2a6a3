"""Signals of overlap with the other rules, near or far. The finding `conflict` gives the example."""

from collections.abc import Sequence

import numpy as np

from kbstore.findings.context.views import RuleContext
from kbstore.findings.signals.pairs import Pairs, half_bits, steps
from kbstore.rules.postings import Numbers

Rivalry = tuple[int, int, int, int, int, int]
"""How disputed a rule is, and how many rivals, close rivals, allies, covered allies and covered rivals it has."""


def rivalry_of(context: RuleContext) -> Rivalry:
    """It is disputed by several rivals, or one not more likely to blame: 2 if it lies inside one, or one in it."""
    relations = context.relations
    opponents, narrower = relations.opponents, relations.narrower
    covered = (
        ((narrower & relations.agreeing).bit_count(), (narrower & opponents).bit_count())
        if narrower
        else (0, 0)
    )
    is_nested = bool(opponents & relations.nested)
    if relations.crowded:  # Only the nested rules are known.
        return bool(relations.rivals) + is_nested, 0, 0, 0, *covered
    rivals, sharing = opponents.bit_count(), 0
    for test in relations.tests if rivals else ():
        sharing |= context.index.requiring(test)
    is_disputed = rivals > 1 or (rivals == 1 and not context.comparison.is_bystander(relations))
    allies = (relations.overlapping & relations.agreeing).bit_count()
    return is_disputed * (1 + is_nested), rivals, (opponents & sharing).bit_count(), allies, *covered


def rivalry(pairs: Pairs, rivalries: Sequence[Rivalry]) -> dict[str, Numbers]:
    """Each signal's level for each rule."""
    disputed, rivals, close, allies, covered_allies, covered_rivals = np.array(rivalries, np.intp).T
    return {
        "disputed": disputed,
        # It overlaps rivals that share one of its conditions, or allies, or rules of any kind.
        "rivals": half_bits(1 + close),
        "allies": half_bits(1 + allies),
        "reach": steps(4 * np.log2(1 + rivals + allies)),
        # Conditions are there to keep rivals out, so a sound rule overlaps its allies more.
        "among_rivals": half_bits((4 * (rivals + 0.5) / (allies + 0.5)) ** 2) * pairs.exclusive,
        # Other rules are special cases of it.
        "covers_allies": half_bits(1 + covered_allies),
        "covers_rivals": half_bits(1 + covered_rivals),
    }
