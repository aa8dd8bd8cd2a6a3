"""This module writes a revision, and lists those written."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b

import sqlalchemy as sa

from kbstore import limits
from kbstore.bulk import collector_paused
from kbstore.progress import Progress, counting, silent
from kbstore.rules import Difference, Rule, RuleBase, attribute_text
from kbstore.rules.values import spell
from kbstore.storage import bases, cases, notifications, roles, rows
from kbstore.storage.bases import Head
from kbstore.storage.labels import digest as label_digest
from kbstore.storage.positions import place
from kbstore.storage.schema import attributes, conclusions, conditions, labels, revisions, rule_versions

_COLUMNS = "number", "author", "time", "message", "added", "changed", "removed"
_NUMBERED_KEY = re.compile(r"r([0-9]{1,15})")
_CURRENT = sa.and_(rule_versions.c.base_id == sa.bindparam("base"), rule_versions.c.until.is_(None))
_LISTED = rule_versions.c.rule_key.in_(sa.bindparam("keys", expanding=True))
_POSITIONS = sa.select(rule_versions.c.rule_key, rule_versions.c.position).where(_CURRENT)
_LAST_POSITION = sa.select(sa.func.max(rule_versions.c.position)).where(_CURRENT)
_CLOSE = rule_versions.update().where(_CURRENT, rule_versions.c.rule_key == sa.bindparam("key"))
_POSITION = sa.select(rule_versions.c.position).where(
    _CURRENT, rule_versions.c.rule_key == sa.bindparam("key")
)
_PAST = sa.select(rule_versions.c.rule_key, rule_versions.c.digest).where(
    rule_versions.c.base_id == sa.bindparam("base"), _LISTED
)


@dataclass(frozen=True)
class Revision:
    """A revision is one saved change to a base."""

    number: int
    """Revisions are numbered from 1."""
    author: str
    """This is who saved it."""
    time: datetime
    """This is when it was saved."""
    message: str
    """This is what its author said about it."""
    added: int
    """It added this many rules."""
    changed: int
    """It changed this many rules."""
    removed: int
    """It removed this many rules."""
    accepted: tuple[int, ...] = ()
    """The revision broke these passing tests, and its author saved it all the same."""
    role: str | None = None
    """On Postgres, this is the role that the author had logged in as."""


def log(
    connection: sa.Connection, base_id: int, limit: int | None, offset: int, key: str | None
) -> list[Revision]:
    """List the revisions, newest first; with a key, only those that touched that rule."""
    query = sa.select(*revisions.c[_COLUMNS])
    if key is not None:
        query = query.where(
            sa.exists().where(
                rule_versions.c.base_id == base_id,
                rule_versions.c.rule_key == key,
                (rule_versions.c.since == revisions.c.number) | (rule_versions.c.until == revisions.c.number),
            )
        )
    query = query.where(revisions.c.base_id == base_id).order_by(revisions.c.number.desc())
    found = connection.execute(query.limit(limit).offset(offset)).all()
    if not found:
        return []
    span = base_id, found[-1].number, found[0].number
    broken, signed = cases.broken_by(connection, *span), roles.of_revisions(connection, *span)
    return [
        Revision(**row._asdict(), accepted=tuple(broken.get(row.number, ())), role=signed.get(row.number))
        for row in found
    ]


def past_digests(connection: sa.Connection, base_id: int, keys: Iterable[str]) -> dict[str, set[str]]:
    """Return the contents that each of the keys has had, if it was ever used."""
    digests: dict[str, set[str]] = {}
    for chunk in rows.chunks(keys):
        for key, digest in connection.execute(_PAST, {"base": base_id, "keys": chunk}):
            digests.setdefault(key, set()).add(digest)
    return digests


def undone(connection: sa.Connection, base_id: int, changes: Difference) -> dict[str, Revision]:
    """Find the revision that the changes would take back, for each rule that they put back as it once was.

    Removing a rule counts only together with all that were added with it.
    """
    incoming, found = {rule.key: rule.digest for rule in changes.incoming}, {}
    born: dict[str, int] = {}
    columns = sa.select(*rule_versions.c["rule_key", "digest", "since", "until"])
    query = columns.where(rule_versions.c.base_id == base_id, _LISTED).order_by(rule_versions.c.since)
    for chunk in rows.chunks([*incoming, *(rule.key for rule in changes.removed)]):
        for key, digest, since, until in connection.execute(query, {"keys": chunk}):
            if key not in incoming:
                born.setdefault(key, since)
            elif digest == incoming[key]:
                found[key] = until
    numbered = {revision.number: revision for revision in log(connection, base_id, None, 0, None)}
    lost = Counter(born.values())
    found |= {key: since for key, since in born.items() if since > 1 and lost[since] == numbered[since].added}
    return {key: numbered[number] for key, number in found.items() if number}


@collector_paused()
def record(
    connection: sa.Connection,
    head: Head,
    new: RuleBase,
    changes: Difference,
    author: str,
    message: str,
    progress: Progress = silent,
) -> Revision:
    """Make `new` the base's next revision. The caller holds the lock that gave it `head`."""
    counts = len(changes.added), len(changes.changed), len(changes.removed)
    revision = Revision(head.revision + 1, author, datetime.now(UTC), message, *counts)
    # Readers that catch up assume that a key which they know has kept its place.
    returned = head.revision > 0 and bool(past_digests(connection, head.id, (r.key for r in changes.added)))
    row = {name: getattr(revision, name) for name in _COLUMNS}
    connection.execute(
        revisions.insert(), {"base_id": head.id, **row, "reordered": changes.reordered or returned}
    )
    roles.record(connection, head.id, revision.number)
    placed = _placed(connection, head.id, new, changes)
    added = {rule.key for rule in changes.added}
    closed = [rule.key for rule in (*changes.removed, *(rule for rule, _ in placed)) if rule.key not in added]
    if closed:
        connection.execute(
            _CLOSE, [{"base": head.id, "key": key, "until": revision.number} for key in closed]
        )
    placed.sort(key=lambda pair: pair[0].key)  # The order of the tables' keys is the quickest.
    advance = counting(progress, "Saving the rules", len(placed))
    for some in rows.chunks(placed, rows.BATCH):
        _insert_versions(connection, head.id, revision.number, some)
        advance(len(some))
    _write_attributes(connection, head.id, revision.number, new)
    numbers = [int(match[1]) + 1 for key in added if (match := _NUMBERED_KEY.fullmatch(key))]
    next_key = max([head.next_key, *numbers])
    bases.update(connection, head.id, revision=revision.number, rule_count=len(new), next_key=next_key)
    notifications.announce(connection)
    return revision


def _placed(
    connection: sa.Connection, base_id: int, new: RuleBase, changes: Difference
) -> list[tuple[Rule, float]]:
    """Return the rules that need a new version, each with its position."""
    if changes.reordered:
        old = dict(connection.execute(_POSITIONS, {"base": base_id}).all())
        changed = {rule.key for rule in changes.incoming}
        positions = place(list(new.by_key), old).items()
        return [(new.by_key[key], at) for key, at in positions if key in changed or old[key] != at]
    last = (connection.scalar(_LAST_POSITION, {"base": base_id}) or 0.0) if changes.added else 0.0
    return [
        *(
            (rule, connection.scalar(_POSITION, {"base": base_id, "key": rule.key}))
            for _, rule in changes.changed
        ),
        *((rule, last + step) for step, rule in enumerate(changes.added, start=1)),
    ]


def _insert_versions(
    connection: sa.Connection, base: int, since: int, placed: Sequence[tuple[Rule, float]]
) -> None:
    versions = [(base, rule.key, since, None, position, rule.text, rule.digest) for rule, position in placed]
    rows.insert(connection, rule_versions, versions)
    tests = [
        (base, rule.key, since, ordinal, _indexable(condition.attribute), condition.text)
        for rule, _ in placed
        for ordinal, condition in enumerate(rule.conditions, start=1)
    ]
    rows.insert(connection, conditions, tests)
    outcomes = [
        (base, rule.key, since, ordinal, c.attribute, spell(c.value), _support(c.support, rule.support))
        for rule, _ in placed
        for ordinal, c in enumerate(rule.conclusions, start=1)
    ]
    rows.insert(connection, conclusions, outcomes)
    labelled = [
        (base, rule.key, since, ordinal, *label, label_digest(label))
        for rule, _ in placed
        for ordinal, label in enumerate(rule.labels, start=1)
    ]
    rows.insert(connection, labels, labelled)


def _support(own: float | None, of_rule: float | None) -> float | None:
    support = of_rule if own is None else own
    return None if support is None else float(support)


def _indexable(name: str) -> str:
    """Cut short the name of a long computed attribute, which Postgres could not index."""
    if len(name) <= limits.NAME_CHARACTERS:
        return name
    return f"{name[:400]}... {blake2b(name.encode(), digest_size=16).hexdigest()}"


def _write_attributes(connection: sa.Connection, base_id: int, since: int, new: RuleBase) -> None:
    current = sa.and_(attributes.c.base_id == base_id, attributes.c.until.is_(None))
    columns = [
        attributes.c[name] for name in ("name", "position", "kind", "holds_one", "policy", "declaration")
    ]
    stored = {tuple(row) for row in connection.execute(sa.select(*columns).where(current))}
    wanted = {
        (_indexable(name), position, a.kind.value, new.holds_one(name), a.policy.value, attribute_text(a))
        for position, (name, a) in enumerate(new.attributes.items(), start=1)
    }
    for chunk in rows.chunks(row[0] for row in stored - wanted):
        connection.execute(
            attributes.update().where(current, attributes.c.name.in_(chunk)).values(until=since)
        )
    fresh = [(base_id, name, since, None, *rest) for name, *rest in sorted(wanted - stored)]
    rows.insert(connection, attributes, fresh)
