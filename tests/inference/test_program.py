"""A base with expressions is written out as a program, whose shape depends on its size but whose answers do not."""

import json
import pickle
import random
from decimal import Decimal
from itertools import product

import pytest

from kbstore import Engine, InputError, feel, generating, limits, parse_base
from kbstore.formats.format import ReadOptions
from kbstore.formats.gorules import FORMAT
from kbstore.inference.computing import program
from kbstore.inference.computing.program import ports, steps
from tests.formats.zen_models import random_model
from tests.formats.zen_oracle import compare


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    if request.param == "large":
        for module, name, value in (program, "PART", 2), (steps, "SMALL_BASE", 0), (ports, "FEW_TESTS", 0):
            monkeypatch.setattr(module, name, value)


@pytest.mark.parametrize("size", ["large"], indirect=True)
@pytest.mark.parametrize("seed", range(8))
def test_the_program_of_a_large_base_answers_as_zen_does(seed, size):
    model, cases = random_model(random.Random(seed))
    counts, wrong = compare(model, FORMAT.read(json.dumps(model).encode(), ReadOptions()), cases)
    assert not wrong and not counts["unsupported"]


def test_numbers_pass_in_and_out_exactly(size):
    engine = Engine(parse_base("IF TRUE THEN y = {x * 1.00}\nIF TRUE THEN digits = {string(y / 3 * 3 - x)}"))
    rng = random.Random(0)
    numbers = [0, 255, 256, -1, 0.07, -12.35, 5.0, 1e-9, 10**15, 10**15 + 1, 1e22, 0.1 + 0.2, 999999999.99]
    for number in numbers + [round(rng.uniform(-1e4, 1e4), rng.randint(0, 5)) for _ in range(100)]:
        exact, result = Decimal(repr(number)), engine.infer({"x": number})
        expected = int(exact) if exact == int(exact) else number
        assert (result["y"], type(result["y"])) == (expected, type(expected))
        assert result["digits"] == feel.parse("string(x / 3 * 3 - x)").evaluate({"x": exact})


def test_a_number_that_only_its_float_makes_whole_stays_a_float(size):
    result = Engine(parse_base("IF TRUE THEN y = {x / 3 * 3}\nIF TRUE THEN z = {y < x}")).infer({"x": 1})
    assert (repr(result["y"]), result["z"]) == ("1.0", True)


def test_steps_go_on_after_a_stratum_that_was_handed_over(size):
    rules = """ATTRIBUTE total POLICY sum
        a: IF TRUE THEN third = {x / 3}
        b: IF x > 0 THEN total = {third}
        c: IF x > 1 THEN total = {third * 2}
        d: IF total > 1 THEN more = {total + 1}
        e: IF total > 9 THEN never = yes"""
    result = Engine(parse_base(rules)).infer({"x": 6})
    assert result.values == {"third": (2,), "total": (6,), "more": (7,)}
    assert result.fired == ("a", "b", "c", "d")


def test_an_error_names_its_expression(size):
    engine = Engine(parse_base('IF x > 1 THEN y = {assert(x, x > 5, "too small")}'))
    assert engine.infer({"x": 0}).values == {}
    with pytest.raises(InputError, match=r"^in \{assert\(x.*\}: an assertion failed: too small"):
        engine.infer({"x": 2})


def test_a_result_owes_nothing_to_later_changes_and_pickles():
    engine = Engine(parse_base('IF TRUE THEN all = {append(items, "c")}\nIF TRUE THEN fixed = {["k"]}'))
    facts = {"items": ["a"]}
    result = engine.infer(facts)
    facts["items"].append("b")
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.decision("items"), copy.decision("all")) == (["a"], ["a", "c"])
    result["fixed"].clear()
    assert engine.infer(facts)["fixed"] == ["k"]


def test_no_text_of_a_user_is_compiled(size, monkeypatch):
    sources, compiled = [], generating._compiled
    monkeypatch.setattr(generating, "_compiled", lambda source: sources.append(source) or compiled(source))
    rules = """ATTRIBUTE zebra1 EXACT FROM zebra2.zebra3
        zebra4: IF zebra1 = zebra5 THEN zebra6 = {{zebra7: zebra1 + "zebra8'", zebra9: 4242.5}}
        IF {for zebra0 in [zebra6] return zebra0.zebra7 = "zebra"} IS KNOWN THEN zebras = {zebra6.zebra7}"""
    result = Engine(parse_base(rules)).infer({"zebra2": {"zebra3": "zebra5"}})
    assert result["zebras"] == "zebra5zebra8'"
    assert sources and not any("zebra" in source or "4242" in source for source in sources)


@pytest.mark.parametrize(
    ("shape", "expected"), [("abs(X)", 1), ("X + x", 149), ("if x = 2 then 0 else X", 1)]
)
def test_the_deepest_expression_is_compiled(shape, expected):
    text = "x"
    for _ in range(limits.EXPRESSION_DEPTH - 2):
        text = shape.replace("X", text)
    assert Engine(parse_base(f"IF TRUE THEN y = {{{text}}}")).infer({"x": 1})["y"] == expected


@pytest.mark.parametrize("function", ["starts", "ends"])
def test_a_table_of_affixes_fires_as_each_test_would(function):
    affixes = ["", *("".join(each) for size in (1, 2, 3) for each in product("ab", repeat=size))]
    tests = [[(affix, number % 3 > 0)] for number, affix in enumerate(affixes)] + [
        [("a", True), ("ab", False)]
    ]
    rules = (
        " AND ".join(
            f'{{{function} with(code, "{affix}")}} = {str(wanted).lower()}' for affix, wanted in each
        )
        for each in tests
    )
    engine = Engine(parse_base("\n".join(f"r{n}: IF {rule} THEN y = hit" for n, rule in enumerate(rules))))
    for code in [*affixes[1:], "abab", "c"]:
        has = getattr(code, f"{function}with")
        fired = tuple(f"r{n}" for n, each in enumerate(tests) if all(has(a) == wanted for a, wanted in each))
        assert engine.infer({"code": code}).fired == fired
    assert engine.infer({}).fired == ()
