"""A rule's relations say how the other rules stand to it."""

from dataclasses import dataclass

from kbstore.regions.overlaps.index import RuleIndex, Test
from kbstore.regions.overlaps.nests import Nest
from kbstore.rules import Rule


@dataclass(slots=True)
class Relations:
    """Bitsets of other rules that conclude one of this rule's attributes."""

    rule: Rule
    index: RuleIndex | Nest
    """It turns the bitsets into rules. It is a nest only if the rule is crowded, and no policy of it picks."""
    tests: list[Test]
    wider: int
    """They fire whenever it does."""
    narrower: int
    """It fires whenever they do."""
    nested: int
    """They are one of those two, and not both."""
    overlapping: int
    """Some case may fire both. In a crowded base only the wider and the narrower, and in a chain only a few."""
    agreeing: int
    """They conclude all that it does. This alone may hold the rule itself, and rules that do not overlap it."""
    rivals: dict[str, int]
    """The overlapping rules that conclude another value, for each attribute that should have one."""
    opponents: int
    """The rivals for any attribute."""
    crowded: set[str]
    """Those of its attributes that have too many overlaps to search."""
    ran_engine: bool = False
    """Set by a check that had to try a case, since then an edit to any rule may change its finding."""
