"""This module holds the detectors as scikit-learn estimators, for tables of records."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OutlierMixin

from kbstore.analysis.detectors.running import detect_records
from kbstore.analysis.measures import Integers
from kbstore.settings import Settings


@dataclass(eq=False, repr=False, kw_only=True)
class RecordDetector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """An estimator scores the records that it is fitted on; these methods have no model for new ones.

    After `fit`, `scores_` is higher for stranger records, `labels_` is -1 for an outlier and 1 otherwise, and
    `detection_` has the reasons. A parameter that is None takes the detector's default.
    """

    method: ClassVar[str]
    share: float | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        frame = pd.DataFrame(X)
        parameters = self.get_params()
        settings = Settings(measure=parameters.pop("measure", "gower"))
        self.detection_ = detect_records(frame, self.method, settings, **parameters)
        flagged = {outlier.key for outlier in self.detection_.outliers}
        self.scores_ = np.array(list(self.detection_.scores.values()))
        self.labels_ = np.array(
            [-1 if key in flagged else 1 for key in self.detection_.scores], dtype=np.intp
        )
        self.n_features_in_ = frame.shape[1]
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class LOF(RecordDetector):
    method = "lof"
    neighbours: int | None = None
    measure: str = "gower"


@dataclass(eq=False, repr=False, kw_only=True)
class COF(RecordDetector):
    method = "cof"
    neighbours: int | None = None
    measure: str = "gower"


@dataclass(eq=False, repr=False, kw_only=True)
class KMeans(RecordDetector):
    method = "kmeans"
    clusters: int | None = None
    start: Sequence[Hashable] | None = None
    restarts: int = 10
    seed: int = 0
    measure: str = "gower"


@dataclass(eq=False, repr=False, kw_only=True)
class SmallClusters(RecordDetector):
    method = "small-clusters"
    clusters: int | None = None
    linkage: str = "average"
    small: float = 0.05
    measure: str = "gower"


@dataclass(eq=False, repr=False, kw_only=True)
class KModes(RecordDetector):
    method = "kmodes"
    clusters: int | None = None
    restarts: int = 10
    seed: int = 0


@dataclass(eq=False, repr=False, kw_only=True)
class ROCK(RecordDetector):
    method = "rock"
    theta: float = 0.5
    clusters: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class STIRR(RecordDetector):
    method = "stirr"
    combiner: str = "sum"
    power: float = 3
    seed: int = 0


@dataclass(eq=False, repr=False, kw_only=True)
class GBOD(RecordDetector):
    method = "gbod"
    min_support: int = 2


@dataclass(eq=False, repr=False, kw_only=True)
class RWDT(RecordDetector):
    method = "rwdt"
    min_support: int = 2
