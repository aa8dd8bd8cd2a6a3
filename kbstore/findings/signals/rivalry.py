"""Signals of overlap with rules that conclude otherwise. The finding `conflict` gives the example."""

from math import log2

from kbstore.findings.context.views import RuleContext
from kbstore.findings.signals.signal import NOTHING, Signal


def disputed(context: RuleContext) -> Signal:
    """It has several rivals, or one not more likely to blame. At level 2 it lies inside one, or one inside it."""
    relations = context.relations
    if not relations.opponents:
        return Signal(int(bool(relations.crowded and relations.rivals)))
    if relations.opponents.bit_count() == 1 and context.comparison.is_bystander(relations):
        return NOTHING
    return Signal(1 + bool(relations.opponents & (relations.wider ^ relations.narrower)))


def rivals(context: RuleContext) -> Signal:
    """How many rivals it has."""
    relations = context.relations
    if relations.crowded or not relations.opponents:
        return NOTHING
    return Signal(1 + int(2 * log2(relations.opponents.bit_count())))
