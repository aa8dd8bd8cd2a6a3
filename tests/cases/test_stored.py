"""Cases in a store: adding, reading back, changing, and what later edits do to them."""

from datetime import date, datetime, timedelta

import pandas as pd
import pytest

import kbstore
from kbstore import InputError, LimitError, NotFoundError, limits, parse_base
from tests.storage.support import sql

SHOP = """
ATTRIBUTE signed DATE
ATTRIBUTE papers MANY
ATTRIBUTE extras POLICY rule-order
adult: IF age >= 18 THEN group = adult
child: IF age < 18 THEN group = child
new: IF group = adult AND signed >= 2027-01-01 THEN price = 12
tea: IF papers = pass THEN extras = "tea, hot"
bun: IF papers = card THEN extras = bun
"""
CASES = [
    {"case": "new adult", "age": 18, "signed": date(2027, 1, 1), "group": "adult", "price": 12},
    {"age": 3, "price": "(none)"},
    {"papers": ["pass", "card"], "extras": ["tea, hot", "bun"]},
    {"facts": {"group": "adult", "signed": "2028-02-29"}, "expected": {"price": 12, "extras": None}},
]


@pytest.fixture
def kb(store):
    return store.create("shop", parse_base(SHOP), deferred=True)


@pytest.fixture
def made(tmp_path):
    with kbstore.open(tmp_path / "own.db") as store:
        yield lambda text: store.create("base", parse_base(text), deferred=True)


def content(cases):
    return [(case.name, case.facts, case.expected) for case in cases]


def test_cases_come_back_as_they_were_added(kb):
    added = kb.cases.add(CASES)
    frame = pd.DataFrame({" AGE": [30.0, None], "group": ["child", None]})
    assert content(kb.cases.add(frame, kind="record")) == [
        ("", {"age": 30}, {"group": ("child",)}),
        ("", {}, {}),
    ]
    assert kb.cases.list("test") == added
    assert added[0].facts == {"age": 18, "signed": date(2027, 1, 1)} and added[0].author == "tester"
    assert [case.expected for case in added[1:3]] == [{"price": ()}, {"extras": ("tea, hot", "bun")}]
    assert (len(kb.cases), kb.cases.count("record"), kb.revision) == (6, 2, 1)
    assert kb.test().passed and not kb.cases.run(5).passed


@pytest.mark.parametrize("file", ["cases.csv", "cases.xlsx", "cases.json", "cases.jsonl"])
def test_an_export_reads_back(made, tmp_path, file):
    kb = made(SHOP)
    before = kb.cases.add(CASES)
    assert kb.cases.export(tmp_path / file) == 4
    after = kb.cases.add(tmp_path / file, replace=True)
    assert content(after) == content(before) == content(kb.cases)
    assert [(case.number, case.line) for case in after] == [
        (5 + n, n + 2 - file.endswith("l")) for n in range(4)
    ]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"agee": 3, "group": "child"}, "case 2: there is no attribute 'agee'; did you mean 'age'"),
        ({"age": "old", "group": "child"}, "case 2: .*age"),
        ({"age": 3, "price": "dear"}, "case 2: .*price"),
        ({"age": 3, "group": ["child", "adult"]}, "takes one value"),
        ({"age": 3, "Age": 4, "group": "child"}, "two columns"),
        ({"age": 3}, "needs an expected answer"),
        ({"facts": {}, "expected": {"age": 3}}, "no rule concludes age"),
        ({"facts": {}, "expect": {"price": 3}}, "did you mean 'expected'"),
        ({"group": "child", "now": "soon"}, "now must be"),
        ("age=3", "not a str"),
    ],
)
def test_a_bad_case_adds_none(made, bad, message):
    kb = made(SHOP)
    with pytest.raises(InputError, match=message):
        kb.cases.add([CASES[0], bad])
    assert (len(kb.cases), kb.cases.version) == (0, 0)


def test_changes_are_signed_seen_by_others_and_never_reuse_a_number(kb, place, monkeypatch):
    kb.cases.add(CASES)
    version = kb.cases.version
    assert kb.test().passed
    with kbstore.open(place, author="colleague") as other:
        cases = other.kb("shop").cases
        cases.expect(3, {"extras": ["bun", "tea, hot"]})
        with pytest.raises(NotFoundError, match="no case 9"):
            cases.remove([1, 9])
        cases.remove(4)
    assert kb.cases.version > version and kb.cases.get(3).changed_by == "colleague"
    assert [case.number for case in kb.test().failed] == [3]
    monkeypatch.setattr(limits, "TESTS", 4)
    with pytest.raises(LimitError):
        kb.cases.add(CASES[:2])
    assert kb.cases.add(CASES[0])[0].number == 5


def test_cases_outlive_their_attributes(made):
    kb = made("IF code = 7 THEN size = 1\nIF colour = red THEN note = loud")
    kb.cases.add([{"code": 7, "colour": "red", "size": 1}, {"colour": "red", "note": "loud"}])
    kb.declare("code SYMBOLIC")
    kb.declare("size SYMBOLIC")
    kb.remove("r2", accept=True)
    assert [(each.case.number, each.status) for each in kb.test().failures] == [(2, "unfit")]
    kb.add("IF colour > 3 THEN note = loud", accept=True)
    assert all("no longer fit" in each.message for each in kb.test().failures) and not kb.cases.accept()
    kb.revert(1)
    assert kb.test().passed


def test_nested_facts_and_the_clock_are_kept(made, tmp_path):
    kb = made(
        'IF {count(order.items)} > 1 AND order.to = uk AND {today() < @"2020-06-01"} THEN xs = {[1, 1 / 3]}'
    )
    facts = {"order": {"items": [{"day": date(2020, 1, 1)}, 2], "to": "uk"}}
    kb.cases.add({**facts, "xs": [1, 1 / 3]}, now=datetime(2020, 5, 31))
    kb.cases.add({**facts, "xs": "(none)"})
    assert kb.test().passed
    for file in "cases.csv", "cases.json":
        kb.cases.export(tmp_path / file)
        assert kbstore.run_tests(kb.base(), tmp_path / file).passed


@pytest.mark.parametrize("file", ["cases.csv", "cases.json"])
def test_exact_values_keep_their_types_and_spaces_in_a_file(made, tmp_path, file):
    kb = made(
        "ATTRIBUTE x ANY EXACT\nATTRIBUTE y ANY EXACT POLICY collect\nIF TRUE THEN y = {x}\nIF TRUE THEN y = z"
    )
    values = ["5", 5, " a", "a, b", "b", True, timedelta(days=1), {"on": [date(2027, 1, 1)]}]
    before = kb.cases.add({"x": value, "y": [value, "z"]} for value in values)
    kb.cases.export(tmp_path / file)
    assert content(kb.cases.add(tmp_path / file)) == content(before) and kb.test().passed


def test_a_session_becomes_a_test(kb):
    session = kb.sessions.start("price", {"age": 40}, "Mrs Jansen")
    with pytest.raises(InputError, match="finish it first"):
        kb.cases.add_session(session)
    session.answer("signed", "2027-05-01")
    test = kb.cases.add_session(session.number)
    assert content([test]) == [("Mrs Jansen", {"age": 40, "signed": date(2027, 5, 1)}, {"price": (12,)})]
    assert [rule.key for rule in kb.cases.unreached()] == ["child", "tea", "bun"]


def test_cases_go_through_copy_rename_doctor_and_delete(store, kb, place, tmp_path):
    kb.cases.add(CASES)
    kb.remove("new", accept=True)
    store.rename("shop", "store")
    store.copy(tmp_path / "copy.db")
    with kbstore.open(tmp_path / "copy.db") as copy:
        assert (copy.kb("store").cases.list(), copy.kb("store").log()) == (kb.cases.list(), kb.log())
        assert copy.doctor() == store.doctor() == []
    sql(place, "DELETE FROM cases WHERE number = 1")
    assert [fault.message for fault in store.doctor()] == ["it has 3 tests, and should have 4"]
    sql(place, "UPDATE cases SET facts = '[' WHERE number = 2")
    assert "case 2 was changed outside kbstore" in store.doctor()[0].message
    store.delete("store", confirm=True)
    assert [sql(place, f"SELECT * FROM {name}") for name in ("cases", "case_sets", "broken_tests")] == [
        []
    ] * 3
