"""A study's tables hold its figures, the counts of outcomes, and chi-square tests on the counts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from kbstore.analysis.indices import INDICES
from kbstore.analysis.study.trials import OUTCOMES, Baseline, Quality, Trial
from kbstore.analysis.tables import Table

_COMPARED = OUTCOMES[:3]
_TALLY = (*OUTCOMES, "improved share", "at random")


def summaries(baselines: Sequence[Baseline], trials: Sequence[Trial]) -> dict[str, Table]:
    by_index = {index: _tally(trials, [index]) for index in INDICES}
    by_detector = {
        name: _tally([trial for trial in trials if trial.detector == name], list(INDICES))
        for name in dict.fromkeys(trial.detector for trial in trials)
    }
    tests = {
        "between indices": [found for found, _ in by_index.values()],
        "between detectors": [found for found, _ in by_detector.values()],
        **{f"{name} against random": list(pair) for name, pair in by_detector.items()},
    }
    return {
        "bases": Table(
            "Before any removal",
            ("base", "rules", "linkage", "clusters", *INDICES),
            [(b.name, len(b.sample), b.tree.linkage, b.tree.clusters, *b.before.values()) for b in baselines],
        ),
        "runs": Table(
            "After each removal; random is the mean of the draws",
            ("base", "detector", "share", "removed", *INDICES, *_COMPARED),
            [row for baseline in baselines for row in _runs(baseline, trials)],
        ),
        "indices": Table("Outcomes by index", ("index", *_TALLY), _tally_rows(by_index)),
        "detectors": Table("Outcomes by detector", ("detector", *_TALLY), _tally_rows(by_detector)),
        "tests": Table(
            "Chi-square tests on the outcomes; they are not independent, so p may be too small",
            ("comparison", "chi-square", "degrees of freedom", "p", "least expected count"),
            [(name, *chi_square(counts)) for name, counts in tests.items()],
        ),
    }


def _runs(baseline: Baseline, trials: Sequence[Trial]) -> Iterator[tuple[Any, ...]]:
    def row(detector: str, share: float | None, removed: int, after: Quality) -> tuple[Any, ...]:
        counts = Counter(baseline.outcomes(after).values())
        return baseline.name, detector, share, removed, *after.values(), *(counts[o] for o in _COMPARED)

    own = [trial for trial in trials if trial.baseline is baseline]
    for trial in own:
        yield row(trial.detector, trial.share, len(trial.removed), trial.after)
    for removed, controls in sorted({len(t.removed): t.controls for t in own if t.removed}.items()):
        yield row("random", None, removed, {i: _mean(each[i] for each in controls) for i in INDICES})


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _tally(trials: Sequence[Trial], indices: Sequence[str]) -> tuple[Counter[str], Counter[str]]:
    """Return the outcomes of some trials, and of their controls."""
    found = [trial.baseline.outcomes(trial.after) for trial in trials]
    drawn = [trial.baseline.outcomes(control) for trial in trials for control in trial.controls]
    return Counter(o[i] for o in found for i in indices), Counter(o[i] for o in drawn for i in indices)


def _tally_rows(tallies: dict[str, tuple[Counter[str], Counter[str]]]) -> list[tuple[Any, ...]]:
    return [
        (name, *(found[outcome] for outcome in OUTCOMES), _improved(found), _improved(drawn))
        for name, (found, drawn) in tallies.items()
    ]


def _improved(counts: Counter[str]) -> float | None:
    total = sum(counts[outcome] for outcome in _COMPARED)
    return counts["improved"] / total if total else None


def chi_square(groups: Sequence[Counter[str]]) -> tuple[float | None, int | None, float | None, float | None]:
    """This is Pearson's test. It is rough where an expected count is below 5, and undefined if nothing varies."""
    from scipy.stats import chi2_contingency

    counts = np.array([[group[outcome] for outcome in _COMPARED] for group in groups]).reshape(-1, 3)
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    if min(counts.shape) < 2:
        return None, None, None, None
    test = chi2_contingency(counts, correction=False)
    return float(test.statistic), int(test.dof), float(test.pvalue), float(test.expected_freq.min())
