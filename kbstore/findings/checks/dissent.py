"""A conclusion that the rule's near neighbours do not share."""

from collections import defaultdict
from functools import partial
from math import log2

from kbstore.findings.signals.signal import NOTHING, Account, Hint, Scene
from kbstore.findings.wording import NAMED, concluded, shown
from kbstore.rules import Rule, Value

_DOUBT = 0.05
"""Added to both sides, so that a few distant neighbours count for little."""


def dissent(scene: Scene) -> Hint:
    """The odds against its conclusion, where nearer neighbours count for more."""
    best = NOTHING
    conclusions = scene.relations.rule.conclusions
    for name in scene.relations.rivals:
        votes: dict[Value, float] = defaultdict(float)
        for other, distance in scene.near:
            for conclusion in other.conclusions:
                if conclusion.attribute == name:
                    votes[conclusion.value] += (1 - distance) ** 3
        own = sum([votes.pop(c.value, 0) for c in conclusions if c.attribute == name])
        if votes:
            favourite = max(sorted(votes), key=votes.__getitem__)
            # Neighbours that differ among themselves, like the rows of a price list, are no majority.
            against = votes[favourite] ** 2 / sum(votes.values())
            level = int(2 * log2((against + _DOUBT) / (own + _DOUBT)) + 2)
            if level > best.level:
                best = Hint(level, partial(_account, scene, name, favourite))
    return best


def _account(scene: Scene, name: str, favourite: Value) -> Account | None:
    def agrees(rule: Rule) -> bool:
        return any(c.attribute == name and c.value == favourite for c in rule.conclusions)

    others = [other for other, _ in scene.near if agrees(other)]
    if len(others) < NAMED or len(others) < 0.7 * len(scene.near):
        return None
    count = "All" if len(others) == len(scene.near) else len(others)
    message = (
        f"{count} of its {len(scene.near)} nearest rules conclude {shown(name)} = {shown(favourite)};"
        f" this one concludes {concluded(scene.relations.rule, name)}."
    )
    return Account(message, (name,), tuple(others[:NAMED]))
