"""This package learns rules by LEM2, or from fitted trees. Importing it loads neither pandas nor scikit-learn."""

from kbstore.induction.covering import lem2
from kbstore.induction.trees import from_forest, from_tree

__all__ = ["from_forest", "from_tree", "lem2"]
