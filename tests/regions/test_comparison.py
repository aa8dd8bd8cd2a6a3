"""The comparison is checked against answering every case of small random bases."""

import os
import random
from dataclasses import replace
from itertools import combinations, product

import pytest

from kbstore import Engine, compare, parse_base
from kbstore.errors import InputError
from kbstore.rules import Condition, Policy, parse_rule
from tests.inference.random_bases import askable, or_missing, random_base, random_rule

SEEDS = int(os.environ.get("KBSTORE_TEST_SEEDS", 40))
WORDS = ["x", "y", "z", "unnamed"]
NUMBERS = [-1, 0, 0.5, 1, 1.5, 2, 2.2, 2.5, 2.7, 3, 9]
VALUES = {"a": WORDS, "b": WORDS, "n": NUMBERS, "flag": [True, False], "p": WORDS, "r": WORDS, "q": NUMBERS, "s": NUMBERS}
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
            halves = Condition(name, frozenset("x")), Condition(name, frozenset("x"), negated=True, missing=True)
            keys = rule.key, f"{rule.key}b"
            split = base.edited([replace(rule, key=k, conditions=(*rule.conditions, c)) for k, c in zip(keys, halves, strict=True)])
            return split.arranged(dict.fromkeys(k for each in rules for k in (keys if each is rule else [each.key])))
        case 4:
            return base.edited(declare=[replace(attribute, policy=rng.choice(list(Policy)))])
        case 5:
            return base.edited(declare=[replace(base.attributes[rng.choice(["a", "b", "p", "tags"])], default="y")])
        case 6:
            return base.edited(declare=[replace(base.attributes[rng.choice(["b", "n", "tags"])], required=True)])
        case 7:
            name = rng.choice("ab")
            return base.edited(declare=[replace(base.attributes[name], exact=True, values=tuple(rng.sample("xyz", 2)))])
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
    cases = [dict(zip(names, each, strict=True)) for each in product(*([None, *values[n]] for n in names[:4]), *[[None]] * len(names[4:]))]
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
                    for said, (_, given) in (region.before, before.get(name, (0, ()))), (region.after, after.get(name, (0, ()))):
                        assert given == (said if isinstance(said, tuple) else () if said is None else (said,))
    for change in found.changes:
        before, after = (answers(engine, change.example).get(change.attribute, (None, ())) for engine in engines)
        assert before != after and change.covers(change.example)
    return found


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_differing_case_lies_in_one_region_and_no_other_case_does(seed):
    rng = random.Random(seed)
    old = random_base(rng, rng.randint(3, 9))
    old = changed(rng, or_missing(rng, old) if seed % 3 == 0 else old, seed % 2)
    new = changed(rng, old, rng.randint(1, 2))
    found = check_against_every_case(old, new, VALUES, rng, most=150)
    assert all("only one base concludes" in doubt.reason for doubt in found.unproved)


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_nothing_is_proved_wrongly_through_expressions(seed):
    rng = random.Random(seed)
    tests = ["{m + n} > 2", "{m < n}", "{n > m}", "a = x", "a != x", "n >= 1", "{m + n} <= 3"]

    def rule(name):
        later = ["p > 1", "{p * 2} > 3", "p IS MISSING"] * (name == "q")
        value = rng.choice(["1", "2", "{m}", "{m + 1}", "{null}", *["{p + 1}"] * (name == "q")])
        return f"IF {' AND '.join(rng.sample(tests + later, rng.randint(1, 2)))} THEN {name} = {value}"

    policies = ["first", "first", "unique", "conflict", "sum", "collect", "max", "priority", "count"]
    head = ["ATTRIBUTE m NUMERIC", "ATTRIBUTE n NUMERIC", *(f"ATTRIBUTE {n} NUMERIC POLICY {rng.choice(policies)}" for n in "pq")]
    rules = [rule(name) for name in "ppqqq"]
    others = rng.sample(rules, 5) if seed % 2 else [*rules[:2], *rng.sample(rules[2:], 2), rule(rng.choice("pqq"))]
    old, new = (parse_base("\n".join(head + each)) for each in (rules, others))
    check_against_every_case(old, new, {"a": ["x", "y"], "m": [0, 1, 2, 3], "n": [0, 1, 2, 3]}, rng)
