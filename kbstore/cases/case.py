"""A case is some facts, and the answers that are expected for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from kbstore.inference.facts import Values
from kbstore.rules import printable, quote
from kbstore.rules.values import jsonable

TEST, RECORD = KINDS = "test", "record"
NO_DECISION = "(none)"
"""This stands in place of an expected answer where the rules should give none."""


@dataclass(frozen=True, slots=True)
class Case:
    """A test is exact, and gates edits. A record is evidence, which may be noisy."""

    facts: Mapping[str, Any]
    """Each known attribute has its value, or a tuple if it has several."""
    expected: Mapping[str, Values] = field(default_factory=dict)
    """Each checked attribute has its right values. No values at all mean that it should stay undecided."""
    name: str = ""
    """This is what its author calls it, if anything."""
    now: datetime | None = None
    """Expressions read this clock. A stored case always has one, so that its answer does not drift."""
    file: str | None = None
    """It was read from this file."""
    line: int | None = None
    """It stood on this line of the file."""
    kind: str = TEST
    """This is `test` or `record`."""
    number: int = 0
    """This is 0 until the case is stored. A number is never used again."""
    author: str = ""
    """This is who stored it."""
    added: datetime | None = None
    """This is when it was stored."""
    changed_by: str | None = None
    """This is who last changed its expected answers."""
    changed: datetime | None = None
    """This is when the expected answers were last changed, if ever."""

    @property
    def place(self) -> str:
        """This is the file and line that the case came from, as far as they are known."""
        return ", ".join(printable(part) for part in (self.file, self.line and f"line {self.line}") if part)

    @property
    def label(self) -> str:
        """This is what a message calls the case."""
        known_as = f"{self.kind} {self.number}" if self.number else self.place or self.kind
        return f"{known_as} ({printable(self.name)})" if self.name else known_as

    @property
    def facts_text(self) -> str:
        return _stated(self.facts) or "no facts"

    @property
    def expected_text(self) -> str:
        return _stated(self.expected)

    def to_json(self) -> dict[str, Any]:
        whole: dict[str, Any] = jsonable({name: getattr(self, name) for name in self.__slots__})
        return whole


def spelt(values: Any) -> str:
    """Write one value, several or none for a person to read."""
    return "; ".join(map(quote, as_values(values))) or NO_DECISION


def as_values(fact: Any) -> Values:
    return fact if isinstance(fact, tuple) else (fact,)


def as_fact(values: Values) -> Any:
    return values[0] if len(values) == 1 else values


def _stated(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{quote(name)} = {spelt(value)}" for name, value in values.items())
