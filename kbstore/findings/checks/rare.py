"""The base is thin around the rule. That is no fault, and only a weak sign of one."""

from kbstore.findings.signals.signal import NOTHING, Account, Hint, Scene
from kbstore.findings.wording import NAMED, named

_PLAIN_LOF = 1.3


def distant(scene: Scene) -> Hint:
    """How far away its nearest rules are."""
    nearest = scene.neighbours[:NAMED]
    if not nearest:
        return NOTHING

    def account() -> Account | None:
        if scene.lof < _PLAIN_LOF:
            return None
        others = tuple(other for other, _ in scene.near[:NAMED])
        if not others:
            return Account("The base is thin here: no other rule has a condition in common with it.")
        noun = "rules" if others[1:] else "rule"
        message = f"The base is thin here: it is unusually far from its nearest {noun}, {named(others)}."
        return Account(message, others=others)

    return Hint(int(20 * sum([neighbour.distance for neighbour in nearest]) / len(nearest)), account)


def outlying(scene: Scene) -> Hint:
    """The local outlier factor."""
    return Hint(max(0, min(10, int(10 * (scene.lof - 1)))))
