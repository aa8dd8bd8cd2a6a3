"""Finds facts that bring something about, or proves that none do. It needs only rules and inference."""

from kbstore.analysis.cases.conflicts import ConflictSearch, Witness
from kbstore.analysis.cases.search import BoundReachedError

__all__ = ["BoundReachedError", "ConflictSearch", "Witness"]
