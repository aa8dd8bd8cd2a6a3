import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import LocalOutlierFactor

from kbstore.errors import StoreError
from kbstore.findings.reasons import Assessment
from kbstore.rules import RuleBase, difference, parse_base, parse_rule
from kbstore.similarity import index, neighbourhood
from kbstore.similarity.neighbourhood import Neighbourhood
from tests import workloads
from tests.clusters.random_rules import random_base, random_edit, shuffled
from tests.support import stored_lists


@pytest.fixture(autouse=True)
def fine_factors(monkeypatch):
    """Rounding would hide a factor that an edit had missed."""
    monkeypatch.setattr(neighbourhood, "LOF_DIGITS", 12)


def assessments(found):
    keys = found.space.base.by_key
    return {key: Assessment(key, 0, "", (), found.neighbours(key), found.lof(key)) for key in keys}


@pytest.mark.parametrize("crowded", [0, index._CROWDED])
@pytest.mark.parametrize("size", [3, 12, 400])
def test_lists_against_sorting_every_distance(size, crowded, monkeypatch):
    monkeypatch.setattr(index, "_CROWDED", crowded)
    found = Neighbourhood.build(random_base(random.Random(size), size))
    space = found.space
    points = [space.groups[row][0] for row in space.in_order()]
    for rule, row in zip(points, space.matrix(points), strict=True):
        expected = [(points[n].key, row[n]) for n in np.argsort(row, kind="stable")[1:11]]
        assert [pair for pair in found.neighbours(rule.key) if pair.distance] == expected


def test_hundreds_that_tie_give_way_to_the_lowest_digests():
    base = parse_base("".join(f"IF id = k{n // 2} AND z = a AND u = u{n} THEN o = a\n" for n in range(300)))
    found = Neighbourhood.build(base)
    lowest = [found.space.groups[row][0].key for row in found.space.in_order()]
    expected = ["r2", *(key for key in lowest if key not in ("r1", "r2"))]
    assert [key for key, _ in found.neighbours("r1")] == expected[:10]


def test_lof_equals_scikit_learn_where_nothing_ties():
    rng = random.Random(1)
    base = parse_base(
        "".join(f"IF x = {rng.random()} AND y = {rng.gauss()} THEN o = a\n" for _ in range(150))
    )
    found = Neighbourhood.build(base)
    peer = LocalOutlierFactor(n_neighbors=10, metric="precomputed").fit(found.space.matrix())
    np.testing.assert_allclose([found.lof(rule.key) for rule in base], -peer.negative_outlier_factor_, 1e-6)


def test_twins_are_one_point():
    text = workloads.base_text("flat", 60)
    plain, crowded = (
        Neighbourhood.build(parse_base(t)) for t in (text, text + text.splitlines(True)[0] * 30)
    )
    assert all(crowded.lof(key) == plain.lof(key) for key in plain.space.row_of)
    assert [pair.distance > 0 for pair in crowded.neighbours("r1")] == [False] * 3 + [True] * 10


def test_order_and_keys_change_nothing():
    rng = random.Random(2)
    base = random_base(rng, 200)
    renamed = [replace(rule, key=f"k{rng.getrandbits(40)}") for rule in base]
    other = shuffled(rng, RuleBase.of(renamed, base.attributes.values()))

    def content(found, key):
        listed = [(found.space.base.rule(k).signature, distance) for k, distance in found.neighbours(key)]
        return listed, found.lof(key)

    first, second = Neighbourhood.build(base), Neighbourhood.build(other)
    assert [content(first, rule.key) for rule in base] == [content(second, rule.key) for rule in renamed]


@pytest.mark.parametrize(("seed", "size"), [(0, 0), (1, 10), (2, 25), (4, 90)])
def test_edits_and_restores_equal_a_fresh_build(seed, size):
    rng = random.Random(seed)
    base = random_base(rng, size)
    found = Neighbourhood.build(base)
    stored = assessments(found)
    for _ in range(50):
        if rng.random() < 0.1:
            found = Neighbourhood.restore(base, stored_lists(stored, base))
        old, base = base, random_edit(rng, base)
        reached = found.update(base, difference(old, base))
        before, stored = stored, assessments(found)
        assert stored == assessments(Neighbourhood.build(base))
        assert {key for key in stored if stored[key] != before.get(key)} <= reached <= stored.keys()
        assert [a.tolist() for a in found.stored()] == [a.tolist() for a in stored_lists(stored, base)]


def test_an_edit_reaches_few_rules():
    base = workloads.base("flat", 2000)
    found, edited = Neighbourhood.build(base), base.edited(remove=["r7"])
    assert 0 < len(found.update(edited, difference(base, edited))) < 300


@pytest.mark.parametrize("copies", [1, 2, 40])
def test_identical_rules(copies):
    found = Neighbourhood.build(parse_base("IF a = b THEN c = d\n" * copies))
    assert (found.lof("r1"), len(found.neighbours("r1"))) == (1, min(copies - 1, 3))


def test_lists_of_another_base_are_refused():
    stored = assessments(Neighbourhood.build(workloads.base("flat", 5)))
    with pytest.raises(StoreError, match="rebuild"):
        Neighbourhood.restore(base := workloads.base("flat", 30), stored_lists(stored, base))


@pytest.mark.parametrize("workload", ["flat", "ranges", "mixed"])
def test_a_restored_neighbourhood_stays_exact(workload):
    rng = random.Random(7)
    base = random_base(rng, 300) if workload == "mixed" else workloads.base(workload, 600)
    live = Neighbourhood.build(base)
    stored = assessments(live)
    restored = Neighbourhood.restore(base, stored_lists(stored, base))
    for _ in range(8):
        rule = replace(parse_rule(workloads.rule_text(rng, workload)), key=rng.choice(base.rules).key)
        old, base = base, random_edit(rng, base) if workload == "mixed" else base.edited([rule])
        changes = difference(old, base)
        live.update(base, changes)
        for key in restored.update(base, changes):
            stored[key] = Assessment(key, 0, "", (), restored.neighbours(key), restored.lof(key))
        assert {key: stored[key] for key in base.by_key} == assessments(live)
    assert assessments(restored) == assessments(Neighbourhood.build(base))
