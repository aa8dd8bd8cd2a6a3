"""Overlap with rules that conclude otherwise. The conflict check gives the example; this weighs it."""

from math import log2

from kbstore.findings.signals.signal import NOTHING, Hint, Scene


def disputed(scene: Scene) -> Hint:
    """It has several rivals, or one not more likely to blame. At level 2 it lies inside one, or one inside it."""
    relations = scene.relations
    if not relations.opponents:
        return Hint(int(bool(relations.crowded and relations.rivals)))
    if relations.opponents.bit_count() == 1 and scene.survey.is_bystander(relations):
        return NOTHING
    return Hint(1 + bool(relations.opponents & (relations.wider ^ relations.narrower)))


def rivals(scene: Scene) -> Hint:
    """How many rivals it has."""
    relations = scene.relations
    if relations.crowded or not relations.opponents:
        return NOTHING
    return Hint(1 + int(2 * log2(relations.opponents.bit_count())))
