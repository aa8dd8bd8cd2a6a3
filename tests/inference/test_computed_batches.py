"""A table of cases on a base with expressions is answered as each of its cases is alone."""

import subprocess
import sys
from collections import Counter
from datetime import date, timedelta
from random import Random

import numpy as np
import pandas as pd
import pytest

import kbstore
from kbstore.errors import InputError
from kbstore.inference import Engine, Hierarchy, TreeSearch, changed_decisions, evaluate
from kbstore.inference.explanations.statuses import cause
from kbstore.rules import parse_base
from tests.inference.test_computed_reference import OUTPUTS, random_base, random_facts


def engine_of(*lines):
    return Engine(parse_base("\n".join(lines)))


def assert_as_infer(engine, cases, goal=None, frame=None, **options):
    frame = pd.DataFrame(cases) if frame is None else frame
    answers = engine.infer_many(frame, goal, as_facts=True, **options)
    for name, column in answers.attrs["status_columns"].items():
        values = answers[name].astype(object).where(answers[name].notna(), None)
        for facts, value, status in zip(cases, values, answers[column], strict=True):
            result = engine.infer(facts, goal, **options)
            assert status == result.status[name], (name, facts)
            if status != "decided":
                assert value is None
            elif engine.base.attributes[name].policy.collects:
                assert value == (result.values.get(name) or result.facts[name]), (name, facts)
            else:
                assert value == result[name], (name, facts)
    return answers


@pytest.mark.parametrize("seed", range(4))
def test_random_bases_answer_as_infer_does(seed):
    random = Random(seed)
    for _ in range(20):
        engine, _ = random_base(random, opaque=random.random() < 0.3)
        cases = [random_facts(random, share=0.9) for _ in range(12)]
        cases[0] |= {random.choice(OUTPUTS): 0.2}
        assert_as_infer(engine, cases, random.choice([None, *OUTPUTS]))
        fired = Counter(key for facts in cases[1:] for key in engine.infer(facts).fired)
        scores = evaluate(engine, pd.DataFrame(cases[1:]).assign(z=0.2)).rules
        assert +Counter({key: score.hits for key, score in scores.items()}) == fired


def test_the_pruned_search_finds_what_the_index_does():
    random = Random(0)
    for _ in range(40):
        engine, _ = random_base(random, opaque=random.random() < 0.3)
        search, facts = TreeSearch(engine, Hierarchy(None, {})), random_facts(random)
        exact, pruned = engine.infer(facts), search.infer(facts, "pruned")
        assert (pruned.missed, pruned.result.values, pruned.result.status) == ((), exact.values, exact.status)
        assert set(search.infer(facts, "guided").result.fired) <= set(exact.fired)


def arithmetic(random, depth=2):
    if not depth:
        return random.choice(["a", "b", "c", "-a", "0.1", "3", "1.15"])
    return f"({arithmetic(random, random.randrange(depth))} {random.choice('+-*/')} {arithmetic(random, depth - 1)})"


@pytest.mark.parametrize("seed", range(2))
def test_arithmetic_on_columns_is_that_of_decimals(seed):
    random = Random(seed)
    numbers = [0, 1, 3, 0.1, 0.2, 0.3, -0.7, 1 / 3, 1234.56, 1e-9, 99999999.99, 999999999999999, 1e22]
    for _ in range(20):
        one, other = arithmetic(random), arithmetic(random, 1)
        engine = engine_of(
            f"IF TRUE THEN x = {{{one}}}",
            "IF TRUE THEN y = {x * 3 - 1}",
            f"IF {{{one}}} >= 0.3 THEN high = yes",
            f"IF {{{one} {random.choice(['<', '<=', '=', '!='])} {other}}} THEN less = yes",
        )
        names = [name for name in "abc" if name in engine.base.inputs]
        cases = [{name: random.choice(numbers) for name in names} for _ in range(25)]
        assert_as_infer(engine, cases, frame=pd.DataFrame(cases, index=range(25)))


def test_a_quotient_that_only_rounds_to_its_threshold_is_not_at_it():
    engine = engine_of("IF {a / b > c / d} THEN more = yes")
    case = {"a": 999999999, "b": 1000000000, "c": 999999998, "d": 999999999}
    assert assert_as_infer(engine, [case])["more"][0] == "yes"


def test_defaults_nulls_groups_and_required_facts():
    engine = engine_of(
        "ATTRIBUTE age INTEGER REQUIRED",
        "ATTRIBUTE rate NUMERIC POLICY first DEFAULT 9",
        "IF age < 18 THEN rate = {null}",
        'IF {starts with(code, "SW")} THEN rate = {base * 1.2} AND band = south',
        'IF age > 90 THEN rate = {opaque "x.y()"}',
        "IF {rate / 3 * 3 < rate} THEN lossy = true",
    )
    cases = [
        {"age": age, "code": code, "base": base}
        for age in (None, 17, 40, 95)
        for code in (None, "SW1", "N1")
        for base in (None, 2.5, 1 / 3)
    ]
    assert set(assert_as_infer(engine, cases)["rate_status"]) >= {"decided", "facts missing", "unsupported"}


def test_cells_hold_anything_and_columns_may_be_dotted():
    engine = engine_of(
        "ATTRIBUTE order ANY",
        "ATTRIBUTE flag ANY",
        "IF TRUE THEN total = {sum(order.items) + person.age} AND echo = {[flag, order.items]}",
        "IF {flag = true} THEN raised = yes",
    )
    cases = [
        {"order": {"items": [1, np.int64(2)]}, "person": {"age": 30}, "flag": True},
        {"order.items": [0.1, 0.2], "person.age": 1, "flag": 1},
        {"order": "{items: [5]}", "person": {"age": np.float64(2)}, "flag": np.True_},
        {"order": pd.NA, "flag": pd.NaT},
        {"flag": [1, 2]},
    ]
    answers = assert_as_infer(engine, cases)
    assert answers["total"].tolist()[:2] == [33, 1.3]
    assert answers.attrs["unmatched_columns"] == []


def test_exact_attributes_keep_their_types_and_limits(tmp_path):
    engine = engine_of(
        "ATTRIBUTE size SYMBOLIC EXACT VALUES (S, M)",
        "ATTRIBUTE code ANY EXACT",
        "ATTRIBUTE {n * 2} NUMERIC RANGE [0..10]",
        "ATTRIBUTE fee NUMERIC EXACT POLICY first DEFAULT 0",
        "IF size = S AND {n * 2} > 1 THEN fee = 1",
        "IF {code = 5} THEN fee = 2",
    )
    cases = [{"size": s, "n": n, "code": c} for s in ("S", "M", "s") for n in (1, 6) for c in (5, "5")]
    assert assert_as_infer(engine, cases)["fee"].notna().sum() == 4
    (path := tmp_path / "cases.csv").write_text("size,n,code\nM,1,5\nM,1,x\n")
    assert kbstore.answer_cases(engine, path).answers["fee"].tolist() == [2, 0]


def test_a_value_that_its_attribute_cannot_hold_is_explained():
    result = engine_of("ATTRIBUTE half INTEGER", "IF TRUE THEN half = {n / 2}").infer({"n": 5})
    assert cause(result, "half") == "{n / 2} = 2.5, which does not fit the integer half"
    assert cause(result, "half") in str(result.how("half"))


def test_a_batch_has_one_clock():
    engine = engine_of(
        "ATTRIBUTE due DATE", "IF {due < today()} THEN late = yes", "IF TRUE THEN at = {now()}"
    )
    cases = [{"due": date(2027, 3, day)} for day in range(1, 5)]
    assert assert_as_infer(engine, cases, now=date(2027, 3, 3))["late"].notna().sum() == 2
    assert engine.infer_many(pd.DataFrame(cases))["at"].nunique() == 1
    assert changed_decisions(engine, Engine(engine.base), pd.DataFrame(cases)).empty


def test_an_error_names_its_case_and_spares_cases_that_do_not_need_the_expression():
    engine = engine_of("ATTRIBUTE y POLICY first", "IF a > 400 THEN y = 0", "IF TRUE THEN y = {10 ** a}")
    assert engine.infer_many(pd.DataFrame({"a": [2, 500]}))["y"].tolist() == [100, 0]
    with pytest.raises(InputError, match=r"case second: in \{10 \*\* a\}"):
        engine.infer_many(pd.DataFrame({"a": [2, 350]}, index=["first", "second"]))


def test_a_computed_conclusion_is_scored_by_its_value():
    engine = engine_of("double: IF a > 0 THEN y = {a * 2}")
    scores = evaluate(engine, pd.DataFrame({"a": [1, 2, 0.1, -1], "y": [2, 5, 0.2, 1]}))
    assert (scores.rules["double"].hits, scores.rules["double"].errors) == (3, 1)
    assert scores.attributes["y"].correct == 2


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_written_answers_read_back_as_expected_ones(tmp_path, ending):
    engine = engine_of(
        "ATTRIBUTE start DATE",
        'IF TRUE THEN end = {start + duration("P1D")} AND pair = {[n, "a"]} AND box = {{size: n}}',
        'IF TRUE THEN span = {duration("PT1H") * n} AND moment = {date and time(start, time("10:30:00"))}',
    )
    path = tmp_path / f"answers.{ending}"
    answered = kbstore.answer_cases(engine, pd.DataFrame({"start": ["2027-02-28"], "n": [2]}), path)
    assert type(answered.answers["span"][0]) is timedelta
    scores = kbstore.answer_cases(engine, path).evaluation.attributes
    assert {name: score.correct for name, score in scores.items()} == dict.fromkeys(engine.base.outputs, 1)


def test_a_batch_without_expressions_does_not_load_their_language():
    program = (
        "import sys, kbstore, pandas; engine = kbstore.Engine(kbstore.parse_base('IF a > 1 THEN b = c'));"
        "kbstore.answer_cases(engine, pandas.DataFrame({'a': [2]})).rows; sys.exit('kbstore.feel' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_starts_and_ends_of_texts_fare_as_in_single_cases():
    tests = [
        f'{{{way} with(code, "{affix}")}}' for way in ("starts", "ends") for affix in ("", "a", "ab", "bab")
    ]
    rules = [
        f"IF {test} = {truth} THEN o{n} = {truth}"
        for n, test in enumerate(tests)
        for truth in ("true", "false")
    ]
    engine = Engine(parse_base("\n".join(rules)))
    codes = ["a", "ab", "ba", "bab", "abab", "Ab", "7", None]
    frame = engine.infer_many(pd.DataFrame({"code": codes}))
    for row, code in enumerate(codes):
        found = {name: (frame[name][row],) for name in engine.base.outputs if pd.notna(frame[name][row])}
        assert found == dict(engine.infer({"code": code}).values)
