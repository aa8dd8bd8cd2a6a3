"""Adds checkpoints, from which a large base and its analysis load in bulk."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "checkpoints",
        sa.Column("base_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("arrays", sa.LargeBinary(), nullable=False),
        _of_an_analysis("checkpoints"),
        sa.PrimaryKeyConstraint("base_id", "part", name="checkpoints_pk"),
    )
    op.create_table(
        "checkpoint_changes",
        sa.Column("base_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("rule_keys", sa.Text(), nullable=False),
        sa.Column("nodes", sa.Text(), nullable=False),
        _of_an_analysis("checkpoint_changes"),
        sa.PrimaryKeyConstraint("base_id", "token", name="checkpoint_changes_pk"),
        sqlite_with_rowid=False,
    )


def _of_an_analysis(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["base_id"], ["analyses.base_id"], name=f"{table}_base_id_fk", ondelete="CASCADE"
    )
