"""Random bases with expressions, against plain Python on fractions that shares no code with the engine."""

import operator
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from kbstore.inference import Consultation, Engine
from kbstore.rules import base_text, parse_base

INPUTS, OUTPUTS = ["a", "b", "c"], ["x", "y", "z"]
NUMBERS = ["0.1", "0.2", "0.3", "1"]
POLICIES = ["conflict", "unique", "first", "priority", "vote", "collect", "sum", "min", "max", "count"]
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "<": operator.lt, ">=": operator.ge}


class Conflict(Exception):
    pass


def expression(random, names, lists):
    """A text, and the function that computes it."""
    (left, right), sign = random.choices(names, k=2), random.choice("+-*")

    def read(known, name):
        return (sum(known[name]) if known[name] else None) if name in lists else known.get(name)

    def value(known):
        parts = read(known, left), read(known, right)
        return None if None in parts else SIGNS[sign](*parts)

    spelt = [f"(if count({n}) > 0 then sum({n}) else null)" if n in lists else n for n in (left, right)]
    return f"{{{spelt[0]} {sign} {spelt[1]}}}", value


def condition(random, names, lists, opaque):
    if opaque and random.random() < 0.2:
        key = f"o{random.randrange(3)}"
        return f'{{opaque "{key}"}}', lambda known: known[key]
    name = random.choice([name for name in names if name not in lists])
    text, value = expression(random, names, lists) if random.random() < 0.6 else (name, lambda k: k.get(name))
    if random.random() < 0.15:
        return f"{text} IS MISSING", lambda known: value(known) is None
    sign, number = random.choice(["<", ">="]), random.choice(NUMBERS)
    return (
        f"{text} {sign} {number}",
        lambda k: value(k) is not None and SIGNS[sign](value(k), Fraction(number)),
    )


def random_base(random, opaque=False):
    lines, tables, lists = [f"ATTRIBUTE {name} NUMERIC" for name in INPUTS], {}, set()
    for level, output in enumerate(OUTPUTS):
        names, policy, rules = INPUTS + OUTPUTS[:level], random.choice(POLICIES), []
        lines.append(f"ATTRIBUTE {output} NUMERIC POLICY {policy}")
        for _ in range(random.randint(1, 3)):
            tests = [condition(random, names, lists, opaque) for _ in range(random.randint(1, 2))]
            number, priority = random.choice(NUMBERS), random.randrange(3)
            text, value = expression(random, names, lists)
            if random.random() < 0.4:
                text, value = number, lambda known, number=number: Fraction(number)
            lines.append(
                f"IF {' AND '.join(t for t, _ in tests)} THEN {output} = {text} WITH priority = {priority}"
            )
            rules.append(([holds for _, holds in tests], value, priority))
        tables[output] = policy, rules
        lists |= {output} if policy == "collect" else set()
    return Engine(parse_base("\n".join(lines))), tables


def settle(policy, hits):
    values = [value for value, _ in hits]
    if policy in ("collect", "count"):
        return values if policy == "collect" else len(values)
    if not values or policy == "first":
        return next(iter(values), None)
    if policy in ("sum", "min", "max"):
        return None if None in values else {"sum": sum, "min": min, "max": max}[policy](values)
    if policy == "priority":
        values = [value for value, priority in hits if priority == max(p for _, p in hits)]
    if policy == "vote":
        values = [value for value in values if values.count(value) == max(map(values.count, values))]
    if len(values if policy == "unique" else set(values)) > 1:
        raise Conflict
    return values[0]


def reference(tables, facts, **opaque):
    """The decisions, up to and including the first conflict."""
    known, answers = {name: Fraction(str(value)) for name, value in facts.items()} | opaque, {}
    for output, (policy, rules) in tables.items():
        hits = [(value(known), priority) for tests, value, priority in rules if all(t(known) for t in tests)]
        try:
            value = known[output] = settle(policy, hits)
        except Conflict:
            return answers | {output: "conflict"}
        if policy == "collect":
            answers[output] = [each if each is None else float(each) for each in value]
            known[output] = [] if None in value else value
        else:
            answers[output] = value if value is None else float(value)
    return answers


def answer(result, name):
    return "conflict" if result.status[name] == "conflict" else result.decision(name)


def random_facts(random, share=0.8):
    return {name: float(random.choice(NUMBERS)) for name in INPUTS if random.random() < share}


@pytest.mark.parametrize("seed", range(4))
def test_answers_match_the_reference(seed):
    random = Random(seed)
    for _ in range(25):
        engine, tables = random_base(random)
        assert parse_base(base_text(engine.base)) == engine.base
        for _ in range(6):
            facts = random_facts(random)
            result = engine.infer(facts)
            assert set(engine.infer(facts, order="lifo").fired) == set(result.fired)
            for name, expected in reference(tables, facts).items():
                assert answer(result, name) == expected == answer(engine.infer(facts, name), name)
            for name in OUTPUTS:
                assert str(result.how(name)) and str(result.why_not(name)) and result.to_json()


@pytest.mark.parametrize("seed", range(4))
def test_an_answer_stands_only_if_no_opaque_expression_can_change_it(seed):
    random, seen = Random(seed), set()
    for _ in range(25):
        engine, tables = random_base(random, opaque=True)
        for _ in range(4):
            result = engine.infer(facts := random_facts(random))
            worlds = [
                reference(tables, facts, o0=a, o1=b, o2=c) for a, b, c in product([True, False], repeat=3)
            ]
            for name in set.intersection(*map(set, worlds)):
                seen.add(result.status[name])
                if result.status[name] != "unsupported":
                    assert all(world[name] == answer(result, name) for world in worlds)
                assert str(result.how(name))
    assert {"decided", "unsupported"} <= seen


@pytest.mark.parametrize("seed", range(4))
def test_sessions_and_statuses_agree_with_all_the_facts(seed):
    random = Random(seed)
    for _ in range(30):
        engine, _ = random_base(random)
        facts, goal = random_facts(random, share=1), random.choice(OUTPUTS)
        session, full = Consultation(engine, goal), engine.infer(facts)
        while question := session.question:
            assert question.attribute in INPUTS and question.why
            assert session.result.status[goal] != "no rule" or goal not in full.values
            session = session.answer(question.attribute, facts[question.attribute])
        assert session.result.values.get(goal) == full.values.get(goal)
        assert full.status[goal] != "facts missing"
