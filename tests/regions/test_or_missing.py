"""Conditions that accept some values and also a missing one, against brute force."""

import random
from itertools import product

import numpy as np
import pytest

from kbstore.inference import Engine
from kbstore.regions.cases import ConflictSearch
from kbstore.regions.overlaps.cases import passing
from kbstore.regions.overlaps.index import RuleIndex
from kbstore.rules import Conclusion, Interval, Rule, RuleBase, in_range, parse_attribute
from kbstore.rules.conditions import Condition
from kbstore.rules.digests import Digests
from kbstore.similarity.rule_space import RuleSpace
from tests.findings.test_contradictions import first_conflicts, random_base
from tests.inference.random_bases import or_missing

SETS = ["", "x", "y", "xy", "yz"]
SYMBOL_TESTS = [
    Condition("a", *parts) for parts in product(map(frozenset, SETS), [False, True], [False, True])
][1:]
SPANS = [Interval(high=1), Interval(1, 2, True, True), Interval(2), Interval.point(2), Interval()]
NUMBER_TESTS = [in_range("a", [span], missing) for span in SPANS for missing in (False, True)]
ONE_SYMBOL = [(), *"xyzw"]
SYMBOLS = [
    tuple(v for v, held in zip("xyzw", bits, strict=True) if held) for bits in product([0, 1], repeat=4)
]


def base_of(declaration, premises):
    rules = [Rule(f"r{n}", tuple(tests), (Conclusion("out", "z"),)) for n, tests in enumerate(premises)]
    return RuleBase.of(rules, [parse_attribute(f"ATTRIBUTE a {declaration}")])


@pytest.mark.parametrize(
    ("declaration", "tests", "cases"),
    [
        ("SYMBOLIC", SYMBOL_TESTS, ONE_SYMBOL),
        ("SYMBOLIC MANY", SYMBOL_TESTS, SYMBOLS),
        ("NUMERIC", NUMBER_TESTS, [(), *((n / 2,) for n in range(7))]),
    ],
)
def test_the_overlap_index(declaration, tests, cases):
    base = base_of(declaration, [[test] for test in tests])
    index, attribute = RuleIndex(base, Digests.of(base.postings)), base.attributes["a"]
    accepted = {r.key: {case for case in cases if r.conditions[0].holds(case)} for r in base}
    for rule in base:
        own, asked = accepted[rule.key], index.tests(rule)
        assert set(index.keys(index.overlapping(asked))) == {
            k for k, other in accepted.items() if own & other
        }
        assert set(index.keys(index.wider(asked))) == {k for k, other in accepted.items() if own <= other}
        assert set(index.keys(index.narrower(asked))) == {k for k, other in accepted.items() if other <= own}
        for other in base:
            pair = rule.conditions + other.conditions
            values = passing(attribute, pair, attribute.many)
            assert (values is not None) == bool(own & accepted[other.key])
            assert values is None or all(test.holds(values) for test in pair)


def test_the_case_search():
    verdicts = []
    for rng in map(random.Random, range(150)):
        base, inputs = random_base(rng)
        base = or_missing(rng, base)
        expected, any_at_all = first_conflicts(base, inputs)
        search = ConflictSearch(base)
        found = {name: w for name in base.usage.concluded if (w := search.find(name, 20_000))}
        assert expected <= found.keys() and bool(found) == any_at_all
        assert all(name in Engine(base).infer(witness.case).conflicts for name, witness in found.items())
        verdicts.append(any_at_all)
    assert 0.2 < np.mean(verdicts) < 0.8


def test_distances_count_missing_as_one_more_symbol():
    base = base_of("SYMBOLIC", [[test] for test in SYMBOL_TESTS])

    def distance(*tests):
        cases = {"w"}.union(*(test.values for test in tests))
        # Like a symbol, it counts apart from the unnamed "w" only if a test tells them apart.
        cases |= {() for test in tests if test.holds(()) != test.holds("w")}
        one, two = ({case for case in cases if test.holds(case)} for test in tests)
        return 1 - len(one & two) / len(one | two)

    expected = [[distance(first, second) for second in SYMBOL_TESTS] for first in SYMBOL_TESTS]
    np.testing.assert_allclose(RuleSpace(base).matrix(base.rules), expected, atol=2e-6)


def test_distances_count_missing_as_one_more_piece_of_a_range():
    base = base_of("NUMERIC", [[in_range("a", [Interval(1, 2)], missing)] for missing in (False, True)])
    assert RuleSpace(base).matrix(base.rules).tolist() == [[0, 0.5], [0.5, 0]]
