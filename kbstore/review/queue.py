"""This module reads the queue of a stored base."""

from kbstore import limits
from kbstore.errors import InputError, one_of
from kbstore.findings import FINDINGS, Severity
from kbstore.methods import DETECTORS
from kbstore.review.items import STATUSES, QueueItem
from kbstore.rules.labels import Label
from kbstore.rules.values import check_text
from kbstore.storage import assessments, queue, snapshots, verdicts
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection
from kbstore.storage.queue import Selection


def selection(
    all: bool,
    status: str | None,
    kind: str | None,
    severity: Severity | str | None,
    search: str | None,
    labels: tuple[Label, ...] = (),
) -> Selection:
    """Select by default the open items; `all` is every rule, and the status `any` every flagged one."""
    status = one_of("status", status, (*STATUSES, "right", "any")) if status else None if all else "open"
    return Selection(
        status=None if status == "any" else status,
        flagged=True if status in ("open", "any") else None,
        kind=kind and _kind(kind),
        severity=Severity(one_of("severity", severity, list(Severity))) if severity else None,
        search=search and check_text(search, "search", limits.NAME_CHARACTERS),
        labels=labels,
    )


def _kind(name: str) -> str:
    """A stored detector gives reasons under its own name."""
    kinds: dict[str, str] = {kind.lower(): kind for kind in (*FINDINGS, *DETECTORS)}
    return kinds[one_of("kind of finding", check_text(name, "kind"), kinds)]


def read(
    connection: Connection, head: Head, which: Selection, limit: int | None = None, offset: int = 0
) -> list[QueueItem]:
    """Return the items as they are stored, with fixes that have not been tried."""
    if min(limit or 0, offset) < 0:
        raise InputError("a limit or offset cannot be negative; give 0 or more")
    entries = queue.page(connection, head.id, which, limit, offset)
    keys = [entry.key for entry in entries]
    rules = snapshots.some_rules(connection, head.id, head.revision, keys)
    assessed = assessments.load(connection, head.id, keys)
    judged = verdicts.numbered(connection, head.id, [entry.verdict for entry in entries if entry.verdict])
    return [
        QueueItem.of(rules[key], assessed[key], status, judged.get(last or 0))
        for key, status, last in entries
    ]
