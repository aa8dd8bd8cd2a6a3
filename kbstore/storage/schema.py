"""These are the tables, as the migrations leave them. docs/schema.md explains each."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Boolean, CheckConstraint, Column, Double, Index, Integer, Table, Text

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_N_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)


class Time(sa.TypeDecorator[datetime]):
    """A time is always UTC, though SQLite keeps no zone and Postgres answers in the session's."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _part_of(parent: str, **columns: str) -> sa.ForeignKeyConstraint:
    """Make a foreign key within one base. Only deleting the base removes users' rows."""
    targets = ["id" if parent == "bases" else "base_id", *columns.values()]
    return sa.ForeignKeyConstraint(
        ["base_id", *columns], [f"{parent}.{target}" for target in targets], ondelete="CASCADE"
    )


def _table(name: str, *parts: Any) -> Table:
    return Table(name, metadata, _key("base_id", Integer), *parts, sqlite_with_rowid=False)


def valid(table: Table, base_id: int, revision: int) -> sa.ColumnElement[bool]:
    """Return the test for the rows of a versioned table that hold at a revision."""
    lasts = table.c.until.is_(None) | (table.c.until > revision)
    return sa.and_(table.c.base_id == base_id, table.c.since <= revision, lasts)


# The user's data.

bases = Table(
    "bases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    _required("revision", Integer),
    _required("rule_count", Integer),
    _required("next_key", sa.BigInteger),
    _required("settings", Text),
    _required("deferred", Boolean),
    sqlite_autoincrement=True,  # An open handle must never take a new base for a deleted one.
)

revisions = _table(
    "revisions",
    _key("number", Integer),
    _required("author", Text),
    _required("time", Time),
    _required("message", Text),
    _required("added", Integer),
    _required("changed", Integer),
    _required("removed", Integer),
    _required("reordered", Boolean),
    _part_of("bases"),
    CheckConstraint("number >= 1", name="counts_from_one"),
)

attributes = _table(
    "attributes",
    _key("name", Text),
    _key("since", Integer),
    Column("until", Integer),
    _required("position", Integer),
    _required("kind", Text),
    _required("holds_one", Boolean),
    _required("policy", Text),
    _required("declaration", Text),
    _part_of("revisions", since="number"),
    CheckConstraint("until > since", name="span"),
    CheckConstraint("kind IN ('symbolic', 'numeric', 'boolean', 'integer', 'date', 'any')", name="kind"),
)

rule_versions = _table(
    "rule_versions",
    _key("rule_key", Text),
    _key("since", Integer),
    Column("until", Integer),
    _required("position", Double),
    _required("text", Text),
    _required("digest", Text),
    _part_of("revisions", since="number"),
    CheckConstraint("until > since", name="span"),
    Index("rule_versions_by_position", "base_id", "until", "position"),
    Index("rule_versions_by_revision", "base_id", "since", "rule_key"),
    Index(
        "rule_versions_one_current",
        "base_id",
        "rule_key",
        unique=True,
        sqlite_where=sa.text("until IS NULL"),
        postgresql_where=sa.text("until IS NULL"),
    ),
)


def _rule_part(name: str, *columns: Any) -> Table:
    return _table(
        name,
        _key("rule_key", Text),
        _key("since", Integer),
        _key("ordinal", Integer),
        _required("attribute", Text),
        *columns,
        _part_of("rule_versions", rule_key="rule_key", since="since"),
    )


conditions = _rule_part("conditions", _required("text", Text))
conclusions = _rule_part("conclusions", _required("value", Text), Column("support", Double))
labels = _table(
    "labels",
    _key("rule_key", Text),
    _key("since", Integer),
    _key("ordinal", Integer),
    _required("field", Text),
    _required("text", Text),
    _required("digest", Text),
    _part_of("rule_versions", rule_key="rule_key", since="since"),
    Index("labels_by_digest", "base_id", "digest"),
)

verdicts = _table(
    "verdicts",
    _key("number", Integer),
    _required("rule_key", Text),
    _required("since", Integer),
    _required("digest", Text),
    _required("verdict", Text),
    _required("reviewer", Text),
    _required("time", Time),
    _required("note", Text),
    Column("undone_by", Text),
    Column("undone_at", Time),
    _part_of("rule_versions", rule_key="rule_key", since="since"),
    CheckConstraint("verdict IN ('accept', 'explore', 'defer', 'retire')", name="verdict"),
    Index("verdicts_by_rule", "base_id", "rule_key", "since"),
)

verdict_reasons = _table(
    "verdict_reasons",
    _key("verdict", Integer),
    _key("kind", Text),
    _required("message", Text),
    _part_of("verdicts", verdict="number"),
)

sessions = _table(
    "sessions",
    _key("number", Integer),
    _required("revision", Integer),
    Column("goal", Text),
    _required("title", Text),
    _required("author", Text),
    _required("started", Time),
    _required("updated", Time),
    _part_of("revisions", revision="number"),
)

session_answers = _table(
    "session_answers",
    _key("session", Integer),
    _key("ordinal", Integer),
    _required("attribute", Text),
    _required("value", Text),
    _part_of("sessions", session="number"),
)

session_clocks = _table(
    "session_clocks",
    _key("session", Integer),
    _required("moment", Text),
    _part_of("sessions", session="number"),
)

case_sets = _table(
    "case_sets",
    _key("kind", Text),
    _required("version", sa.BigInteger),
    _required("size", Integer),
    _required("last_number", Integer),
    _part_of("bases"),
    CheckConstraint("kind IN ('test', 'record')", name="kind"),
)

cases = _table(
    "cases",
    _key("number", Integer),
    *(_required(name, Text) for name in ("kind", "name", "facts", "expected", "clock")),
    Column("file", Text),
    Column("line", Integer),
    _required("author", Text),
    _required("added", Time),
    Column("changed_by", Text),
    Column("changed", Time),
    _part_of("case_sets", kind="kind"),
    Index("cases_by_kind", "base_id", "kind", "number"),
)

broken_tests = _table(
    "broken_tests",
    _key("revision", Integer),
    _key("number", Integer),
    _part_of("revisions", revision="number"),
)

release_log = _table(
    "release_log",
    _key("number", Integer),
    _required("action", Text),
    _required("revision", Integer),
    Column("label", Text),
    Column("approval", Text),
    _required("author", Text),
    Column("role", Text),
    _required("time", Time),
    _required("message", Text),
    _part_of("revisions", revision="number"),
    CheckConstraint("action IN ('release', 'live', 'approve', 'require')", name="action"),
    Index(
        "release_log_one_label",
        "base_id",
        "label",
        unique=True,
        sqlite_where=sa.text("action = 'release'"),
        postgresql_where=sa.text("action = 'release'"),
    ),
)

revision_roles = _table(
    "revision_roles",
    _key("revision", Integer),
    _required("role", Text),
    _part_of("revisions", revision="number"),
)

# Derived data, which can always be rebuilt.

analyses = _table(
    "analyses",
    _required("revision", Integer),
    _required("token", Text),
    _required("recipe", Text),
    _required("flagged", Integer),
    _required("summary", Text),
    _part_of("revisions", revision="number"),
)

assessments = _table(
    "assessments",
    _key("rule_key", Text),
    _required("flagged", Boolean),
    _required("score", Double),
    _required("tiebreak", Text),
    _required("evidence", Text),
    _part_of("analyses"),
)
_ranking = assessments.c.score.desc(), assessments.c.tiebreak, assessments.c.rule_key
Index("assessments_ranked", assessments.c.base_id, *_ranking)
Index("assessments_queued", assessments.c.base_id, assessments.c.flagged, *_ranking)

findings = _table(
    "findings",
    _key("rule_key", Text),
    _key("ordinal", Integer),
    _required("kind", Text),
    _required("severity", Text),
    _required("strength", Double),
    _required("message", Text),
    _required("details", Text),
    _part_of("analyses"),
)

neighbours = _table(
    "neighbours",
    _key("rule_key", Text),
    _required("lof", Double),
    _required("nearest", Text),
    _part_of("analyses"),
)

cluster_nodes = _table(
    "cluster_nodes",
    _key("node", Integer),
    Column("parent", Integer),
    _required("height", Double),
    _required("size", Integer),
    Column("rule_key", Text),
    _required("is_cluster", Boolean),
    _part_of("analyses"),
)

representatives = _table(
    "representatives",
    _key("node", Integer),
    _required("conditions", Text),
    _part_of("analyses"),
)
