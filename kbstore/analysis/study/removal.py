"""This module runs the published study of what removing outliers does to the clusters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kbstore.analysis.detectors import DETECTORS, Sample
from kbstore.analysis.detectors.running import runs_of
from kbstore.analysis.measures import require_matrix
from kbstore.analysis.study.summaries import summaries
from kbstore.analysis.study.trials import Baseline, Quality, Study, Trial
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase
from kbstore.settings import Settings, fraction, whole


def study(
    bases: Mapping[str, RuleBase],
    settings: Settings | None = None,
    *,
    detectors: Sequence[str] | None = None,
    shares: Sequence[float] = (0.01, 0.05, 0.10),
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    draws: int = 10,
    seed: int = 0,
    progress: Progress = silent,
) -> Study:
    """Return the seven indices before and after removing each detector's outliers, and as many rules at
    random.

    `parameters` holds each detector's own, by its name; none is searched. Small clusters are removed whole,
    whatever the shares. The control is drawn `draws` times.

    Each base is clustered by the settings. Unless they give `clusters`, the count is the one from 2 to 10
    that most often beats the others on the indices. The linkage and the count then stay fixed. Each share is
    rounded up, and the rules that remain are clustered again at their original distances. An index that is
    undefined before or after is left out of the shares that improved.
    """
    shares = sorted({fraction(share, "share") for share in shares})
    draws, seed = whole(draws, "draws"), whole(seed, "seed", least=0)
    for base in bases.values():
        require_matrix(len(base))
    baselines, trials = [], []
    for name, base in bases.items():
        progress(f"Finding the outliers of {name}", 0, 1)
        sample = Sample(base, settings or Settings())
        removals = [
            (run.method, share, run.flagged(share))
            for run in runs_of(sample, detectors or DETECTORS, parameters)
            for share in ([None] if run.method == "small-clusters" else shares)
        ]
        baseline = Baseline(name, sample)
        baselines.append(baseline)
        controls: dict[int, list[Quality]] = {}
        for done, (method, share, rows) in enumerate(removals):
            progress(f"Clustering {name}", done, len(removals))
            if len(rows) not in controls:
                rng = np.random.default_rng([seed, len(rows)])
                drawn = (rng.choice(len(base), len(rows), replace=False).tolist() for _ in range(draws))
                controls[len(rows)] = [baseline.quality_without(others) for others in drawn]
            after = baseline.quality_without(rows)
            trials.append(Trial(baseline, method, share, rows, after, controls[len(rows)]))
        progress(f"Clustering {name}", len(removals), len(removals))
    return Study(summaries(baselines, trials), tuple(trials))
