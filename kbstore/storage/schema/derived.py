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
"""A row is a base's analysis, which reflects one `revision`.

Its `recipe` says how it was made, with the version of the cases, and its `token` changes with each write.
"""

assessments = base_table(
    "assessments",
    key("rule_key", Text),
    required("flagged", Boolean),
    required("score", Double),
    required("tiebreak", Text),
    required("evidence", Text),
    part_of("analyses"),
)
"""A row is a rule's place in the ranking, with the `evidence` from which the next edit goes on."""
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
"""A row is a finding. `details` is JSON with the other rules, an example and a fix."""

neighbours = base_table(
    "neighbours",
    key("rule_key", Text),
    required("lof", Double),
    required("nearest", Text),
    part_of("analyses"),
)
"""A row holds a rule's local outlier factor, and its `nearest` rules as a JSON list of `[key, distance]`."""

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
"""A row is a node of the cluster tree. A leaf has a `rule_key`, and `is_cluster` marks a root of the cut."""

representatives = base_table(
    "representatives",
    key("node", Integer),
    required("conditions", Text),
    part_of("analyses"),
)
"""A row holds the `conditions` that stand for a node, in rule text."""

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
"""A row packs the `rules` of a base of 2,000 rules or more, or the `outline` of its analysis.

The outline is the digests, the nearest rules and the tree. `arrays` is a checksum, a line of JSON, and the
bytes of the arrays that it lists. A new process loads these, and reads from the tables only what has changed
since. If that is much, its first edit writes a new checkpoint. One that is absent or damaged is passed over,
and `kbstore doctor` compares the rest with the tables.
"""

checkpoint_changes = base_table(
    "checkpoint_changes",
    key("token", Text),
    required("rule_keys", Text),
    required("nodes", Text),
    part_of("analyses"),
)
"""A row is a write to the analysis since its outline. `rule_keys` and `nodes` list what it changed, in JSON.
"""
