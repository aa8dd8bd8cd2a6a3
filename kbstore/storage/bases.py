"""This module keeps the list of bases."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from kbstore.errors import InputError, NotFoundError
from kbstore.storage import rows
from kbstore.storage.schema import analyses, bases, case_sets, metadata, release_log


class Head(NamedTuple):
    """A head is a base's own row, and its analysis's if it has one."""

    id: int
    name: str
    revision: int
    rule_count: int
    next_key: int
    settings: str
    deferred: bool
    analysed: int | None
    token: str | None
    recipe: str | None
    flagged: int | None
    cases: int = 0
    """This rises with each change to the known cases."""
    release: str | None = None
    """This is the label of the newest revision, if it has been released."""


_HEADS = sa.select(
    bases, analyses.c.revision, analyses.c.token, analyses.c.recipe, analyses.c.flagged
).outerjoin_from(bases, analyses, analyses.c.base_id == bases.c.id)
_VERSIONS = sa.cast(sa.func.coalesce(sa.func.sum(case_sets.c.version), 0), sa.BigInteger)
_CASES = sa.select(_VERSIONS).where(case_sets.c.base_id == bases.c.id)
_RELEASE = (
    sa.select(release_log.c.label)
    .where(release_log.c.base_id == bases.c.id, release_log.c.revision == bases.c.revision)
    .where(release_log.c.label.is_not(None))
    .order_by(release_log.c.number.desc())
    .limit(1)
)
_LATER = _CASES.scalar_subquery(), _RELEASE.scalar_subquery()
_ALL = [_HEADS.add_columns(*_LATER[:count]) for count in range(3)]
"""A read-only store may predate releases, or cases too, so there is a query for each age."""
_ONE = [query.where(bases.c.id == sa.bindparam("base")) for query in _ALL]
_LOCK = sa.select(bases.c.id).where(bases.c.id == sa.bindparam("base")).with_for_update(key_share=True)
_UPDATE = bases.update().where(bases.c.id == sa.bindparam("base"))


def _age(connection: sa.Connection) -> int:
    return rows.has_table(connection, case_sets) + rows.has_table(connection, release_log)


def heads(connection: sa.Connection) -> list[Head]:
    found = connection.execute(_ALL[_age(connection)])
    return sorted((Head(*row) for row in found), key=lambda head: head.name.casefold())


def head(connection: sa.Connection, base_id: int) -> Head:
    row = connection.execute(_ONE[_age(connection)], {"base": base_id}).first()
    if row is None:
        raise NotFoundError("this base has been deleted; `kbstore list` shows those that remain")
    return Head(*row)


def lock(connection: sa.Connection, base_id: int) -> Head:
    """Wait for other writers to this base. On SQLite, the transaction has already done so."""
    if connection.dialect.name != "sqlite":
        connection.execute(_LOCK, {"base": base_id})
    return head(connection, base_id)


def create(connection: sa.Connection, name: str, settings: str, deferred: bool) -> int:
    values = {"revision": 0, "rule_count": 0, "next_key": 1, "settings": settings, "deferred": deferred}
    try:
        return int(
            connection.execute(bases.insert().values(name=name, **values).returning(bases.c.id)).scalar_one()
        )
    except sa.exc.IntegrityError:
        raise name_taken(name) from None


def rename(connection: sa.Connection, base_id: int, name: str) -> None:
    try:
        update(connection, base_id, name=name)
    except sa.exc.IntegrityError:
        raise InputError(f"there is already a base {name!r}; choose another name") from None


def name_taken(name: str) -> InputError:
    return InputError(f"there is already a base {name!r}; choose another name, or import with --update")


def update(connection: sa.Connection, base_id: int, **values: Any) -> None:
    connection.execute(_UPDATE, {"base": base_id, **values})


def delete(connection: sa.Connection, base_id: int) -> None:
    lock(connection, base_id)
    connection.execute(sa.select(analyses.c.token).where(analyses.c.base_id == base_id).with_for_update())
    # Children first: one statement a table is far quicker than a cascade from each row.
    for table in reversed(metadata.sorted_tables):
        connection.execute(
            table.delete().where((table.c.id if table is bases else table.c.base_id) == base_id)
        )
