"""How many planted faults the ranking puts in its top tenth: python -m benchmarks.planted_faults"""

from collections import defaultdict
from math import ceil
from statistics import mean

from benchmarks import small_bases
from benchmarks.timing import print_table
from kbstore.analysis.detectors import detect
from kbstore.formats import read
from kbstore.settings import Settings
from tests.findings.faults import KINDS, plant
from tests.findings.support import assess, queue, ranked
from tests.support import data_file

SEEDS = range(9000, 9010)
"""No weight was chosen on these."""
PUBLISHED = ("heart_disease", "krukenberg", "diabetes", "nursery")
HEADER = ["Rules", "Ranking", "LOF alone", *KINDS, "Queue when undamaged"]


def by_ranking(base):
    return [each.key for each in ranked(assess(base))]


def by_lof(base):
    scores = detect(base, "lof", Settings(preset="paper"), neighbours=10).scores
    return sorted(scores, key=scores.get, reverse=True)


def trial(base, seed):
    """The share of the damaged rules in the top tenth: by each ranking, and by kind of fault for ours."""
    damaged, planted = plant(base, seed)
    ours, lof = (set(rank(damaged)[: ceil(len(base) / 10)]) for rank in (by_ranking, by_lof))
    shares = {"Ranking": mean(k in ours for k in planted), "LOF alone": mean(k in lof for k in planted)}
    for kind in set(planted.values()):
        shares[kind] = mean(key in ours for key in planted if planted[key] == kind)
    return shares


def averaged(trials):
    columns = defaultdict(list)
    for shares in trials:
        for name, share in shares.items():
            columns[name].append(share)
    return {name: mean(shares) for name, shares in columns.items()}


def report(title, groups, seeds):
    """A row for each group of bases, and their mean. Each base meets `seeds` of the seeds."""
    rows, means = [], []
    for name, bases in groups.items():
        means.append(
            averaged(
                trial(base, SEEDS[(number * seeds + turn) % len(SEEDS)])
                for number, base in enumerate(bases)
                for turn in range(seeds)
            )
        )
        size, length = mean(map(len, bases)), mean(len(queue(assess(base))) for base in bases)
        rows.append([name, f"{size:.0f}", *cells(means[-1]), f"{length:.0f}"])
    print_table(title, ["Base", *HEADER], [*rows, ["mean", "", *cells(averaged(means)), ""]])


def cells(shares):
    return [f"{shares[name]:.2f}" if name in shares else "-" for name in HEADER[1:-1]]


def main():
    report("Published bases", {n: [read(data_file(f"papers/{n}.rul"))] for n in PUBLISHED}, len(SEEDS))
    small = defaultdict(list)
    for seed in SEEDS[:3]:
        for family, bases in small_bases.families(seed).items():
            small[family] += bases
    report("Bases of 30 to 60 rules", small, 4)
    report("Bases that no weight was chosen on", small_bases.unseen(SEEDS[0]), len(SEEDS))


if __name__ == "__main__":
    main()
