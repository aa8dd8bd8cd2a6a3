"""One ranking of all rules by the strength of the evidence against them, kept exact through edits."""

from kbstore.findings.ranking.assessor import Assessor
from kbstore.findings.ranking.scores import with_reason
from kbstore.findings.slips.words.vocabulary import case_variants

__all__ = ["Assessor", "case_variants", "with_reason"]
