"""This module keeps experts' verdicts. They are never deleted: undoing one marks it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import sqlalchemy as sa

from kbstore.findings.verdict import Verdict
from kbstore.storage import rows
from kbstore.storage.schema import rule_versions, verdict_reasons, verdicts


def record(
    connection: sa.Connection, base_id: int, key: str, reasons: Mapping[str, str], **judgement: str
) -> Verdict:
    """Judge the current version of a rule. The caller holds the base's lock."""
    version = sa.select(rule_versions.c.rule_key, rule_versions.c.since, rule_versions.c.digest).where(
        rule_versions.c.base_id == base_id, rule_versions.c.rule_key == key, rule_versions.c.until.is_(None)
    )
    number = rows.next_number(connection, verdicts, base_id)
    judged = connection.execute(version).one()._asdict()
    connection.execute(
        verdicts.insert(),
        {"base_id": base_id, "number": number, "time": datetime.now(UTC), **judged, **judgement},
    )
    rows.insert(connection, verdict_reasons, [(base_id, number, *reason) for reason in reasons.items()])
    return numbered(connection, base_id, [number])[number]


def undo(connection: sa.Connection, base_id: int, number: int, reviewer: str) -> Verdict:
    chosen = verdicts.update().where(verdicts.c.base_id == base_id, verdicts.c.number == number)
    connection.execute(chosen.values(undone_by=reviewer, undone_at=datetime.now(UTC)))
    return numbered(connection, base_id, [number])[number]


def history(connection: sa.Connection, base_id: int, key: str | None = None) -> list[Verdict]:
    """List the verdicts, newest first."""
    return _read(connection, base_id, sa.true() if key is None else verdicts.c.rule_key == key)


def numbered(connection: sa.Connection, base_id: int, numbers: Iterable[int]) -> dict[int, Verdict]:
    pieces = (_read(connection, base_id, verdicts.c.number.in_(chunk)) for chunk in rows.chunks(numbers))
    return {verdict.number: verdict for piece in pieces for verdict in piece}


def _read(connection: sa.Connection, base_id: int, chosen: sa.ColumnElement[bool]) -> list[Verdict]:
    where = verdicts.c.base_id == base_id, chosen
    seen: dict[int, dict[str, str]] = defaultdict(dict)
    reasons = sa.select(*list(verdict_reasons.c)[1:]).join_from(verdict_reasons, verdicts).where(*where)
    for number, kind, message in connection.execute(reasons.order_by(verdict_reasons.c.kind)):
        seen[number][kind] = message
    own = verdicts.c["number", "verdict", "reviewer", "time", "note", "undone_by", "undone_at"]
    query = (
        sa.select(*own, verdicts.c.rule_key.label("key"), rule_versions.c.text.label("rule_text"))
        .join_from(verdicts, rule_versions)
        .where(*where)
    )
    found = connection.execute(query.order_by(verdicts.c.number.desc()))
    return [Verdict(**row._asdict(), reasons=seen[row.number]) for row in found]
