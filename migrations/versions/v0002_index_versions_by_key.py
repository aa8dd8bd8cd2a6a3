"""Adds the rule's key to the index of versions by revision.

Postgres may check a foreign key to `rule_versions` with this index. Without the key, each check reads
every rule of the revision, so an import takes quadratic time.
"""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.drop_index("rule_versions_by_revision", "rule_versions")
    op.create_index("rule_versions_by_revision", "rule_versions", ["base_id", "since", "rule_key"])
