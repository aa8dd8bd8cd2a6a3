"""A comparison finds every case that two bases decide differently, or proves that there is none."""

from kbstore.regions.comparison.comparer import LIMIT, compare_engines
from kbstore.regions.comparison.report import Change, Comparison, Doubt

__all__ = ["LIMIT", "Change", "Comparison", "Doubt", "compare_engines"]
