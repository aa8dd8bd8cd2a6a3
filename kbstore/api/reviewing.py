"""This is the review half of a `KnowledgeBase`: the queue, and verdicts on it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kbstore.api.edit import require_unchanged
from kbstore.api.handle import Handle
from kbstore.api.reports import BaseStatus
from kbstore.errors import InputError, NotFoundError, one_of
from kbstore.findings.acceptances import accepted_kinds
from kbstore.findings.reasons import Reason, Severity
from kbstore.formats import table_writers, write_table
from kbstore.formats.files import FilePath
from kbstore.progress import Progress, silent
from kbstore.review import page, queue, report
from kbstore.review.checking import RIGHT, searched_reasons, with_contradictions
from kbstore.review.items import VERDICTS, QueueItem
from kbstore.review.trials import may_have_fix
from kbstore.rules import Rule, RuleBase, quote
from kbstore.rules.labels import checked
from kbstore.rules.values import check_name, check_text
from kbstore.saving import write_atomically
from kbstore.storage import assessments, labels, revisions, snapshots, verdicts
from kbstore.storage import queue as ranking
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection
from kbstore.storage.queue import Selection
from kbstore.storage.verdicts import Verdict

if TYPE_CHECKING:
    from kbstore.regions.gaps import Gaps

_QUICK_TO_LOAD = 20_000


class Reviewing:
    _handle: Handle

    def status(self) -> BaseStatus:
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
    ) -> list[QueueItem]:
        """List the open items, most suspicious first; with `all`, every rule.

        `status` is `open`, `accept`, `explore`, `defer`, `clear`, or `any` for every flagged rule. `kind` and
        `severity` ask for a reason of that kind, and at least that grave. `search` asks for words in the rule.
        `owner`, `source` and `tag`, which may be several, ask for rules that have them all.

        To try a fix takes the whole base, so past 20,000 rules a page with a `limit` leaves fixes to `item`.
        """
        which = queue.selection(all, status, kind, severity, search, checked(owner, source, tag))
        with self._handle.read_analysis() as (connection, head):
            labels.require(connection, head.id, head.revision, which.labels)
            items = queue.read(connection, head, which, limit, offset)
        if limit is not None and head.rule_count > _QUICK_TO_LOAD:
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
        """Return any rule with its score, reasons and last verdict, whether or not it is in the queue."""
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

    def neighbours(self, key: str) -> list[tuple[Rule, float]]:
        """Return the nearest rules, each with its distance from 0 to 1."""
        nearest = self._stored_item(key).neighbours
        with self._handle.read() as (connection, head):
            rules = snapshots.some_rules(connection, head.id, head.revision, (near.key for near in nearest))
        return [(rules[near], distance) for near, distance in nearest if near in rules]

    def reason_kinds(self) -> dict[str, int]:
        """Count how many rules have each kind of reason."""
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
        self, rules: RuleBase | None = None, progress: Progress = silent, *, effort: int = 1
    ) -> list[QueueItem]:
        """Check this base, or other rules, as `kbstore.check` does.

        Those get the verdicts that stand here on equal rules with no further kind of reason.
        """
        if rules is None:
            self._handle.maintainer.catch_up(progress)  # Stale analysis could pass a faulty base.
            return with_contradictions(self._handle.base(), self.queue(all=True, severity="info"), effort)
        judged = (item for status in ("defer", "explore", "accept") for item in self.queue(status=status))
        standing = {item.rule.digest: item for item in judged}

        def settled(item: QueueItem) -> QueueItem:
            twin = standing.get(item.rule.digest)
            kinds = {reason.kind for reason in item.reasons if reason.severity is not Severity.INFO}
            kinds -= accepted_kinds(item.reasons).keys()
            if twin and twin.verdict and kinds <= twin.verdict.reasons.keys():
                return replace(item, status=twin.status, verdict=twin.verdict)
            return item

        return with_contradictions(rules, map(settled, queue.of_rules(rules, progress)), effort)

    def review(
        self,
        subject: str | Rule | QueueItem,
        verdict: str,
        note: str = "",
        *,
        accept: bool = False,
        check: bool = False,
    ) -> Verdict:
        """Record `accept`, `explore`, `defer` or `retire`, which also removes the rule.

        Pass the `Rule` or `QueueItem` that the reviewer saw, and the verdict is refused if the rule has changed.
        `accept` retires a rule even if that breaks passing tests. With `check`, or if the queue has nothing against
        the rule, the verdict also covers a conflict that only `check` finds.
        """
        verdict, note = one_of("verdict", verdict, VERDICTS), check_text(note, "note")
        seen = subject.rule if isinstance(subject, QueueItem) else subject
        key = seen if isinstance(seen, str) else seen.key
        reasons = subject.reasons if isinstance(subject, QueueItem) else self._reasons(key)
        if verdict in RIGHT and (check or all(reason.severity is Severity.INFO for reason in reasons)):
            reasons += searched_reasons(self._handle.base(), key)
        shown = {reason.kind: reason.message for reason in reversed(reasons)}
        recorded: list[Verdict] = []

        def record(connection: Connection, head: Head) -> None:
            if isinstance(seen, Rule):
                now = snapshots.some_rules(connection, head.id, head.revision, [key])
                require_unchanged(seen, now.get(key))
            self._handle.rule(connection, head, key)
            judgement = {"verdict": verdict, "note": note, "reviewer": self._handle.author}
            recorded.append(verdicts.record(connection, head.id, key, shown, **judgement))

        def retire(connection: Connection, head: Head, base: RuleBase) -> RuleBase:
            record(connection, head)
            return base.edited(remove=[key])

        if verdict == "retire":
            self._handle.commit(retire, f"Retire {quote(key)}" + (note and f": {note[:200]}"), accept=accept)
        else:
            with self._handle.write() as (connection, head):
                record(connection, head)
        return recorded[0]

    def undo(self, verdict: str | Verdict, *, accept: bool = False) -> Verdict:
        """Take back a verdict, or a key's last one. Undoing `retire` brings the rule back by a revision."""
        key = check_name(verdict, "key") if isinstance(verdict, str) else verdict.key
        undone: list[Verdict] = []

        def mark(connection: Connection, head: Head) -> None:
            number = standing(connection, head).number
            undone.append(verdicts.undo(connection, head.id, number, self._handle.author))

        def standing(connection: Connection, head: Head) -> Verdict:
            for given in verdicts.history(connection, head.id, key):
                if not given.undone_at and (isinstance(verdict, str) or given.number == verdict.number):
                    return given
            raise NotFoundError(f"there is no verdict on {quote(key)} to undo")

        def restore(connection: Connection, head: Head, base: RuleBase) -> RuleBase:
            mark(connection, head)
            return base if key in base.by_key else snapshots.with_rule_back(connection, head.id, base, key)

        with self._handle.read() as (connection, head):
            verdict = standing(connection, head)
        if verdict.verdict == "retire":
            self._handle.commit(restore, f"Restore {quote(key)}", accept=accept)
        else:
            with self._handle.write() as (connection, head):
                mark(connection, head)
        return undone[0]

    def verdicts(self, key: str | None = None) -> list[Verdict]:
        """List every verdict that was ever given, undone ones too, newest first."""
        with self._handle.read() as (connection, head):
            if key is not None and not revisions.log(connection, head.id, 1, 0, check_name(key, "key")):
                self._handle.rule(connection, head, key)  # It refuses a key that never was.
            return verdicts.history(connection, head.id, key)

    def export_review(self, path: FilePath) -> None:
        """Write every flagged rule and every verdict to a table, such as .xlsx, or a self-contained .html page."""
        suffix, tables = Path(path).suffix.lower(), table_writers()
        if suffix not in (*tables, *page.EXTENSIONS):
            raise InputError(
                f"a review is exported as {', '.join(tables)} or {page.EXTENSIONS[0]}", file=str(path)
            )
        with self._handle.read_analysis() as (connection, head):
            items = queue.read(connection, head, Selection(flagged=True))
            given = verdicts.history(connection, head.id)
        if suffix in tables:
            write_table(report.COLUMNS, report.table_rows(items, given), path)
            return
        stale = f" The findings are those of revision {head.analysed}." * (head.analysed != head.revision)
        standing = f"Revision {head.revision}, with {head.rule_count:,} rules.{stale}"
        write_atomically(path, report.html(head.name, standing, items, given).encode())

    def _reasons(self, key: str) -> tuple[Reason, ...]:
        with self._handle.read_analysis() as (connection, head):
            assessment = assessments.load(connection, head.id, [check_name(key, "key")]).get(key)
        return assessment.reasons if assessment else ()


def status_of(connection: Connection, head: Head) -> BaseStatus:
    progress = head.revision, head.analysed or 0, head.deferred
    reviewed = ranking.settled(connection, head.id)
    return BaseStatus(head.name, head.rule_count, *progress, head.flagged or 0, reviewed)
