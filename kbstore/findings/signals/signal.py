"""What the signs that compare a rule with others take and give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from kbstore.findings.context.comparison import Relations, Survey
from kbstore.rules import Rule
from kbstore.similarity.neighbour import Neighbour


@dataclass(slots=True)
class Scene:
    """One rule among the others."""

    survey: Survey
    relations: Relations
    neighbours: tuple[Neighbour, ...]
    near: list[tuple[Rule, float]]
    """The neighbours that have something in common with it, and their distances."""
    lof: float


class Account(NamedTuple):
    """A hint in words."""

    message: str
    attributes: tuple[str, ...] = ()
    others: tuple[Rule, ...] = ()


class Hint(NamedTuple):
    level: int
    """How marked the sign is, in coarse steps from 0. What a level is worth depends on the base."""
    account: Callable[[], Account | None] = lambda: None
    """Gives None unless the sign is plain enough to show to an expert."""


NOTHING = Hint(0)
