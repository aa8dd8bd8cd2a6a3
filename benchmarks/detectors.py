"""The categorical detectors beside their peers, and every detector's ROC AUC."""

import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from benchmarks.timing import medians, print_table
from kbstore.analysis.detectors import DETECTORS, detect_records
from tests.analysis.material import labelled_records, records

ON_NURSERY = {"rock": {"theta": 0.5, "clusters": 5}, "stirr": {}}


def kmodes_on_car():
    from kmodes.kmodes import KModes

    frame = records("car.data.csv", sep=";")
    rows = []
    for title, options in {"Huang, 10 starts": {"init": "Huang"}, "Cao, 1 start (its default)": {}}.items():
        peer = KModes(4, n_init=10, random_state=0, **options)
        ours = partial(detect_records, frame, "kmodes", clusters=4)
        cost = sum(ours().scores.values()) / peer.fit(frame).cost_
        assert cost <= 1.01, f"our cost is {cost:.3f} times the peer's"
        taken = medians({"ours": ours, "peer": partial(peer.fit, frame)})
        times = [f"{taken[side] * 1000:.0f} ms" for side in ("ours", "peer")]
        rows.append([title, *times, f"{taken['peer'] / taken['ours']:.1f}", f"{cost:.3f}"])
    header = [
        "kmodes package",
        "kbstore, 10 starts",
        "Peer",
        "Times faster (target 10)",
        "Cost (target 1.01)",
    ]
    print_table("K-modes on car, 4 clusters", header, rows)


def nursery():
    return records("nursery.data", header=None).iloc[:, :8]


def peak_mebibytes(method):
    assert len(detect_records(nursery(), method, **ON_NURSERY[method]).scores) == 12_960
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def rock_and_stirr_on_nursery():
    # First, since a child's peak starts from its parent's size.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        peaks = dict(zip(ON_NURSERY, pool.map(peak_mebibytes, ON_NURSERY), strict=True))
    frame = nursery()
    codes = frame.apply(lambda column: pd.factorize(column)[0]).to_numpy()
    sides = {method: partial(detect_records, frame, method, **own) for method, own in ON_NURSERY.items()}
    taken = medians(sides | {"scipy": lambda: linkage(pdist(codes, "hamming"), "average")}, rounds=3)
    peer = taken["scipy"]
    print_table(
        "Nursery's 12,960 records, beside SciPy's Hamming distances and average linkage",
        ["Detector", "kbstore", "SciPy", "Times as long (target 5)", "Peak MiB (target 2,048)"],
        [
            [m, f"{taken[m]:.2f} s", f"{peer:.2f} s", f"{taken[m] / peer:.2f}", f"{peaks[m]:.0f}"]
            for m in sides
        ],
    )


def roc_aucs():
    from sklearn.metrics import roc_auc_score

    def rarity(frame):
        return -frame.apply(lambda column: column.map(column.value_counts()).astype(int)).sum(axis=1)

    def scores(method, frame):
        return list(detect_records(frame, method).scores.values())

    sets = labelled_records()
    scorers = {name: partial(scores, name) for name in DETECTORS} | {"sum of value frequencies": rarity}
    rows = [
        [
            name,
            *(
                f"{roc_auc_score(truth, score(frame.astype('category'))):.2f}"
                for frame, truth in sets.values()
            ),
        ]
        for name, score in scorers.items()
    ]
    print_table("ROC AUC with default parameters, every column as categories", ["Detector", *sets], rows)


def main():
    rock_and_stirr_on_nursery()
    kmodes_on_car()
    roc_aucs()


if __name__ == "__main__":
    main()
