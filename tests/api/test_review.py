import csv

import pytest

import kbstore
from kbstore import InputError, NotFoundError, StaleError, parse_base
from tests.storage.support import LOANS, duplicate, loans


def open_keys(kb):
    return [item.rule.key for item in kb.queue()]


def test_a_verdict_outlives_restarts_rebuilds_and_other_edits(store, place):
    kb = loans(store)
    key = duplicate(kb).rule.key
    before = kb.status()
    kb.review(key, "Accept", note="rare but right")
    assert (kb.status().open, kb.status().reviewed) == (before.open - 1, {"accept": 1})
    kb.replace("r6", "IF offer = premium THEN adviser = senior")
    kb.rebuild()
    with kbstore.open(place) as cold:
        kb = cold.kb("loans")
        assert key not in open_keys(kb)
        (item,) = kb.queue(status="accept")
        assert (item.rule.key, item.verdict.reviewer, item.verdict.note) == (key, "tester", "rare but right")
        assert "duplicate" in item.verdict.reasons


def test_an_item_returns_when_its_rule_changes(store):
    kb = loans(store)
    rule = duplicate(kb).rule
    kb.review(rule, "explore")
    kb.replace(rule, "IF age > 5 AND age < 2 THEN offer = none")
    assert (kb.item(rule.key).status, kb.item(rule.key).verdict.verdict) == ("open", "explore")
    kb.revert(1)
    assert kb.item(rule.key).status == "explore"


def test_an_item_returns_with_a_new_kind_of_reason(store):
    kb = loans(store)
    kb.review("r2", "accept")
    assert kb.item("r2").status == "accept"
    kb.add("IF age >= 18 AND risk = medium THEN offer = none")
    assert "r2" in open_keys(kb)
    assert kb.status().open == len(kb.queue()) == kb.count()


def test_a_verdict_on_a_rule_that_just_changed_is_refused(store):
    kb = loans(store)
    item = duplicate(kb)
    kb.replace(item.rule.key, "IF age = 40 THEN offer = none")
    for verdict in "accept", "retire":
        with pytest.raises(StaleError, match="age = 40"):
            kb.review(item, verdict)
    assert (kb.verdicts(), kb.revision) == ([], 2)


def test_undo_goes_back_one_verdict_and_keeps_the_history(store):
    kb = loans(store)
    key = duplicate(kb).rule.key
    kb.review(key, "defer")
    kb.review(key, "accept")
    kb.undo(key)
    assert kb.item(key).status == "defer"
    kb.undo(key)
    assert key in open_keys(kb)
    assert [(v.verdict, v.undone_by) for v in kb.verdicts()] == [("accept", "tester"), ("defer", "tester")]
    with pytest.raises(NotFoundError, match="no verdict"):
        kb.undo(key)


def test_retire_removes_the_rule_and_undo_puts_it_back_in_its_place(store, place):
    kb = loans(store)
    with kbstore.open(place) as other:
        before = other.kb("loans").rules()
        verdict = kb.review("r2", "retire", "no longer sold")
        assert (kb.log()[0].message, len(kb.rules())) == ("Retire r2: no longer sold", 5)
        kb.undo(verdict)
        assert kb.rules() == before == other.kb("loans").rules()
    assert kb.revision == 3


def test_a_fix_is_an_ordinary_revision_that_reports_what_it_closed(store):
    kb = loans(store)
    report = kb.fix(duplicate(kb))
    assert (report.revision, len(kb.rules()), kb.queue(kind="duplicate")) == (2, 5, [])
    assert "duplicate" in [reason.kind for _, reason in report.closed]


def test_a_fix_can_redeclare_all_the_outputs_of_a_table(store):
    table = "ATTRIBUTE drug GROUP advice\nATTRIBUTE route GROUP advice\n" + "".join(
        f"IF illness = i{n // 3} THEN drug = d{n % 3} AND route = oral\n" for n in range(24)
    )
    kb = store.create("advice", parse_base(table))
    kb.fix(kb.queue(kind="many-values")[0])
    assert [kb.base().attribute(name).policy for name in ("drug", "route")] == ["collect", "collect"]


def test_filters_and_pages(store):
    kb = store.create("loans", parse_base(LOANS + 'IF région = "Île 100%" THEN offer = none'))
    everything = kb.queue(all=True)
    assert [item.score for item in everything] == sorted(kb.scores(), reverse=True)
    assert kb.queue(2, all=True, offset=3) == everything[3:5]
    assert kb.queue() == [item for item in everything if item.status == "open"]
    assert [item.rule.key for item in kb.queue(all=True, search="ÎLE %")] == ["r7"]
    assert kb.count(all=True, search="_") == 0
    assert kb.queue(severity="error") == [item for item in kb.queue() if item.severity == "error"]
    assert kb.reason_kinds()["duplicate"] == kb.count(kind="duplicate")
    assert [(rule.key, distance) for rule, distance in kb.neighbours("r1")] == list(kb.item("r1").neighbours)
    for bad in {"status": "closed"}, {"severity": "dire"}, {"limit": -1}, {"search": "\0"}:
        with pytest.raises(InputError):
            kb.queue(**bad)


def test_a_file_is_checked_as_its_stored_base_would_be(store):
    found = [item for item in kbstore.check(parse_base(LOANS)) if item.status == "open"]
    assert found == loans(store).queue() != []


def test_a_file_is_checked_under_the_verdicts_of_a_base(store):
    kb = loans(store)
    kb.review("r5", "accept")
    kb.review("r1", "accept")

    def status(text):
        return {item.rule.key: item.status for item in kb.check(parse_base(text))}["r5"]

    assert status(LOANS) == "accept"
    assert status(LOANS + "IF age >= 18 AND risk = low THEN offer = none") == "open"


def test_reports_keep_text_as_text(store, tmp_path):
    hostile = 'IF a = "<script>x</script>" THEN b = y\n'
    kb = store.create("<b>", parse_base(f'"=1+1": {hostile}"=2+2": {hostile}{hostile}'))
    kb.review("=1+1", "retire", note="@SUM(A1) <img src=x>")
    kb.export_review(tmp_path / "review.html")
    kb.export_review(tmp_path / "review.csv")
    page = (tmp_path / "review.html").read_text()
    assert "&lt;script&gt;" in page and "&lt;img" in page
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))
    with (tmp_path / "review.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert "@SUM(A1)" in rows[-1]["note"] and rows[-1]["verdict"] == "retire"
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())


def test_a_fix_from_stale_analysis_undoes_no_edit(store):
    rules = [f"IF colour = yellow AND size = {n} THEN price = {n}" for n in range(12)]
    kb = store.create(
        "paint", parse_base("\n".join([*rules, "typo: IF colour = yelow AND size = 12 THEN price = 12"]))
    )
    kb.configure(deferred=True)
    kb.replace("typo", "IF colour = yelow AND size = 12 THEN price = 13")
    with pytest.raises(StaleError, match="no longer applies"):
        kb.fix(kb.item("typo"))
    kb.replace("typo", "IF colour = yelow AND size = 12 THEN price = 14")
    kb.fix("typo")
    assert kb.rule("typo").text == "IF colour = yellow AND size = 12 THEN price = 14"


def test_a_fix_does_not_remove_the_last_of_two_duplicates(store):
    kb = loans(store)
    item = next(item for item in kb.queue(kind="duplicate") if item.fix)
    kb.remove(({"r1", "r5"} - {item.rule.key}).pop())
    with pytest.raises(StaleError, match="no longer applies"):
        kb.fix(item)
    assert kb.revision == 2


def test_a_headline_blames_a_rule_no_more_than_its_reasons_do(store):
    more = "a: IF age < 18 THEN offer = junior\nb: IF age < 5 AND age > 9 THEN offer = none"
    kb = store.create("loans", parse_base(LOANS + more))
    headlines = [kb.item(key).headline for key in ("r5", "a", "b", "r6")]
    assert headlines == ["redundant", "in conflict", "wrong by logic", "nothing unusual"]


@pytest.mark.parametrize(
    ("filters", "nearest"),
    [({"kind": "duplicat"}, "duplicate"), ({"status": "acept"}, "accept"), ({"severity": "eror"}, "error")],
)
def test_a_filter_refuses_a_name_that_does_not_exist(store, filters, nearest):
    kb = loans(store)
    for call in kb.queue, kb.count:
        with pytest.raises(NotFoundError, match=f"did you mean '{nearest}'"):
            call(**filters)
    with pytest.raises(NotFoundError, match="did you mean 'r6'"):
        kb.verdicts("r6x")
    assert kb.queue(kind="Shadowed") == kb.queue(kind="kmodes") == kb.verdicts("r6") == []
