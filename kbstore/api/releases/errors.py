"""This module finds the errors that stand in the way of a release."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from kbstore.api.handle import Handle
from kbstore.api.reports import Finding
from kbstore.findings.checks.failing_cases import FailingCases
from kbstore.findings.contradictions import STEPS, clashes, folded, in_conflict, speaks_for_all
from kbstore.findings.reasons import Reason, Severity
from kbstore.maintenance.recipe import is_current, settings_of
from kbstore.progress import Progress
from kbstore.regions.cases import ConflictSearch
from kbstore.review import queue, unstored
from kbstore.review.checking import RIGHT, with_contradictions
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings
from kbstore.storage import revisions, verdicts
from kbstore.storage.database import Connection
from kbstore.storage.queue import Selection


def findings_at(handle: Handle, revision: int, progress: Progress, effort: int = 1) -> list[Finding]:
    """Return what the exact check says of a revision, whatever the verdicts.

    The stored analysis is used only if it is of this very revision, and by the methods that a fresh one uses.
    """
    with handle.read() as (connection, head):
        base, items = handle.snapshots.at(connection, revision), None
        if revision == head.revision and is_current(head) and settings_of(head) == Settings():
            items = queue.read(connection, head, Selection(severity=Severity.INFO))
    unjudged = [
        replace(item, status="open")
        for item in (unstored.of_rules(base, progress) if items is None else items)
    ]
    found = [(item.rule.key, r) for item in with_contradictions(base, unjudged, effort) for r in item.reasons]
    found = [
        (key, reason) for key, reason in found if reason.kind != FailingCases.name
    ]  # No revision has cases.
    return [Finding(key, reason) for key, reason in folded(found) if reason.severity is not Severity.INFO]


def unaccepted(
    handle: Handle, connection: Connection, base: RuleBase, found: list[Finding], effort: int = 1
) -> list[Finding]:
    """Return the errors that no verdict covers.

    A verdict covers the kinds of reason that its reviewer saw, among the rules as they then were. One side of a
    conflict can accept it for both. Where all conflicts of an attribute are accepted, the search goes on past them.
    """
    errors = [finding for finding in found if finding.reason.severity is Severity.ERROR]
    if not errors:
        return errors
    given = reversed(verdicts.history(connection, handle.id))
    last = {(verdict.key, verdict.rule_text): verdict for verdict in given if not verdict.undone_at}
    times = [revision.time for revision in reversed(revisions.log(connection, handle.id, None, 0, None))]
    base_at = cache(lambda revision: handle.snapshots.at(connection, revision))

    def covers(judged: str, reason: Reason, *rivals: str) -> bool:
        verdict = last.get((judged, base.by_key[judged].text))
        if not (verdict and verdict.verdict in RIGHT and reason.kind in verdict.reasons):
            return False
        then = base_at(bisect_right(times, verdict.time) or 1).by_key
        return all(
            key in then and then[key].digest == base.by_key[key].digest for key in {*rivals} - {judged}
        )

    def is_accepted(key: str, reason: Reason) -> bool:
        rivals = reason.others if reason.kind == "conflict" else ()
        sides = {key, *rivals}
        return any(covers(side, reason, *sides) for side in sides)

    def hidden(search: ConflictSearch, name: str) -> Iterator[Finding]:
        accepted = [(key, reason) for key, reason in errors if in_conflict([reason]) == [name]]
        conflict = accepted[0][1]
        # Accepting the one error that stands for a crowd of conflicts covers all rules as they then were.
        crowd = [side for key, r in accepted if speaks_for_all(r) for side in (key, *r.others)]

        def is_open(rule: Rule, rival: Rule) -> bool:
            pair = rule.key, rival.key
            return not any(covers(judged, conflict, *pair) for judged in (*pair, *crowd))

        behind = clashes(search, name, is_open, STEPS * effort)
        return islice((Finding(*each) for each in behind if not is_accepted(*each)), 1)

    left = [error for error in errors if not is_accepted(*error)]
    refused = in_conflict(error.reason for error in left)
    if settled := [name for name in in_conflict(error.reason for error in errors) if name not in refused]:
        search = ConflictSearch(base)
        left += [finding for name in settled for finding in hidden(search, name)]
    return left
