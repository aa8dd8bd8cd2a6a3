"""A window is the stretch of the queue that is in memory, so that a queue may have any length."""

from dataclasses import asdict, dataclass

from kbstore import BaseStatus, KnowledgeBase, QueueItem

SIZE = 80
MARGIN = 15
"""The window moves once the cursor is this near to its edge."""

STATUSES = {
    "open": "To review",
    "defer": "Deferred",
    "explore": "To explore",
    "accept": "Accepted",
    "any": "All flagged rules",
    "all": "Every rule",
}


@dataclass(frozen=True)
class Filter:
    status: str = "open"
    kind: str = ""
    search: str = ""

    def keeps(self, verdict: str) -> bool:
        """Tells whether an item stays in view after this verdict."""
        return verdict != "retire" and self.status in (verdict, "any", "all")


@dataclass
class Window:
    filter: Filter
    offset: int
    items: list[QueueItem]
    total: int
    status: BaseStatus

    @classmethod
    def read(cls, kb: KnowledgeBase, chosen: Filter, around: int) -> "Window":
        every = chosen.status == "all"
        filters = {**asdict(chosen), "status": None if every else chosen.status}
        offset = max(around - SIZE // 2, 0)
        items = kb.queue(SIZE, all=every, offset=offset, **filters)
        if offset and not items:
            return cls.read(kb, chosen, 0)
        status = kb.status()
        if len(items) < SIZE:
            total = offset + len(items)
        elif chosen.kind or chosen.search:
            total = kb.count(all=every, **filters)
        else:
            total = totals(status)[chosen.status]
        return cls(chosen, offset, items, max(total, offset + len(items)), status)

    def index(self, key: str) -> int | None:
        return next((index for index, item in enumerate(self.items) if item.rule.key == key), None)

    def is_near_edge(self, index: int) -> bool:
        more_below = self.offset + len(self.items) < self.total
        return (self.offset > 0 and index < MARGIN) or (more_below and index >= len(self.items) - MARGIN)


def totals(status: BaseStatus) -> dict[str, int]:
    """Counts the rules that each choice of status shows."""
    known = {**status.reviewed, "open": status.open, "any": status.flagged, "all": status.rules}
    return {name: known.get(name, 0) for name in STATUSES}
