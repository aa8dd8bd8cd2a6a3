"""These are the tables, as the migrations leave them.

An index that is partial on SQLite is so on Postgres too. To say that here would load its dialect in every process.
"""

from kbstore.storage.schema.derived import (
    analyses,
    assessments,
    checkpoint_changes,
    checkpoints,
    cluster_nodes,
    findings,
    neighbours,
    representatives,
)
from kbstore.storage.schema.parts import Time, metadata, valid
from kbstore.storage.schema.user import (
    attributes,
    bases,
    broken_tests,
    case_sets,
    cases,
    conclusions,
    conditions,
    labels,
    release_log,
    revision_roles,
    revisions,
    rule_versions,
    session_answers,
    session_clocks,
    sessions,
    verdict_reasons,
    verdicts,
)

__all__ = [
    "Time",
    "analyses",
    "assessments",
    "attributes",
    "bases",
    "broken_tests",
    "case_sets",
    "cases",
    "checkpoint_changes",
    "checkpoints",
    "cluster_nodes",
    "conclusions",
    "conditions",
    "findings",
    "labels",
    "metadata",
    "neighbours",
    "release_log",
    "representatives",
    "revision_roles",
    "revisions",
    "rule_versions",
    "session_answers",
    "session_clocks",
    "sessions",
    "valid",
    "verdict_reasons",
    "verdicts",
]
