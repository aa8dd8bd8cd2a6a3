"""This is the review half of a `KnowledgeBase`: the queue, and checks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kbstore import formats
from kbstore.api.edit import require_unchanged
from kbstore.api.judging import Judging
from kbstore.api.reports import BaseStatus
from kbstore.errors import InputError
from kbstore.findings.acceptances import accepted_kinds
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.formats.files import FilePath
from kbstore.maintenance.recipe import analysed_cases
from kbstore.progress import Progress, silent
from kbstore.review import batches, page, queue, report, unstored
from kbstore.review.checking import with_contradictions
from kbstore.review.items import QueueItem
from kbstore.review.trials import may_have_fix
from kbstore.rules import Rule, RuleBase
from kbstore.rules.labels import checked
from kbstore.saving import write_atomically
from kbstore.storage import labels, snapshots, verdicts
from kbstore.storage import queue as ranking
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection
from kbstore.storage.queue import Selection

if TYPE_CHECKING:
    from kbstore.regions.gaps import Gaps

_QUICK_TO_LOAD = 20_000


class Reviewing(Judging):
    def status(self) -> BaseStatus:
        """Say how many rules and open items the base has, and how far its analysis lags."""
        with self._handle.read() as (connection, head):
            return status_of(connection, head)

    def catch_up(self, progress: Progress = silent) -> None:
        """Bring the analysis up to date now, as a worker would."""
        self._handle.maintainer.catch_up(progress)

    def queue(
        self,
        limit: int | None = None,
        *,
        all: bool = False,
        offset: int = 0,
        status: str | None = None,
        kind: str | None = None,
        severity: Severity | str | None = None,
        search: str | None = None,
        owner: str | None = None,
        source: str | None = None,
        tag: str | Iterable[str] | None = None,
        fixes: bool = True,
    ) -> list[QueueItem]:
        """List the open items, most suspicious first; with `all`, every rule.

        `status` is `open`, `accept`, `explore`, `defer`, `clear`, `right` for `accept` and `explore`, or `any` for
        every flagged rule. `kind` and `severity` ask for a reason of that kind, and at least that grave. `search`
        asks for words in the rule.
        `owner`, `source` and `tag`, which may be several, ask for rules that have them all.

        To try a fix takes the whole base, so past 20,000 rules a page with a `limit` leaves fixes to `item`.
        So does `fixes=False`.
        """
        which = queue.selection(all, status, kind, severity, search, checked(owner, source, tag))
        with self._handle.read_analysis() as (connection, head):
            labels.require(connection, head.id, head.revision, which.labels)
            items = queue.read(connection, head, which, limit, offset)
        if not fixes or (limit is not None and head.rule_count > _QUICK_TO_LOAD):
            return [item.without_fixes() for item in items]
        return self._tried(items)

    def count(
        self,
        *,
        all: bool = False,
        status: str | None = None,
        kind: str | None = None,
        severity: Severity | str | None = None,
        search: str | None = None,
        owner: str | None = None,
        source: str | None = None,
        tag: str | Iterable[str] | None = None,
    ) -> int:
        """Return the length of `queue` with these filters. It reads every candidate; `status` is the quick way."""
        which = queue.selection(all, status, kind, severity, search, checked(owner, source, tag))
        with self._handle.read_analysis() as (connection, head):
            labels.require(connection, head.id, head.revision, which.labels)
            return ranking.count(connection, head.id, which)

    def item(self, key: str) -> QueueItem:
        """Return any rule with its score, findings and last verdict, whether or not it is in the queue.

        It comes with its fixes, which a page of the queue may lack in a base of over 20,000 rules.
        """
        return self._tried([self._stored_item(key)])[0]

    def _stored_item(self, key: str) -> QueueItem:
        with self._handle.read_analysis() as (connection, head):
            rule = self._handle.rule(connection, head, key)
            found = queue.read(connection, head, Selection(key=key))
        return found[0] if found else QueueItem(rule, 0.0, (), (), "clear")

    def _tried(self, items: list[QueueItem]) -> list[QueueItem]:
        if not any(map(may_have_fix, items)):
            return items
        return list(map(self._handle.trials().tried, items))

    def same_cause(
        self, item: QueueItem, reason: Reason | None = None, *, status: str | None = None
    ) -> list[QueueItem]:
        """List the items that share an item's first reason, or the given one, without their fixes.

        They have that kind of finding about the same rules or the same values. `status` is as for `queue`.
        """
        if not (reason := reason or next(iter(item.reasons), None)):
            return []
        alike = self.queue(kind=reason.kind, status=status, fixes=False)
        return [other for other in alike if batches.shares_cause(item, reason, other)]

    def fixes(
        self, items: Sequence[QueueItem], *, kind: str | None = None, progress: Progress = silent
    ) -> list[tuple[QueueItem, Fix]]:
        """Return the fixes that `fix_many` would make, each with its item. It is refused if a rule has changed."""
        kind = kind and queue.selection(False, None, kind, None, None).kind
        rules, current = self._handle.base().by_key, []
        for done, item in enumerate(items):
            progress("Trying the fixes", done, len(items))
            require_unchanged(item.rule, rules.get(item.rule.key))
            current.append(self.item(item.rule.key))
        return batches.compatible_fixes(current, kind)

    def neighbours(self, key: str) -> list[tuple[Rule, float]]:
        """Return the nearest rules, each with its distance from 0 to 1."""
        nearest = self._stored_item(key).neighbours
        with self._handle.read() as (connection, head):
            rules = snapshots.some_rules(connection, head.id, head.revision, (near.key for near in nearest))
        return [(rules[near], distance) for near, distance in nearest if near in rules]

    def reason_kinds(self) -> dict[str, int]:
        """Count how many rules have each kind of finding."""
        with self._handle.read_analysis() as (connection, head):
            return ranking.kinds(connection, head.id)

    def scores(self) -> list[float]:
        """Return every rule's score, in no order."""
        with self._handle.read_analysis() as (connection, head):
            return ranking.scores(connection, head.id)

    def gaps(self, limit: int = 10) -> "list[Gaps]":
        """Find each output's inputs that no rule decides, with the `limit` largest regions."""
        from kbstore.regions.gaps import find_gaps

        return find_gaps(self._handle.base(), limit)

    def check(
        self,
        rules: RuleBase | None = None,
        progress: Progress = silent,
        *,
        effort: int = 1,
        fixes: bool = True,
    ) -> list[QueueItem]:
        """Check this base, or other rules, as `kbstore.check` does.

        Those get the verdicts that stand here on equal rules with no further kind of finding.
        """
        if rules is None:
            self._handle.maintainer.catch_up(progress)  # Stale analysis could pass a faulty base.
            return with_contradictions(self._handle.base(), self.queue(all=True, severity="info"), effort)
        judged = (
            item
            for status in ("defer", "explore", "accept")
            for item in self.queue(status=status, fixes=False)
        )
        standing = {item.rule.digest: item for item in judged}

        def settled(item: QueueItem) -> QueueItem:
            twin = standing.get(item.rule.digest)
            kinds = {reason.kind for reason in item.reasons if reason.severity is not Severity.INFO}
            kinds -= accepted_kinds(item.reasons).keys()
            if twin and twin.verdict and kinds <= twin.verdict.reasons.keys():
                return replace(item, status=twin.status, verdict=twin.verdict)
            return item

        return with_contradictions(rules, map(settled, unstored.of_rules(rules, progress, fixes)), effort)

    def export_review(self, path: FilePath) -> None:
        """Write every flagged rule and every verdict to a table, such as .xlsx, or a self-contained .html page."""
        suffix, tables = Path(path).suffix.lower(), formats.table_writers()
        if suffix not in (*tables, *page.EXTENSIONS):
            raise InputError(
                f"a review is exported as {', '.join(tables)} or {page.EXTENSIONS[0]}", file=str(path)
            )
        with self._handle.read_analysis() as (connection, head):
            items = queue.read(connection, head, Selection(flagged=True))
            given = verdicts.history(connection, head.id)
        if suffix in tables:
            formats.write_table(report.COLUMNS, report.table_rows(items, given), path)
            return
        stale = f" The findings are those of revision {head.analysed}." * (head.analysed != head.revision)
        standing = f"Revision {head.revision}, with {head.rule_count:,} rules.{stale}"
        write_atomically(path, report.html(head.name, standing, items, given).encode())


def status_of(connection: Connection, head: Head) -> BaseStatus:
    progress = head.revision, head.analysed or 0, head.deferred
    reviewed = ranking.settled(connection, head.id)
    return BaseStatus(
        head.name, head.rule_count, *progress, head.flagged or 0, reviewed, analysed_cases(head) != head.cases
    )
