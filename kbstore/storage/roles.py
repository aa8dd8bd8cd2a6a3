"""This module records who wrote as the database knows them. Only Postgres has roles."""

import sqlalchemy as sa

from kbstore.storage import rows
from kbstore.storage.schema import revision_roles


def current(connection: sa.Connection) -> str | None:
    """Return the role that logged in, which `SET ROLE` does not change."""
    return (
        None if connection.dialect.name == "sqlite" else connection.scalar(sa.select(sa.func.session_user()))
    )


def record(connection: sa.Connection, base_id: int, revision: int) -> None:
    if (role := current(connection)) and rows.has_table(connection, revision_roles):
        connection.execute(revision_roles.insert().values(base_id=base_id, revision=revision, role=role))


def of_revisions(connection: sa.Connection, base_id: int, first: int, last: int) -> dict[int, str]:
    query = sa.select(*revision_roles.c["revision", "role"]).where(
        revision_roles.c.base_id == base_id, revision_roles.c.revision.between(first, last)
    )
    return dict(connection.execute(query).all()) if rows.has_table(connection, revision_roles) else {}
