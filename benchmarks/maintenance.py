"""Import, edits and the queue at 10,000 and 100,000 rules, beside a rebuild and the dense baseline."""

import random
import statistics
import tempfile
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.neighbors import LocalOutlierFactor

import kbstore
from benchmarks.processes import command
from benchmarks.timing import medians, print_table, seconds
from tests import workloads

SMALL, LARGE = 10_000, 100_000
EDITS = 300
COLD_KEY = "r7"


def dense_distances(base):
    """Gower over the attributes of either rule, for rules that only test equality."""
    pairs = {
        (a, v): n for n, (a, v) in enumerate((a, v) for a in workloads.ATTRIBUTES for v in workloads.VALUES)
    }
    values = np.zeros((len(base), len(pairs)), np.float32)
    for row, rule in enumerate(base):
        values[row, [pairs[c.attribute, *c.values] for c in rule.conditions]] = 1
    tested = values.reshape(len(base), len(workloads.ATTRIBUTES), -1).sum(axis=2)
    sizes = tested.sum(axis=1)
    return 1 - (values @ values.T) / (sizes[:, None] + sizes[None, :] - tested @ tested.T)


def dense_baseline(base):
    """What a data scientist would write: a full matrix, SciPy's average linkage and scikit-learn's LOF."""
    distances = dense_distances(base)
    linkage(squareform(distances, checks=False), "average")
    LocalOutlierFactor(n_neighbors=10, metric="precomputed").fit(distances)


def edit_times(kb, rng):
    """Adds, replacements and removals in turn, each followed by the first page of the queue."""
    keys = rng.sample([rule.key for rule in kb.rules() if rule.key != COLD_KEY], EDITS)
    edits = [
        lambda key: kb.add(workloads.rule_text(rng)),
        lambda key: kb.replace(key, workloads.rule_text(rng)),
        lambda key: kb.remove(key),
    ]
    return [
        seconds(lambda n=n, key=key: (edits[n % 3](key), kb.queue(limit=20))) for n, key in enumerate(keys)
    ]


def ranking(kb):
    return [(item.rule.key, item.score, item.reasons) for item in kb.queue(all=True)]


def measure(folder, size, rounds):
    file, rng, found = folder / f"flat{size}.rules", random.Random(size), {}
    file.write_text(workloads.base_text("flat", size))
    stores = (folder / f"{size}-{number}.db" for number in range(rounds))

    def fresh_import():
        found["place"] = next(stores)
        found["memory"] = command("import", file, "--kb", "flat", "--db", found["place"])[1].memory

    sides = {"import": fresh_import}
    if size == SMALL:
        base = kbstore.read(file)
        sides["dense"] = lambda: dense_baseline(base)
    found |= medians(sides, rounds)

    cold = {
        "cold edit": lambda: command(
            "edit", "flat", COLD_KEY, workloads.rule_text(rng), "--db", found["place"]
        )
    }
    found |= medians(cold, 5)
    with kbstore.open(found["place"]) as store:
        kb = store.kb("flat")
        if size == SMALL:
            ours = [[distance for _, distance in kb.item(rule.key).neighbours] for rule in kb.rules()[:50]]
            theirs = np.sort(dense_distances(kb.base())[:50])
            # Identical premises are grouped on our side, so the nearest other premise is compared.
            assert np.allclose(
                [min(d for d in near if d) for near in ours], [r[r > 1e-6][0] for r in theirs], atol=1e-3
            )
        kb.add(workloads.rule_text(rng))
        times = edit_times(kb, rng)
        found |= {"edit": statistics.median(times), "edit p99": float(np.percentile(times, 99))}
        maintained = ranking(kb)
        found |= medians({"rebuild": kb.rebuild}, rounds)
        assert ranking(kb) == maintained, "the maintained queue differs from a rebuild's"
        kb.configure(deferred=True)
    found["deferred edit"] = medians(cold, 5)["cold edit"]
    return found


def main():
    with tempfile.TemporaryDirectory() as scratch:
        small, large = measure(Path(scratch), SMALL, 3), measure(Path(scratch), LARGE, 1)
        queue = medians(
            {
                n: lambda s=s: command("queue", "flat", "--db", s["place"])
                for n, s in enumerate((small, large))
            }
        )
    quicker = min(small["rebuild"], small["dense"])
    rows = [
        ("Edit and first page, 10,000, median", small["edit"], "rebuild or dense", quicker),
        ("Edit and first page, 10,000, 99th percentile", small["edit p99"], "rebuild or dense", quicker),
        ("Edit and first page, 100,000, median", large["edit"], "rebuild", large["rebuild"]),
        ("Edit and first page, 100,000, 99th percentile", large["edit p99"], "rebuild", large["rebuild"]),
        ("`kbstore import`, 10,000", small["import"], "dense baseline", small["dense"]),
        ("`kbstore import`, 100,000", large["import"], "the same at 10,000", small["import"]),
        ("`kbstore edit` from cold, 100,000", large["cold edit"], "rebuild", large["rebuild"]),
        ("The same, leaving the analysis to a worker", large["deferred edit"], "rebuild", large["rebuild"]),
        ("`kbstore queue`, 100,000", queue[1], "the same at 10,000", queue[0]),
    ]

    def ratio(ours, theirs):
        return f"1/{theirs / ours:,.0f}" if ours * 5 < theirs else f"{ours / theirs:.2f}"

    table = [
        (what, f"{ours:.3g} s", f"{peer}, {theirs:.3g} s", ratio(ours, theirs))
        for what, ours, peer, theirs in rows
    ]
    print_table("Maintenance, on flat bases in SQLite", ["Job", "Time", "Beside", "Ratio"], table)
    print(
        f"\nPeak memory of the import: {small['memory']:,.0f} MiB at 10,000, {large['memory']:,.0f} MiB at 100,000"
    )


if __name__ == "__main__":
    main()
