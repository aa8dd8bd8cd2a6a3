"""Finds facts that bring something about, or proves that none do. It needs only rules and inference."""

from kbstore.regions.cases.conflicts import ConflictSearch, Witness
from kbstore.regions.cases.search import BoundReachedError

__all__ = ["BoundReachedError", "ConflictSearch", "Witness"]
