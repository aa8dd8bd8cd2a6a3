"""This module pages through the newest rules of a decision table, in their order."""

from collections.abc import Collection

import sqlalchemy as sa

from kbstore.storage.schema import conclusions, rule_versions

_OF_VERSION = [conclusions.c[name] == rule_versions.c[name] for name in ("base_id", "rule_key", "since")]


def _within(base_id: int, outputs: Collection[str]) -> list[sa.ColumnElement[bool]]:
    """Return the tests for the rules that conclude one of the outputs or, with none, for all rules."""
    concludes = sa.exists().where(*_OF_VERSION, conclusions.c.attribute.in_(outputs))
    return [rule_versions.c.base_id == base_id, rule_versions.c.until.is_(None), *[concludes] * bool(outputs)]


def keys(
    connection: sa.Connection, base_id: int, outputs: Collection[str], limit: int, offset: int
) -> list[str]:
    query = sa.select(rule_versions.c.rule_key).where(*_within(base_id, outputs))
    return list(connection.scalars(query.order_by(rule_versions.c.position).limit(limit).offset(offset)))


def count(connection: sa.Connection, base_id: int, outputs: Collection[str]) -> int:
    query = sa.select(sa.func.count()).select_from(rule_versions).where(*_within(base_id, outputs))
    return connection.execute(query).scalar_one()


def index(connection: sa.Connection, base_id: int, outputs: Collection[str], key: str) -> int | None:
    """Count the table's rules before one of them. It is None for a rule that is not in the table."""
    within = _within(base_id, outputs)
    own = connection.scalar(
        sa.select(rule_versions.c.position).where(*within, rule_versions.c.rule_key == key)
    )
    if own is None:
        return None
    return connection.scalar(sa.select(sa.func.count()).where(*within, rule_versions.c.position < own))


def concluded(connection: sa.Connection, base_id: int) -> set[str]:
    query = sa.select(conclusions.c.attribute).where(*_OF_VERSION, *_within(base_id, ()))
    return set(connection.scalars(query.distinct()))
