"""A gap is a set of cases that no rule decides."""

from kbstore.regions.gaps.diagram import Region
from kbstore.regions.gaps.holes import Hole
from kbstore.regions.gaps.report import Gaps, find_gaps

__all__ = ["Gaps", "Hole", "Region", "find_gaps"]
