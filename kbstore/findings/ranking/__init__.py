"""Runs the checks and ranks all rules by the evidence against them, and keeps that exact through edits."""

from kbstore.findings.ranking.assessor import Assessor
from kbstore.findings.ranking.scores import with_reason

__all__ = ["Assessor", "with_reason"]
