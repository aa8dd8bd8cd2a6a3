"""What is known about an attribute, beyond the rules that use it.

`VALUES ([10..inf), (-inf..10))` lists ranges, in the order in which `preference` and `output-order` rank them. A base
that takes an input `FROM` a path ignores all other facts, those on concluded attributes too, and converts no types.
Nothing waits for a `REQUIRED` fact by way of a concluded attribute that the case itself gives.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf

from kbstore.caching import cached_property
from kbstore.errors import InputError
from kbstore.rules.intervals import Interval
from kbstore.rules.kinds import Kind
from kbstore.rules.values import Value, check_text, quote


class Policy(StrEnum):
    """What happens when several rules conclude the same attribute."""

    CONFLICT = "conflict"
    """The rules must agree. This is the default, and DMN's ANY."""
    UNIQUE = "unique"
    """Only one rule may fire, even if they agree."""
    FIRST = "first"
    """The earliest rule in the base wins."""
    PRIORITY = "priority"
    """The rule with the highest priority wins."""
    PREFERENCE = "preference"
    """The earliest of the declared values wins. This is DMN's PRIORITY."""
    VOTE = "vote"
    """The value with the most support wins."""
    COLLECT = "collect"
    """All values stand."""
    RULE_ORDER = "rule-order"
    """All values stand, in the order of the rules."""
    OUTPUT_ORDER = "output-order"
    """All values stand, in the order in which they are declared."""
    SUM = "sum"
    """The values are added up."""
    MIN = "min"
    """The least value is the answer."""
    MAX = "max"
    """The greatest value is the answer."""
    COUNT = "count"
    """The values are counted."""

    @cached_property
    def picks(self) -> bool:
        """One of the concluded values wins."""
        return self in (Policy.FIRST, Policy.PRIORITY, Policy.PREFERENCE, Policy.VOTE)

    @cached_property
    def collects(self) -> bool:
        """All concluded values stand."""
        return self in (Policy.COLLECT, Policy.RULE_ORDER, Policy.OUTPUT_ORDER)

    @cached_property
    def aggregates(self) -> bool:
        """The concluded values become one number."""
        return self in (Policy.SUM, Policy.MIN, Policy.MAX, Policy.COUNT)


@dataclass(frozen=True, slots=True)
class Attribute:
    """An attribute is something that rules test or conclude, with all that is declared about it."""

    name: str
    """Rules and facts know it by this name."""
    kind: Kind = Kind.SYMBOLIC
    """This is the kind of its values."""
    inferred: bool = False
    """The kind was not declared, and follows from the values."""
    values: tuple[Value, ...] = ()
    """These are its declared values, in their order."""
    range: Interval | None = None
    """This is the declared range of its values."""
    question: str = ""
    """A session asks for it in these words."""
    many: bool = False
    """A case may give several values at once."""
    policy: Policy = Policy.CONFLICT
    """This says what happens when several rules conclude it."""
    default: Value | None = None
    """It has this value when no rule gives one."""
    group: str = ""
    """Outputs of one decision table share a group and a policy, so that a row's outputs stay together."""
    required: bool = False
    """Without this fact there is no decision that could depend on it."""
    exact: bool = False
    """Its facts match as in DMN: just as they are written, and only within its declared values or range."""
    path: str = ""
    """A nested case holds its fact at this dotted path."""
    bands: tuple[Interval, ...] = ()
    """These are its declared values, in their order, if some of them are ranges."""

    @property
    def is_declared(self) -> bool:
        """Whether it says anything that the rules do not."""
        return self != Attribute(self.name, self.kind, inferred=True)

    @property
    def settles(self) -> bool:
        """Whether its value is known only once every rule that concludes it has had its turn."""
        return self.policy.picks or self.policy.aggregates or self.default is not None

    @property
    def range_text(self) -> str:
        """The declared range as rule text, or nothing if there is none."""
        return self.range.text(self.kind.spell_place) if self.range else self.values_text * bool(self.bands)

    def ranged(self, span: Interval, kind: Kind | None) -> "Attribute":
        """Declare a range, whose ends are literals of a kind. Any but numbers declare that kind too."""
        if kind is None or kind is (Kind.NUMERIC if self.inferred else self.kind.undeclared):
            return replace(self, range=span)
        if not self.inferred:
            text = span.text(kind.spell_place)
            raise InputError(f"{quote(self.name)} is {self.kind}, so it cannot have a range such as {text}")
        return replace(self, range=span, kind=kind, inferred=False)

    def check_ends(self, span: Interval) -> None:
        """Refuse a range that has an end which is not of this attribute's kind, or that holds no value."""
        if self.kind.is_discrete:
            for end in span[:2]:
                if abs(end) != inf:
                    self.typed(self.kind.undeclared.value_at(end))
        if self.kind.is_empty(span):
            raise InputError(f"the range {span.text(self.kind.spell_place)} of {quote(self.name)} is empty")

    @property
    def values_text(self) -> str:
        """The declared values as rule text, without the brackets."""
        spell = self.kind.spell_place
        bands = (spell(band.low) if band.is_point else band.text(spell) for band in self.bands)
        return ", ".join([*map(quote, self.values), *bands])

    def band_of(self, value: Value) -> int:
        """Find the first of the bands that holds a value. For any other, give their number."""
        at = self.kind.place(value)
        holding = (number for number, band in enumerate(self.bands) if at is not None and band.holds(at))
        return next(holding, len(self.bands))

    def admits(self, value: Value) -> bool:
        """Say whether a value is within all that is declared."""
        if self.range and self.kind.place(value) is None:
            return False
        return not self.is_outside_range(value) and (not self.values or value in self.values)

    def is_outside_range(self, value: Value) -> bool:
        """Say whether a value lies outside the declared range or bands, if there are any."""
        if self.bands and self.band_of(value) == len(self.bands):
            return True
        return bool(self.range and (at := self.kind.place(value)) is not None and not self.range.holds(at))

    def typed(self, value: Value) -> Value:
        """Turn a rule's value into one of this attribute's kind."""
        return self.kind.parse(check_text(value) if isinstance(value, str) else value, self.name)
