import random
from math import inf, isfinite

import numpy as np
import pytest

from kbstore.errors import InputError
from kbstore.rules import Kind, parse_base
from kbstore.rules.conditions import intervals_of
from kbstore.similarity.rule_space import RuleSpace
from tests.clusters.random_rules import random_base, shuffled

HEADER = "ATTRIBUTE x NUMERIC RANGE [0..100]\nATTRIBUTE tag MANY\n"


def distance(first, second, weights=None, header=HEADER):
    base = parse_base(f"{header}IF {first} THEN o = a\nIF {second} THEN o = b")
    return RuleSpace(base, weights).matrix()[0, 1]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a = p AND b = q", "b = q AND a = p", 0),
        ("a = p", "b = p", 1),
        ("a = p AND b = q", "a = p AND c = q", 2 / 3),
        ("a = p AND b = q", "a = p AND b = r", 1 / 2),
        ("a IN (p, q)", "a IN (q, r)", 2 / 3),
        ("a != p", "a = p", 1),
        ("a != p", "a = q", 1 / 2),
        ("a != p", "a != q", 2 / 3),
        ("a IS MISSING", "a != p", 1),
        ("x IS MISSING", "x > 3", 1),
        ("x = 10", "x = 35", 0.25),
        ("x >= 10 AND x < 20", "x >= 20 AND x < 50", 0.2),
        ("x < 50", "x >= 50", 1),
        ("x < 50", "x < 70", 0.1),
        ("x != 3", "x != 4", 0.5),
        ("tag = p AND tag = q", "tag = p", 1 / 2),
        ("tag = p AND tag != q", "tag = p AND tag = q", 2 / 3),
        ("TRUE", "a = p", 1),
        ("TRUE", "TRUE", 0),
        ("y = -1e308", "y = 1e308", 1),
    ],
)
def test_worked_examples(first, second, expected):
    assert distance(first, second) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("first", "second"),
    [("x < 5", "x <= 5"), ("x = 1", "x = 1.000000001"), ("tag IN (p, q)", "tag = p AND tag = q")],
)
def test_only_identical_premises_are_at_zero(first, second):
    assert 0 < distance(first, second) < 1e-5


def test_weights():
    assert distance("a = p AND b = q", "a = p AND b = r", {"a": 3}) == pytest.approx(1 / 4, abs=1e-6)
    assert distance("a = p AND b = q", "a = p AND b = r", {"b": 0}) == pytest.approx(0, abs=1e-5)
    with pytest.raises(InputError, match="weight of a"):
        distance("a = p", "a = q", {"a": -1})


def test_the_longest_rules_do_not_overflow():
    shared = " AND ".join(f"a{n} = p" for n in range(999))
    for weights in None, {"z": 1}:
        assert distance(f"{shared} AND z = p", f"{shared} AND z = q", weights) == 0.001


def likeness(first, second, attribute, span):
    """The definition in docs/reference/methods.md, for two single tests."""
    if first == second:
        return 1
    if first.only_missing or second.only_missing:
        return 0
    if attribute.kind is not Kind.NUMERIC:
        universe = {*first.values, *second.values, "something else"}
        one, two = ({value for value in universe if test.holds([value])} for test in (first, second))
        return len(one & two) / len(one | two)
    one, two = intervals_of(first), intervals_of(second)
    ends = [(one[0].low, two[0].low), (one[-1].high, two[-1].high)]
    apart = sum(0 if a == b else 1 if inf in (abs(a), abs(b)) else abs(a - b) / span for a, b in ends)
    return min(1 - apart / 2, 0.5 if one[1:] or two[1:] else 1)


@pytest.mark.parametrize("seed", range(3))
def test_against_the_definition(seed):
    base = random_base(random.Random(seed), 120)
    spans = {"size": 100}
    for name in base.attributes.keys() - spans.keys():
        tests = [intervals_of(c) for r in base for c in r.conditions if c.attribute == name]
        ends = [end for i in tests if i for end in (i[0].low, i[-1].high) if isfinite(end)]
        spans[name] = max(ends, default=0) - min(ends, default=0)
    rules = [r for r in base if 0 < len({c.attribute for c in r.conditions}) == len(r.conditions)]
    premises = [{c.attribute: c for c in rule.conditions} for rule in rules]
    expected = [
        [
            1
            - sum(likeness(p[n], q[n], base.attributes[n], spans[n]) for n in p.keys() & q.keys())
            / len(p | q)
            for q in premises
        ]
        for p in premises
    ]
    np.testing.assert_allclose(RuleSpace(base).matrix(rules), expected, atol=2e-6)


@pytest.mark.parametrize("weights", [None, {"size": 0.3, "tag": 7}])
def test_every_path_and_order_gives_the_same_bits(weights):
    rng = random.Random(5)
    base = random_base(rng, 150)
    space, other = RuleSpace(base, weights), shuffled(rng, base)
    matrix = space.matrix()
    rows = [space.row_of[rule.key] for rule in base]
    assert (matrix == matrix.T).all()
    assert (matrix == [space.distances(rule)[rows] for rule in base]).all()
    assert (matrix[:9, 40:70] == space.between(base.rules[:9], base.rules[40:70])).all()
    assert (matrix == RuleSpace(other, weights).matrix([other.rule(rule.key) for rule in base])).all()
    assert ((matrix == 0) == np.equal.outer(rows, rows)).all()
