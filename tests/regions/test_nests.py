"""The join over a whole base must give what the index gives for one rule at a time."""

import random

import pytest

from kbstore import parse_base
from kbstore.findings.context.comparison import Comparison
from kbstore.findings.ranking.assessor import Assessor
from kbstore.regions.overlaps import containment, crowding, nests
from kbstore.similarity.neighbourhood import Neighbourhood

TESTS = [
    *(f"{name} = {value}" for name in "abc" for value in "pq"),
    *("a != p", "b IN (p, q)", "c IS MISSING", "x > 1", "x > 5", "x <= 5", "x = 3"),
    *("tag = p", "tag = q", "tag != p", "tag NOT IN (p, r)", "tag IS MISSING", "kind = 1"),
]
CONCLUSIONS = ["out = 1", "out = 2", "out = 3", "out = 1 AND side = 1", "side = 2", "out = 2 AND out = 3"]


def crowded_base(seed, policy):
    rng = random.Random(seed)
    rules = [
        f"IF {' AND '.join(rng.sample(TESTS, rng.randint(1, 4)))} THEN {rng.choice(CONCLUSIONS)}"
        for _ in range(150)
    ]
    return parse_base(
        "\n".join(["ATTRIBUTE tag MANY", "IF a = p THEN kind = 1", f"ATTRIBUTE side POLICY {policy}", *rules])
    )


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(crowding, "_PAIRS", 0)
    monkeypatch.setattr(crowding, "_CROWD", 4)
    monkeypatch.setattr(containment, "_RUN", 37)
    monkeypatch.setattr(containment, "_RULES_PER_TEST", 1)
    monkeypatch.setattr(nests, "_RUN", 41)
    monkeypatch.setattr(nests, "_RULES_PER_STEP", 1)
    monkeypatch.setattr(nests, "_STEPS", 1000)


@pytest.mark.parametrize(("seed", "policy"), [(0, "unique"), (1, "collect"), (2, "priority")])
def test_nests_change_no_relation_and_no_assessment(seed, policy, monkeypatch):
    base = crowded_base(seed, policy)
    comparison, neighbourhood = Comparison(base), Neighbourhood.build(base)
    joined = [each for each in comparison.relations_of(base.rules) if isinstance(each.index, nests.Nest)]
    assert len(joined) > 50
    for each in joined:
        alone = comparison.relations(each.rule)
        for name in "wider", "narrower", "overlapping", "opponents":
            assert each.index.rules(getattr(each, name)) == alone.index.rules(getattr(alone, name))
    assessed = Assessor.build(base, neighbourhood).assessments
    monkeypatch.setattr(nests, "_STEPS", 0)
    assert all(each.index is comparison.index for each in comparison.relations_of(base.rules))
    assert assessed == Assessor.build(base, neighbourhood).assessments
