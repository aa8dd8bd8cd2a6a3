"""These tables hold derived data, which can always be rebuilt."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from kbstore.storage.schema.parts import base_table, key, metadata, part_of, required

analyses = base_table(
    "analyses",
    required("revision", Integer),
    required("token", Text),
    required("recipe", Text),
    required("flagged", Integer),
    required("summary", Text),
    part_of("revisions", revision="number"),
)

assessments = base_table(
    "assessments",
    key("rule_key", Text),
    required("flagged", Boolean),
    required("score", Double),
    required("tiebreak", Text),
    required("evidence", Text),
    part_of("analyses"),
)
_ranking = assessments.c.score.desc(), assessments.c.tiebreak, assessments.c.rule_key
Index("assessments_ranked", assessments.c.base_id, *_ranking)
Index("assessments_queued", assessments.c.base_id, assessments.c.flagged, *_ranking)

findings = base_table(
    "findings",
    key("rule_key", Text),
    key("ordinal", Integer),
    required("kind", Text),
    required("severity", Text),
    required("strength", Double),
    required("message", Text),
    required("details", Text),
    part_of("analyses"),
)

neighbours = base_table(
    "neighbours",
    key("rule_key", Text),
    required("lof", Double),
    required("nearest", Text),
    part_of("analyses"),
)

cluster_nodes = base_table(
    "cluster_nodes",
    key("node", Integer),
    Column("parent", Integer),
    required("height", Double),
    required("size", Integer),
    Column("rule_key", Text),
    required("is_cluster", Boolean),
    part_of("analyses"),
)

representatives = base_table(
    "representatives",
    key("node", Integer),
    required("conditions", Text),
    part_of("analyses"),
)

# Without row ids, SQLite would read the megabytes of each row that it passes in a search.
checkpoints = Table(
    "checkpoints",
    metadata,
    key("base_id", Integer),
    key("part", Text),
    required("revision", Integer),
    required("arrays", LargeBinary),
    part_of("analyses"),
)

checkpoint_changes = base_table(
    "checkpoint_changes",
    key("token", Text),
    required("rule_keys", Text),
    required("nodes", Text),
    part_of("analyses"),
)
