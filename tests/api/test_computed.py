"""A store keeps expressions, and the clock and answers of a session on them."""

from datetime import date, datetime
from hashlib import sha256
from zoneinfo import ZoneInfo

import pandas as pd

import kbstore
from kbstore.rules import base_text, parse_base
from tests.rules.test_formulas import TEXT


def test_every_revision_is_read_back_as_it_was_written(store, place):
    noise = "".join(sha256(bytes([n])).hexdigest() for n in range(200))
    base = parse_base(f'{TEXT}\nlong: IF {{contains("{noise}", postcode)}} THEN rate = 1')
    kb = store.create("t", base)
    with kbstore.open(place) as other:
        reader = other.kb("t")
        assert base_text(reader.base()).endswith(base_text(base))
        with kb.edit() as edit:
            edit.replace("a", "IF {debt / income} > 0.4 THEN rate = {debt * share}")
        assert reader.base() == kb.base() and "base" not in reader.base().inputs
        assert reader.engine().infer({"debt": 3, "income": 1, "share": 0.1})["rate"] == 0.3
    assert store.doctor() == []


def test_a_session_replays_its_clock_and_its_lists(store, place):
    kb = store.create("t", parse_base('IF TRUE THEN x = {[now() + @"P1D", max(days), count(days)]}'))
    paris = ZoneInfo("Europe/Paris")
    session = kb.sessions.start(now=datetime(2027, 3, 1, 12, tzinfo=paris))
    assert session.question.attribute == "days"
    session.answer("days", [date(2020, 1, 1), date(2020, 1, 1)])
    unset = kb.sessions.start()
    with kbstore.open(place) as other:
        sessions = other.kb("t").sessions
        assert sessions.resume(1).result["x"] == [datetime(2027, 3, 2, 12, tzinfo=paris), date(2020, 1, 1), 2]
        assert sessions.resume(2).result["x"] == unset.result["x"]


def test_two_edited_exports_merge(store, tmp_path):
    kb = store.create("t", parse_base(TEXT))
    edits = {"one": ("base * 1.2}\n", "base * 1.3}\n"), "two": ("count(orders)", "count(items)")}
    for name, (old, new) in edits.items():
        kb.export(path := tmp_path / f"{name}.rules")
        path.write_text(path.read_text().replace(old, new))
    for name in edits:
        kb.update(tmp_path / f"{name}.rules")
    assert "{base * 1.3}" in kb.rule("a").text and "items" in kb.base().inputs
    assert "orders" not in kb.base().attributes


def test_impact_replays_a_session_at_its_own_clock(store):
    kb = store.create("t", parse_base("a: IF {today().year} < 2000 THEN era = old"))
    kb.sessions.start(now=date(1999, 1, 1))
    kb.replace("a", "IF {today().year} < 2000 THEN era = past")
    (change,) = kb.impact().sessions
    assert (change.before.values, change.after.values) == (("old",), ("past",))


def test_an_expected_answer_is_no_fact_of_a_nested_base(store):
    base = parse_base("""
        ATTRIBUTE age NUMERIC EXACT FROM person.age
        ATTRIBUTE "given fee" NUMERIC EXACT FROM fees.total
        ATTRIBUTE fees.total POLICY first
        IF age < 18 THEN fees.total = 1
        IF "given fee" IS KNOWN THEN fees.total = {given fee}""")
    kb = store.create("t", base)
    frame = pd.DataFrame({"person.age": [10, 30], "fees.total": [1, 99]})
    assert kbstore.evaluate(kb.engine(), frame).coverage == 0.5
    assert kb.engine().infer_many(frame)["fees.total"].tolist() == [1, 99]
    kb.cases.add(frame)
    kb.cases.add([{"person": {"age": 9, "hat": "red"}, "fees": {"total": 1}, "case": "nested"}])
    kb.cases.add([{"age": 40, "fees.total_given": 7, "fees.total": 7}, {"given fee": 8, "fees.total": 8}])
    assert [failure.case.number for failure in kb.test().failures] == [2]
