import random

import pytest

from kbstore.clusters.representatives import Representer, representative
from kbstore.errors import InputError
from kbstore.methods import REPRESENTATIVES
from kbstore.rules import parse_base
from tests.clusters.random_rules import random_base

BASE = parse_base("""
IF sky = clear AND wind = low AND heat = 10 THEN go = yes
IF sky = clear AND wind = high AND heat = 20 THEN go = yes
IF sky = clear AND wind = low AND heat = 33 AND day = off THEN go = no
IF sky = clear AND wind = mid THEN go = no
""")


def text(base, *arguments):
    return " AND ".join(map(str, representative(base.rules, base, *arguments)))


@pytest.mark.parametrize(
    ("method", "threshold", "expected"),
    [
        ("threshold", 0.5, "sky = clear AND wind = low AND heat = 21"),
        ("threshold", 0.8, "sky = clear AND wind = low"),
        ("typical", 0.5, "sky = clear AND heat = 21 AND wind = low"),
        ("typical", 0.8, "sky = clear"),
        ("lower", 0.5, "sky = clear"),
        ("weighted", 0.5, "sky = clear AND wind = low"),
        ("weighted", 0.51, "sky = clear"),
    ],
)
def test_worked_examples(method, threshold, expected):
    assert text(BASE, method, threshold) == expected


@pytest.mark.parametrize(
    ("premises", "expected"),
    [
        (["sex = 0", "sex = 0", "sex = 1"], "sex = 0"),
        (["x = 0.5", "x = 1"], "x = 0.75"),
        (["x > 1 AND x < 2", "x > 2 AND x < 3"], "x > 1.5 AND x < 2.5"),
        (["a = p", "a = q"], "a IN (p, q)"),
        (["a = p AND b = p", "a = q", "a = r", "c = p"], "a IN (p, q, r)"),
        (["t = p AND t = q", "t = q AND t = p AND a = p", "t = p AND t = q"], "t = p AND t = q"),
        (["a = p", "b = p", "c = p"], ""),
    ],
)
def test_the_typical_rule(premises, expected):
    base = parse_base("ATTRIBUTE t MANY\n" + "".join(f"IF {premise} THEN o = a\n" for premise in premises))
    assert text(base, "typical") == expected


def test_approximations_are_the_union_and_the_intersection():
    base = random_base(random.Random(0), 80)
    assert set(representative(base, base, "upper")) == {c for rule in base for c in rule.conditions}
    for condition in base.rules[3].conditions:
        rules = [rule for rule in base if condition in rule.conditions]
        assert set(representative(rules, base, "lower")) == set.intersection(
            *(set(r.conditions) for r in rules)
        )


def test_intervals_of_the_commonest_shape_are_averaged():
    base = parse_base("IF x > 1 AND x <= 4 THEN o = a\nIF x > 2 AND x <= 9 THEN o = a\nIF x < 0 THEN o = a")
    assert text(base) == "x > 1.5 AND x <= 6.5"


@pytest.mark.parametrize("number", ["0.12345678", "123456789.5", "1e-30", "1e+300"])
def test_a_number_that_all_share_is_kept_whole(number):
    assert text(parse_base(f"IF x = {number} THEN o = a\n" * 3)) == f"x = {number}"


def test_an_attribute_tested_twice_counts_once():
    base = parse_base(
        "ATTRIBUTE t MANY\nIF t = a AND t = b THEN o = a\nIF u = a THEN o = a\nIF u = a THEN o = b"
    )
    assert text(base) == "u = a"


@pytest.mark.parametrize("method", list(REPRESENTATIVES))
def test_tallies_merge_and_undo_exactly(method):
    base = random_base(random.Random(1), 90)
    representer = Representer(base, method, 0.1)
    tally = representer.tally(base.rules[:50])
    tally.merge(representer.tally(base.rules[50:]))
    tally.merge(representer.tally(base.rules[:20]), -1)
    assert representer.conditions(tally) == representative(reversed(base.rules[20:]), base, method, 0.1)
    assert representative([], base, method) == ()


def test_bad_choices():
    with pytest.raises(InputError, match="choose from threshold"):
        text(BASE, "median")
    with pytest.raises(InputError, match="from 0 to 1"):
        text(BASE, "weighted", 50)
