"""This module says who may approve a revision, and whether someone has."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbstore.storage import releases, revisions
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection
from kbstore.storage.releases import APPROVE, RELEASE, ReleaseEvent
from kbstore.storage.revisions import Revision

OFF, NAME, ROLE = LEVELS = "off", "name", "role"


def required(log: Sequence[ReleaseEvent]) -> str:
    return next((event.approval for event in log if event.approval), OFF)


def approvals_of(log: Sequence[ReleaseEvent], revision: int) -> tuple[ReleaseEvent, ...]:
    return tuple(event for event in reversed(log) if event.action == APPROVE and event.revision == revision)


@dataclass(frozen=True)
class Candidate:
    """A candidate is a revision that might be released, with the changes since the last release before it."""

    revision: int
    changes: Sequence[Revision]
    log: Sequence[ReleaseEvent]

    @classmethod
    def read(cls, connection: Connection, head: Head, revision: int) -> "Candidate":
        log = releases.log(connection, head.id)
        last = max((e.revision for e in log if e.action == RELEASE and e.revision < revision), default=0)
        return cls(
            revision, revisions.log(connection, head.id, revision - last, head.revision - revision, None), log
        )

    def objection(self, author: str, role: str | None) -> str | None:
        """Say why an approval by this person does not count, if it does not."""
        by_role = required(self.log) == ROLE
        if by_role and role is None:
            return "the base requires another database role, and only Postgres has roles"
        for change in self.changes:
            if change.author.strip().casefold() == author.strip().casefold():
                return f"{change.author} wrote revision {change.number}"
            if by_role and change.role == role:
                return f"the role {role} wrote revision {change.number}"
        return None

    @property
    def lacks_approval(self) -> bool:
        given = approvals_of(self.log, self.revision)
        return required(self.log) != OFF and all(self.objection(each.author, each.role) for each in given)
