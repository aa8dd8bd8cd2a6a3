"""What analysis says about one rule: the values that are stored, and shown in the queue."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from kbstore.rules import Value
from kbstore.rules.frozen import quickly_built
from kbstore.rules.values import jsonable
from kbstore.similarity.neighbour import Neighbour

_PLAIN = frozenset({str, int, float})


class Severity(StrEnum):
    """A severity says how grave a reason is. Each equals its name in lower case."""

    INFO = "info"
    """It is worth knowing, and no fault."""
    RARE = "rare"
    """The base is thin here."""
    WARNING = "warning"
    """The rule is probably wrong."""
    ERROR = "error"
    """The rule is wrong by logic alone."""

    @property
    def level(self) -> int:
        return list(Severity).index(self)


@dataclass(frozen=True, slots=True)
class Fix:
    """A fix is new text for a rule, its removal, or a declaration.

    It is offered only if, on a copy of the base, it opens no finding and leaves its rule in no conflict. In a base of
    over 150 rules that trial checks only the logic of the rules that can fire with this one, and if those are over
    300, no fix is offered.
    """

    description: str
    """This says what the fix does."""
    replacement: str | None = None
    """This is the rule's new text."""
    remove: bool = False
    """If this is true, the rule is removed."""
    declaration: str | None = None
    """This is the text of an attribute's new declaration."""


@quickly_built
@dataclass(frozen=True, slots=True)
class Reason:
    """One thing that a finding says about one rule. Its `kind` is the finding's name."""

    kind: str
    """This is the name of the finding."""
    message: str
    """This says what was found, in whole sentences."""
    severity: Severity
    """This says how grave it is."""
    strength: float
    """How much this evidence weighs, from 0 to 1."""
    attributes: tuple[str, ...] = ()
    """The attributes to mark in the rule."""
    others: tuple[str, ...] = ()
    """The keys of the other rules that it names."""
    example: Mapping[str, Value | list[Value]] | None = None
    """Facts that show it. A date among them becomes ISO text, as it is stored."""
    fix: Fix | None = None
    """This is the evident repair, if there is one."""

    def __post_init__(self) -> None:
        if self.example and not _PLAIN.issuperset(map(type, self.example.values())):
            object.__setattr__(self, "example", jsonable(self.example))


@dataclass(frozen=True, slots=True)
class Assessment:
    """A rule's score, reasons and neighbours. The rule is in the queue if a reason is more than `info`."""

    key: str
    score: float
    """From 0 to 1; higher is more suspicious."""
    tiebreak: str
    """Orders equal scores by the rule's content: a short hexadecimal digest."""
    reasons: tuple[Reason, ...] = ()
    neighbours: tuple[Neighbour, ...] = ()
    lof: float = 1.0
    evidence: Mapping[str, Any] = field(default_factory=dict)
    """Bounded JSON from which another process can go on after an edit, without analysing anew."""
