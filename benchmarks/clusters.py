"""How well a repaired cluster tree stands beside a rebuilt one."""

import random

import numpy as np

from benchmarks.timing import print_table
from kbstore.clusters import ClusterTree
from kbstore.formats import read
from kbstore.rules import difference
from kbstore.settings import Settings
from kbstore.similarity.neighbourhood import Neighbourhood
from tests.clusters.repairs import cpcc, revisions
from tests.support import PUBLISHED, data_file


def build(base):
    neighbourhood = Neighbourhood.build(base)
    return neighbourhood, ClusterTree.build(neighbourhood, Settings())


def repaired(whole, seed):
    """The CPCC of the repaired tree and of a fresh one: before the tree's first own rebuild, and at the end."""
    base, *later = revisions(whole, random.Random(seed))
    (neighbourhood, tree), stale = build(base), None
    for edited in later:
        before = base, list(tree.nodes())
        changes, base = difference(base, edited), edited
        neighbourhood.update(base, changes)
        if tree.update(base, changes).rebuilt:
            stale = stale or before
    end = base, list(tree.nodes())
    return [[cpcc(nodes, base), cpcc(build(base)[1].nodes(), base)] for base, nodes in (stale or end, end)]


def main():
    rows = []
    for name in (name for name in PUBLISHED if name != "weather"):  # Its five rules give no steady figure.
        whole = read(data_file(f"papers/{name}.rul"))
        stale, end = np.array([repaired(whole, seed) for seed in range(10)]).transpose(1, 2, 0)
        figures = *end.mean(axis=1), max(end[1] - end[0]), max(stale[1] - stale[0])
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    header = ["Base", "Repaired", "Rebuilt", "Worst loss", "Worst loss at the drift limit"]
    print_table("CPCC after editing a fifth of the rules, over ten seeds", header, rows)


if __name__ == "__main__":
    main()
