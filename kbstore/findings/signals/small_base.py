"""Gathers the signs that the ranking weighs against what is usual in the base."""

from collections.abc import Collection
from typing import NamedTuple

from kbstore.findings.checks import dissent
from kbstore.findings.checks import general as generality
from kbstore.findings.checks import rare as rarity
from kbstore.findings.context.comparison import Survey
from kbstore.findings.reasons import Severity
from kbstore.findings.signals import rivalry
from kbstore.findings.signals.cooccurrence import Company
from kbstore.findings.signals.coverage import ground
from kbstore.findings.signals.likeness import likeness
from kbstore.findings.signals.pairs import Pairs
from kbstore.findings.signals.siblings import Siblings
from kbstore.findings.signals.signal import Hint, Scene


class Suspicion(NamedTuple):
    """One way in which a rule may have gone wrong."""

    severity: Severity
    ceiling: float
    """The most that it can weigh: an unusual rule is often right."""
    shown_from: float
    """The strength from which it becomes a reason. Below that, it only adds to the score."""
    told_by: set[str]
    """The signs that can put it into words."""


SUSPICIONS = {
    "dissent": Suspicion(Severity.WARNING, 0.9, 0.15, {"dissent", "exception", "analogy", "island"}),
    "general": Suspicion(Severity.WARNING, 0.9, 0.2, {"covers", "short", "omission"}),
    "rare": Suspicion(Severity.RARE, 0.6, 0.12, {"distant", "strangers"}),
}


class Habits:
    """The signs that only a small base is searched for."""

    def __init__(self, survey: Survey, scenes: Collection[Scene]) -> None:
        self._siblings = Siblings(survey)
        pairs = Pairs(survey, (scene.relations for scene in scenes))
        self._levels = ground(pairs) | likeness(pairs, survey.base)
        self._rows = {rule.key: row for row, rule in enumerate(pairs.rules)}

    def hints(self, scene: Scene) -> dict[str, Hint]:
        rule, company = scene.relations.rule, Company(scene)
        return {
            "exception": company.exception(),
            "omission": company.omission(),
            "strangers": company.strangers(),
            "analogy": self._siblings.analogy(rule),
            "island": self._siblings.island(rule),
            "needless_split": self._siblings.needless_split(rule),
            **{name: Hint(int(levels[self._rows[rule.key]])) for name, levels in self._levels.items()},
        }


def hints(scene: Scene, habits: Habits | None) -> dict[str, Hint]:
    local = {
        "disputed": rivalry.disputed(scene),
        "rivals": rivalry.rivals(scene),
        "dissent": dissent.dissent(scene),
        "covers": generality.covers(scene),
        "short": generality.short(scene),
        "distant": rarity.distant(scene),
        "outlying": rarity.outlying(scene),
    }
    return local | habits.hints(scene) if habits else local
