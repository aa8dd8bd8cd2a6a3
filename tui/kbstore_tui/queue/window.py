"""A window is the stretch of the queue that is in memory, so that a queue may have any length."""

from dataclasses import dataclass
from typing import Any

from kbstore import BaseStatus, KnowledgeBase, QueueItem
from kbstore_tui.wording import RIGHT

SIZE = 80
MARGIN = 15
"""The window moves once the cursor is this near to its edge."""

STATUSES = {
    "open": "To review",
    "defer": "Deferred",
    "explore": "To explore",
    "accept": "Accepted",
    "errors": "Accepted errors",
    "any": "All flagged rules",
    "all": "Every rule",
}


@dataclass(frozen=True)
class Filter:
    status: str = "open"
    kind: str = ""
    search: str = ""

    @property
    def arguments(self) -> dict[str, Any]:
        """These ask the base's queue for the same items."""
        status = {"all": None, "errors": "right"}.get(self.status, self.status)
        severity = "error" if self.status == "errors" else None
        return {
            "all": status is None,
            "status": status,
            "severity": severity,
            "kind": self.kind,
            "search": self.search,
        }

    def keeps(self, verdict: str) -> bool:
        """Tells whether an item stays in view after this verdict."""
        if self.status == "errors":
            return verdict in RIGHT
        return verdict != "retire" and self.status in (verdict, "any", "all")


@dataclass
class Window:
    filter: Filter
    offset: int
    items: list[QueueItem]
    total: int
    status: BaseStatus
    totals: dict[str, int]
    """This counts the rules that each choice of status shows."""

    @classmethod
    def read(cls, kb: KnowledgeBase, chosen: Filter, around: int) -> "Window":
        status = kb.status()
        if not (status.analysed or status.deferred):
            # The first analysis was stopped, and asking for the queue would start it again.
            return cls(chosen, 0, [], 0, status, _totals(kb, status))
        offset = max(around - SIZE // 2, 0)
        items = kb.queue(SIZE, offset=offset, **chosen.arguments)
        if offset and not items:
            return cls.read(kb, chosen, 0)
        status = kb.status()
        totals = _totals(kb, status)
        if len(items) < SIZE:
            total = offset + len(items)
        elif chosen.kind or chosen.search:
            total = kb.count(**chosen.arguments)
        else:
            total = totals[chosen.status]
        return cls(chosen, offset, items, max(total, offset + len(items)), status, totals)

    def index(self, key: str) -> int | None:
        return next((index for index, item in enumerate(self.items) if item.rule.key == key), None)

    def is_near_edge(self, index: int) -> bool:
        more_below = self.offset + len(self.items) < self.total
        return (self.offset > 0 and index < MARGIN) or (more_below and index >= len(self.items) - MARGIN)


def _totals(kb: KnowledgeBase, status: BaseStatus) -> dict[str, int]:
    known = {**status.reviewed, "open": status.open, "any": status.flagged, "all": status.rules}
    if any(verdict in known for verdict in RIGHT):
        known["errors"] = kb.count(**Filter("errors").arguments)
    return {name: known.get(name, 0) for name in STATUSES}
