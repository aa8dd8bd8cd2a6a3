import random
from itertools import combinations, permutations

import pytest

from kbstore import parse_base
from kbstore.rules.merge import merge
from kbstore.rules.ordering import merged_order


def base_of(answers):
    return parse_base("\n".join(f"{key}: IF x = {key} THEN y = {answer}" for key, answer in answers.items()))


@pytest.mark.parametrize("seed", range(150))
def test_each_rule_is_merged_as_the_table_of_cases_says(seed):
    rng = random.Random(seed)
    was, ours, theirs = ({k: rng.choice("ppq") for k in "abcde" if rng.random() < 0.8} for _ in range(3))
    merged, clashes = merge(base_of(was), base_of(ours), base_of(theirs))
    versions = {key: (was.get(key), ours.get(key), theirs.get(key)) for key in "abcde"}
    assert {c.name for c in clashes if c.what == "rule"} == {
        k for k, v in versions.items() if len(set(v)) == 3
    }
    expected = {key: mine if old == other else other for key, (old, mine, other) in versions.items()}
    assert {r.key: r.conclusions[0].value for r in merged} == {k: v for k, v in expected.items() if v}


def test_an_undisputed_order_keeps_every_pair_that_a_side_turned_round():
    was = list("abcd")
    for ours in permutations(was):
        for theirs in permutations(was):
            keys, dispute = merged_order(was, ours, theirs)
            assert sorted(keys) == was
            if list(ours) == was or list(theirs) == was or ours == theirs:
                assert not dispute
            for a, b in () if dispute else combinations(was, 2):
                turned = any(side.index(a) > side.index(b) for side in (ours, theirs))
                assert (keys.index(a) > keys.index(b)) == turned


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("abcdX", "abcdY", "abcdXY"),
        ("aXbcd", "YabcZd", "YaXbcZd"),
        ("bacd", "abdc", "badc"),
        ("dcba", "abcdY", "dcbaY"),
        ("abcdX", "dcba", "dcbaX"),
        ("abcdX", "abcdYX", "abcdYX"),
    ],
)
def test_insertions_and_moves_of_both_sides_stay(ours, theirs, expected):
    assert merged_order("abcd", ours, theirs) == (list(expected), None)


def test_one_new_key_in_two_places_is_disputed():
    assert merged_order("ab", "Xab", "abX").dispute
