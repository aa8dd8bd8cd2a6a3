"""A `KnowledgeBase` is one base in a store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbstore import formats
from kbstore.api.clusters import Clusters
from kbstore.api.edit import Edit, require_unchanged
from kbstore.api.handle import Handle, revision_in
from kbstore.api.impact import Impact, impact
from kbstore.api.reports import EditReport
from kbstore.api.reviewing import Reviewing
from kbstore.api.sessions import Sessions
from kbstore.api.undoing import without_change
from kbstore.api.updating import Update
from kbstore.errors import InputError, StaleError, not_found, one_of
from kbstore.findings.reasons import Fix
from kbstore.formats.files import FilePath
from kbstore.inference import Engine
from kbstore.maintenance.recipe import settings_of
from kbstore.progress import Progress, silent
from kbstore.review.items import QueueItem
from kbstore.rules import Attribute, Difference, Rule, RuleBase, difference, printable, quote
from kbstore.rules.exports import stamp
from kbstore.rules.labels import checked
from kbstore.rules.origin import Origin
from kbstore.rules.reconcile import become
from kbstore.rules.values import check_name
from kbstore.settings import Settings
from kbstore.storage import bases, notifications, revisions, snapshots
from kbstore.storage.revisions import Revision

if TYPE_CHECKING:
    import pandas as pd


class KnowledgeBase(Reviewing):
    """A stored base is safe to share between threads and to keep for long: each call sees everyone's edits."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.sessions = Sessions(handle)
        self.tree = Clusters(handle)

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self._handle.id} in {self._handle.database.location.name}>"

    # Reading

    @property
    def name(self) -> str:
        return self._handle.head().name

    @property
    def revision(self) -> int:
        return self._handle.head().revision

    def base(self, at: int | None = None) -> RuleBase:
        """Return the rules and attributes as an immutable value, now or at a revision."""
        return self._handle.base(at)

    def rules(
        self,
        at: int | None = None,
        *,
        keys: Sequence[str] = (),
        search: str = "",
        owner: str | None = None,
        source: str | None = None,
        tag: str | Iterable[str] | None = None,
    ) -> list[Rule]:
        """Return all the rules, or those with the `keys`, that hold every word of the `search`.

        `owner`, `source` and `tag`, which may be several, ask for rules that have them all.
        """
        rules: Sequence[Rule] = [self.rule(key, at) for key in keys]
        if wanted := checked(owner, source, tag):
            with self._handle.read() as (connection, head):
                found = snapshots.labelled(connection, head.id, revision_in(head, at), wanted)
            rules = [rule for rule in rules if rule in found] if keys else found
        elif not keys:
            rules = self.base(at).rules
        words = search.casefold().split()
        return [rule for rule in rules if all(word in str(rule).casefold() for word in words)]

    def rule(self, key: str, at: int | None = None) -> Rule:
        with self._handle.read() as (connection, head):
            return self._handle.rule(connection, head._replace(revision=revision_in(head, at)), key)

    def engine(self, at: int | None = None) -> Engine:
        """Return an immutable snapshot that needs no database. Calling this again after an edit is cheap."""
        return self._handle.engine(at)

    def export(self, path: FilePath, *, format: str | None = None, at: int | None = None) -> tuple[str, ...]:
        """Write the rules in the format of the extension, and return notes on what that format does not keep."""
        store = self._handle.database.location.path
        if store and Path(path).resolve() == store.resolve():
            raise InputError("this is the store itself; export to another file", file=str(path))
        head = self._handle.head()
        revision = revision_in(head, at)
        base = self.base(revision)
        origin = Origin(head.name, revision, stamp(base))
        return formats.write(replace(base, name=head.name, origin=origin), path, format=format)

    # Editing: each call is one revision. Passing a Rule for a key refuses the edit if that rule has changed.

    def edit(self, message: str = "", *, since: int | None = None) -> Edit:
        """Gather several changes as one revision. `since` is the revision that the user saw, if not the newest."""
        return Edit(self._handle, self.base(since), message)

    def add(self, rule: str | Rule, message: str = "") -> Rule:
        edit = Edit(self._handle, None, message)
        edit.add(rule)
        return edit.commit().changes.added[0]

    def replace(self, old: str | Rule, new: str | Rule, message: str = "") -> Rule:
        """Text keeps the WITH parts that it does not mention; `... WITHOUT note, priority` removes them."""
        edit, key = Edit(self._handle, None, message), old if isinstance(old, str) else old.key
        edit.replace(old, new)
        return self.base(edit.commit().revision).rule(key)

    def remove(self, rule: str | Rule, message: str = "") -> Rule:
        edit = Edit(self._handle, None, message)
        edit.remove(rule)
        return edit.commit().changes.removed[0]

    def declare(self, attribute: str | Attribute, message: str = "") -> EditReport:
        edit = Edit(self._handle, None, message)
        edit.declare(attribute)
        return edit.commit()

    def fix(
        self,
        item: str | QueueItem,
        fix: Fix | None = None,
        *,
        kind: str | None = None,
        since: int | None = None,
        message: str = "",
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> EditReport:
        """Apply the fix that is given, that of a `kind` of reason, or else the item's first.

        It is refused if it no longer applies, or if the rule has changed `since` a revision.
        """
        self.catch_up(progress)  # A fix from stale analysis would undo the edits made since.
        if isinstance(item, str):
            item = now = self.item(item)
        else:
            require_unchanged(item.rule, self.base().by_key.get(item.rule.key))
            now = self.item(item.rule.key)
        key, fix = item.rule.key, fix or item.fix or now.fix
        if fix is None:
            raise InputError(f"no fix is evident for {key}; change it with `kbstore edit`")
        if kind:
            fixes = {reason.kind: reason.fix for reason in reversed(now.reasons) if reason.fix}
            fix = fixes[one_of("fix of the kind", kind, tuple(fixes))]
        if fix not in (reason.fix for reason in now.reasons):
            raise StaleError(f"the base has changed, and this fix no longer applies to {quote(key)}")
        edit = Edit(self._handle, None, message or f"Fix {quote(key)}: {fix.description[:200]}")
        edit.fix(item.rule if since is None else self.rule(key, since), fix)
        return edit.preview() if dry_run else edit.commit(progress)

    def update(
        self,
        source: FilePath | RuleBase,
        message: str = "",
        *,
        dry_run: bool = False,
        since: int | None = None,
        prefer_file: bool = False,
        progress: Progress = silent,
        **options: Any,
    ) -> EditReport:
        """Apply an edited file, as one revision that holds only the real differences.

        An export names the revision that it came from, and its edits are merged with those made since. A clash
        is refused, unless you `prefer_file`. Any other file says what the whole base is to be, and is refused if
        it would undo another author's edit. With `since`, the base is made equal to the file, whatever its origin,
        unless it has moved on from that revision.
        """
        update = Update(
            self._handle, source, options, since=since, prefer_file=prefer_file, guarded=not dry_run
        )
        default = "" if isinstance(source, RuleBase) else f"Update from {printable(Path(source).name)}"
        report = self._handle.commit(update.plan, message or default, progress, dry_run=dry_run)
        return replace(report, merged_from=update.merged_from)

    # History

    def log(self, limit: int | None = None, *, offset: int = 0, key: str | None = None) -> list[Revision]:
        """List the revisions, newest first; with a key, only those that touched that rule."""
        if min(limit or 0, offset) < 0:
            raise InputError("a limit or offset cannot be negative")
        with self._handle.read() as (connection, head):
            found = revisions.log(connection, head.id, limit, offset, key and check_name(key, "key"))
        if key and not found and not offset and limit != 0:
            raise not_found("rule", key, self.base().by_key)
        return found

    def diff(self, old: int | None = None, new: int | None = None) -> Difference:
        """Compare two revisions. `new` is by default the newest, and `old` the one before `new`."""
        new = revision_in(self._handle.head(), new)
        old = new - 1 if old is None else old
        before = self.base(old) if old else RuleBase.of(())
        return difference(before, self.base(new))

    def revert(
        self, revision: int, message: str = "", *, dry_run: bool = False, progress: Progress = silent
    ) -> EditReport:
        """Make the base as it was at a revision, by a new revision."""
        past = self.base(revision)
        message = message or f"Revert to revision {revision}"
        return self._handle.commit(lambda _, __, now: become(now, past), message, progress, dry_run=dry_run)

    def undo_revision(self, revision: int, message: str = "", *, progress: Progress = silent) -> EditReport:
        """Take back what one revision did, by a new revision. It is refused if that would undo a later edit."""
        after = self.base(revision)
        before = self.base(revision - 1) if revision > 1 else RuleBase.of(())
        message = message or f"Undo revision {revision}"
        return self._handle.commit(lambda _, __, now: without_change(before, after, now), message, progress)

    def impact(
        self,
        cases: "pd.DataFrame | None" = None,
        *,
        old: int | None = None,
        new: int | RuleBase | FilePath | None = None,
        **options: Any,
    ) -> Impact:
        """Find which decisions differ, over the cases and the stored sessions.

        `new` is a revision, by default the newest, an uncommitted `edit.result()`, or a file as `update` would
        apply it with these options. `old` is by default the revision before it.
        """
        if isinstance(new, int | None):
            new = revision_in(self._handle.head(), new)
            old = max(new - 1, 1) if old is None else old
            return impact((old, new), self.engine(old), self.engine(new), cases, self.sessions.list())
        if not isinstance(new, RuleBase):
            _, new = self._handle.try_plan(Update(self._handle, new, options).plan)
        before = self.engine(old := revision_in(self._handle.head(), old))
        return impact((old, None), before, before.updated(new), cases, self.sessions.list())

    # Analysis

    @property
    def settings(self) -> Settings:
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

    def catch_up(self, progress: Progress = silent) -> None:
        """Bring the analysis up to date now, as a worker would."""
        self._handle.maintainer.catch_up(progress)

    def rebuild(self, progress: Progress = silent) -> None:
        """Analyse from scratch. Verdicts stay."""
        self._handle.maintainer.rebuild(progress)
