"""These tables hold the user's data.

A version holds from the revision `since` up to, but not including, the revision `until`, which is null for
the current one.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Boolean, CheckConstraint, Column, Double, Index, Integer, Table, Text

from kbstore.storage.schema.parts import Time, base_table, key, metadata, part_of, required

bases = Table(
    "bases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    required("revision", Integer),
    required("rule_count", Integer),
    required("next_key", sa.BigInteger),
    required("settings", Text),
    required("deferred", Boolean),
    sqlite_autoincrement=True,  # An open handle must never take a new base for a deleted one.
)
"""A row is a base. `revision` is its newest, `settings` is JSON, and `deferred` leaves analysis to a worker.
"""

revisions = base_table(
    "revisions",
    key("number", Integer),
    required("author", Text),
    required("time", Time),
    required("message", Text),
    required("added", Integer),
    required("changed", Integer),
    required("removed", Integer),
    required("reordered", Boolean),
    part_of("bases"),
    CheckConstraint("number >= 1", name="counts_from_one"),
)
"""A row is one saved change, with the counts of rules `added`, `changed` and `removed`."""

attributes = base_table(
    "attributes",
    key("name", Text),
    key("since", Integer),
    Column("until", Integer),
    required("position", Integer),
    required("kind", Text),
    required("holds_one", Boolean),
    required("policy", Text),
    required("declaration", Text),
    part_of("revisions", since="number"),
    CheckConstraint("until > since", name="span"),
    CheckConstraint("kind IN ('symbolic', 'numeric', 'boolean', 'integer', 'date', 'any')", name="kind"),
)
"""A row is a version of an attribute, with its whole `declaration` in rule text."""

rule_versions = base_table(
    "rule_versions",
    key("rule_key", Text),
    key("since", Integer),
    Column("until", Integer),
    required("position", Double),
    required("text", Text),
    required("digest", Text),
    part_of("revisions", since="number"),
    CheckConstraint("until > since", name="span"),
    Index("rule_versions_by_position", "base_id", "until", "position"),
    Index("rule_versions_by_revision", "base_id", "since", "rule_key"),
    Index(
        "rule_versions_one_current",
        "base_id",
        "rule_key",
        unique=True,
        sqlite_where=sa.text("until IS NULL"),
    ),
)
"""A row is a version of a rule. Its `text` is the record, and `digest` sums up its content.

The tables `conditions`, `conclusions` and `labels` repeat the text for queries. A rule that only moves gets a
new version with the same digest, so its verdicts stand.
"""


def _rule_part(name: str, *columns: Any) -> Table:
    return base_table(
        name,
        key("rule_key", Text),
        key("since", Integer),
        key("ordinal", Integer),
        required("attribute", Text),
        *columns,
        part_of("rule_versions", rule_key="rule_key", since="since"),
    )


conditions = _rule_part("conditions", required("text", Text))
"""A row is a condition of a rule version."""
conclusions = _rule_part("conclusions", required("value", Text), Column("support", Double))
"""A row is a conclusion of a rule version."""
labels = base_table(
    "labels",
    key("rule_key", Text),
    key("since", Integer),
    key("ordinal", Integer),
    required("field", Text),
    required("text", Text),
    required("digest", Text),
    part_of("rule_versions", rule_key="rule_key", since="since"),
    Index("labels_by_digest", "base_id", "digest"),
)
"""A row is the owner, the source or a tag of a rule version. `digest` sums up `field` and `text`."""

verdicts = base_table(
    "verdicts",
    key("number", Integer),
    required("rule_key", Text),
    required("since", Integer),
    required("digest", Text),
    required("verdict", Text),
    required("reviewer", Text),
    required("time", Time),
    required("note", Text),
    Column("undone_by", Text),
    Column("undone_at", Time),
    part_of("rule_versions", rule_key="rule_key", since="since"),
    CheckConstraint("verdict IN ('accept', 'explore', 'defer', 'retire')", name="verdict"),
    Index("verdicts_by_rule", "base_id", "rule_key", "since"),
)
"""A row is a verdict on a rule version. It has `undone_by` and `undone_at` once it is taken back."""

verdict_reasons = base_table(
    "verdict_reasons",
    key("verdict", Integer),
    key("kind", Text),
    required("message", Text),
    part_of("verdicts", verdict="number"),
)
"""A row is a kind of finding that the reviewer saw."""

sessions = base_table(
    "sessions",
    key("number", Integer),
    required("revision", Integer),
    Column("goal", Text),
    required("title", Text),
    required("author", Text),
    required("started", Time),
    required("updated", Time),
    part_of("revisions", revision="number"),
)
"""A row is a session, which answers from one revision."""

session_answers = base_table(
    "session_answers",
    key("session", Integer),
    key("ordinal", Integer),
    required("attribute", Text),
    required("value", Text),
    part_of("sessions", session="number"),
)
"""A row is an answer in a session, in order.

`value` is JSON, where `null` is "don't know" and `{"feel": ...}` spells a list, context, time or duration.
"""

session_clocks = base_table(
    "session_clocks",
    key("session", Integer),
    required("moment", Text),
    part_of("sessions", session="number"),
)
"""A row is the clock of a session whose expressions read one. `moment` is a FEEL literal."""

case_sets = base_table(
    "case_sets",
    key("kind", Text),
    required("version", sa.BigInteger),
    required("size", Integer),
    required("last_number", Integer),
    part_of("bases"),
    CheckConstraint("kind IN ('test', 'record')", name="kind"),
)
"""A row stands for all of a base's cases of one `kind`.

`version` rises with each change, and `last_number` keeps numbers from being used again.
"""

cases = base_table(
    "cases",
    key("number", Integer),
    *(required(name, Text) for name in ("kind", "name", "facts", "expected", "clock")),
    Column("file", Text),
    Column("line", Integer),
    required("author", Text),
    required("added", Time),
    Column("changed_by", Text),
    Column("changed", Time),
    part_of("case_sets", kind="kind"),
    Index("cases_by_kind", "base_id", "kind", "number"),
)
"""A row is a test or a record.

`facts` and `expected` are JSON objects, where `[]` is no decision, and `{"date": ...}` and `{"feel": ...}`
keep a type.
"""

broken_tests = base_table(
    "broken_tests",
    key("revision", Integer),
    key("number", Integer),
    part_of("revisions", revision="number"),
)
"""A row is a passing test that an accepted revision broke. It stays after the test is removed."""

release_log = base_table(
    "release_log",
    key("number", Integer),
    required("action", Text),
    required("revision", Integer),
    Column("label", Text),
    Column("approval", Text),
    required("author", Text),
    Column("role", Text),
    required("time", Time),
    required("message", Text),
    part_of("revisions", revision="number"),
    CheckConstraint("action IN ('release', 'live', 'approve', 'require')", name="action"),
    Index(
        "release_log_one_label",
        "base_id",
        "label",
        unique=True,
        sqlite_where=sa.text("action = 'release'"),
    ),
)
"""A row is a release, a going back, an approval, or a change to the need for one.

`action` is `release`, `live`, `approve` or `require`. The last row with a `label` is the live release, and
the last with an `approval` is the requirement.
"""

revision_roles = base_table(
    "revision_roles",
    key("revision", Integer),
    required("role", Text),
    part_of("revisions", revision="number"),
)
"""A row names the Postgres role that wrote a revision."""
