"""The starting set reaches each rule, and stands on both sides of each threshold."""

import random
from datetime import date

import pytest

from kbstore import Engine, parse_base
from kbstore.cases.judging import decided, run
from kbstore.cases.starting import starting_set
from tests.inference.random_bases import random_base, random_case


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("IF x >= 18 THEN y = a", {17, 18}),
        ("IF x IN (0.4..0.45] THEN y = a", {0.4, 0.41, 0.45, 0.46}),
        ("IF x IN (1..2) THEN y = a", {1, 1.1, 1.9, 2}),
        ("ATTRIBUTE x INTEGER\nIF x > 4 THEN y = a", {4, 5}),
        ("IF x < 2027-03-01 THEN y = a", {date(2027, 2, 28), date(2027, 3, 1)}),
        ("IF {x * 2} > 10 THEN y = a", {5, 5.5}),
        ("IF x > 0 THEN z = {x + 1}\nIF z >= 8 THEN y = a", {6, 7}),
    ],
)
def test_both_sides_of_a_threshold(text, sides):
    engine = Engine(parse_base(text))
    cases = [case for case in starting_set(engine).cases if "y" in case.expected]
    assert {case.facts["x"] for case in cases} >= sides
    assert {case.expected["y"] for case in cases if case.facts["x"] in sides} == {("a",), ()}


def test_a_rule_gets_a_case_in_which_it_wins():
    text = (
        "ATTRIBUTE y POLICY first\nIF x < 50 THEN y = a\nIF x > 0 THEN y = b\nIF x > 1 AND x < 0 THEN y = c"
    )
    made = starting_set(Engine(parse_base(text)))
    assert [case.expected for case in made.cases if case.name == "rule r2"] == [{"y": ("b",)}]
    assert [rule.key for rule in made.uncovered] == ["r3"]


def test_it_passes_and_reaches_each_rule_that_random_cases_reach():
    for seed in range(60):
        rng = random.Random(seed)
        engine = Engine(base := random_base(rng, 8, cycles=False))
        made = starting_set(engine)
        report = run(engine, made.cases)
        assert report.passed and set(report.unreached) <= set(made.uncovered), seed
        for result in (engine.infer(random_case(rng, base)) for _ in range(40)):
            if all(decided(result, name) is not None for name in base.outputs) and not result.unknown_values:
                assert not {rule.key for rule in made.uncovered} & set(result.fired), seed
