"""The function that is unrolled for one base, against the plain loop."""

import random
from types import FunctionType

import pytest

from kbstore.errors import InputError, NotFoundError
from kbstore.inference import Engine, Result, unrolling
from kbstore.rules import parse_base, quote
from tests import workloads
from tests.inference import reference
from tests.inference.test_against_reference import SEEDS, assert_agrees

WORDS = ["a", "b", "c"]


def table(rng):
    """Rules with one test at most on each input, so that the base can be unrolled."""
    lines = [
        f"ATTRIBUTE {name} SYMBOLIC {rng.choice(['', '', 'DEFAULT c', 'POLICY collect', 'POLICY first'])}"
        for name in ("x", "y")
    ]
    lines.append("ATTRIBUTE day DATE")
    forms = ["= {}", "= {}", "!= {}", "IN ({}, b)", "IS MISSING"]
    for _ in range(rng.choice([3, 8, 60])):
        tests = [f"{name} {rng.choice(forms).format(rng.choice(WORDS))}" for name in rng.sample("pqr", 2)]
        tests += [f"n {rng.choice(['<', '>=', '='])} {rng.randrange(4)}"] * rng.randrange(2)
        tests += [f"day {rng.choice(['> 2020-01-01', 'IS MISSING'])}"] * (rng.random() < 0.1)
        lines.append(f"IF {' AND '.join(tests)} THEN {rng.choice('xy')} = {rng.choice(WORDS)}")
    return parse_base("\n".join(lines))


@pytest.mark.parametrize("paired_rules", [0, unrolling.PAIRED_RULES])
def test_whole_and_partial_cases(paired_rules, monkeypatch):
    monkeypatch.setattr(unrolling, "PAIRED_RULES", paired_rules)
    for rng in map(random.Random, SEEDS):
        base = table(rng)
        network = Engine(base).network
        answer = unrolling.unrolled(network)
        assert isinstance(answer, FunctionType)
        for share in 1, 1, 1, 0.8, 0.8, 0.3:
            names = [name for name in base.inputs if name != "day" and rng.random() < share]
            case = {name: rng.randrange(8) / 2 if name == "n" else rng.choice(WORDS) for name in names}
            result = answer(case)
            assert vars(result) == vars(Result.of(network, case, network.whole)) | {"_case": result._case}
            expected = reference.infer(base, case)
            assert_agrees(result, expected)
            assert list(result.fired) == expected.fired


def test_facts_are_still_read_and_checked():
    engine = Engine(parse_base("IF p = a AND n > 1 THEN x = a"))
    assert engine.infer({"p": " A ", "n": "2"}).values == {"x": ("a",)}
    assert engine.infer({"p": "a", "x": "b"}).facts == {"p": ("a",), "x": ("b",)}
    for wrong in {"p": "a", "m": 2}, {"m": 2}, {"p": "a", "n": 2, "m": 2}, {"p": "a", "n": "many"}:
        with pytest.raises((InputError, NotFoundError)):
            engine.infer(wrong)


def test_a_result_keeps_its_own_facts():
    case = {"p": "a"}
    result = Engine(parse_base("IF p = a THEN x = a")).infer(case)
    case["p"] = "b"
    assert result.facts == {"p": ("a",)}


def test_names_and_values_stay_out_of_the_code():
    text = "it's ] + {print}"
    plain, odd = (
        Engine(parse_base(f"IF {quote(word)} = {quote(word)} THEN {quote(word + '2')} = {quote(word)}"))
        for word in ("p", text)
    )
    assert odd.infer({text: text}).values == {text + "2": (text,)}
    assert unrolling.unrolled(odd.network).__code__ == unrolling.unrolled(plain.network).__code__


def test_many_fired_rules_are_listed_after_an_edit():
    larger, (case,) = workloads.base("flat", 3000), workloads.cases("flat", 1)
    fired = reference.infer(larger, case).fired
    engine = Engine(larger.edited(remove=fired[-1:]))
    assert list(engine.infer(case).fired) == fired[:-1]
    assert list(engine.updated(engine.base.edited([larger.rule(fired[-1])])).infer(case).fired) == fired
    assert len(fired) > 10
