"""The algebra of conditions, against brute force."""

import random
from itertools import product
from math import inf

from kbstore.rules import Condition, Interval, in_range
from kbstore.rules.conditions import both, either, implies, opposite

CASES = [(), *((half / 2,) for half in range(-2, 11))]


def conditions():
    rng = random.Random(3)
    ends = [-inf, 0, 1, 2, 3, 4, inf]
    made = [Condition("n", missing=True)]
    for _ in range(25):
        points = frozenset(rng.sample(range(5), rng.randint(1, 3)))
        made += [Condition("n", points, negated, rng.random() < 0.3) for negated in (False, True)]
    for _ in range(80):
        spans = [
            Interval(*sorted(rng.choices(ends, k=2)), rng.random() < 0.5, rng.random() < 0.5)
            for _ in range(rng.randint(1, 2))
        ]
        condition = in_range("n", spans)
        assert accepted(condition) == {
            case for case in CASES[1:] if any(span.holds(case[0]) for span in spans)
        }
        made.append(in_range("n", spans, missing=rng.random() < 0.3))
    return [condition for condition in made if accepted(condition)]


def accepted(condition):
    return {case for case in CASES if condition is not None and condition.holds(case)}


def test_merging_implication_and_equality_follow_the_accepted_values():
    for (first, a), (second, b) in product([(c, accepted(c)) for c in conditions()], repeat=2):
        assert accepted(both(first, second)) == a & b
        assert accepted(either(first, second)) == a | b
        assert implies(first, second) == (a <= b)
        assert (first == second) == (first.signature == second.signature) == (a == b)
        assert first != second or hash(first) == hash(second)


def test_the_opposite_accepts_all_the_rest():
    assert all(accepted(opposite(test)) == set(CASES) - accepted(test) for test in conditions())


def test_tests_on_several_values():
    tags = ("a", "b")
    assert Condition("t", frozenset("a")).holds(tags)
    assert not Condition("t", frozenset("a"), negated=True).holds(tags)
    assert Condition("t", frozenset("c"), negated=True).holds(tags)
    assert not Condition("t", frozenset("c"), negated=True).holds(())
