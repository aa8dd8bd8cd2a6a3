"""The figures of docs/study.md: the removal study and the inference study on the six published bases."""

import numpy as np

from benchmarks.timing import print_table
from kbstore.analysis.detectors import Sample
from kbstore.analysis.detectors.running import Run
from kbstore.analysis.indices import INDICES
from kbstore.analysis.study import inference_study, study
from kbstore.analysis.study.trials import Baseline
from kbstore.settings import Settings
from tests.analysis.material import published
from tests.support import PUBLISHED

DETECTORS = ["lof", "cof", "kmeans", "small-clusters"]
REPRESENTATIVES = ["threshold", "lower", "upper", "weighted"]
NEIGHBOURS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 40, 50, 75, 100, 150)


def show(heading, report, *names):
    for table in (report.tables[name] for name in names):
        rows = [[f"{cell:.3g}" if isinstance(cell, float) else cell for cell in row] for row in table.rows]
        print_table(f"{heading}. {table.title}", table.header, rows)


def searched(bases):
    """What keeping only the best of many runs does to the figures, for LOF and for no detector at all."""
    kept = {"lof": [], "random": []}
    rng = np.random.default_rng(0)
    for name, base in bases.items():
        baseline = Baseline(name, Sample(base, Settings("paper", linkage="auto")))
        runs = [Run(baseline.sample, "lof", {"neighbours": count}) for count in NEIGHBOURS]
        for share in (0.01, 0.05, 0.1):
            flagged = [run.flagged(share) for run in runs]
            drawn = [rng.permutation(len(base))[: len(rows)].tolist() for rows in flagged]
            for side, removals in {"lof": flagged, "random": drawn}.items():
                tried = (baseline.outcomes(baseline.quality_without(rows)) for rows in removals)
                kept[side].append(max(tried, key=lambda outcomes: [*outcomes.values()].count("improved")))

    def improved(index, best):
        return f"{np.mean([run[index] == 'improved' for run in best if run[index] != 'undefined']):.0%}"

    rows = [[index, *(improved(index, best) for best in kept.values())] for index in INDICES]
    print_table(f"Preset paper. The best of {len(NEIGHBOURS)} runs", ["index", *kept], rows)


def main():
    bases = {name: published(name) for name in PUBLISHED}
    for preset in ("paper", "default"):
        found = study(bases, Settings(preset, linkage="auto"), detectors=DETECTORS)
        show(f"Preset {preset}", found, "bases", "indices", "detectors", "tests")
    searched(bases)
    found = inference_study(bases, representatives=REPRESENTATIVES)
    show("Inference", found, "representatives", "linkages", "facts")


if __name__ == "__main__":
    main()
