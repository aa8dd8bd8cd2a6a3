"""One ranking of all rules by the strength of the evidence against them, kept exact through edits."""

from kbstore.findings.context.columns import case_variants
from kbstore.findings.ranking.assessor import Assessor
from kbstore.findings.ranking.scores import with_reason

__all__ = ["Assessor", "case_variants", "with_reason"]
