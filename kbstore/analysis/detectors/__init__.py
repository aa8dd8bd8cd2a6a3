"""This package holds outlier detectors for rules and for tables of records. A higher score always means stranger.

The scikit-learn-style estimators are in `kbstore.analysis.detectors.estimators`.
"""

from kbstore.analysis.detectors.consensus import Agreement, agreement
from kbstore.analysis.detectors.detection import Detection, Outlier, Scores
from kbstore.analysis.detectors.running import (
    DETECTORS,
    detect,
    detect_records,
    parameters_of,
    require_parameters,
)
from kbstore.analysis.detectors.sample import Sample

__all__ = [
    "DETECTORS",
    "Agreement",
    "Detection",
    "Outlier",
    "Sample",
    "Scores",
    "agreement",
    "detect",
    "detect_records",
    "parameters_of",
    "require_parameters",
]
