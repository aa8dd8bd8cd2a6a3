"""The export runs in the real zen-engine, and answers as kbstore does."""

import csv

import pytest
import zen

import kbstore
from kbstore import Engine, InputError, parse_base
from kbstore.formats.gorules import FORMAT
from tests.formats.engine_bases import Maker, comparable
from tests.formats.policies import as_text, policy, refused
from tests.support import data_file


def assert_agrees(base, cases):
    ours, theirs = Engine(base), zen.ZenEngine().create_decision(FORMAT.write(base).decode())
    for case in cases:
        expected, answer = ours.infer(case), theirs.evaluate(case)["result"]
        assert set(answer["hits"]) == set(expected.fired)
        assert comparable(base, answer["values"]) == comparable(base, as_text(expected.values))
        assert set(answer["conflicts"]) == set(expected.conflicts)


@pytest.mark.parametrize("seed", range(36))
def test_random_bases(seed):
    maker = Maker(seed)
    assert_agrees(maker.base(), [maker.case() for _ in range(10)])


@pytest.mark.parametrize("seed", range(40))
def test_random_policies(seed):
    assert_agrees(*policy(seed))


@refused
def test_expressions_that_would_differ_are_refused(text, cause):
    with pytest.raises(InputError, match=f"rule k .*{cause}"):
        FORMAT.write(parse_base(text))


def test_nursery():
    names = ["parents", "has_nurs", "form", "children", "housing", "finance", "social", "health"]
    rows = list(csv.reader(data_file("records/nursery.data").read_text().split()))[::97]
    assert_agrees(
        kbstore.read(data_file("papers/nursery.rul")), [dict(zip(names, r, strict=False)) for r in rows]
    )


def test_names_that_the_export_uses_itself():
    base = parse_base('IF kbstore = 1 AND "a.b" = 2 AND len = 3 THEN values = 3 AND "c.d[]" = 4')
    assert_agrees(base, [{"kbstore": 1, "a.b": 2, "len": 3}, {"kbstore": 1}])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("k: IF x = 1 THEN x = 2", "rule k .*cycle"),
        ("k: IF a > 1e-40 THEN x = 2", "rule k .*28 digits"),
        ("k: IF a > 1e30 THEN x = 2", "rule k .*28 digits"),
        ('IF "$" = 1 THEN x = 2', "keeps the name"),
    ],
)
def test_refusals(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        kbstore.write(parse_base(text), tmp_path / "rules.jdm.json")
    assert not list(tmp_path.iterdir())
