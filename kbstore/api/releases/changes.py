"""This module gathers the report on a change between two revisions."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from kbstore.api.comparing import records_frame
from kbstore.api.handle import Handle
from kbstore.api.releases.approval import Candidate
from kbstore.api.releases.errors import findings_at, unaccepted
from kbstore.api.reports import Finding
from kbstore.api.resolving import At, resolve
from kbstore.cases.case import RECORD, TEST
from kbstore.cases.judging import run
from kbstore.errors import InputError
from kbstore.formats.files import FilePath
from kbstore.inference import Engine
from kbstore.inference.provenance import Provenance
from kbstore.progress import Progress
from kbstore.regions.comparison import compare_engines
from kbstore.review import change_page, page
from kbstore.review.change import ChangeReport, Findings
from kbstore.rules import difference
from kbstore.saving import write_atomically
from kbstore.storage import revisions
from kbstore.storage.releases import ReleaseEvent


def change_report(
    handle: Handle,
    old: At,
    new: At,
    output: FilePath | None,
    limit: int | None,
    effort: int,
    progress: Progress,
) -> ChangeReport:
    if output is None:
        return _gathered(handle, old, new, limit, effort, progress)
    handle.refuse_own_file(output)
    if Path(output).suffix.lower() not in page.EXTENSIONS:
        raise InputError(f"a report is written as {page.EXTENSIONS[0]}", file=str(output))
    report = _gathered(handle, old, new, limit, effort, progress)
    write_atomically(output, change_page.html(report).encode())
    return report


def _gathered(
    handle: Handle, old: At, new: At, limit: int | None, effort: int, progress: Progress
) -> ChangeReport:
    with handle.read() as (connection, head):
        end = resolve(connection, head, new)
        candidate = Candidate.read(connection, head, end.revision)
        if old is None:
            old = _last_release(candidate.log, end.revision) or end.revision - 1
        start = Provenance(head.name, 0, None) if old in (0, "0") else resolve(connection, head, old)
        first, last = sorted((start.revision, end.revision))
        between = revisions.log(connection, head.id, last - first, head.revision - last, None)
        tests, records = (handle.cases.of(connection, kind)[1] for kind in (TEST, RECORD))
    before, after = (
        handle.engine(start.revision) if start.revision else Engine(()),
        handle.engine(end.revision),
    )
    had = findings_at(handle, start.revision, progress, effort) if start.revision else []
    has = findings_at(handle, end.revision, progress, effort)
    with handle.read() as (connection, _):
        errors = unaccepted(handle, connection, after.base, has, effort)
    progress("Comparing the decisions", 0, 1)
    return ChangeReport(
        start,
        end,
        datetime.now(UTC),
        difference(before.base, after.base),
        compare_engines(
            before, after, records=records_frame(records, before, after), limit=limit, effort=effort
        ),
        run(before, tests, progress),
        run(after, tests, progress),
        _only_in(has, had),
        _only_in(had, has),
        tuple(errors),
        tuple(reversed(between)),
        tuple(
            event
            for event in reversed(candidate.log)
            if (first <= event.revision <= last if event.approval else event.revision == end.revision)
        ),
        candidate.lacks_approval and end.release is None,
    )


def _last_release(log: Sequence[ReleaseEvent], revision: int) -> str | None:
    """Of the releases before a revision, return the one that was live last."""
    return next((event.label for event in log if event.label and event.revision < revision), None)


def _only_in(first: Sequence[Finding], second: Sequence[Finding]) -> Findings:
    """A finding is the same one while its wording or its example moves, but a conflict with a new rival is not."""

    def identity(finding: Finding) -> tuple[object, ...]:
        key, reason = finding
        return key, reason.kind, reason.severity, reason.kind == "conflict" and frozenset(reason.others)

    known = set(map(identity, second))
    fresh = (finding for finding in first if identity(finding) not in known)
    return tuple(sorted(fresh, key=lambda finding: -finding.reason.severity.level))
