"""This module holds the one routine that moves a base's stored analysis to its newest revision."""

import json
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import TypeVar

from kbstore.bulk import collector_paused
from kbstore.cases.case import Case
from kbstore.errors import KBStoreError, StaleError
from kbstore.inference import Engine
from kbstore.maintenance.analysis import Analysis, Shift
from kbstore.maintenance.evidence import Evidence
from kbstore.maintenance.recipe import analysed_cases, is_usable, recipe, settings_of
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase
from kbstore.settings import Settings
from kbstore.storage import analyses, assessments, bases, outlines
from kbstore.storage.assessments import is_flagged
from kbstore.storage.bases import Head
from kbstore.storage.cases import Loaded
from kbstore.storage.checkpoints import parts
from kbstore.storage.database import Connection, Database
from kbstore.storage.forks import forks
from kbstore.storage.outlines import Outline
from kbstore.storage.snapshots import Snapshots

T = TypeVar("T")


class Maintainer:
    """A maintainer computes with no lock held, then writes only if the stored analysis has not changed meanwhile."""

    def __init__(
        self,
        database: Database,
        base_id: int,
        snapshots: Snapshots,
        cases: Loaded,
        engine_of: Callable[[RuleBase], Engine],
    ) -> None:
        self._database = database
        self._id = base_id
        self._snapshots = snapshots
        self._cases = cases
        self._engine_of = engine_of
        self._lock = threading.RLock()
        self._analysis: Analysis | None = None
        self._token: str | None = None
        """This is the stored analysis that the one in memory equals, if any."""
        self._unsaved: Outline | None = None
        """This is the outline of that analysis, if it may need a checkpoint."""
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
                    resume = self._resumer(connection, head) if usable else None
                    base = self._snapshots.at(connection, head.revision)
                    cases = self._known(connection, head)
                if resume is None:
                    self._replace(
                        head, Analysis.build(base, settings_of(head), progress, (), cases), progress
                    )
                    continue
                with self._unless_overtaken(head):
                    if (shift := self._advance(head, resume(), base, cases, progress)) is not None:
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

    def repair(self, progress: Progress = silent) -> None:
        """Analyse from scratch, trusting nothing that was derived."""
        with self._database.write() as connection:
            bases.lock(connection, self._id)
            parts.write(connection, self._id, None)
        self._snapshots.forget()
        self.rebuild(progress, keep_ids=False)

    @contextmanager
    def stored(self) -> Iterator[Analysis]:
        """Yield the stored analysis, even if it lags, for the caller's sole use."""

        def whole(analysis: Analysis, _: Head, __: Sequence[Case]) -> Analysis:
            analysis.expect(analysis.assessments)
            return analysis

        with self._lock:
            yield self._with_stored(whole)

    def preview(self, before: RuleBase, after: RuleBase) -> Shift:
        """Return what an edit would change, with nothing written."""

        def there_and_back(analysis: Analysis, head: Head, cases: Sequence[Case]) -> Shift:
            stored = analysis.base
            analysis.reassess(before, cases)
            shift, _ = analysis.reassess(after, cases)
            analysis.reassess(stored, cases)
            if analysed_cases(head) != head.cases:  # The cases that were analysed cannot be had again.
                self._analysis = self._token = None
            return shift

        return self._with_stored(there_and_back)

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

    def _with_stored(self, work: Callable[[Analysis, Head, Sequence[Case]], T]) -> T:
        with self._guarded():
            while True:
                with self._database.read() as connection:
                    head = bases.head(connection, self._id)
                    resume = self._resumer(connection, head) if is_usable(head) else None
                    cases = self._known(connection, head)
                if resume is None:
                    self.catch_up()
                    continue
                with self._unless_overtaken(head):
                    return work(resume(), head, cases)

    @contextmanager
    def _unless_overtaken(self, head: Head) -> Iterator[None]:
        """Work that fetches stored rows fails once someone else has written over them, and is then done again."""
        try:
            yield
        except KBStoreError:
            with self._database.read() as connection:
                if analyses.token(connection, self._id) == head.token:
                    raise
            self._token = None

    def _resumer(self, connection: Connection, head: Head) -> Callable[[], Analysis]:
        """Read what it takes to go on from the stored analysis. The rest is for after the transaction."""
        if (known := self._analysis) and self._token == head.token:
            return lambda: known
        assert head.analysed is not None
        base, summary = self._snapshots.at(connection, head.analysed), analyses.summary(connection, self._id)
        outline = outlines.load(connection, self._id, base, head.analysed)
        all_pass = summary.get("all_pass") and analysed_cases(head) == head.cases
        passing = (base, self._known(connection, head)) if all_pass else None
        evidence = Evidence(
            self._engine_of, summary.get("accused", ()), passing, known.evidence if known else None
        )

        def resume() -> Analysis:
            self._token, self._unsaved = head.token, None if outline.is_saved else outline
            stored = assessments.StoredAssessments(base.by_key, self._fetch)
            self._analysis = Analysis.restore(outline, settings_of(head), stored, summary, evidence)
            return self._analysis

        return resume

    def _fetch(self, keys: Collection[str] | None) -> assessments.Fetched:
        with self._database.read() as connection:
            if analyses.token(connection, self._id) != self._token:
                raise StaleError("someone else has moved the analysis on")
            return assessments.fetch(connection, self._id, keys)

    def _advance(
        self, head: Head, analysis: Analysis, base: RuleBase, cases: Sequence[Case], progress: Progress
    ) -> Shift | None:
        shift, changes = analysis.reassess(base, cases, progress)
        repair = analysis.tree.update(base, changes)
        # Only a process that had to read much renews the checkpoint, so no later edit of its own waits for that.
        checkpoint = self._unsaved and self._unsaved.checkpoint(head.analysed or 0)
        patch = analyses.Patch(self._id, len(base), whole=False, checkpoint=checkpoint or None)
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
        progress("Preparing to save", 0, 1)
        base, nodes = analysis.base, list(analysis.tree.nodes())
        outline = Outline.of(base, analysis.assessments, analysis.neighbourhood.stored(), nodes)
        checkpoint = outline.checkpoint(head.revision)
        del outline  # Saving is when most memory is in use.
        patch = analyses.Patch(self._id, len(base), whole=True, checkpoint=checkpoint)
        patch.put_assessments([(key, analysis.assessments[key]) for key in sorted(analysis.assessments)])
        patch.put_nodes(nodes)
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
        self._analysis, self._token, self._unsaved = analysis, token, None
        return token is not None
