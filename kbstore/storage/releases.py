"""The log of releases only grows. Labels, the live release and the need for approval all follow from it."""

from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from kbstore.storage import roles, rows
from kbstore.storage.schema import release_log

RELEASE, LIVE, APPROVE, REQUIRE = "release", "live", "approve", "require"

_NEWEST_FIRST = (
    sa.select(*list(release_log.c)[1:])
    .where(release_log.c.base_id == sa.bindparam("base"))
    .order_by(release_log.c.number.desc())
)
_LIVE = (
    _NEWEST_FIRST.with_only_columns(*release_log.c["revision", "label"])
    .where(release_log.c.label.is_not(None))
    .limit(1)
)
_LABELLED = _LIVE.where(release_log.c.label == sa.bindparam("wanted"))
_OF_REVISION = _LIVE.where(release_log.c.revision == sa.bindparam("wanted"))


@dataclass(frozen=True)
class ReleaseEvent:
    """An event is one entry in the log of releases."""

    number: int
    """This is its place in the log."""
    action: str
    """This is `release`, `live` for going back to one, `approve`, or `require` for a change of `approval`."""
    revision: int
    """It is about this revision."""
    label: str | None
    """This is the label of the release, if it is about one."""
    approval: str | None
    """This is the approval that the base requires from then on: `off`, `name` or `role`."""
    author: str
    """This is who did it."""
    role: str | None
    """On Postgres, this is the role that its author had logged in as."""
    time: datetime
    """This is when it happened."""
    message: str
    """This is what its author said about it."""

    @property
    def deed(self) -> str:
        """This says in words what was done."""
        return {
            RELEASE: f"Released {self.label}",
            LIVE: f"Made {self.label} live",
            APPROVE: "Approved",
            REQUIRE: f"Set approval to {self.approval}",
        }[self.action]


def record(
    connection: sa.Connection,
    base_id: int,
    action: str,
    revision: int,
    author: str,
    message: str,
    *,
    label: str | None = None,
    approval: str | None = None,
) -> ReleaseEvent:
    """Add an event. The caller holds the base's lock."""
    number, role = rows.next_number(connection, release_log, base_id), roles.current(connection)
    event = ReleaseEvent(number, action, revision, label, approval, author, role, datetime.now(UTC), message)
    connection.execute(release_log.insert(), {"base_id": base_id, **vars(event)})
    return event


def log(connection: sa.Connection, base_id: int) -> list[ReleaseEvent]:
    """List the events, newest first."""
    if not rows.has_table(connection, release_log):
        return []
    return [ReleaseEvent(*row) for row in connection.execute(_NEWEST_FIRST, {"base": base_id})]


def find(connection: sa.Connection, base_id: int, wanted: int | str | None) -> tuple[int, str] | None:
    """Return the revision and label of the release that has a revision or a label, or of the live one.

    Of several releases of one revision, it is the one that was live last.
    """
    if not rows.has_table(connection, release_log):
        return None
    query = _LIVE if wanted is None else _LABELLED if isinstance(wanted, str) else _OF_REVISION
    row = connection.execute(query, {"base": base_id, "wanted": wanted}).first()
    return None if row is None else (row.revision, row.label)
