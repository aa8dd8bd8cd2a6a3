import json
import random
from itertools import product

import pytest

from kbstore.errors import InputError
from kbstore.formats import read
from kbstore.inference import Engine
from kbstore.regions.gaps import find_gaps
from kbstore.rules import parse_base
from tests import workloads
from tests.clusters.random_rules import numeric_test, shuffled, symbolic_test
from tests.support import data_file

POLICIES = ["", "", "POLICY first", "POLICY vote", "POLICY collect", "DEFAULT p", "POLICY priority DEFAULT q"]


def chained_base(rng):
    """Two symbolic inputs and a number; then a sum, two middle attributes that may form a cycle, and a goal."""
    while True:
        lines = [f"ATTRIBUTE {name} VALUES (p, q, r)" for name in "ab"]
        lines += [f"ATTRIBUTE {name} SYMBOLIC {rng.choice(POLICIES)}" for name in ("m", "n")]
        lines += ["ATTRIBUTE x NUMERIC RANGE [0..3]", "ATTRIBUTE total NUMERIC POLICY sum"]
        if is_table := rng.random() < 0.3:
            lines += [f"ATTRIBUTE {name} SYMBOLIC POLICY first GROUP row" for name in ("goal", "also")]
        for output in ["total", "m", "n", "goal"] * 2 + rng.choices(["m", "n", "goal", "total"], k=5):
            tests = [symbolic_test(rng, name, "pqr") for name in "ab"] + [numeric_test(rng, "x", 4)]
            if output != "total":
                middle = [n for n in "mn" if n != output and (output != "m" or rng.random() < 0.3)]
                tests += [numeric_test(rng, "total", 4), *(symbolic_test(rng, n, "pqr") for n in middle * 2)]
            if output == "goal" and is_table and rng.random() < 0.4:
                output = "also"
            value = rng.choice("12" if output == "total" else "pqr")
            lines.append(f"IF {' AND '.join(rng.sample(tests, rng.randint(1, 2)))} THEN {output} = {value}")
        try:
            return parse_base("\n".join([*lines, "IF a = p AND b = q THEN goal = p"]))
        except InputError:
            continue


def inside(region, case):
    values = {name: [] if value is None else [value] for name, value in case.items()}
    return all(condition.holds(values[condition.attribute]) for condition in region.conditions)


@pytest.mark.parametrize("seed", range(100))
def test_against_running_every_case(seed):
    base = chained_base(random.Random(seed))
    engine = Engine(base)
    gaps = next((gaps for gaps in find_gaps(base) if gaps.attribute == "goal"), None)
    regions = list(gaps.all_regions()) if gaps else []
    choices = {"a": [*"pqr"], "b": [*"pqr"], "x": [n / 2 for n in range(7)]}
    choices = {name: values for name, values in choices.items() if name in base.usage.tested}
    for name in choices:
        if any(str(c) == f"{name} IS MISSING" for rule in feeding(base) for c in rule.conditions):
            choices[name].append(None)
    for values in product(*choices.values()):
        case = dict(zip(choices, values, strict=True))
        assert sum(inside(region, case) for region in regions) == ("goal" not in engine.infer(case).values)
    for region in regions:
        assert "goal" not in engine.infer(region.example).values
        assert inside(region, dict.fromkeys(choices) | region.example)
    if gaps:
        counts = [region.count for region in regions]
        assert counts == sorted(counts, reverse=True)
        assert (sum(counts), len(counts), gaps.cut_short) == (gaps.undecided, gaps.region_count, False)


def feeding(base):
    names = {"goal", "also"}
    for _ in base.attributes:
        rules = [rule for rule in base if rule.conclusions[0].attribute in names]
        names |= {condition.attribute for rule in rules for condition in rule.conditions}
    return rules


@pytest.mark.parametrize("seed", range(20))
def test_counts_against_counting(seed):
    rng, names = random.Random(seed), "abcde"
    premises = [
        rng.sample([f"{n} = {rng.choice('pqr')}" for n in names], rng.randint(2, 3)) for _ in range(12)
    ]
    lines = [f"ATTRIBUTE {name} VALUES (p, q, r)" for name in names]
    premises.append([f"{name} = p" for name in names])
    base = parse_base("\n".join(lines + [f"IF {' AND '.join(premise)} THEN o = x" for premise in premises]))
    engine = Engine(base)
    cases = [dict(zip(names, values, strict=True)) for values in product("pqr", repeat=5)]
    (gaps,) = find_gaps(base, limit=243)
    assert (gaps.undecided, gaps.total) == (sum(not engine.infer(case).values for case in cases), 243)
    assert all(region.count == sum(inside(region, case) for case in cases) for region in gaps.regions)
    assert find_gaps(shuffled(rng, base), limit=243) == [gaps]
    (short,) = find_gaps(base, budget=300)
    assert short.cut_short
    assert short.undecided <= gaps.undecided <= short.undecided + short.unexplored


def test_nursery():
    base = read(data_file("papers/nursery.rul"))
    (gaps,), engine = find_gaps(base, limit=3), Engine(base)
    assert gaps.message == "No rule decides class in 845 of 12,960 input combinations"
    assert len(gaps.regions) == 3
    assert sum(region.count for region in gaps.all_regions()) == 845
    assert not any(engine.infer(region.example).values for region in gaps.all_regions())


def test_a_complete_chained_base_has_none():
    assert find_gaps(read(data_file("chained/animals.rules"))) == []


@pytest.mark.parametrize(
    ("premises", "region", "example", "total"),
    [
        (["age <= 17", "age >= 18"], "age > 17 AND age < 18", {"age": 17.5}, 3),
        (["fever = yes"], "fever != yes", {"fever": "other"}, 2),
        (["zone != north"], "zone = north", {"zone": "north"}, 2),
        (["n = 3", "n = 7"], "n NOT IN (3, 7)", {"n": 0}, 3),
        (["a IS KNOWN", "a IS MISSING AND b > 1"], "a IS MISSING AND b <= 1", {"b": 1}, 4),
    ],
)
def test_what_is_counted(premises, region, example, total):
    (gaps,) = find_gaps(parse_base("".join(f"IF {premise} THEN o = x\n" for premise in premises)))
    report = json.loads(json.dumps(gaps.to_json()))
    assert (report["regions"], report["total"]) == (
        [{"conditions": region, "count": 1, "example": example}],
        total,
    )


@pytest.mark.parametrize("declaration", ["POLICY collect", "POLICY sum", "DEFAULT 0"])
def test_no_value_is_an_answer_under(declaration):
    assert find_gaps(parse_base(f"ATTRIBUTE o NUMERIC {declaration}\nIF a = b THEN o = 1")) == []


def test_a_cycle_that_no_input_starts_is_never_decided():
    found = find_gaps(parse_base("IF a = x AND p = y THEN q = y\nIF q = y THEN p = y"))
    assert found[0].message == "No rule ever decides p from the inputs alone"


def test_a_bounded_search_says_so_and_its_examples_hold():
    base = workloads.base("flat", 200)
    (gaps,) = find_gaps(base, budget=50_000)
    assert "at least" in gaps.message and "cut short" in gaps.message
    assert gaps.regions and not any(Engine(base).infer(region.example).values for region in gaps.regions)


def test_more_inputs_than_stack():
    (gaps,) = find_gaps(parse_base("".join(f"IF a{n} = y THEN o = x\n" for n in range(1100))), budget=10**8)
    assert (gaps.undecided, gaps.total, gaps.cut_short) == (1, 2**1100, False)


def test_a_computed_value_with_a_policy_is_an_input_of_later_rules():
    rules = "ATTRIBUTE ratio NUMERIC POLICY first\nIF TRUE THEN ratio = {debt / income}\n"
    rules += "IF ratio <= 0.4 THEN risk = low\nIF ratio > 0.5 THEN risk = high"
    (gaps,) = find_gaps(parse_base(rules))
    assert (gaps.attribute, gaps.undecided, gaps.total) == ("risk", 1, 3)
