"""This is the part of a `KnowledgeBase` that changes its rules."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kbstore.api.edit import Edit, require_unchanged
from kbstore.api.reading import Reading
from kbstore.api.reports import EditReport
from kbstore.api.resolving import At
from kbstore.api.reviewing import Reviewing
from kbstore.api.undoing import without_change
from kbstore.api.updating import Update
from kbstore.errors import InputError, StaleError, one_of
from kbstore.findings.reasons import Fix
from kbstore.formats.files import FilePath
from kbstore.progress import Progress, silent
from kbstore.review.items import QueueItem
from kbstore.rules import Attribute, Rule, RuleBase, printable, quote
from kbstore.rules.reconcile import become


class Editing(Reading, Reviewing):
    """Each call is one revision. Passing a `Rule` for a key refuses the edit if that rule has changed.

    A change that breaks a passing test raises `BrokenTestsError`, unless you `accept` it.
    """

    def edit(self, message: str = "", *, since: At = None, accept: bool = False) -> Edit:
        """Gather several changes as one revision. `since` is the revision that the user saw, if not the newest."""
        return Edit(self._handle, self.base(since), message, accept)

    def add(self, rule: str | Rule, message: str = "", *, accept: bool = False) -> Rule:
        """Add a rule at the end, as one revision, and return it with its key. It is refused as `Edit.commit` is."""
        edit = Edit(self._handle, None, message, accept)
        edit.add(rule)
        return edit.commit().changes.added[0]

    def replace(self, old: str | Rule, new: str | Rule, message: str = "", *, accept: bool = False) -> Rule:
        """Replace a rule, as one revision, and return the new one. It is refused as `Edit.commit` is.

        `old` is a key, or the `Rule` that the user saw. Text keeps the WITH parts that it does not mention; `...
        WITHOUT note, priority` removes them.
        """
        edit, key = Edit(self._handle, None, message, accept), old if isinstance(old, str) else old.key
        edit.replace(old, new)
        return self.base(edit.commit().revision).rule(key)

    def remove(self, rule: str | Rule, message: str = "", *, accept: bool = False) -> Rule:
        """Remove a rule, by its key or as the user saw it, and return it. It is refused as `Edit.commit` is."""
        edit = Edit(self._handle, None, message, accept)
        edit.remove(rule)
        return edit.commit().changes.removed[0]

    def declare(self, attribute: str | Attribute, message: str = "", *, accept: bool = False) -> EditReport:
        """Replace what is declared about an attribute, as one revision. `Edit.declare` says more."""
        edit = Edit(self._handle, None, message, accept)
        edit.declare(attribute)
        return edit.commit()

    def fix(
        self,
        item: str | QueueItem,
        fix: Fix | None = None,
        *,
        kind: str | None = None,
        since: At = None,
        message: str = "",
        dry_run: bool = False,
        accept: bool = False,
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
            raise StaleError(
                f"the base has changed, and this fix no longer applies to {quote(key)}; look at it again"
            )
        edit = Edit(self._handle, None, message or f"Fix {quote(key)}: {fix.description[:200]}", accept)
        edit.fix(item.rule if since is None else self.rule(key, since), fix)
        return edit.preview() if dry_run else edit.commit(progress)

    def fix_many(
        self,
        items: Sequence[QueueItem],
        *,
        kind: str | None = None,
        message: str = "",
        dry_run: bool = False,
        accept: bool = False,
        progress: Progress = silent,
    ) -> EditReport:
        """Apply each item's first fix, or that of a `kind` of reason, as one revision.

        An item is passed over if it has no fix, or if its fix rests on a rule that an earlier one changes.
        """
        self.catch_up(progress)
        chosen = self.fixes(items, kind=kind, progress=progress)
        what = quote(chosen[0][0].rule.key) if len(chosen) == 1 else f"{len(chosen):,} rules"
        edit = Edit(self._handle, None, message or f"Fix {what}", accept)
        for item, fix in chosen:
            edit.fix(item.rule, fix)
        return edit.preview() if dry_run else edit.commit(progress)

    def update(
        self,
        source: FilePath | RuleBase,
        message: str = "",
        *,
        dry_run: bool = False,
        accept: bool = False,
        since: At = None,
        prefer_file: bool = False,
        progress: Progress = silent,
        **options: Any,
    ) -> EditReport:
        """Apply an edited file, as one revision that holds only the real differences.

        An export names the revision that it came from, and its edits are merged with those made since. A
        clash is refused, unless you `prefer_file`. Any other file says what the whole base is to be, and is
        refused if it would undo another author's edit. With `since`, the base is made equal to the file,
        whatever its origin, unless it has moved on from that revision. The `options` are those of
        `kbstore.read`. A refusal is a `StaleError`.

        It is a clash if the two sides change one rule or declaration in different ways, if one changes what
        the other removes, or if they add different rules under one key. So is a new rule without a key that
        has the conditions of another new rule, and answers differently. Two different reorderings clash under
        the policies `first` and `rule-order`; otherwise the file's order wins. What a format cannot hold is
        no edit.

        An export still merges after its base is renamed or its store is copied, and into a new base that was
        imported from it unchanged. One from another base of the same name needs `since`, unless this base has
        never been edited. A file of rule text or JSON that is no export, and declares anything, replaces all
        declarations. Other files change only what they state.

        A rule without a key is matched by its content, then by its conditions, and then by following the same
        rule as before while sharing at least half of its parts. Anything else is a new rule.
        """
        since = None if since is None else self.resolve(since).revision
        update = Update(
            self._handle, source, options, since=since, prefer_file=prefer_file, guarded=not dry_run
        )
        default = "" if isinstance(source, RuleBase) else f"Update from {printable(Path(source).name)}"
        report = self._handle.commit(
            update.plan, message or default, progress, dry_run=dry_run, accept=accept
        )
        return replace(report, merged_from=update.merged_from)

    def revert(
        self,
        revision: int | str,
        message: str = "",
        *,
        dry_run: bool = False,
        accept: bool = False,
        progress: Progress = silent,
    ) -> EditReport:
        """Make the base as it was at a revision, by a new revision."""
        wanted = self.resolve(revision)
        past, message = self.base(wanted.revision), message or f"Revert to {wanted}"
        return self._handle.commit(
            lambda _, __, now: become(now, past), message, progress, dry_run=dry_run, accept=accept
        )

    def undo_revision(
        self,
        revision: int | str,
        message: str = "",
        *,
        dry_run: bool = False,
        accept: bool = False,
        progress: Progress = silent,
    ) -> EditReport:
        """Take back what one revision did, by a new revision. It is refused if that would undo a later edit."""
        revision = self.resolve(revision).revision
        after = self.base(revision)
        before = self.base(revision - 1) if revision > 1 else RuleBase.of(())
        message = message or f"Undo revision {revision}"
        return self._handle.commit(
            lambda _, __, now: without_change(before, after, now),
            message,
            progress,
            dry_run=dry_run,
            accept=accept,
        )
