"""This is the part of a `KnowledgeBase` that gives verdicts and takes them back, singly or many at once."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from kbstore.api.edit import require_unchanged
from kbstore.api.handle import Handle
from kbstore.errors import InputError, NotFoundError, one_of
from kbstore.findings.reasons import Reason, Severity
from kbstore.findings.verdict import Verdict
from kbstore.progress import Progress, silent
from kbstore.review.checking import RIGHT, searched_reasons
from kbstore.review.items import VERDICTS, QueueItem
from kbstore.rules import Rule, RuleBase, quote
from kbstore.rules.values import check_name, check_text
from kbstore.storage import assessments, revisions, snapshots, verdicts
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection

Subject = str | Rule | QueueItem
"""A rule is named by its key, or by the `Rule` or `QueueItem` that the reviewer saw."""
T = TypeVar("T")


class Judging:
    _handle: Handle

    def review(
        self, subject: Subject, verdict: str, note: str = "", *, accept: bool = False, check: bool = False
    ) -> Verdict:
        """Record `accept`, `explore`, `defer` or `retire`, which also removes the rule.

        Pass the `Rule` or `QueueItem` that the reviewer saw, and the verdict is refused if the rule has changed.
        `accept` retires a rule even if that breaks passing tests. With `check`, or if the queue has nothing against
        the rule, the verdict also covers a conflict that only `check` finds.
        """
        return self.review_many([subject], verdict, note, accept=accept, check=check)[0]

    def review_many(
        self,
        subjects: Iterable[Subject],
        verdict: str,
        note: str = "",
        *,
        accept: bool = False,
        check: bool = False,
        progress: Progress = silent,
    ) -> list[Verdict]:
        """Give one verdict to several rules, as `review` does: to all of them, or to none if one is refused."""
        verdict, note = one_of("verdict", verdict, VERDICTS), check_text(note, "note")
        by_key = {_key(subject): subject for subject in _several(subjects)}
        reasons = self._reasons(by_key)
        if verdict in RIGHT and (searched := [key for key in by_key if check or _are_mild(reasons[key])]):
            for key, reason in searched_reasons(self._handle.base(), searched):
                reasons[key] += (reason,)
        judgement = {"verdict": verdict, "note": note, "reviewer": self._handle.author}
        recorded: list[Verdict] = []

        def record(connection: Connection, head: Head) -> None:
            now = snapshots.some_rules(connection, head.id, head.revision, by_key)
            for done, (key, subject) in enumerate(by_key.items()):
                progress("Saving the verdicts", done, len(by_key))
                if not isinstance(subject, str):
                    require_unchanged(subject if isinstance(subject, Rule) else subject.rule, now.get(key))
                elif key not in now:
                    self._handle.rule(connection, head, key)  # It tells a removed key from a mistyped one.
                shown = {reason.kind: reason.message for reason in reversed(reasons[key])}
                recorded.append(verdicts.record(connection, head.id, key, shown, **judgement))

        def retire(connection: Connection, head: Head, base: RuleBase) -> RuleBase:
            record(connection, head)
            return base.edited(remove=list(by_key))

        if verdict == "retire":
            message = f"Retire {_named(list(by_key))}" + (note and f": {note[:200]}")
            self._handle.commit(retire, message, progress, accept=accept)
        else:
            with self._handle.write() as (connection, head):
                record(connection, head)
        return recorded

    def undo(self, verdict: str | Verdict, *, accept: bool = False) -> Verdict:
        """Take back a verdict, or a key's last one. Undoing `retire` brings the rule back by a revision."""
        return self.undo_many([verdict], accept=accept)[0]

    def undo_many(
        self, given: Iterable[str | Verdict], *, accept: bool = False, progress: Progress = silent
    ) -> list[Verdict]:
        """Take back several verdicts, or none if one is refused. Retired rules come back in one revision."""
        with self._handle.read() as (connection, head):
            standing = {v.number: v for v in (_standing(connection, head, each) for each in _several(given))}
        retired = [verdict.key for verdict in standing.values() if verdict.verdict == "retire"]
        undone: list[Verdict] = []

        def mark(connection: Connection, head: Head) -> None:
            for done, verdict in enumerate(standing.values()):
                progress("Taking back the verdicts", done, len(standing))
                number = _standing(connection, head, verdict).number
                undone.append(verdicts.undo(connection, head.id, number, self._handle.author))

        def restore(connection: Connection, head: Head, base: RuleBase) -> RuleBase:
            mark(connection, head)
            return snapshots.with_rules_back(connection, head.id, base, set(retired) - base.by_key.keys())

        if retired:
            self._handle.commit(restore, f"Restore {_named(retired)}", progress, accept=accept)
        else:
            with self._handle.write() as (connection, head):
                mark(connection, head)
        return undone

    def verdicts(self, key: str | None = None) -> list[Verdict]:
        """List every verdict that was ever given, undone ones too, newest first."""
        with self._handle.read() as (connection, head):
            if key is not None and not revisions.log(connection, head.id, 1, 0, check_name(key, "key")):
                self._handle.rule(connection, head, key)  # It refuses a key that never was.
            return verdicts.history(connection, head.id, key)

    def _reasons(self, subjects: dict[str, Subject]) -> dict[str, tuple[Reason, ...]]:
        """Return the reasons that the reviewer saw, or else those that are stored."""
        found = {key: each.reasons for key, each in subjects.items() if isinstance(each, QueueItem)}
        if unseen := [key for key in subjects if key not in found]:
            with self._handle.read_analysis() as (connection, head):
                stored = assessments.load(connection, head.id, unseen)
            found |= {key: stored[key].reasons if key in stored else () for key in unseen}
        return found


def _several(given: Iterable[T]) -> Iterable[T]:
    if isinstance(given, str):
        raise InputError("give a list of keys, not one key")
    return given


def _key(subject: Subject) -> str:
    seen = subject.rule if isinstance(subject, QueueItem) else subject
    return check_name(seen if isinstance(seen, str) else seen.key, "key")


def _are_mild(reasons: Iterable[Reason]) -> bool:
    return all(reason.severity is Severity.INFO for reason in reasons)


def _named(keys: Sequence[str]) -> str:
    return quote(keys[0]) if len(keys) == 1 else f"{len(keys):,} rules"


def _standing(connection: Connection, head: Head, verdict: str | Verdict) -> Verdict:
    key = check_name(verdict, "key") if isinstance(verdict, str) else verdict.key
    for given in verdicts.history(connection, head.id, key):
        if not given.undone_at and (isinstance(verdict, str) or given.number == verdict.number):
            return given
    raise NotFoundError(f"there is no verdict on {quote(key)} to undo")
