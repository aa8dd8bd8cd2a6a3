"""A comparison lists the regions that change, and what could not be proved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kbstore.rules import quote
from kbstore.rules.values import jsonable


@dataclass(frozen=True)
class Change:
    """One attribute is decided differently throughout one region. No two regions of an attribute overlap."""

    attribute: str
    conditions: tuple[str, ...]
    """All of these hold in the region. They are in words."""
    example: dict[str, Any]
    """Both engines have answered these facts. Each was given those that its base knows."""
    before: Any
    """The example had this value, this tuple of collected values, or None."""
    after: Any
    before_status: str
    after_status: str
    before_rules: tuple[str, ...]
    """These rules decided the example in the old base, or are changed rules that it fired on the way."""
    after_rules: tuple[str, ...]
    summary: str
    """This says in words what the attribute was and is now."""
    computed: bool
    """Expressions give the values, so these vary over the region, and some of its cases may keep theirs."""
    covers: Callable[[Mapping[str, Any]], bool] = field(repr=False, compare=False)
    """This says whether some facts lie in the region."""
    records: int | None = None
    """So many of the given records lie in the region."""

    @property
    def region(self) -> str:
        return " and ".join(self.conditions) or "every case"

    def __str__(self) -> str:
        return f"{self.region}: {self.summary}"

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "covers"}
        return {name: jsonable(list(v) if isinstance(v, tuple) else v) for name, v in fields.items()}


@dataclass(frozen=True)
class Doubt:
    """An attribute may change in cases that are not listed."""

    attribute: str
    reason: str

    def __str__(self) -> str:
        return f"{quote(self.attribute)}: {self.reason}"


@dataclass(frozen=True)
class Comparison:
    changes: tuple[Change, ...]
    unproved: tuple[Doubt, ...]
    more: tuple[str, ...]
    """These attributes change in more regions than are listed."""
    attributes: tuple[str, ...]
    """These were compared."""
    records: int | None = None
    """So many records were given."""

    @property
    def same(self) -> bool:
        """It is proved that no case is decided differently."""
        return not (self.changes or self.unproved or self.more)

    @property
    def status(self) -> str:
        return "same" if self.same else "different" if self.changes else "not proved"

    def to_json(self) -> dict[str, Any]:
        return {
            "same": self.same,
            "status": self.status,
            "changes": [change.to_json() for change in self.changes],
            "unproved": [vars(doubt) for doubt in self.unproved],
            "more": list(self.more),
            "attributes": list(self.attributes),
            "records": self.records,
        }
