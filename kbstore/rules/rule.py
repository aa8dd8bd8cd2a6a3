"""A rule: an immutable value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from kbstore.rules.conditions import Condition
from kbstore.rules.frozen import quickly_built
from kbstore.rules.labels import Label, labels
from kbstore.rules.values import Value, canonical, parse_figure, quote, quoted


@quickly_built
@dataclass(frozen=True, slots=True)
class Conclusion:
    """A conclusion gives an attribute a value."""

    attribute: str
    """This is the attribute's name."""
    value: Value
    """This is the value, or the expression that computes it."""
    support: float | None = None
    """Set only where it differs from the rule's, as in RSES's `d={a[1],b[3]}`."""
    _signature: str = field(default="", init=False, compare=False, repr=False)

    @property
    def signature(self) -> str:
        if not self._signature:
            object.__setattr__(
                self, "_signature", f"{quote(self.attribute)} = {quote(canonical(self.value))}"
            )
        return self._signature

    def __str__(self) -> str:
        support = "" if self.support is None else f" [{canonical(self.support)}]"
        return f"{quote(self.attribute)} = {quote(self.value)}{support}"


@quickly_built
@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """Conditions joined by AND, and what follows from them.

    Conditions keep the order in which they were written, and equality ignores it. Inside a `RuleBase` there
    is one condition for each attribute, unless the attribute is concluded or many-valued, or the tests on it
    contradict each other.
    """

    key: str
    """This names the rule within its base. It is empty until a base gives it one."""
    conditions: tuple[Condition, ...]
    """All of these must hold for the rule to fire. Each has an `attribute` and a `text`."""
    conclusions: tuple[Conclusion, ...]
    """These follow when it fires."""
    support: float | None = None
    """This says how much evidence the rule has. The policy `vote` counts it."""
    confidence: float | None = None
    """This is the share of its cases in which the rule was right, as its source states it."""
    priority: float | None = None
    """Under the policy `priority`, the highest wins."""
    note: str = ""
    """This is free text for the people who keep the rule."""
    figures: tuple[tuple[str, float], ...] = ()
    """The source's other figures, such as lift, by name. They may be infinite."""
    line: int | None = None
    """The line or row of the file that it was read from. It is no part of the value."""
    owner: str = ""
    """This is who answers for the rule."""
    source: str = ""
    """This is where the rule comes from, such as a paragraph of a policy."""
    tags: tuple[str, ...] = ()
    """These are free words by which to find it."""

    @property
    def labels(self) -> tuple[Label, ...]:
        """The owner, the source and each tag, of those that it has."""
        return labels(self.owner, self.source, self.tags) if self.owner or self.source or self.tags else ()

    @property
    def parts(self) -> tuple[Condition | Conclusion, ...]:
        """Its conditions and then its conclusions."""
        return *self.conditions, *self.conclusions

    @property
    def content(self) -> tuple[object, ...]:
        """Everything but the key."""
        logic = frozenset(self.conditions), frozenset(self.conclusions)
        figures = self.support, self.confidence, self.priority, frozenset(self.figures)
        return *logic, *figures, self.note, self.owner, self.source, frozenset(self.tags)

    def is_written_as(self, other: "Rule") -> bool:
        """Whether it equals another, and repeats the same members of its lists, which an edit may mend."""
        own, theirs = ({(c.attribute, c.repeats) for c in r.conditions if c.repeats} for r in (self, other))
        return self == other and own == theirs

    @property
    def premise_signature(self) -> str:
        return " AND ".join(sorted([condition.signature for condition in self.conditions]))

    @property
    def signature(self) -> str:
        """Conditions and conclusions in one canonical spelling: what ties are broken by."""
        return (
            f"{self.premise_signature} THEN {' AND '.join(sorted([c.signature for c in self.conclusions]))}"
        )

    @property
    def digest(self) -> str:
        """A short name for the content, which is the same in every process and release."""
        weights = [f"{c.signature} {canonical(c.support)}" for c in self.conclusions if c.support is not None]
        parts = [self.signature, *sorted(weights), *sorted(self._extras(sorted(self.tags)))]
        return blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()

    @property
    def premise_text(self) -> str:
        return " AND ".join([condition.text for condition in self.conditions]) or "TRUE"

    @property
    def conclusion_text(self) -> str:
        return " AND ".join(map(str, self.conclusions))

    @property
    def text(self) -> str:
        """Rule text without the key."""
        extras = self._extras(self.tags)
        tail = f" WITH {', '.join(extras)}" if extras else ""
        return f"IF {self.premise_text} THEN {self.conclusion_text}{tail}"

    def _extras(self, tags: Sequence[str]) -> list[str]:
        is_bare = self.support is self.confidence is self.priority is None
        if is_bare and not (self.figures or self.owner or self.source or tags or self.note):
            return []
        own = [("support", self.support), ("confidence", self.confidence), ("priority", self.priority)]
        extras = [f"{quote(name)} = {canonical(n)}" for name, n in (*own, *self.figures) if n is not None]
        for name, text in ("owner", self.owner), ("source", self.source):
            if text:  # A bare number would be read as a figure.
                extras.append(f"{name} = {quote(text) if parse_figure(text) is None else quoted(text)}")
        if tags:
            extras.append(f"tags = ({', '.join(map(quote, tags))})")
        return [*extras, f"note = {quote(self.note)}"] if self.note else extras

    def reworked(
        self,
        key: str,
        conditions: tuple[Condition, ...],
        conclusions: tuple[Conclusion, ...],
        line: int | None,
    ) -> "Rule":
        """Another rule with the same WITH parts. It is several times quicker than `dataclasses.replace`."""
        extras = self.support, self.confidence, self.priority, self.note, self.figures
        return Rule(key, conditions, conclusions, *extras, line, self.owner, self.source, self.tags)

    def weight_of(self, conclusion: Conclusion) -> float:
        """What a conclusion counts for in a vote."""
        return next(support for support in (conclusion.support, self.support, 1) if support is not None)

    def __str__(self) -> str:
        return f"{quote(self.key)}: {self.text}" if self.key else self.text

    def __repr__(self) -> str:
        return f"<Rule {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self.key == other.key and self.content == other.content

    def __hash__(self) -> int:
        return hash((self.key, self.content))
