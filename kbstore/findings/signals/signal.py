"""A signal is one measurement of how unusual a rule is."""

from collections.abc import Callable
from typing import NamedTuple

from kbstore.rules import Rule


class Explanation(NamedTuple):
    """The sentence that tells an expert what a signal saw, with the attributes and rules that it names."""

    message: str
    attributes: tuple[str, ...] = ()
    others: tuple[Rule, ...] = ()


class Signal(NamedTuple):
    level: int
    """How marked it is, in coarse steps from 0. What a level is worth depends on the base."""
    explain: Callable[[], Explanation | None] = lambda: None
    """Gives None unless the signal is plain enough to show to an expert."""


NOTHING = Signal(0)
