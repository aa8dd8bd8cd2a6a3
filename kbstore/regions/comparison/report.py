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
    """This attribute is decided differently."""
    conditions: tuple[str, ...]
    """All of these hold in the region. They are in words."""
    example: dict[str, Any]
    """Both engines have answered these facts. Each was given those that its base knows."""
    before: Any
    """The example had this value, this tuple of collected values, or None."""
    after: Any
    """The example now has this value, this tuple of collected values, or None."""
    before_status: str
    """This was its status for the example: `decided`, `conflict`, `contested` or `undecided`."""
    after_status: str
    """This is its status now."""
    before_rules: tuple[str, ...]
    """These rules decided the example in the old base, or are changed rules that it fired on the way."""
    after_rules: tuple[str, ...]
    """These rules do the same in the new base."""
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
        """This is the conditions as one text."""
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
    """A comparison says where two bases decide differently, over all possible cases.

    A case is any facts about inputs: missing ones, values that neither base names or declares, and several
    values for a `MANY` input. Each base is given the facts whose attributes it has. Another spelling of a
    value, such as `NORTH` for `north`, counts as that value. A case differs when `result.get(name)` does, or
    the collected values, so a move from one undecided status to another is no change. An expression that is
    the same on both sides counts as one more input.

    The result is not proved in these cases.

    - A region that runs through expressions has no example that both engines confirm, and is not shown to be
      empty. An opaque expression that has changed is one.
    - An expression reads an output that changes, or that can be in conflict while the rules around it change.
    - One base refuses facts that the other decides, as when a number became an `INTEGER` or an input is no
      longer `MANY`.
    - A required fact, or a value outside those of an `EXACT` attribute, stops a decision in a way that the
      search does not follow.
    - Only one base needs a fact to be spelt exactly.
    - The search reaches its bound, which is counted in steps.
    """

    changes: tuple[Change, ...]
    """These are the regions in which they differ, with the broadest of each attribute first."""
    unproved: tuple[Doubt, ...]
    """These attributes may differ elsewhere too. Each entry has the `attribute`, and the `reason` for the doubt."""
    more: tuple[str, ...]
    """These attributes change in more regions than are listed. Those listed are the first found."""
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
        """This is `same`, `different` or `not proved`."""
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
