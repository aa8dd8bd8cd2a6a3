"""Adds the cases of a base, and the record of the tests that a revision was allowed to break."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _table(
        "case_sets",
        ["kind"],
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("last_number", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["base_id"], ["bases.id"], name="case_sets_base_id_fk", ondelete="CASCADE"),
        sa.CheckConstraint("kind IN ('test', 'record')", name=op.f("case_sets_kind")),
    )
    _table(
        "cases",
        ["number"],
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("facts", sa.Text(), nullable=False),
        sa.Column("expected", sa.Text(), nullable=False),
        sa.Column("clock", sa.Text(), nullable=False),
        sa.Column("file", sa.Text()),
        sa.Column("line", sa.Integer()),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("added", sa.DateTime(timezone=True), nullable=False),
        sa.Column("changed_by", sa.Text()),
        sa.Column("changed", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(
            ["base_id", "kind"],
            ["case_sets.base_id", "case_sets.kind"],
            name="cases_base_id_kind_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("cases_by_kind", "cases", ["base_id", "kind", "number"])
    _table(
        "broken_tests",
        ["revision", "number"],
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(
            ["base_id", "revision"],
            ["revisions.base_id", "revisions.number"],
            name="broken_tests_base_id_revision_fk",
            ondelete="CASCADE",
        ),
    )


def _table(name: str, key: list[str], *parts: Any) -> None:
    op.create_table(
        name,
        sa.Column("base_id", sa.Integer(), autoincrement=False, nullable=False),
        *parts,
        sa.PrimaryKeyConstraint("base_id", *key, name=f"{name}_pk"),
        sqlite_with_rowid=False,
    )
