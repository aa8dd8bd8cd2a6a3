"""This module checks that the user's data is whole."""

from collections import defaultdict
from collections.abc import Iterator

import sqlalchemy as sa

from kbstore.rules import RuleBase
from kbstore.rules.values import spell
from kbstore.storage import releases
from kbstore.storage.bases import Head
from kbstore.storage.schema import conclusions, conditions, revisions, rule_versions


def database_faults(connection: sa.Connection) -> Iterator[str]:
    """Postgres keeps its constraints at all times; an SQLite file can be changed with them off."""
    if connection.dialect.name == "sqlite":
        yield from (
            line for line in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if line != "ok"
        )
        orphaned = set(connection.exec_driver_sql("PRAGMA foreign_key_check").scalars())
        yield from (f"rows of {table} refer to rows that do not exist" for table in sorted(orphaned))


def base_faults(connection: sa.Connection, head: Head, base: RuleBase) -> Iterator[str]:
    """Compare the rules, read from their text, with all else that was written beside them."""
    numbers = connection.scalars(sa.select(revisions.c.number).where(revisions.c.base_id == head.id))
    if sorted(numbers) != list(range(1, head.revision + 1)):
        yield f"its revisions do not run from 1 to {head.revision}"
    if len(base) != head.rule_count:
        yield f"it has {len(base)} rules, and should have {head.rule_count}"
    yield from _release_faults(releases.log(connection, head.id))
    current = rule_versions.c.base_id == head.id, rule_versions.c.until.is_(None)
    versions = connection.execute(sa.select(*rule_versions.c["rule_key", "digest"]).where(*current))
    digests: dict[str, str] = dict(versions.all())
    parts = defaultdict(list)
    for table, column in (conditions, "text"), (conclusions, "value"):
        query = sa.select(*table.c["rule_key", column]).join_from(table, rule_versions).where(*current)
        for key, text in connection.execute(query.order_by(table.c.ordinal)):
            parts[key].append(text)
    for rule in base:
        if digests.get(rule.key) != rule.digest:
            yield f"the text of {rule.key} was changed outside kbstore"
        elif parts[rule.key] != [
            *(c.text for c in rule.conditions),
            *(spell(c.value)[:] for c in rule.conclusions),  # A formula does not equal its own text.
        ]:
            yield f"the stored conditions or conclusions of {rule.key} differ from its text"


def _release_faults(log: list[releases.ReleaseEvent]) -> Iterator[str]:
    if log and log[0].number != len(log):
        yield "entries are missing from its log of releases"
    made = {(event.label, event.revision) for event in log if event.action == releases.RELEASE}
    for event in log:
        if event.label and (event.label, event.revision) not in made:
            yield f"{event.label!r} was made live at revision {event.revision}, which is not that release's"
