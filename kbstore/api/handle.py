"""A handle is what the parts of a `KnowledgeBase` share: one stored base, and the way to change it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from kbstore.api.engines import Engines
from kbstore.api.reports import EditReport, findings_moved
from kbstore.api.resolving import At, resolve
from kbstore.cases.breaking import broken, refusal
from kbstore.cases.case import TEST
from kbstore.cases.judging import Failure, cases_of
from kbstore.cases.repairs import Repairer
from kbstore.cases.spectrum import Spectrum
from kbstore.errors import InputError, KBStoreError, NotFoundError
from kbstore.formats.files import FilePath
from kbstore.inference import Engine
from kbstore.inference.provenance import Provenance
from kbstore.maintenance.recipe import is_current
from kbstore.progress import Progress, silent
from kbstore.review.trials import Trials
from kbstore.rules import Difference, Rule, RuleBase, difference, quote
from kbstore.rules.values import check_name, check_text
from kbstore.storage import bases, cases, revisions
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection, Database
from kbstore.storage.snapshots import Snapshots, some_rules

if TYPE_CHECKING:
    from kbstore.maintenance.analysis import Shift
    from kbstore.maintenance.maintainer import Maintainer

log = logging.getLogger("kbstore")

Plan = Callable[[Connection, Head, RuleBase], RuleBase]
"""A plan gives the next state of a base from the newest one, under the base's lock."""


@dataclass
class Handle:
    database: Database
    id: int
    author: str

    def __post_init__(self) -> None:
        self.snapshots = Snapshots(self.id)
        self.cases = cases.Loaded(self.id)
        self.engines = Engines(self.snapshots)
        self._trials: tuple[int, Trials] | None = None
        self._spectrum: Spectrum | None = None

    @cached_property
    def maintainer(self) -> "Maintainer":
        """The maintainer is loaded late, since a program that only reads or infers never needs its NumPy."""
        from kbstore.maintenance.maintainer import Maintainer

        return Maintainer(self.database, self.id, self.snapshots, self.cases, self.engines.of)

    @contextmanager
    def read(self) -> Iterator[tuple[Connection, Head]]:
        with self.database.read() as connection:
            yield connection, bases.head(connection, self.id)

    @contextmanager
    def write(self) -> Iterator[tuple[Connection, Head]]:
        with self.database.write() as connection:
            yield connection, bases.lock(connection, self.id)

    @contextmanager
    def read_analysis(self) -> Iterator[tuple[Connection, Head]]:
        """Open a view as `read` does, after catching up where an inline analysis was cut short."""
        with self.read() as (connection, head):
            if head.deferred or is_current(head):
                yield connection, head
                return
        self.maintain()
        with self.read() as view:
            yield view

    def head(self) -> Head:
        with self.read() as (_, head):
            return head

    def resolve(self, at: At = None) -> Provenance:
        with self.read() as (connection, head):
            return resolve(connection, head, at)

    def base(self, at: At = None) -> RuleBase:
        with self.read() as (connection, head):
            return self.snapshots.at(connection, resolve(connection, head, at).revision)

    def rule(self, connection: Connection, head: Head, key: str) -> Rule:
        if found := some_rules(connection, head.id, head.revision, [check_name(key, "key")]):
            return found[key]
        for last in revisions.log(connection, head.id, 1, 0, key):
            if last.number <= head.revision:
                raise NotFoundError(
                    f"there is no rule {key!r}: {last.author} removed it in revision {last.number}"
                )
        # Only a mistyped key reads the whole base, to suggest the nearest.
        return self.snapshots.at(connection, head.revision).rule(key)

    def engine(self, at: At = None) -> Engine:
        with self.read() as (connection, head):
            return self.engines.at(connection, head, at)

    def refuse_own_file(self, path: FilePath) -> None:
        store = self.database.location.path
        if store and Path(path).expanduser().resolve() == store.resolve():
            raise InputError("this is the store itself; export to another file", file=str(path))

    def trials(self) -> Trials:
        """The trials are kept until the rules or the cases change, so that each fix is tried once."""
        with self.read() as (connection, head):
            base, kept = self.snapshots.at(connection, head.revision), self._trials
        if kept is None or kept[0] != head.cases or kept[1].base is not base:
            kept = self._trials = head.cases, Trials(base, partial(self._engine_at, head), self._repairer)
        return kept[1]

    def _engine_at(self, head: Head) -> Engine:
        with self.read() as (connection, _):
            return self.engines.at(connection, head)

    def _repairer(self, engine: Engine) -> Repairer:
        with self.read() as (connection, _):
            known = self.cases.all(connection)
        spectrum = self._spectrum = Spectrum(engine, known, self._spectrum)
        return Repairer(spectrum)

    def try_plan(self, plan: Plan) -> tuple[RuleBase, RuleBase]:
        """Return the newest base, and what a plan would make of it."""
        with self.read() as (connection, head):
            old = self.snapshots.at(connection, head.revision)
            return old, plan(connection, head, old)

    def commit(
        self,
        plan: Plan,
        message: str = "",
        progress: Progress = silent,
        *,
        dry_run: bool = False,
        accept: bool = False,
    ) -> EditReport:
        """Write one revision, unless nothing changes, and then analyse it. A dry run only reports.

        Every change to the rules passes here. One that breaks a passing test is refused, unless it is accepted.
        """
        if dry_run:
            return self._preview(plan)
        check_text(message, "message")
        # A first load can be long, so it happens before the lock is taken.
        with self.read() as (connection, head):
            self.snapshots.at(connection, head.revision)
            if self.cases.of(connection, TEST)[1]:
                self.engines.at(connection, head)
        with self.write() as (connection, head):
            old = self.snapshots.at(connection, head.revision)
            new = plan(connection, head, old)
            changes = changes_between(old, new)
            if not changes:
                return EditReport(None, changes)
            failures = self._broken(connection, old, new, changes)
            if failures and not accept:
                raise refusal(failures)
            number = revisions.record(
                connection, head, new, changes, self.author, message or _summary(changes)
            ).number
            cases.note_broken(connection, head.id, number, (test.number for test in cases_of(failures)))
        self.snapshots.keep(number, new)
        shift = None if head.deferred else self.maintain(progress)
        if shift is None:
            return EditReport(number, changes, broken=failures)
        clusters = self.maintainer.clusters_of(rule.key for rule in changes.incoming)
        return EditReport(number, changes, True, *findings_moved(shift), clusters, broken=failures)

    def _preview(self, plan: Plan) -> EditReport:
        old, new = self.try_plan(plan)
        if not (changes := changes_between(old, new)):
            return EditReport(None, changes)
        moved = findings_moved(self.maintainer.preview(old, new))
        with self.read() as (connection, _):
            failures = self._broken(connection, old, new, changes)
        return EditReport(None, changes, True, *moved, broken=failures)

    def would_break(self, old: RuleBase, new: RuleBase) -> tuple[Failure, ...]:
        with self.read() as (connection, _):
            return self._broken(connection, old, new, changes_between(old, new))

    def _broken(
        self, connection: Connection, old: RuleBase, new: RuleBase, changes: Difference
    ) -> tuple[Failure, ...]:
        if not (tests := self.cases.of(connection, TEST)[1]):
            return ()
        before = self.engines.of(old)
        return broken(before, before.updated(new), changes, tests)

    def maintain(self, progress: Progress = silent) -> "Shift | None":
        """The rules are safe by now, so a failure here only leaves the analysis behind."""
        try:
            return self.maintainer.catch_up(progress)
        except KBStoreError as error:
            log.warning("the analysis could not be brought up to date: %s", error)
            return None


def changes_between(old: RuleBase, new: RuleBase) -> Difference:
    """Return the difference, and also rules that only read differently, as with their conditions in another order."""
    changes = difference(old, new)
    return replace(changes, changed=(*changes.changed, *changes.reworded), reworded=())


def _summary(changes: Difference) -> str:
    parts = []
    edited = [after for _, after in changes.changed]
    for verb, rules in ("add", changes.added), ("edit", edited), ("remove", changes.removed):
        if rules:
            listed = ", ".join(quote(rule.key) for rule in rules[:3])
            parts.append(f"{verb} {listed}" if len(rules) <= 3 else f"{verb} {len(rules):,} rules")
    text = "; ".join(parts) or ("change declarations" if changes.attributes else "reorder the rules")
    return text[0].upper() + text[1:]
