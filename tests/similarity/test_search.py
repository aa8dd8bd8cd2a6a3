"""The search that prunes gives the same lists as a full matrix."""

import random
from itertools import product

import numpy as np
import pytest

from kbstore.progress import silent
from kbstore.rules import parse_base
from kbstore.similarity import buckets, search
from kbstore.similarity.lists import NeighbourLists
from kbstore.similarity.neighbourhood import Neighbourhood
from kbstore.similarity.rule_space import RuleSpace
from tests import workloads


def mixed(rng):
    def test(name):
        low, word, other = rng.randrange(30), rng.randrange(6), rng.randrange(6)
        numbers = [f">= {low}", f"< {low}", f"= {low}", f"!= {low}", f"> {low} AND {name} < {low + 9}"]
        words = [f"= v{word}", f"IN (v{word}, w{word // 2})", f"IN (v{word}, v{other})", f"!= v{word}"]
        tests = [*numbers, "IS MISSING"] if name in "xy" else words[: "abcd".index(name) + 1]
        return f"{name} {rng.choice(tests)}"

    return [" AND ".join(map(test, rng.sample("abcdxy", rng.randint(1, 4)))) for _ in range(300)]


SHAPES = {
    "flat": lambda rng: [workloads.rule_text(rng)[3:].split(" THEN")[0] for _ in range(300)],
    "ranges": lambda rng: [workloads.rule_text(rng, "ranges")[3:].split(" THEN")[0] for _ in range(300)],
    "mixed": mixed,
    "grid": lambda _: [
        f"a = v{a} AND b = v{b} AND c = v{c}" for a, b, c in product(range(60), range(3), "xy")
    ],
    "bands": lambda _: [f"x = {x} AND y >= {y} AND y < {y + 1}" for x, y in product(range(20), repeat=2)],
    "lookup": lambda _: [f"key = k{n // 2} AND plan = p{n % 3}" for n in range(300)],
    "lookup with defaults": lambda _: [
        *(f"key = k{n // 2} AND plan = p{n % 3}" for n in range(200)),
        *("key NOT IN (k1, k2)", "key != k3 AND plan = p1", "key IN (k4, k5) AND plan != p0"),
    ],
    "lists": lambda rng: [f"key IN (k{rng.randrange(200)}, k{n // 2}) AND y = y{n % 3}" for n in range(200)],
    "unrelated": lambda _: ["TRUE", *(f"a{n % 90} = k{n % 200}" for n in range(300))],
    "tiers": lambda rng: [f"x {rng.choice('<>')} {7 * n}" for n in range(400)],
}


@pytest.mark.parametrize("scan", [10**9, 8_000], ids=["buckets", "some scans"])
@pytest.mark.parametrize("shape", SHAPES)
def test_lists_equal_those_of_a_full_matrix(shape, scan, monkeypatch):
    for name, value in {"_SCAN": scan, "_STEP": 0, "_CLOSEST": 6, "_TREE_FROM": 2, "_ASKING": 200}.items():
        monkeypatch.setattr(search, name, value)
    monkeypatch.setattr(search, "_PIECE", 1_000)
    monkeypatch.setattr(buckets, "_CROWD", 11)
    space = RuleSpace(parse_base("".join(f"IF {p} THEN z = 1\n" for p in SHAPES[shape](random.Random(1)))))
    lists, order = NeighbourLists(space), space.in_order()
    if scan > 10**6 and shape not in ("mixed", "lists", "lookup with defaults"):
        lists.search = None  # None of these may need a scan.
    lists.search_all(silent)

    matrix = space.matrix([space.groups[row][0] for row in order])
    np.fill_diagonal(matrix, 2)
    nearest = np.argsort(matrix, kind="stable")[:, :10]
    assert np.array_equal(lists.nearest[order], order[nearest])
    assert np.array_equal(lists.distances[order], np.take_along_axis(matrix, nearest, axis=1))


@pytest.mark.parametrize("size", [1, 4, 60])
def test_many_rules_have_the_neighbours_that_each_has_alone(size):
    base = parse_base("".join(f"IF a = v{n % 4} AND x > {n % 3} THEN z = {n}\n" for n in range(size)))
    neighbourhood, keys = Neighbourhood.build(base), list(base.by_key)
    assert neighbourhood.neighbours_of(keys) == [neighbourhood.neighbours(key) for key in keys]
