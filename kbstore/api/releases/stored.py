"""`kb.releases` makes, lists and approves the releases of one base."""

import builtins
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from kbstore.api.handle import Handle
from kbstore.api.releases.approval import LEVELS, ROLE, Candidate, approvals_of, required
from kbstore.api.releases.errors import findings_at, unaccepted
from kbstore.api.reports import Finding
from kbstore.api.resolving import At, check_label, resolve
from kbstore.cases.case import TEST
from kbstore.cases.judging import TestReport, run
from kbstore.errors import InputError, ReleaseError, StaleError, one_of
from kbstore.progress import Progress, silent
from kbstore.rules import quote
from kbstore.rules.values import check_text
from kbstore.storage import notifications, releases, roles
from kbstore.storage.releases import APPROVE, LIVE, RELEASE, REQUIRE, ReleaseEvent

_SHOWN = 5


@dataclass(frozen=True)
class Release:
    """A release names one revision for good."""

    label: str
    """This is its name, which any `at` takes."""
    revision: int
    """It names this revision."""
    author: str
    """This is who made it."""
    role: str | None
    """On Postgres, this is the role that its author had logged in as."""
    time: datetime
    """This is when it was made."""
    message: str
    """This is what its author said about it."""
    approvals: tuple[ReleaseEvent, ...]
    """These are the approvals of its revision."""
    live: bool
    """This is true of the release that is in use."""


class Releases:
    """These are the releases of one base, and the approvals that they need."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def list(self) -> builtins.list[Release]:
        """List the releases, newest first."""
        return _releases(self.log())

    def log(self) -> builtins.list[ReleaseEvent]:
        """List every release, going back, approval and change to the need for one, newest first."""
        with self._handle.read() as (connection, head):
            return releases.log(connection, head.id)

    @property
    def live(self) -> Release | None:
        """This is the release that is in use, or None before the first."""
        return next((release for release in self.list() if release.live), None)

    @property
    def approval(self) -> str:
        """This is `off`, or how an approver must differ from the authors: by `name`, or by `role` as well."""
        return required(self.log())

    def create(
        self, label: str, message: str = "", *, at: At = None, effort: int = 1, progress: Progress = silent
    ) -> Release:
        """Name a revision for good, by default the newest, and make it live.

        Failing tests, errors that nobody has accepted, or a lack of approval raise a `ReleaseError`. The very
        revision is checked, even if the stored analysis lags. If someone edits the base meanwhile, a release
        of the newest raises a `StaleError`. A label is never moved, reused or deleted, and cannot be `live`
        or a whole number.

        A conflict is accepted by the verdict `accept` or `explore` on either rule. That lasts while both
        rules stay as they are, and does not cover a new rival. The search goes on past accepted conflicts,
        and names the next pair of rules that nobody has accepted.
        """
        handle = self._handle
        check_text(message, "message")
        _require_free(check_label(label), self.log())
        revision = handle.resolve(at).revision
        # The slow work holds no lock. All that can change meanwhile is read again under it.
        found, engine = findings_at(handle, revision, progress, effort), handle.engine(revision)
        with handle.read() as (connection, _):
            version, tests = handle.cases.of(connection, TEST)
        tested = run(engine, tests, progress)
        with handle.write() as (connection, head):
            if at is None and head.revision != revision:
                raise StaleError(
                    f"the base moved on from revision {revision} to {head.revision} while it was checked; "
                    "look at the change and release again, or name the revision with --at"
                )
            candidate = Candidate.read(connection, head, revision)
            _require_free(label, candidate.log)
            if (newest := handle.cases.of(connection, TEST))[0] != version:
                tested = run(engine, newest[1])
            errors = unaccepted(handle, connection, engine.base, found, effort)
            if obstacles := "\n".join(_obstacles(candidate, tested, errors)):
                raise ReleaseError(f"revision {revision} is not released\n{obstacles}")
            event = releases.record(
                connection, head.id, RELEASE, revision, handle.author, message, label=label
            )
            notifications.announce(connection)
        return _releases([event, *candidate.log])[0]

    def make_live(self, label: str, message: str = "") -> Release:
        """Go back, or forward again, to a release. It passed its checks when it was made, so none is run."""
        check_text(message, "message")
        with self._handle.write() as (connection, head):
            _, revision, name = resolve(connection, head, label)
            if name is None:
                raise InputError(f"revision {revision} is no release; release it to make it live")
            if releases.find(connection, head.id, None) != (revision, name):
                releases.record(connection, head.id, LIVE, revision, self._handle.author, message, label=name)
                notifications.announce(connection)
            return next(release for release in _releases(releases.log(connection, head.id)) if release.live)

    def approve(self, revision: int | str, message: str = "") -> ReleaseEvent:
        """Approve one revision, and no later one. Whoever changed the base since its last release is refused."""
        author = self._handle.author
        check_text(message, "message")
        with self._handle.write() as (connection, head):
            candidate = Candidate.read(connection, head, resolve(connection, head, revision).revision)
            if objection := candidate.objection(author, roles.current(connection)):
                raise ReleaseError(
                    f"{author} cannot approve revision {candidate.revision}: {objection}; ask someone else"
                )
            return releases.record(connection, head.id, APPROVE, candidate.revision, author, message)

    def require_approval(self, level: str = "name", message: str = "") -> None:
        """Set `approval` to `off`, `name` or `role`. Each change is logged, turning it `off` included."""
        level, author = one_of("level of approval", level, LEVELS), self._handle.author
        check_text(message, "message")
        if level == ROLE and not self._handle.database.is_postgres:
            raise InputError(
                "only Postgres has roles; require approval by name, or copy the store to Postgres"
            )
        with self._handle.write() as (connection, head):
            if level != required(releases.log(connection, head.id)):
                releases.record(connection, head.id, REQUIRE, head.revision, author, message, approval=level)


def _releases(log: Sequence[ReleaseEvent]) -> list[Release]:
    live = next((event.label for event in log if event.label), None)
    return [
        Release(
            e.label,
            e.revision,
            e.author,
            e.role,
            e.time,
            e.message,
            approvals_of(log, e.revision),
            e.label == live,
        )
        for e in log
        if e.action == RELEASE and e.label
    ]


def _require_free(label: str, log: Sequence[ReleaseEvent]) -> None:
    for event in log:
        if event.label and event.label.casefold() == label.casefold():
            raise InputError(
                f"{event.label!r} names revision {event.revision} for good; "
                "choose another label, or go back to that release with `kbstore live`"
            )


def _obstacles(candidate: Candidate, tested: TestReport, errors: Sequence[Finding]) -> Iterator[str]:
    if not tested.passed:
        yield f"Failing tests: {len(tested.failed):,}. Mend the rules or the expected answers; `kbstore test` says why."
        yield from (f"  {failure.case.label}: {failure.message}" for failure in tested.failures[:_SHOWN])
    if errors:
        yield f"Open errors: {len(errors):,}. Mend them, or accept each by `kbstore review NAME KEY accept --check`."
        yield from (f"  {quote(key)}: {reason.message}" for key, reason in errors[:_SHOWN])
    if candidate.lacks_approval:
        authors = ", ".join(dict.fromkeys(change.author for change in candidate.changes))
        role = ", under a database role of their own," * (required(candidate.log) == ROLE)
        yield f"It needs approval: someone other than {authors}{role} runs `kbstore approve NAME {candidate.revision}`."
