"""Findings and gaps through expressions, against hand-made cases and against the engine on a grid."""

import random
import subprocess
import sys
from itertools import product

import pytest

import kbstore
from kbstore.findings.ranking import assessor, excerpt
from kbstore.findings.reasons import Severity
from kbstore.inference import Engine
from kbstore.regions.gaps import find_gaps
from kbstore.review.checking import check
from kbstore.rules import parse_base, parse_rule
from tests.findings.support import assess, reasons
from tests.findings.test_upkeep import History

OVERLAPPING = [
    ("{debt / income} > 0.4", "{debt / income} >= 0.35"),
    ("{debt / income} > 0.35 AND income > 20000", "{debt / income} < 0.36 AND debt > 9000"),
    ('{starts with(p, "SW")}', '{starts with(p, "S")}'),
    ('{starts with(p, "SW")}', "p = SW1"),
    ('{starts with(upper case(p), "SW")}', '{ends with(p, "9") and string length(p) = 5}'),
    ('{contains(p, "ab")}', '{contains(p, "cd") and not(starts with(p, "ab"))}'),
    ('{substring(p, 2, 2) = "XY"}', '{starts with(p, "A")}'),
    (r'{matches(p, "^[A-Z]{2}\\d+$")}', "p IS KNOWN"),
    ("{amount < limit} AND limit <= 100", "amount > 99.5"),
    ("{a > b} AND day <= 2027-03-01", "{a > b} AND day >= 2027-03-01"),
    ("{weight / (height * height)} > 30 AND height < 2", "{weight / height ** 2} < 31 AND height > 1.5"),
    ("{a * b} > 1000 AND a < 5", "{a + b} < 400"),
    ("{x != null}", "{y = null}"),
    ("{is defined(x)}", "{x > 3}"),
    ("{person.age >= 18 and person != null}", '{person.address.city = "Rome"}'),
    ('{list contains(roles, "a")}', '{list contains(roles, "b") and count(roles) > 2}'),
    ('{"a" in roles}', '{not(list contains(roles, "b"))}'),
    ("{some i in items satisfies i.price > 100}", '{every i in items satisfies i.kind = "toy"}'),
    ("{count(items[price > 5]) >= 2}", "{count(items) < 4}"),
    ("{sum(items.price)} > 50", "{sum(items.price)} < 60"),
    ("{modulo(n, 7) = 3}", "n > 100"),
    ('{date(signed) > date("2020-01-01")}', '{date(signed) < date("2020-01-03")}'),
    ('{end - start > duration("P30D")} AND start > 2027-01-01', "end < 2027-02-03"),
    (
        "{years and months duration(born, today()).years} >= 18",
        "{years and months duration(born, today()).years} < 21",
    ),
    ("{day.month = 12}", "day > 2027-01-01"),
    ("{if vip then a else a * 2} > 10", "a < 6"),
]
EXCLUSIVE = [
    ("{a > b}", "{a <= b}"),
    ("{a > b}", "{b > a}"),
    ("{a = b}", "{b != a}"),
    ("{debt / income} > 0.4", "{debt / income <= 0.4}"),
    ("{amount < limit} AND limit <= 100", "amount >= 100"),
    ('{starts with(p, "SW")}', '{starts with(p, "N")}'),
    ('{starts with(p, "SW")}', '{not(starts with(p, "S"))}'),
    ('{starts with(p, "SW")}', "p IN (N1, E2)"),
    ('{list contains(roles, "a")}', '{not(list contains(roles, "a"))}'),
    ("{x = null}", "{x > 3}"),
    ("{x = null}", "{x.y != null}"),
    ('{x in ("a", "b")}', '{x = "c" or x = "d"}'),
    ("{a > b} AND day < 2027-03-01", "{a > b} AND day >= 2027-03-01"),
]


def found(base):
    return [(item.rule.key, r) for item in check(base) for r in item.reasons]


def pair(first, second):
    return parse_base(f"IF {first} THEN out = yes\nIF {second} THEN out = no")


def assert_conflict(base, name="out"):
    conflicts = [reason for _, reason in found(base) if reason.kind == "conflict"]
    assert conflicts
    for reason in conflicts:
        assert set(reason.example) <= set(base.inputs)
        assert name in Engine(base).infer(reason.example).conflicts


@pytest.mark.parametrize(("first", "second"), OVERLAPPING)
def test_a_case_is_found_for_conditions_that_overlap(first, second):
    assert_conflict(pair(first, second))


@pytest.mark.parametrize(("first", "second"), EXCLUSIVE)
def test_conditions_that_evidently_exclude_each_other_pass_quietly(first, second):
    assert found(pair(first, second)) == []


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("{base * 2}", "{base + base}", False),
        ("{a * b}", "{b * a}", False),
        ("{base * 2}", "{base * base}", True),
        ("{base * 1.2}", "3", True),
        ("{null}", "3", True),
        ('{a + "x"}', '{"x" + a}', True),
    ],
)
def test_computed_conclusions_conflict_only_if_they_can_differ(first, second, differ):
    base = parse_base(f"IF k >= 1 THEN out = {first}\nIF k <= 1 THEN out = {second}")
    if differ:
        assert_conflict(base)
    else:
        assert found(base) == []


@pytest.mark.parametrize(
    "chain",
    [
        "IF TRUE THEN mid = {debt / income * 100}",
        "IF kind = a THEN mid = {base * 1.2}\nIF kind = b THEN mid = 1",
        "ATTRIBUTE mid POLICY sum\nIF {a > b} THEN mid = 30\nIF c = x THEN mid = 11\nIF d = x THEN mid = 20",
    ],
)
def test_a_case_is_found_through_a_chain(chain):
    assert_conflict(parse_base(f"{chain}\nIF mid > 40 THEN out = yes\nIF mid < 42 THEN out = no"))


def test_a_clash_without_a_case_is_a_lesser_finding_that_names_the_expressions():
    (_, doubt), _ = found(pair('{matches(p, "^a+$")}', '{matches(p, "^b+$")}'))
    assert (doubt.kind, doubt.severity) == ("unconfirmed", Severity.WARNING)
    assert '{matches(p, "^a+$")} and {matches(p, "^b+$")}' in doubt.message
    opaque = reasons(assess(pair('{opaque "a"}', '{opaque "b"}')), "unconfirmed")
    assert [reason.severity for reason in opaque.values()] == [Severity.INFO] * 2


def test_a_formula_is_never_taken_for_a_slip():
    rules = [f"IF {{total * rate}} > {n} AND k = {n} THEN fee = {{amount * rates}}" for n in range(9)]
    base = parse_base("\n".join([*rules, "IF {total * rat} > 1 AND k = 9 THEN fee = {amount * rate}"]))
    assert not reasons(assess(base), "spelling")


def test_a_computed_conclusion_is_not_held_to_its_declared_values():
    text = "ATTRIBUTE m VALUES (a, b)\nATTRIBUTE out POLICY first\nIF k = 1 THEN m = {}\n"
    text += "IF m = b THEN out = 1\nIF m != a THEN out = 2"
    assert reasons(assess(text.format("b")), "shadowed")
    assert not reasons(assess(text.format("{name}")), "shadowed")


def test_a_stored_reason_keeps_a_computed_name_apart_from_plain_text(tmp_path):
    path = tmp_path / "ratios.rules"
    path.write_text('IF {a / b} > 2 AND {a / b} < 1 THEN x = 1\nIF "{c}" > 2 AND "{c}" < 1 THEN x = 2')
    with kbstore.open(tmp_path / "store.db") as store:
        store.import_file(path)
        queue = store.kb("ratios").queue()
    marked = [
        name for item in queue for r in item.reasons if r.kind == "unsatisfiable" for name in r.attributes
    ]
    assert sorted(map(kbstore.rules.quote, marked)) == ['"{c}"', "{a / b}"]


def test_gaps_are_those_that_some_inputs_reach():
    assert find_gaps(pair("{a > b}", "{a <= b}")) == []
    (gaps,) = find_gaps(pair("{a > b}", "{a < b}"))
    (region,) = gaps.regions
    assert region.confirmed
    assert region.example["a"] == region.example["b"]
    (gaps,) = find_gaps(pair('{opaque "a"}', '{opaque "b"}'))
    assert not gaps.regions[0].confirmed
    assert gaps.message.startswith("Perhaps")


TESTS = [
    "{a > b}", "{a <= b}", "{a = b}", "{a + b} > 2", "{a + b} <= 3 OR MISSING", "{a / b} >= 1", "{a / b} IS MISSING",
    "{a * b} = 2", "{a - b} != 1", "{a > 1 or b > 1} = false", "{a != null}", "a < 2", "a >= 2 OR MISSING", "b = 1",
    "b != 2 OR MISSING", "b IS MISSING", '{starts with(p, "S")}', '{starts with(p, "SW")} = false', "p = SW1",
    "p = N OR MISSING", "p != N",
]  # fmt: skip
GRID = [
    {name: value for name, value in zip("abp", values, strict=True) if value is not None}
    for values in product([None, 0, 1, 2, 3], [None, 0, 1, 2], [None, "SW1", "S", "N"])
]
KINDS = "ATTRIBUTE a NUMERIC\nATTRIBUTE b NUMERIC\nATTRIBUTE p SYMBOLIC\n"


def random_rule(rng):
    tests = list(
        {
            test[:7] if test[0] == "{" else test[0]: test for test in rng.sample(TESTS, rng.randint(1, 2))
        }.values()
    )
    if rng.random() < 0.25:
        return f"IF {' AND '.join(tests)} THEN mid = {rng.choice(['1', '3', '{a + 1}', '{null}'])}"
    tests += rng.choice([[], [], [], ["mid > 2"], ["{mid < b}"], ["mid = 1 OR MISSING"]])
    value = rng.choice(["1", "2", "{a * 2}", "{a + a}", "{b}", "{null}"])
    return f"IF {' AND '.join(tests)} THEN out = {value} WITH priority = {rng.randrange(2)}"


def random_base(rng, size):
    policies = [rng.choice(["conflict", "unique", "first", "priority"]), rng.choice(["first", "sum", "max"])]
    head = "ATTRIBUTE out NUMERIC POLICY {}\nATTRIBUTE mid NUMERIC POLICY {}\n".format(*policies)
    return parse_base(KINDS + head + "\n".join(random_rule(rng) for _ in range(size)))


@pytest.mark.parametrize("seed", range(40))
def test_findings_and_gaps_agree_with_the_engine(seed):
    base = random_base(random.Random(seed), 2 + seed % 5)
    engine, said = Engine(base), found(base)
    results = [engine.infer(case) for case in GRID]
    if any("out" in result.conflicts for result in results):
        assert any(reason.kind == "conflict" for _, reason in said)
    for key, reason in said:
        if reason.kind == "conflict":
            assert reason.attributes[0] in engine.infer(reason.example).conflicts
        elif reason.kind in ("unsatisfiable", "unreachable"):
            assert not any(key in result.fired for result in results)
        elif reason.fix and reason.fix.remove and not any(result.conflicts for result in results):
            smaller = Engine(base.edited(remove=[key]))
            assert [smaller.infer(case).values for case in GRID] == [result.values for result in results]
    complete = [
        r for case, r in zip(GRID, results, strict=True) if len(case) == 3 and case["b"] and r.known("mid")
    ]
    deciding = {rule.key for rule in base if rule.conclusions[0].attribute == "out"}
    if deciding and any(deciding.isdisjoint(result.fired) for result in complete):
        assert "out" in [gaps.attribute for gaps in find_gaps(base)]
    for gaps in find_gaps(base):
        for region in (region for region in gaps.regions if region.confirmed):
            assert gaps.attribute not in engine.infer(region.example).values


@pytest.mark.parametrize("seed", range(4))
def test_a_maintained_queue_equals_a_fresh_one(seed, monkeypatch):
    monkeypatch.setattr(excerpt, "_RULES", 4 + 200 * (seed % 2))
    monkeypatch.setattr(assessor, "_LARGE_EDIT", 1)
    rng = random.Random(seed)
    history = History(random_base(rng, 6))
    for number in range(8):
        base, key = history.base, rng.choice(list(history.base.by_key))
        rule = parse_rule(f"{rng.choice([key, f'n{number}'])}: {random_rule(rng)}")
        history.move_to(base.edited(remove=[key]) if number % 3 == 2 else base.edited([rule]))
        history.check()
        if number == 4:
            history.restore()


def test_a_base_without_expressions_does_not_load_their_language():
    code = (
        "import sys; from kbstore.review.checking import check; from kbstore.regions.gaps import find_gaps;"
        "from kbstore.rules import parse_base; base = parse_base('IF a > 1 THEN b = 1\\nIF a > 2 THEN b = 2');"
        "assert check(base) and find_gaps(base) and 'kbstore.feel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
