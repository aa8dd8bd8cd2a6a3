"""A description says only what is true of a group of rules, and of how many."""

from dataclasses import dataclass
from typing import Any

_APART = 0.3
"""A condition sets a group apart if its share there exceeds that among the other rules by this much."""
_IN_A_LINE = 4


@dataclass(frozen=True)
class Trait:
    """A trait is a condition or a conclusion that some rules of a group have."""

    text: str
    """This is rule text. A rule has a condition if it tests for that, or for something narrower."""
    words: str
    """This says the same in plain words."""
    rules: int
    """So many rules of the group have it."""
    share: float
    """This is their share of the group."""
    elsewhere: float | None
    """This is its share among the other rules of the base, if there are any."""

    @property
    def lead(self) -> float:
        return 0 if self.elsewhere is None else self.share - self.elsewhere

    @property
    def sets_apart(self) -> bool:
        return self.lead >= _APART

    def __str__(self) -> str:
        return self.words if self.share == 1 else f"{self.words} ({percent(self.share)})"

    @property
    def shares(self) -> str:
        others = "" if self.elsewhere is None else f", {percent(self.elsewhere)} elsewhere"
        return f"{percent(self.share)} here{others}"


@dataclass(frozen=True)
class Description:
    """A description holds only what can be counted among the rules of a cluster.

    Where no one test of an attribute is in most rules, it gives up to eight values, or the range that holds
    the numbers, as in `age from 39 to 70`, or else only says `various age`. In JSON, its one line is the
    `summary`.
    """

    shared: tuple[Trait, ...]
    """At least half of the rules have each of these conditions. The most telling come first."""
    concludes: tuple[Trait, ...]
    """These are its six commonest conclusions."""

    @property
    def apart(self) -> tuple[Trait, ...]:
        """These shared conditions have a share at least 30 points higher than among the other rules."""
        return tuple(trait for trait in self.shared if trait.sets_apart)

    def sections(self) -> dict[str, tuple[Trait, ...]]:
        """Return the traits under plain headings, leaving out those that have none."""
        others = tuple(trait for trait in self.shared if not trait.sets_apart)
        shares = "Also shares" if self.apart else "Shares"
        parts = {"Set apart by": self.apart, "Concludes": self.concludes, shares: others}
        return {heading: traits for heading, traits in parts.items() if traits}

    def __str__(self) -> str:
        """Sum the group up in one line. What not all of its rules have is followed by its share."""
        premise = ", ".join(map(str, self.shared[:_IN_A_LINE])) or "little in common"
        usual = [str(trait) for trait in self.concludes[:2] if trait.share > 0.5]
        return f"{premise} → {', '.join(usual) or 'mixed conclusions'}"

    def to_json(self) -> dict[str, Any]:
        parts = {"shared": self.shared, "apart": self.apart, "concludes": self.concludes}
        return {"summary": str(self), **{name: list(map(vars, traits)) for name, traits in parts.items()}}


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "under 1%" if 0 < share < 0.01 else f"{share if share == 1 else min(share, 0.99):.0%}"
