"""Adds the log of releases and approvals, and the database roles that wrote revisions."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "release_log",
        sa.Column("base_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("approval", sa.Text()),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text()),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        _of_a_revision("release_log"),
        sa.CheckConstraint(
            "action IN ('release', 'live', 'approve', 'require')", name=op.f("release_log_action")
        ),
        sa.PrimaryKeyConstraint("base_id", "number", name="release_log_pk"),
        sqlite_with_rowid=False,
    )
    first = sa.text("action = 'release'")
    op.create_index(
        "release_log_one_label",
        "release_log",
        ["base_id", "label"],
        unique=True,
        sqlite_where=first,
        postgresql_where=first,
    )
    op.create_table(
        "revision_roles",
        sa.Column("base_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        _of_a_revision("revision_roles"),
        sa.PrimaryKeyConstraint("base_id", "revision", name="revision_roles_pk"),
        sqlite_with_rowid=False,
    )


def _of_a_revision(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["base_id", "revision"],
        ["revisions.base_id", "revisions.number"],
        name=f"{table}_base_id_revision_fk",
        ondelete="CASCADE",
    )
