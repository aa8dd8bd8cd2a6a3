"""A rule much more general than its neighbours, as if conditions had been lost."""

from math import log2
from statistics import median_low

from kbstore.findings.signals.signal import NOTHING, Account, Hint, Scene
from kbstore.findings.wording import NAMED, named


def covers(scene: Scene) -> Hint:
    """Other rules are special cases of it."""
    relations = scene.relations
    inside = relations.narrower ^ (relations.narrower & relations.wider)
    if not inside:
        return NOTHING
    count = inside.bit_count()

    def account() -> Account | None:
        others = scene.survey.index.rules(inside, NAMED)
        message = (
            f"It is more general than the rules around it: it covers every case of {named(others, count)}."
        )
        # A single rival is named by the conflict check.
        return (
            Account(message, others=tuple(others)) if count > 1 or not inside & relations.opponents else None
        )

    return Hint(min(count.bit_length(), 4), account)


def short(scene: Scene) -> Hint:
    """It has fewer conditions than its neighbours."""
    own = len(scene.relations.rule.conditions)
    usual = median_low([len(other.conditions) for other, _ in scene.near] or [0])
    if usual <= own:
        return NOTHING

    def account() -> Account | None:
        message = f"It has {own} condition{'s' * (own != 1)}, where its nearest rules have about {usual}."
        others = tuple(other for other, _ in scene.near[:NAMED])
        return Account(message, others=others) if 3 * own <= 2 * usual else None

    return Hint(int(4 * log2(usual / max(own, 0.5))), account)
