"""This module finds rules by their owner, source or tags."""

from collections.abc import Iterable
from hashlib import blake2b

import sqlalchemy as sa

from kbstore.errors import not_found
from kbstore.rules.labels import Label
from kbstore.storage.schema import labels, rule_versions, valid

_OF_VERSION = [labels.c[name] == rule_versions.c[name] for name in ("base_id", "rule_key", "since")]


def digest(label: Label) -> str:
    """Return what the index holds in place of a label, which may be too long for it."""
    return blake2b(" ".join(label).encode(), digest_size=12).hexdigest()


def bearing(base_id: int, wanted: Iterable[Label]) -> list[sa.ColumnElement[bool]]:
    """Return the tests that a row of `rule_versions` passes if it has all the labels."""
    version, own = sa.tuple_(*rule_versions.c["rule_key", "since"]), sa.select(*labels.c["rule_key", "since"])
    return [
        version.in_(own.where(labels.c.base_id == base_id, labels.c.digest == digest(label)))
        for label in wanted
    ]


def require(connection: sa.Connection, base_id: int, revision: int, wanted: Iterable[Label]) -> None:
    """Refuse a label that no rule has at a revision, since it is more likely a slip than a question."""
    used = sa.select(labels.c.text).where(*_OF_VERSION, valid(rule_versions, base_id, revision))
    for field, text in wanted:
        if not sa.inspect(connection).has_table(labels.name):  # A read-only store may predate labels.
            raise not_found(field, text, ())
        if connection.scalar(used.where(labels.c.digest == digest((field, text))).limit(1)) is None:
            raise not_found(field, text, connection.scalars(used.where(labels.c.field == field).distinct()))
