"""A verdict is what an expert said of a rule's findings."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Verdict:
    number: int
    key: str
    verdict: str
    reviewer: str
    time: datetime
    note: str
    undone_by: str | None
    undone_at: datetime | None
    rule_text: str
    """This is the version of the rule that was judged."""
    reasons: Mapping[str, str]
    """This holds the message of each kind of reason that the reviewer saw."""

    def to_json(self) -> dict[str, Any]:
        return {name: v.isoformat() if isinstance(v, datetime) else v for name, v in vars(self).items()}
