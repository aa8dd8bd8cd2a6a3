"""Tests gate every change to the rules."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import kbstore
from kbstore import BrokenTestsError, Engine, InputError, parse_base, parse_rule
from kbstore.api.handle import changes_between
from kbstore.cases.breaking import affected, broken
from kbstore.cases.case import Case
from kbstore.cases.judging import cases_of, decided, run
from tests.inference.random_bases import random_base, random_case, random_rule
from tests.storage.test_processes import kill_when_stalled

RULES = """
ATTRIBUTE risk VALUES (low, medium, high)
IF risk = low THEN offer = premium
IF risk = low THEN offer = premium
IF risk = meduim THEN offer = standard
IF risk = high THEN offer = none
"""
ROUTES = {
    "add": lambda kb, **how: kb.add("IF risk = high THEN offer = premium", **how),
    "replace": lambda kb, **how: kb.replace("r4", "IF risk = high THEN offer = standard", **how),
    "remove": lambda kb, **how: kb.remove("r4", **how),
    "declare": lambda kb, **how: kb.declare("offer DEFAULT basic", **how),
    "fix": lambda kb, **how: kb.fix("r3", **how),
    "retire": lambda kb, **how: kb.review("r4", "retire", **how),
    "undo": lambda kb, **how: kb.undo("r5", **how),
    "revert": lambda kb, **how: kb.revert(2, **how),
    "undo_revision": lambda kb, **how: kb.undo_revision(3, **how),
    "update": lambda kb, **how: kb.update(kb.base().edited(remove=["r4"]), **how),
}


@pytest.fixture
def kb(store):
    kb = store.create("loans", parse_base(RULES))
    kb.review(kb.add("IF risk = unheard THEN offer = none"), "retire")
    answers = {"low": "premium", "medium": "(none)", "high": "none", "unheard": "(none)"}
    kb.cases.add({"risk": risk, "offer": offer} for risk, offer in answers.items())
    return kb


@pytest.mark.parametrize("route", ROUTES)
def test_each_route_is_refused_until_it_is_accepted(kb, route):
    verdicts = kb.verdicts()
    with pytest.raises(BrokenTestsError, match="offer should") as refusal:
        ROUTES[route](kb)
    assert (kb.revision, kb.verdicts(), kb.test().passed) == (3, verdicts, True)
    ROUTES[route](kb, accept=True)
    numbers = tuple(failure.case.number for failure in pickle.loads(pickle.dumps(refusal.value)).failures)
    assert [revision.accepted for revision in kb.log(2)] == [numbers, ()]
    assert tuple(case.number for case in kb.test().failed) == numbers


def test_a_preview_names_the_tests_and_only_passing_tests_gate(kb):
    edit = kb.edit()
    edit.replace("r4", "IF risk = high THEN offer = standard")
    (failure,) = edit.preview().broken
    assert (failure.case.number, failure.got, [rule.key for rule in failure.rules]) == (
        3,
        ("standard",),
        ["r4"],
    )
    kb.cases.expect(3, {"offer": "premium"})
    kb.cases.add({"risk": "high", "offer": "none"}, kind="record")
    assert edit.commit().broken == ()
    assert [after.expected for _, after in kb.cases.accept()] == [{"offer": ("standard",)}]
    assert kb.test().passed and not kb.test(at=1).passed


def test_two_edits_that_are_each_harmless_cannot_both_pass(kb, place):
    def remove(key):
        with kbstore.open(place) as store:
            store.kb("loans").remove(key)

    with ThreadPoolExecutor() as pool:
        errors = [job.exception() for job in [pool.submit(remove, key) for key in ("r1", "r2")]]
    assert sorted(type(error).__name__ for error in errors) == ["BrokenTestsError", "NoneType"]
    assert kb.test().passed


def test_a_killed_writer_leaves_no_half(store, kb, place):
    opened = 'kbstore.open(sys.argv[1]).kb("loans")'
    kill_when_stalled("UPDATE case_sets", opened + '.cases.add({"offer": "x"}, replace=True)', place)
    kill_when_stalled("UPDATE bases", opened + '.remove("r4", accept=True)', place)
    assert (len(kb.cases), kb.revision, kb.test().passed, store.doctor()) == (4, 3, True, [])


def test_a_base_without_tests_compiles_no_engine(store, monkeypatch):
    kb = store.create("loans", parse_base(RULES), deferred=True)
    kb.cases.add({"risk": "low"}, kind="record")
    monkeypatch.setattr(Engine, "__init__", None)
    assert kb.remove("r1").key == "r1"


def pinned(engine, facts, names):
    result = engine.infer(facts)
    return Case(facts, {name: values for name in names if (values := decided(result, name)) is not None})


def test_running_only_the_affected_tests_misses_none():
    ran = total = breaks = 0
    for seed in range(150):
        rng = random.Random(seed)
        old = Engine(base := random_base(rng, 12))
        facts = [random_case(rng, base, concluded=0.05) for _ in range(30)]
        facts = [{name: tuple(v) if isinstance(v, list) else v for name, v in each.items()} for each in facts]
        tests = [pinned(old, each, rng.sample(base.outputs, 1)) for each in facts]
        for _ in range(4):
            key = rng.choice([*base.by_key, "new"])
            try:
                put = [replace(parse_rule(random_rule(rng)), key=key)]
                new = old.updated(base.edited(put) if key == "new" or seed % 2 else base.edited(remove=[key]))
            except InputError:
                continue
            changes = changes_between(base, new.base)
            failed = run(Engine(new.base), tests).failed
            assert cases_of(broken(old, new, changes, tests)) == failed, seed
            ran += len([*affected(old.network, new.network, changes, tests)])
            total, breaks = total + len(tests), breaks + len(failed)
    assert 0 < breaks < ran < total


def test_a_test_is_run_if_an_edit_changes_how_its_facts_are_read():
    base = parse_base(
        "IF a = High THEN b = x\nIF a = HIGH AND c = 1 THEN b = y\nIF a = z AND c = 2 THEN b = y"
    )
    old, new = Engine(base), Engine(base.edited(remove=["r2"]))
    assert broken(old, new, changes_between(base, new.base), [Case({"a": "high", "c": 2}, {"b": ()})])
