"""`make weights` fits the ranking's weights to planted faults, and writes them to the module that holds them.

Each statistical finding is a logistic model of one kind of fault. They are fitted together, so that a damaged rule
outranks the sound rules of its base. The benchmark's seeds and its unseen bases take no part.
"""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import count
from math import ceil, log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import small_bases
from kbstore.findings.ranking import Assessor
from kbstore.findings.ranking import weights as weights_module
from kbstore.findings.ranking.norms import OVERLAP
from kbstore.findings.signals.levels import SIGNALS
from kbstore.formats import read
from kbstore.rules import RuleBase
from kbstore.similarity.neighbourhood import Neighbourhood
from tests.findings.faults import plant
from tests.support import data_file

FAULTS = {"dissent": "conclusion", "general": "dropped", "rare": "random"}
SIGNS = {
    "dissent": "dissent outnumbered exception island needless_split nearest_rival idle fenced_from_allies"
    " among_rivals to_blame rivals analogy",
    "general": "covers_allies covers_rivals short omission crowding undersupported outweighed thin disputed reach",
    "rare": "distant outlying strangers unshared rare_attributes omission exception idle crowding invaded"
    " disputed reach allies rivals among_rivals fenced_from_allies",
}
SPARSITY = 0.0005
RIDGE = 0.002
"""Many signs say much the same. This shares their weight, so that a small change does not move it about."""
CALIBRATION = 0.25


class Trial(NamedTuple):
    family: str
    overlapping: bool
    surprise: np.ndarray
    certain: np.ndarray
    """What each rule's other reasons weigh, on the scale where strengths add up."""
    faults: list


def damaged_bases():
    sound = [(name, read(data_file(f"papers/{name}.rul"))) for name in ("heart_disease", "krukenberg") * 4]
    sound += [(name, read(data_file(f"papers/{name}.rul"))) for name in ("diabetes", "diabetes", "nursery")]
    for seed in range(5):
        sound += [(family, base) for family, bases in small_bases.families(seed).items() for base in bases]
    sound += [("larger", base) for bases in small_bases.families(50, (100, 200)).values() for base in bases]
    seeds = count()
    for family, base in sound:
        # Rules typed by hand have no support.
        bare = RuleBase.of([replace(rule, support=None) for rule in base], base.attributes.values())
        for version in (base, bare) * 2:
            yield family, *plant(version, next(seeds))


def observe(family, base, planted):
    assessor = Assessor.build(base, Neighbourhood.build(base))
    found = assessor.assessments.values()
    return Trial(
        family,
        OVERLAP in assessor.norms.usual,
        assessor.norms.surprise([each.evidence for each in found]) / 2,
        np.array([-sum(log(1 - r.strength) for r in each.reasons if r.kind not in FAULTS) for each in found]),
        [planted.get(each.key, "") for each in found],
    )


def fit(trials, families):
    signs = np.vstack([trial.surprise for trial in trials])
    certain = np.concatenate([trial.certain for trial in trials])
    faults = np.concatenate([trial.faults for trial in trials])
    damaged, targets = faults != "", np.column_stack([faults == fault for fault in FAULTS.values()])
    owner = np.repeat(np.arange(len(trials)), [len(trial.faults) for trial in trials])
    planted = np.bincount(owner, damaged)
    weight = 1 / planted / [families[trial.family] for trial in trials]
    weight /= weight @ planted
    # How many sound rules the top tenth has room for.
    room = np.maximum(1, [ceil(len(trial.faults) / 10) for trial in trials] - 0.75 * planted)
    counted = CALIBRATION * weight[owner, None] * (targets | ~damaged[:, None])

    def loss(flat):
        priors, weights = flat[:3], flat[3:].reshape(-1, 3)
        odds = signs @ weights + priors
        parts = np.logaddexp(0, odds)
        total = parts.sum(axis=1) + certain + 1e-6
        score = -np.expm1(-total)
        overall = total + np.log(score)
        sound = np.exp(overall * ~damaged) * ~damaged
        crowd = np.bincount(owner, sound)
        behind = 2 * (np.log(crowd / room)[owner] - overall) - 1
        # Growing slowly, so that faults that nothing could reveal do not steer the fit.
        miss = np.logaddexp(0, behind) * damaged
        pull = 2 * weight[owner] * damaged * expit(behind) / (1 + miss)
        slope = ((np.bincount(owner, pull) / crowd)[owner] * sound - pull) / score
        slopes = slope[:, None] * expit(odds) + counted * (expit(odds) - targets)
        value = weight[owner] @ np.log1p(miss) + (counted * (parts - targets * odds)).sum()
        gradient = [*slopes.sum(axis=0), *(signs.T @ slopes + SPARSITY + 2 * RIDGE * weights).ravel()]
        return value + SPARSITY * weights.sum() + RIDGE * (weights**2).sum(), np.array(gradient)

    limits = [(0, 1.2 if name in SIGNS[kind].split() else 0) for name in SIGNALS for kind in FAULTS]
    best = minimize(loss, [-5] * 3 + [0] * len(limits), jac=True, bounds=[(-9, 0)] * 3 + limits).x.round(2)
    columns = best[3:].reshape(-1, 3).T.tolist()
    return {
        kind: (prior, {name: weight for name, weight in zip(SIGNALS, column, strict=True) if weight >= 0.05})
        for kind, prior, column in zip(FAULTS, best[:3].tolist(), columns, strict=True)
    }


def refit(bases, path):
    """Replaces the two tables that end the module at `path`, and keeps what stands above them."""
    source = path.read_text()
    source = source[: source.index("CLEAN: Weights =")]
    trials = [observe(*each) for each in bases]
    families = Counter(trial.family for trial in trials)
    for name, overlapping in (("CLEAN", False), ("OVERLAPPING", True)):
        source += f"{name}: Weights = {fit([t for t in trials if t.overlapping == overlapping], families)}\n"
    path.write_text(source)
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)
    print(f"Wrote {path}")


if __name__ == "__main__":
    refit(damaged_bases(), Path(weights_module.__file__))
