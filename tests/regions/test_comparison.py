"""The comparison is checked against answering every case of small random bases."""

import os
import random
import re
from dataclasses import replace
from itertools import combinations, product

import pandas as pd
import pytest

import kbstore
from kbstore import Engine, compare, parse_base
from kbstore.errors import InputError
from kbstore.rules import Condition, Policy, parse_rule
from tests import workloads
from tests.inference.random_bases import askable, or_missing, random_base, random_rule

SEEDS = int(os.environ.get("KBSTORE_TEST_SEEDS", 24))
WORDS = ["x", "y", "z", "unnamed"]
NUMBERS = [-1, 0, 0.5, 1, 1.5, 2, 2.2, 2.5, 2.7, 3, 9]
VALUES = {
    "a": WORDS,
    "b": WORDS,
    "n": NUMBERS,
    "flag": [True, False],
    "p": WORDS,
    "r": WORDS,
    "q": NUMBERS,
    "s": NUMBERS,
}
VALUES["tags"] = [list(some) for size in range(1, 5) for some in combinations(WORDS, size)]


def answers(engine, facts):
    result = engine.infer({name: value for name, value in facts.items() if name in engine.base.attributes})
    found = {}
    for name, attribute in engine.base.attributes.items():
        one = result.get(name)
        several = attribute.policy.collects and (result.values.get(name) or result.facts.get(name))
        found[name] = one, several or (() if one is None else (one,))
    return found


def edited(rng, base):
    rules, rule = list(base.rules), rng.choice(base.rules)
    attribute = base.attributes[rng.choice("pqrs")]
    match rng.randrange(9):
        case 0:
            return base.edited(remove=[rule.key])
        case 1:
            return base.edited([replace(parse_rule(random_rule(rng)), key=rng.choice([rule.key, "new"]))])
        case 2:
            return base.arranged(each.key for each in rng.sample(rules, len(rules)))
        case 3:
            name = rng.choice(["a", "b", "tags", "p"])
            halves = (
                Condition(name, frozenset("x")),
                Condition(name, frozenset("x"), negated=True, missing=True),
            )
            keys = rule.key, f"{rule.key}b"
            split = base.edited(
                [
                    replace(rule, key=k, conditions=(*rule.conditions, c))
                    for k, c in zip(keys, halves, strict=True)
                ]
            )
            return split.arranged(
                dict.fromkeys(k for each in rules for k in (keys if each is rule else [each.key]))
            )
        case 4:
            return base.edited(declare=[replace(attribute, policy=rng.choice(list(Policy)))])
        case 5:
            return base.edited(
                declare=[replace(base.attributes[rng.choice(["a", "b", "p", "tags"])], default="y")]
            )
        case 6:
            return base.edited(
                declare=[replace(base.attributes[rng.choice(["b", "n", "tags"])], required=True)]
            )
        case 7:
            name = rng.choice("ab")
            return base.edited(
                declare=[replace(base.attributes[name], exact=True, values=tuple(rng.sample("xyz", 2)))]
            )
    return base.edited([replace(rule, key="copy")])


def changed(rng, base, times):
    while times:
        try:
            base, times = edited(rng, base) if base.rules else base, times - 1
        except InputError:
            continue
    return base


def check_against_every_case(old, new, values, rng, most=400):
    found = compare(old, new, limit=None)
    engines = Engine(old), Engine(new)
    names = sorted({*askable(old), *askable(new)} & values.keys())
    cases = [
        dict(zip(names, each, strict=True))
        for each in product(*([None, *values[n]] for n in names[:4]), *[[None]] * len(names[4:]))
    ]
    cases = rng.sample(cases, min(most, len(cases)))
    cases = [case | {name: rng.choice([None, *values[name]]) for name in names[4:]} for case in cases]
    doubted = {doubt.attribute for doubt in found.unproved}
    for facts in [*cases, *(change.example for change in found.changes[:50])]:
        before, after = (answers(engine, facts) for engine in engines)
        for name in {*old.outputs, *new.outputs} - doubted:
            differs = before.get(name, (None, ())) != after.get(name, (None, ()))
            regions = [c for c in found.changes if c.attribute == name and c.covers(facts)]
            if not any(region.computed for region in regions):
                assert len(regions) == differs, (name, facts, before.get(name), after.get(name))
            for region in regions:
                if not region.computed and name not in names:
                    for said, (_, given) in (
                        (region.before, before.get(name, (0, ()))),
                        (region.after, after.get(name, (0, ()))),
                    ):
                        assert given == (said if isinstance(said, tuple) else () if said is None else (said,))
    for change in found.changes:
        before, after = (
            answers(engine, change.example).get(change.attribute, (None, ())) for engine in engines
        )
        assert before != after and change.covers(change.example)
    return found


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_differing_case_lies_in_one_region_and_no_other_case_does(seed):
    rng = random.Random(seed)
    old = random_base(rng, rng.randint(3, 9))
    old = changed(rng, or_missing(rng, old) if seed % 3 == 0 else old, seed % 2)
    new = changed(rng, old, rng.randint(1, 2))
    found = check_against_every_case(old, new, VALUES, rng, most=150)
    excused = {
        d.attribute
        for d in found.unproved
        if re.search("only one base concludes|also concludes|spelt exactly", d.reason)
    }
    assert {doubt.attribute for doubt in found.unproved} == excused


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_nothing_is_proved_wrongly_through_expressions(seed):
    rng = random.Random(seed)
    tests = ["{m + n} > 2", "{m < n}", "{n > m}", "a = x", "a != x", "n >= 1", "{m + n} <= 3"]

    def rule(name):
        later = ["p > 1", "{p * 2} > 3", "p IS MISSING"] * (name == "q")
        value = rng.choice(["1", "2", "{m}", "{m + 1}", "{null}", *["{p + 1}"] * (name == "q")])
        return f"IF {' AND '.join(rng.sample(tests + later, rng.randint(1, 2)))} THEN {name} = {value}"

    policies = ["first", "first", "unique", "conflict", "sum", "collect", "max", "priority", "count"]
    head = [
        "ATTRIBUTE m NUMERIC",
        "ATTRIBUTE n NUMERIC",
        *(f"ATTRIBUTE {n} NUMERIC POLICY {rng.choice(policies)}" for n in "pq"),
    ]
    rules = [rule(name) for name in "ppqqq"]
    others = (
        rng.sample(rules, 5) if seed % 2 else [*rules[:2], *rng.sample(rules[2:], 2), rule(rng.choice("pqq"))]
    )
    old, new = (parse_base("\n".join(head + each)) for each in (rules, others))
    check_against_every_case(old, new, {"a": ["x", "y"], "m": [0, 1, 2, 3], "n": [0, 1, 2, 3]}, rng)


def between(old, new, **options):
    return compare(parse_base(old.replace(";", "\n")), parse_base(new.replace(";", "\n")), **options)


OFFER = "ATTRIBUTE age INTEGER;old: IF age < {} AND risk = medium THEN offer = standard;IF risk = low THEN offer = gold"


def test_a_change_reads_as_a_sentence_and_names_its_rules():
    (change,) = between(OFFER.format(70), OFFER.format(65)).changes
    assert str(change) == "age 65 to 69 and risk = medium: offer was standard, and is now undecided"
    assert (change.example, change.before, change.after) == ({"age": 65, "risk": "medium"}, "standard", None)
    assert (change.before_rules, change.after_rules) == (("old",), ())


def test_records_are_counted_in_each_region():
    frame = pd.DataFrame(
        {"Age": [64, 65, 69, 69, None, 70], "risk": ["medium", "MEDIUM", "medium", "low", "medium", "medium"]}
    )
    found = between(OFFER.format(70), OFFER.format(65), records=frame)
    assert (found.records, found.changes[0].records) == (6, 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ATTRIBUTE n INTEGER;IF n < 5 THEN x = a", "ATTRIBUTE n INTEGER;IF n <= 4 THEN x = a"),
        ("IF d < 2026-01-01 THEN x = a", "IF d <= 2025-12-31 THEN x = a"),
        (
            "IF n < 5 THEN x = a;IF n >= 5 THEN x = b",
            "ATTRIBUTE x POLICY first;IF n < 5 THEN x = a;IF n IS KNOWN THEN x = b",
        ),
        ("IF n < 5 THEN g = a;IF n < 5 THEN x = b", "IF n < 5 THEN g = a;IF g = a THEN x = b"),
        (
            "IF {a / b} > 1 THEN x = {a * 2}",
            "IF {a / b} IN (1..2] THEN x = {a * 2};IF {a / b} > 2 THEN x = {a * 2}",
        ),
        (
            'IF {opaque "f()"} AND c IN (u, v) THEN x = y',
            'IF {opaque "f()"} AND c = u THEN x = y;IF {opaque "f()"} AND c = v THEN x = y',
        ),
        (
            "IF TRUE THEN t = {a + b};IF t > 1 THEN x = y",
            "IF TRUE THEN t = {a + b};IF t IN (1..2) THEN x = y;IF t >= 2 THEN x = y",
        ),
        ("IF c = North THEN x = y", "IF c = north THEN x = y"),
    ],
)
def test_a_harmless_rewrite_is_proved_so(old, new):
    found = between(old, new)
    assert found.same, found


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("IF n < 5 THEN x = a", "IF n <= 4 THEN x = a", "n over 4 to under 5: x was a, and is now undecided"),
        (
            "IF d < 2026-01-01 THEN x = a",
            "IF d < 2026-02-01 THEN x = a",
            "d 2026-01-01 to 2026-01-31: x was undecided, and is now a",
        ),
        (
            "IF c != u THEN x = a",
            "IF c = v THEN x = a",
            "c not in (u, v): x was a, and is now undecided",
        ),
        (
            "IF c = u THEN x = a",
            "IF c = u THEN x = a;IF e = v THEN x = b;ATTRIBUTE e DEFAULT v",
            "(e = v, or missing): e was undecided, and is now v",
        ),
        (
            "IF c = 1 THEN x = a;IF c = big THEN x = a",
            "IF c = 2 THEN x = a",
            "c = 2: x was undecided, and is now a",
        ),
        (
            "IF {a / b} > 0.4 THEN x = y",
            "IF {a / b} > 0.5 THEN x = y",
            "{a / b} over 0.4 to 0.5: x was y, and is now undecided",
        ),
        (
            "IF c = u THEN x = {a * 2}",
            "IF c = u THEN x = {a * 3}",
            "c = u: x was {a * 2}, and is now {a * 3}",
        ),
        (
            "IF TRUE THEN x = a",
            "IF TRUE THEN x = a;IF c = u THEN x = b",
            "c = u: x was a, and is now in conflict",
        ),
    ],
)
def test_changes_in_words(old, new, said):
    assert said in map(str, between(old, new).changes)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('IF {opaque "f()"} THEN x = y', 'IF {opaque "g()"} THEN x = y', "no example"),
        ("IF TRUE THEN x = {a * 2}", "IF TRUE THEN x = {2 * a}", "no example"),
        ("IF n < 5 THEN x = a", "ATTRIBUTE n INTEGER;IF n < 5 THEN x = a", "is now integer"),
        (
            "IF c != true THEN x = a;ATTRIBUTE c SYMBOLIC",
            "ATTRIBUTE c BOOLEAN;IF c != true THEN x = a",
            "refuses",
        ),
    ],
)
def test_what_cannot_be_proved_says_why(old, new, why):
    found = between(old, new)
    assert (found.same, found.status) == (False, "not proved")
    assert why in found.unproved[0].reason


def test_a_new_step_in_a_chain_is_a_change_unless_it_is_left_out():
    old, new = "IF n < 5 THEN x = b", "IF n < 5 THEN g = a;IF g = a THEN x = b"
    assert [change.attribute for change in between(old, new).changes] == ["g"]
    assert between(old, new, attributes=["x"]).same


def test_a_limit_and_a_bound_are_reported():
    old = workloads.base("flat", 200)
    new = old.edited(remove=["r7"])
    found = compare(old, new, limit=3)
    assert (len(found.changes), found.more, found.unproved) == (3, ("class",), ())
    assert "bound" in compare(old, new, effort=1e-5).unproved[0].reason


@pytest.mark.parametrize(("default", "status"), [("", "same"), ("DEFAULT 3", "different")])
def test_a_null_conclusion_is_as_good_as_no_rule(default, status):
    rules = f"ATTRIBUTE fee NUMERIC POLICY first {default}\nIF age < 18 THEN fee = {{age * 2}}\n"
    old, new = (parse_base(rules + more) for more in ("", "IF age > 60 THEN fee = {null}"))
    assert compare(old, new).status == compare(new, old).status == status


def test_an_edited_row_among_many_collected_expressions_is_shown_to_differ():
    head = "ATTRIBUTE code POLICY collect GROUP errors;ATTRIBUTE level POLICY collect GROUP errors;"
    rows = ";".join(
        f'IF {{some lot in lots satisfies lot.kind = "k{n}" and count(lots) = 1}} THEN code = c{n} AND level = high'
        for n in range(12)
    )
    found = between(head + rows, head + rows.replace("c5", "five"))
    assert (found.changes[0].before, found.changes[0].after) == (("c5",), ("five",))
    assert {each.attribute for each in (*found.changes, *found.unproved)} == {"code"}


def test_an_input_that_becomes_exact_is_not_proved_the_same():
    text = "IF region = north THEN desk = a"
    old, new = kbstore.parse_base(text), kbstore.parse_base(f"ATTRIBUTE region SYMBOLIC EXACT\n{text}")
    answers = [kbstore.Engine(base).infer({"region": "NORTH"}).get("desk") for base in (old, new)]
    assert answers == ["a", None]
    assert not kbstore.compare(old, new).same and kbstore.compare(new, new).same


@pytest.mark.parametrize("seed", range(4))
def test_a_deep_chain_is_read_off_a_few_cases(seed):
    rng = random.Random(seed)
    lines = ["IF a = x THEN s0 = p", "IF b > 2 THEN s0 = q", "IF a != x AND b <= 2 THEN s0 = p"]
    lines += [f"IF s{n} = {v} THEN s{n + 1} = {v}" for n in range(12) for v in "pq"]
    lines += ["IF s12 = p THEN s9 = p"] * (seed % 2)
    old, place = parse_base("\n".join(lines)), rng.randrange(12)
    lines[place] = lines[place][:-1] + rng.choice("qr" if lines[place][-1] == "p" else "pr")
    values = {"a": ["x", "y"], "b": [1, 2, 3]}
    found = check_against_every_case(old, parse_base("\n".join(lines)), values, rng)
    assert not found.unproved and "s12" in {change.attribute for change in found.changes}


def test_an_edit_to_a_table_of_prefixes_has_one_region():
    rules = [f'IF {{starts with(code, "{a}{b}")}} THEN zone = {a}' for a, b in product("ABCDEF", repeat=2)]
    found = between("\n".join(rules), "\n".join([*rules[:-1], rules[-1][:-1] + "G"]))
    assert not found.unproved
    assert [(c.example, c.before, c.after) for c in found.changes] == [({"code": "FF"}, "F", "G")]


@pytest.mark.parametrize(
    ("now", "summary", "first"),
    [
        ("abcdefgz", "x loses h, gains z, and keeps 7 values", "z"),
        ("abcdefghz", "x gains z, and keeps 8 values", "z"),
        ("bacdefg", "x loses h, and keeps 7 values in another order", "a"),
        ("bacdefgh", "x keeps 8 values in another order", "a"),
        ("z", "x was (a, b, c, d, e, f, g, h), and is now z", "z"),
    ],
)
def test_of_a_long_list_only_the_difference_is_said(now, summary, first):
    def collecting(values):
        rows = [f"{value}{n}: IF c = u THEN x = {value}" for n, value in enumerate(values)]
        return parse_base("\n".join(["ATTRIBUTE x POLICY rule-order", *rows]))

    (change,) = compare(collecting("abcdefgh"), collecting(now)).changes
    assert (change.summary, change.after_rules[0][0]) == (summary, first)
