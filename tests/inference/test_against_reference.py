"""Every way of inferring, against the plain loop, on random bases."""

import os
import random
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest

from kbstore.errors import InputError
from kbstore.inference import Consultation, Engine, Status, StepKind, TreeSearch, columns, evaluate, index
from kbstore.inference.batch import cases as batch_cases
from kbstore.rules import Kind, parse_rule
from tests import workloads
from tests.inference import reference
from tests.inference.random_bases import (
    askable,
    or_missing,
    random_base,
    random_case,
    random_hierarchy,
    random_rule,
)

SEEDS = range(int(os.environ.get("KBSTORE_TEST_SEEDS", 80)))


@pytest.fixture(scope="module")
def bases():
    made = [random_base(rng, rng.choice([4, 8, 16])) for rng in map(random.Random, SEEDS)]
    made += [or_missing(random.Random(seed), base) for seed, base in enumerate(made[::3])]
    return [base for base in made if base.outputs]


@pytest.fixture(params=["dense", "sparse"])
def layout(request, monkeypatch):
    """Small bases take the paths of large ones too."""
    monkeypatch.setattr(columns, "BLOCK", 2)
    if request.param == "sparse":
        monkeypatch.setattr(columns, "SYMBOL_MASKS", 1)
        monkeypatch.setattr(columns, "NUMBER_MASKS", 1)
        monkeypatch.setattr(index, "OUTCOME_MASKS", 1)


def as_sets(result, values):
    spelt = result.network.spelt_counts
    return {name: {str(v) if name in spelt else v for v in each} for name, each in values.items()}


def assert_agrees(result, expected):
    assert as_sets(result, result.values) == expected.values
    assert sorted(result.fired) == sorted(expected.fired)
    assert set(result.conflicts) == expected.conflicts
    assert as_sets(result, result.contested) == expected.contested


def concluded(base):
    return list(base.usage.concluded)


def further(rng, base, case):
    """The case with more inputs known. A default that has stood in for one stays."""
    return {name: value for name, value in random_case(rng, base).items() if name in base.inputs} | case


def about(goal, answer):
    return answer.values.get(goal), goal in answer.conflicts, answer.contested.get(goal)


def test_the_random_bases_hold_what_they_should(bases):
    rng = random.Random(0)
    results = [Engine(base).infer(random_case(rng, base)) for base in bases]
    assert {s for result in results for s in result.status.values()} == set(Status) - {
        Status.STOPPED,
        Status.UNSUPPORTED,
    }
    assert sum(any(s.looped for s in result.scope.strata) for result in results) > 10


def test_one_case(bases, layout):
    rng = random.Random(1)
    for base in bases:
        engine = Engine(base)
        for _ in range(10):
            case = random_case(rng, base, concluded=0.1)
            expected, result = reference.infer(base, case), engine.infer(case)
            assert_agrees(result, expected)
            assert list(result.fired) == expected.fired
            goal = rng.choice(base.outputs)
            narrow = engine.infer(case, goal)
            assert (narrow.values.get(goal), narrow.status[goal]) == (
                result.values.get(goal),
                result.status[goal],
            )


def test_firing_orders_end_alike(bases):
    rng = random.Random(2)
    for base, order in product(bases, ["fifo", "lifo"]):
        engine, case = Engine(base), random_case(rng, base, concluded=0.1)
        result = engine.infer(case, order=order)
        assert_agrees(result, reference.infer(base, case))
        stopped = engine.infer(case, order=order, limit=2)
        assert stopped.fired == result.fired[:2]
        assert set(stopped.skipped) == set(result.fired[2:])
        assert all(set(values) <= set(result.values[name]) for name, values in stopped.values.items())


def test_edits(bases, layout):
    rng = random.Random(3)
    for base in bases[::3]:
        engines = [Engine(base)]
        for number in range(8):
            key = rng.choice([f"new{number}", *base.by_key])
            try:
                if key in base.by_key and rng.random() < 0.4:
                    base = base.edited(remove=[key])
                else:
                    base = base.edited([replace(parse_rule(random_rule(rng)), key=key)])
            except InputError:
                continue
            engines.append(engines[-1].updated(base))
        for engine, _ in product(engines, range(2)):
            case = random_case(rng, engine.base)
            result = engine.infer(case)
            assert_agrees(result, reference.infer(engine.base, case))
            assert result.to_json() == Engine(engine.base).infer(case).to_json()


def test_edits_among_many_intervals():
    rng, cases = random.Random(13), workloads.cases("ranges", 20)
    engine = Engine(workloads.base("ranges", 300))
    for number in range(1, 30):
        rule = replace(parse_rule(workloads.rule_text(rng, "ranges")), key=f"r{number}")
        engine = engine.updated(engine.base.edited([rule], [f"r{number + 100}"]))
    for case in cases:
        assert_agrees(engine.infer(case), reference.infer(engine.base, case))


def test_many_cases(bases, monkeypatch):
    monkeypatch.setattr(batch_cases, "CHUNK_BITS", 1)
    rng = random.Random(4)
    for number, base in enumerate(bases):
        engine, as_facts = Engine(base), number % 3 == 0
        cases = [
            random_case(rng, base, concluded=0.1 * as_facts) for _ in range(70 if number % 10 == 0 else 15)
        ]
        answers = engine.infer_many(pd.DataFrame(cases), as_facts=as_facts).to_dict("records")
        for case, row in zip(cases, answers, strict=True):
            result = engine.infer(case)
            assert_agrees(result, reference.infer(base, case))
            for name, status in result.status.items():
                assert row[f"{name}_status"] == status
                if status is not Status.DECIDED:
                    assert pd.isna(row[name])
                elif base.attributes[name].policy.collects:
                    assert row[name] == result.known(name)
                else:
                    assert row[name] == result[name]


def test_hits_and_errors(bases):
    rng = random.Random(5)
    for base in bases[::3]:
        cases = [random_case(rng, base, concluded=0.7) for _ in range(20)]
        expected = {rule.key: [0, 0] for rule in base}
        for case in cases:
            answer = reference.infer(base, {n: v for n, v in case.items() if n in askable(base)})
            fired, said = [base.rule(key) for key in answer.fired], {}
            for name in case.keys() & base.usage.concluded.keys():
                policy = base.attributes[name].policy
                for rule, row in reference.winning_rows(base, name, fired)[1]:
                    if policy not in ("sum", "count") and row[name] in answer.values[name]:
                        said.setdefault((rule.key, name), []).append(row[name])
            wrong = {key for (key, name), values in said.items() if case[name] not in values}
            for key in answer.fired:
                expected[key][0] += 1
                expected[key][1] += key in wrong
        found = evaluate(Engine(base), pd.DataFrame(cases)).rules
        assert {key: list(score) for key, score in found.items()} == expected


def test_tree_search(bases):
    rng = random.Random(6)
    for base in bases:
        search = TreeSearch(Engine(base), random_hierarchy(rng, base))
        for _ in range(5):
            case = random_case(rng, base, concluded=0.1)
            expected = reference.infer(base, case)
            assert_agrees(search.infer(case, "pruned").result, expected)
            guided = search.infer(case, "guided")
            assert sorted([*guided.result.fired, *guided.missed]) == sorted(expected.fired)


def test_a_consultation_ends_with_the_answer_of_the_whole_case(bases):
    rng = random.Random(7)
    for base, _ in product(bases, range(4)):
        case, goal = random_case(rng, base), rng.choice([None, *concluded(base)])
        consultation = Consultation(Engine(base), goal)
        while question := consultation.question:
            assert question.attribute not in dict(consultation.answers)
            assert question.attribute in [test.attribute for test in question.rules[0].conditions]
            consultation = consultation.answer(question.attribute, case.get(question.attribute))
        partial, whole = reference.infer(base, consultation.facts), reference.infer(base, case)
        for name in [goal] if goal else concluded(base):
            assert about(name, partial) == about(name, whole)


def test_a_consultation_proves_or_refutes_a_value(bases):
    rng = random.Random(11)
    for base, _ in product(bases, range(4)):
        case, goal = random_case(rng, base), rng.choice(rng.choice(base.rules).conclusions)
        name, value = goal.attribute, goal.value
        consultation = Consultation(Engine(base), f"{name} = {value}")
        while question := consultation.question:
            consultation = consultation.answer(question.attribute, case.get(question.attribute))
        partial, whole = reference.infer(base, consultation.facts), reference.infer(base, case)
        assert consultation.result.goal_reached == (value in whole.values.get(name, ()))
        if consultation.result.goal_reached:
            assert (name in partial.conflicts) == (name in whole.conflicts)
            assert (value in partial.contested.get(name, ())) == (value in whole.contested.get(name, ()))


def replies(attribute):
    if attribute.many:
        return [
            None,
            *([v for v, on in zip("xyzo", bits, strict=True) if on] for bits in product([0, 1], repeat=4)),
        ]
    numbers = [-1, 0, 0.5, 1, 1.5, 2, 2.2, 2.5, 2.7, 3, 9]
    return [None, *{Kind.NUMERIC: numbers, Kind.BOOLEAN: [True, False]}.get(attribute.kind, "xyzo")]


def test_it_asks_exactly_when_an_answer_can_change(bases):
    rng = random.Random(8)
    for base in bases:
        case, goal = random_case(rng, base), rng.choice(concluded(base))
        unknown = rng.sample(["a", "b", "n", "flag", "tags"], 2)
        consultation = Consultation(
            Engine(base), goal, [(n, case.get(n)) for n in askable(base) if n not in unknown]
        )
        if consultation.question:
            unknown.sort(key=lambda name: name != consultation.question.attribute)
        first, second = (replies(base.attributes[name]) for name in unknown)
        table = [
            [
                about(goal, reference.infer(base, case | dict(zip(unknown, (x, y), strict=True))))
                for y in second
            ]
            for x in first
        ]
        if consultation.question:
            assert any(row != table[0] for row in table)
        else:
            assert all(cell == table[0][0] for row in table for cell in row)


def test_no_rule_means_that_no_further_fact_helps(bases):
    rng = random.Random(9)
    for base, _ in product(bases, range(3)):
        case = random_case(rng, base, unknown=0.5)
        hopeless = {
            name for name, status in Engine(base).infer(case).status.items() if status is Status.NO_RULE
        }
        for _ in range(5 * bool(hopeless)):
            assert hopeless.isdisjoint(reference.infer(base, further(rng, base, case)).values)


def test_a_failed_condition_stays_failed_whatever_else_is_learnt(bases):
    rng = random.Random(12)
    for base in bases:
        case = random_case(rng, base, unknown=0.5)
        result = Engine(base).infer(case)
        hopeless = {
            step.rule for rule in base for step in result.why_not(rule.key) if step.kind is StepKind.FAILED
        }
        for _ in range(5):
            assert hopeless.isdisjoint(reference.infer(base, further(rng, base, case)).fired)


def test_explanations_are_true(bases):
    rng = random.Random(10)
    for base in bases:
        case = random_case(rng, base, concluded=0.1)
        result, expected = Engine(base).infer(case), reference.infer(base, case)
        for name in result.values:
            proof = result.how(name, rules=1)
            assert set(proof.rules) <= set(expected.fired)
            for step in proof:
                above, parent = [], step.parent
                while parent is not None:
                    above.append((proof.steps[parent].attribute, proof.steps[parent].values))
                    parent = proof.steps[parent].parent
                circular = step.kind is StepKind.CONCLUSION and (step.attribute, step.values) in above
                assert not circular
        for rule in base:
            verdicts = {step.kind for step in result.why_not(rule.key) if step.depth == 1}
            assert (verdicts <= {StepKind.HOLDS}) == (rule.key in expected.fired)
