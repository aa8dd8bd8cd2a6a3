"""This module reads the queue of a stored base, or of rules that are in no store."""

from kbstore import limits
from kbstore.errors import InputError, one_of
from kbstore.findings import FINDINGS, Severity
from kbstore.findings.acceptances import accepted_kinds
from kbstore.findings.reasons import Assessment
from kbstore.inference import Engine
from kbstore.methods import DETECTORS
from kbstore.progress import Progress, silent
from kbstore.review.items import STATUSES, QueueItem
from kbstore.review.trials import Trials, may_have_fix
from kbstore.rules import RuleBase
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
    return kinds[one_of("kind of reason", check_text(name, "kind"), kinds)]


def read(
    connection: Connection, head: Head, which: Selection, limit: int | None = None, offset: int = 0
) -> list[QueueItem]:
    """Return the items as they are stored, with fixes that have not been tried."""
    if min(limit or 0, offset) < 0:
        raise InputError("a limit or offset cannot be negative")
    entries = queue.page(connection, head.id, which, limit, offset)
    keys = [entry.key for entry in entries]
    rules = snapshots.some_rules(connection, head.id, head.revision, keys)
    assessed = assessments.load(connection, head.id, keys)
    judged = verdicts.numbered(connection, head.id, [entry.verdict for entry in entries if entry.verdict])
    return [
        QueueItem.of(rules[key], assessed[key], status, judged.get(last or 0))
        for key, status, last in entries
    ]


def of_rules(base: RuleBase, progress: Progress = silent) -> list[QueueItem]:
    """List every rule with a finding, most suspicious first, with no database."""
    from kbstore.findings.ranking import Assessor
    from kbstore.similarity.neighbourhood import Neighbourhood

    found = Assessor.build(base, Neighbourhood.build(base, progress), progress).assessments.values()
    ranked = sorted(
        (one for one in found if one.reasons), key=lambda one: (-one.score, one.tiebreak, one.key)
    )
    items = [QueueItem.of(base.by_key[one.key], one, _status(one)) for one in ranked]
    return list(map(Trials(Engine(base)).tried, items)) if any(map(may_have_fix, items)) else items


def _status(one: Assessment) -> str:
    kinds = {reason.kind for reason in one.reasons if reason.severity is not Severity.INFO}
    return "clear" if not kinds else "accept" if kinds <= accepted_kinds(one.reasons).keys() else "open"
