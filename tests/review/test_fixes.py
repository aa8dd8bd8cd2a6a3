"""A fix is offered only if it works."""

import pytest

import kbstore
from kbstore import Severity, example, parse_base
from kbstore.api import reviewing
from kbstore.findings import FINDINGS
from kbstore.review.trials import WHOLE

PAINT = [f"IF colour = yellow AND size = {n} THEN price = {n}" for n in range(12)]
BANDS = ["mid: IF depth >= 20 AND depth <= 40 THEN level = fine", "high: IF depth > 40 THEN level = high"]


@pytest.fixture
def store(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:
        yield store


@pytest.fixture(params=[0, WHOLE], ids=["whole", "excerpt"])
def create(request, store):
    padding = [f"IF code = {n} THEN shelf = {n}" for n in range(request.param)]
    return lambda *rules: store.create("base", parse_base("\n".join([*rules, *padding])))


def test_a_fix_is_withheld_while_it_would_open_a_conflict(create):
    kb = create(*PAINT, "typo: IF colour = yelow AND size = 3 THEN price = 3.5")
    assert (kb.item("typo").reasons[0].kind, kb.item("typo").fix) == ("spelling", None)
    kb.remove("r4")
    assert kb.item("typo").fix.description == "Change yelow to yellow"
    assert [(item.rule, item.fix) for item in kb.queue()] == [
        (item.rule, item.fix) for item in kbstore.check(kb.base()) if item.status == "open"
    ]
    assert not kb.fix("typo").opened


def test_a_comparison_is_turned_round(create):
    kb = create(*BANDS, "low: IF depth > 20 THEN level = low")
    assert {item.rule.key: item.fix.description for item in kb.queue() if item.fix} == {
        "low": "Change depth > 20 to depth < 20"
    }
    kb.fix("low")
    assert not kb.queue(kind="conflict")


@pytest.mark.parametrize(
    "rules",
    [
        [*BANDS, "IF depth > 30 THEN level = low"],
        ["IF sum > 10 THEN step = review", "IF sum > 50 THEN step = reject"],
    ],
    ids=["a conflict would stay", "a ladder"],
)
def test_no_comparison_is_turned_round(create, rules):
    items = create(*rules).queue(kind="conflict")
    assert items
    assert not any(item.fix for item in items)


def test_a_copy_may_be_removed_though_its_twin_becomes_rare(store):
    rules = [f"IF day = d{day} AND shop = {shop} THEN open = yes" for day in range(8) for shop in range(8)]
    twins = [f"{key}: IF day = holiday AND shop = 1 THEN open = yes" for key in ("first", "second")]
    kb = store.create("base", parse_base("\n".join(rules + twins)))
    assert kb.item("second").fix.remove
    kb.fix("second")
    assert "lone-value" in {reason.kind for reason in kb.item("first").reasons}


def test_a_removal_must_leave_no_rule_unreachable(create):
    rules = [
        "IF TRUE THEN tier = low",
        "dead: IF spend = big THEN tier = top",
        "IF tier = top THEN gift = yes",
    ]
    item = create("ATTRIBUTE tier POLICY first", *rules).item("dead")
    assert (item.reasons[0].kind, item.fix) == ("shadowed", None)


def test_a_page_of_a_large_base_leaves_fixes_to_its_items(create, monkeypatch):
    kb = create(*BANDS, "low: IF depth > 20 THEN level = low")
    monkeypatch.setattr(reviewing, "_QUICK_TO_LOAD", 2)
    (item,) = kb.queue(1, search="low")
    assert (item.fix, bool(kb.item("low").fix)) == (None, True)
    assert kb.fix(item).closed


def test_every_fix_in_the_example_works(store):
    kb = store.create("demo", kbstore.read(example.RULES))
    assert set(kb.reason_kinds()) <= set(FINDINGS)
    items = [item for item in kb.queue() if item.fix]
    assert len(items) >= 4
    for item in items:
        edit = kb.edit()
        edit.fix(item.rule, item.fix)
        assert all(finding.reason.severity is Severity.INFO for finding in edit.preview().opened)


def test_a_check_without_fixes_finds_the_same(tmp_path):
    file = tmp_path / "b.rules"
    rules = [
        f"IF size = {size} AND n = {n} THEN box = crate" for n in range(6) for size in ("large", "small")
    ]
    file.write_text("\n".join([*rules, rules[0], "IF size = larg AND n = 7 THEN box = crate"]))
    full, quick = (kbstore.check_report(file, "info", fixes=fixes).findings for fixes in (True, False))
    assert any(each.reason.fix for each in full)
    assert [each.to_json() | {"fix": None} for each in full] == [each.to_json() for each in quick]
