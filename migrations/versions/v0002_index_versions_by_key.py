"""Adds the kinds integer, date and any, the labels of rules, and the clocks of sessions.

It also adds the rule's key to the index of versions by revision.
Postgres may check a foreign key to `rule_versions` with this index. Without the key, each check reads
every rule of the revision, so an import takes quadratic time.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.drop_index("rule_versions_by_revision", "rule_versions")
    op.create_index("rule_versions_by_revision", "rule_versions", ["base_id", "since", "rule_key"])
    with op.batch_alter_table("attributes", table_kwargs={"sqlite_with_rowid": False}) as attributes:
        attributes.drop_constraint("attributes_kind", type_="check")
        attributes.create_check_constraint(
            "attributes_kind", "kind IN ('symbolic', 'numeric', 'boolean', 'integer', 'date', 'any')"
        )
    op.create_table(
        "labels",
        sa.Column("base_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("rule_key", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("since", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ordinal", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["base_id", "rule_key", "since"],
            ["rule_versions.base_id", "rule_versions.rule_key", "rule_versions.since"],
            name="labels_base_id_rule_key_since_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("base_id", "rule_key", "since", "ordinal", name="labels_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("labels_by_digest", "labels", ["base_id", "digest"])
    op.create_table(
        "session_clocks",
        sa.Column("base_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("session", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("moment", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["base_id", "session"],
            ["sessions.base_id", "sessions.number"],
            name="session_clocks_base_id_session_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("base_id", "session", name="session_clocks_pk"),
        sqlite_with_rowid=False,
    )
