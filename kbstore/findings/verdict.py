"""A verdict is what an expert said of a rule's findings."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Verdict:
    """A verdict is what a reviewer said about a rule."""

    number: int
    """This identifies the verdict."""
    key: str
    """This is the key of the rule."""
    verdict: str
    """This is `accept`, `explore`, `defer` or `retire`."""
    reviewer: str
    """This is who gave it."""
    time: datetime
    """This is when it was given."""
    note: str
    """This is what the reviewer wrote."""
    undone_by: str | None
    """This is who took it back, if anyone did."""
    undone_at: datetime | None
    """This is when it was taken back."""
    rule_text: str
    """This is the version of the rule that was judged."""
    reasons: Mapping[str, str]
    """This holds the message of each kind of finding that the reviewer saw."""

    def to_json(self) -> dict[str, Any]:
        return {name: v.isoformat() if isinstance(v, datetime) else v for name, v in vars(self).items()}
