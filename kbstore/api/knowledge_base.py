"""A `KnowledgeBase` is one base in a store."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbstore import formats
from kbstore.api.cases.stored import Cases
from kbstore.api.clusters import Clusters
from kbstore.api.editing import Editing
from kbstore.api.handle import Handle
from kbstore.api.impact import Impact, impact
from kbstore.api.releases.stored import Release, Releases
from kbstore.api.resolving import NEWEST, At, is_live
from kbstore.api.sessions import Sessions
from kbstore.api.updating import Update
from kbstore.caching import cached_property
from kbstore.cases.case import TEST
from kbstore.cases.judging import TestReport, run
from kbstore.errors import not_found, refuse_file_options
from kbstore.formats.files import FilePath
from kbstore.maintenance.recipe import settings_of
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase
from kbstore.settings import Settings
from kbstore.storage import bases, notifications

if TYPE_CHECKING:
    import pandas as pd

    from kbstore.api.tables.stored import Tables
    from kbstore.review.change import ChangeReport


class KnowledgeBase(Editing):
    """A stored base is safe to share between threads and to keep for long: each call sees everyone's edits."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.sessions: Sessions = Sessions(handle)
        """These are the stored sessions, which ask for the facts that a goal needs."""
        self.cases: Cases = Cases(handle)
        """These are the stored tests and records."""
        self.releases: Releases = Releases(handle)
        """These are the releases and approvals."""
        self.tree: Clusters = Clusters(handle)
        """This is the tree of clusters."""

    @cached_property
    def tables(self) -> "Tables":
        """These are the newest rules as decision tables."""
        from kbstore.api.tables.stored import Tables

        return Tables(self._handle)

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self._handle.id} in {self._handle.database.location.name}>"

    # Decisions

    def test(self, at: At = None, *, progress: Progress = silent) -> TestReport:
        """Run the stored tests against the rules as they are now, or were at a revision."""
        return run(self.engine(at), self.cases.load(TEST), progress)

    def impact(
        self,
        cases: "pd.DataFrame | FilePath | None" = None,
        *,
        old: At = None,
        new: At | RuleBase | FilePath = None,
        **options: Any,
    ) -> Impact:
        """Find which decisions differ, over the cases and the stored sessions.

        `new` is a revision or release, by default the newest, an uncommitted `edit.result()`, or a file as `update`
        would apply it with these options. `old` is by default the revision before it.
        """
        if isinstance(cases, str | os.PathLike):
            cases = formats.read_table(cases, expected=self.base().attributes)
        if isinstance(new, str) and not self._is_revision(new):
            new = Path(new)
        if isinstance(new, int | str | RuleBase | None):
            refuse_file_options(options)
        if isinstance(new, int | str | None):
            new = self.resolve(new).revision
            old = max(new - 1, 1) if old is None else self.resolve(old).revision
            return impact(
                self._handle, (old, new), self.engine(old), self.engine(new), cases, self.sessions.list()
            )
        if not isinstance(new, RuleBase):
            _, new = self._handle.try_plan(Update(self._handle, new, options).plan)
        before = self.engine(old := self.resolve(old).revision)
        return impact(self._handle, (old, None), before, before.updated(new), cases, self.sessions.list())

    def _is_revision(self, text: str) -> bool:
        """Text that could name a file too is a release only if there is one of that label."""
        return (
            is_live(text)
            or text == NEWEST
            or text.isdecimal()
            or any(each.label == text for each in self.releases.list())
        )

    # Releases

    def release(
        self, label: str, message: str = "", *, at: At = None, effort: int = 1, progress: Progress = silent
    ) -> Release:
        """Name a revision for good, by default the newest, and make it `live`. `releases.create` says more."""
        return self.releases.create(label, message, at=at, effort=effort, progress=progress)

    def change_report(
        self,
        old: At = None,
        new: At = None,
        output: FilePath | None = None,
        *,
        limit: int | None = 100,
        effort: int = 1,
        progress: Progress = silent,
    ) -> "ChangeReport":
        """Report on a change, and write it to `output` as a self-contained page to sign.

        `new` is by default the newest revision, and `old` the last release before it, or else the revision
        before it. `limit` and `effort` are those of `compare`.
        """
        from kbstore.api.releases.changes import change_report

        return change_report(self._handle, old, new, output, limit, effort, progress)

    # Analysis

    @property
    def settings(self) -> Settings:
        """These are the methods by which the base is analysed. `configure` changes them."""
        return settings_of(self._handle.head())

    def configure(
        self, *, deferred: bool | None = None, progress: Progress = silent, **settings: Any
    ) -> None:
        """Choose methods by the fields of `Settings`, or leave analysis after edits to `kbstore worker`."""
        old = self.settings
        for name in settings.keys() - vars(old).keys():
            raise not_found("setting", name, [*vars(old), "deferred"])
        new = replace(old, **settings).checked()
        for name in new.weights if "weights" in settings else ():
            self.base().attribute(name)
        if new != old:
            self._handle.maintainer.rebuild(progress, new)
        if deferred is not None:
            with self._handle.write() as (connection, head):
                bases.update(connection, head.id, deferred=deferred)
                notifications.announce(connection)
            if not deferred:
                self.catch_up(progress)

    def rebuild(self, progress: Progress = silent) -> None:
        """Analyse from scratch. Verdicts stay."""
        self._handle.maintainer.rebuild(progress)
