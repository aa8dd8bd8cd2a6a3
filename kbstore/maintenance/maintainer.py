"""This module holds the one routine that moves a base's stored analysis to its newest revision."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from kbstore.bulk import collector_paused
from kbstore.cases.case import Case
from kbstore.maintenance.analysis import Analysis, Shift
from kbstore.maintenance.recipe import analysed_cases, is_usable, recipe, settings_of
from kbstore.progress import Progress, counting, silent
from kbstore.rules import RuleBase
from kbstore.settings import Settings
from kbstore.storage import analyses, assessments, bases, rows
from kbstore.storage.assessments import is_flagged
from kbstore.storage.bases import Head
from kbstore.storage.cases import Loaded
from kbstore.storage.database import Connection, Database
from kbstore.storage.forks import forks
from kbstore.storage.snapshots import Snapshots


class Maintainer:
    """A maintainer computes with no lock held, then writes only if the stored analysis has not changed meanwhile."""

    def __init__(self, database: Database, base_id: int, snapshots: Snapshots, cases: Loaded) -> None:
        self._database = database
        self._id = base_id
        self._snapshots = snapshots
        self._cases = cases
        self._lock = threading.RLock()
        self._analysis: Analysis | None = None
        self._token: str | None = None
        """This is the stored analysis that the one in memory equals, if any."""
        forks.notify(self)

    def after_fork(self) -> None:
        """A child keeps the analysis in memory, unless a thread that it lacks was working on that."""
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock, self._analysis, self._token = threading.RLock(), None, None

    def catch_up(self, progress: Progress = silent) -> Shift:
        """Analyse at least the rules and cases as they are now, and say which assessments this call changed."""
        with self._guarded():
            wanted = None
            while True:
                with self._database.read() as connection:
                    head = bases.head(connection, self._id)
                    wanted = wanted or head
                    usable = is_usable(head)
                    if (
                        usable
                        and (head.analysed or 0) >= wanted.revision
                        and analysed_cases(head) >= wanted.cases
                    ):
                        return {}
                    analysis = self._resume(connection, head) if usable else None
                    base = self._snapshots.at(connection, head.revision)
                    cases = self._known(connection, head)
                if analysis is None:
                    self._replace(
                        head, Analysis.build(base, settings_of(head), progress, (), cases), progress
                    )
                elif (shift := self._advance(head, analysis, base, cases, progress)) is not None:
                    return shift

    def rebuild(
        self, progress: Progress = silent, settings: Settings | None = None, keep_ids: bool = True
    ) -> None:
        """Analyse from scratch. Clusters take the ids of the stored ones that they overlap, if `keep_ids`.

        New settings are saved only once they have worked.
        """
        with self._guarded():
            with self._database.read() as connection:
                head = bases.head(connection, self._id)
                base = self._snapshots.at(connection, head.revision)
                previous = analyses.nodes(connection, self._id) if keep_ids else []
                cases = self._known(connection, head)
            self._analysis = None
            analysis = Analysis.build(base, settings or settings_of(head), progress, previous, cases)
            while not self._replace(head, analysis, progress, save_settings=settings is not None):
                with self._database.read() as connection:
                    head = head._replace(token=bases.head(connection, self._id).token)
            self.catch_up(progress)

    @contextmanager
    def stored(self) -> Iterator[Analysis]:
        """Yield the stored analysis, even if it lags, for the caller's sole use."""
        with self._lock:
            while True:
                with self._guarded(), self._database.read() as connection:
                    head = bases.head(connection, self._id)
                    if is_usable(head):
                        analysis = self._resume(connection, head)
                        break
                self.catch_up()
            yield analysis

    def preview(self, before: RuleBase, after: RuleBase) -> Shift:
        """Return what an edit would change, with nothing written."""
        with self.stored() as analysis, self._guarded():
            with self._database.read() as connection:
                head = bases.head(connection, self._id)
                cases = self._known(connection, head)
            stored = analysis.base
            analysis.reassess(before, cases)
            shift, _ = analysis.reassess(after, cases)
            analysis.reassess(stored, cases)
            if analysed_cases(head) != head.cases:  # The cases that were analysed cannot be had again.
                self._analysis = self._token = None
            return shift

    def clusters_of(self, keys: Iterable[str]) -> dict[str, int]:
        """Return the cluster of each rule from memory, and so only of those that this process has analysed."""
        with self._lock:
            analysis = self._analysis
            return {
                key: analysis.tree.cluster_of(key) for key in keys if analysis and key in analysis.assessments
            }

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except BaseException:
                self._analysis = self._token = None  # It may be half updated.
                raise

    def _known(self, connection: Connection, head: Head) -> Sequence[Case]:
        return self._cases.all(connection) if head.cases else ()

    def _resume(self, connection: Connection, head: Head) -> Analysis:
        if self._analysis and self._token == head.token:
            return self._analysis
        assert head.analysed is not None
        base, settings = self._snapshots.at(connection, head.analysed), settings_of(head)
        nodes, summary = analyses.nodes(connection, self._id), analyses.summary(connection, self._id)
        if self._analysis and self._analysis.settings == settings and analysed_cases(head) == head.cases:
            # Someone else moved it on. Assessments are exact, so only the tree, with its history, is read.
            self._analysis.reassess(base, self._known(connection, head))
            self._analysis.tree = self._analysis.tree.restore(
                self._analysis.neighbourhood, settings, nodes, summary["tree"]
            )
        else:
            self._analysis = Analysis.restore(
                base, settings, assessments.load(connection, self._id), nodes, summary
            )
        self._token = head.token
        return self._analysis

    def _advance(
        self, head: Head, analysis: Analysis, base: RuleBase, cases: Sequence[Case], progress: Progress
    ) -> Shift | None:
        self._token = None
        shift, changes = analysis.reassess(base, cases, progress)
        repair = analysis.tree.update(base, changes)
        patch = analyses.Patch(self._id, whole=False)
        flagged = head.flagged or 0
        for key, (old, new) in shift.items():
            patch.put_assessment(key, old, new)
            flagged += bool(new and is_flagged(new)) - bool(old and is_flagged(old))
        patch.put_nodes(*repair)
        return shift if self._write(head, analysis, patch, flagged) else None

    @collector_paused()
    def _replace(
        self, head: Head, analysis: Analysis, progress: Progress, save_settings: bool = False
    ) -> bool:
        advance = counting(progress, "Preparing to save", len(analysis.assessments))
        patch = analyses.Patch(self._id, whole=True)
        for keys in rows.chunks(sorted(analysis.assessments), rows.BATCH):
            patch.put_assessments([(key, analysis.assessments[key]) for key in keys])
            advance(len(keys))
        patch.put_nodes(analysis.tree.nodes())
        flagged = sum(map(is_flagged, analysis.assessments.values()))
        return self._write(head, analysis, patch, flagged, save_settings, progress)

    def _write(
        self,
        head: Head,
        analysis: Analysis,
        patch: analyses.Patch,
        flagged: int,
        save_settings: bool = False,
        progress: Progress = silent,
    ) -> bool:
        header = {
            "revision": head.revision,
            "recipe": recipe(analysis.settings, head.cases),
            "flagged": flagged,
        }
        with self._database.write() as connection:
            if save_settings:
                bases.lock(connection, self._id)
            token = patch.apply(connection, head.token, progress, summary=analysis.summary(), **header)
            if token and save_settings:
                bases.update(connection, self._id, settings=json.dumps(asdict(analysis.settings)))
        self._analysis, self._token = analysis, token
        return token is not None
