"""A program can do whatever a command does."""

import csv
import json

import pandas as pd
import pytest

import kbstore
from kbstore import InputError, NotFoundError, StaleError

FEES = """\
child: IF age < 18 THEN fee = 5
adult: IF age >= 18 AND age < 65 THEN fee = 10
"""
CLASH = FEES + "teen: IF age >= 13 AND age < 18 THEN fee = 7\n"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fees.rules").write_text(FEES)
    (tmp_path / "clash.rules").write_text(CLASH)
    with kbstore.open("store.db") as opened:
        yield opened


def test_a_gap_fails_a_check_only_at_the_severity_rare(store):
    assert kbstore.check_report("fees.rules").passed
    report = kbstore.check_report("fees.rules", "rare")
    assert not report.passed and [gap.attribute for gap in report.gaps] == ["fee"]
    assert kbstore.check_report("fees.rules", "rare", gaps=False).passed
    with pytest.raises(InputError, match="severity"):
        kbstore.check_report("fees.rules", "grave")


def test_a_finding_has_a_line_only_in_a_file(store):
    kb = store.import_file("clash.rules")
    in_file, stored = (kbstore.check_report(source, "error") for source in ("clash.rules", kb))
    assert not in_file.passed and not stored.passed
    for finding in in_file.findings:
        assert CLASH.splitlines()[finding.line - 1].startswith(finding.rule.key)
    assert {(f.source, f.line, f.reason.kind) for f in stored.findings} == {("clash", None, "conflict")}
    with pytest.raises(InputError, match="its own verdicts"):
        kbstore.check_report(kb, verdicts=kb)


def test_a_file_heeds_the_verdicts_of_a_base(store, tmp_path):
    (tmp_path / "twice.rules").write_text(FEES + "again: IF age < 18 THEN fee = 5\n")
    kb = store.import_file("twice.rules")
    flagged = {finding.rule.key for finding in kbstore.check_report("twice.rules").findings}
    for key in flagged:
        kb.review(key, "accept")
    report = kbstore.check_report("twice.rules", verdicts=kb)
    assert report.passed and report.accepted == len(flagged) > 0


def test_a_file_of_cases_is_answered_into_a_file_and_scored(store, tmp_path):
    (tmp_path / "cases.csv").write_text("age,fee\n10,5\n30,12\n70,\n")
    engine = kbstore.Engine(kbstore.read("fees.rules"))
    answered = kbstore.answer_cases(engine, "cases.csv", "answers.csv")
    header, *rows = csv.reader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert header == ["age", "fee_expected", "fee", "fee_status"]
    assert [row[2:] for row in rows] == [["5", "decided"], ["10", "decided"], ["", "no rule"]]
    assert answered.evaluation.accuracy == 0.5
    assert json.loads(json.dumps(answered.to_json()))["statuses"] == {"fee": {"decided": 2, "no rule": 1}}
    assert kbstore.answer_cases(engine, pd.DataFrame({"age": [3]})).evaluation is None
    for output, cause in ("./cases.csv", "the file that is read"), ("store.db", "a table is written as"):
        with pytest.raises(InputError, match=cause):
            kbstore.answer_cases(engine, "cases.csv", output)


def test_an_import_reports_what_it_made_or_would_make(store):
    base = kbstore.parse_base("IF city = Rome THEN zone = a\nIF city = rome THEN zone = b")
    dry = kbstore.import_rules(store, base, "zones", dry_run=True)
    assert (dry.rules, dry.inputs, dry.outputs, dry.status) == (2, ("city",), ("zone",), None)
    assert "letter case" in dry.notes[-1] and "zones" not in store
    assert kbstore.import_rules(store, "fees.rules", "fees").status == store.kb("fees").status()
    assert store.kb("fees").log()[0].message == "Import fees.rules"
    with pytest.raises(InputError, match="already a base"):
        kbstore.import_rules(store, "fees.rules", "fees", dry_run=True)


def test_the_demo_keeps_a_fix_that_was_chosen_by_its_kind(store):
    kb = kbstore.load_demo(store)
    key, reason = next(
        (item.rule.key, r) for item in kb.queue() for r in item.reasons if r.fix and r.fix.replacement
    )
    assert kb.fix(key, kind=reason.kind, dry_run=True).changes and kb.revision == 2
    kb.replace(key, kb.rule(key).text.partition(" WITH ")[0] + ' WITH note = "Seen"')
    with pytest.raises(StaleError):
        kb.fix(key, since=2)
    kb.fix(key, kind=reason.kind, message="Mend it")
    assert kbstore.load_demo(store).log()[0].message == "Mend it"


def test_rules_are_searched_and_an_impact_names_its_revisions(store):
    kb = store.import_file("clash.rules")
    assert [rule.key for rule in kb.rules(search="FEE 7")] == ["teen"]
    assert [rule.key for rule in kb.rules(keys=["teen", "child"])] == ["teen", "child"]
    kb.remove("teen")
    made, proposed = kb.impact(), kb.impact(new="clash.rules")
    assert (made.old, made.new, proposed.old, proposed.new) == (1, 2, 2, None)


def test_outliers_among_records_leave_out_ignored_columns():
    rows = [(str(n), "red", "round") for n in range(19)] + [("19", "blue", "flat")]
    frame = pd.DataFrame(rows, columns=["id", "colour", "shape"])
    found = kbstore.find_outliers(frame, ["rwdt"], shares=[0.05], ignore=["id"])
    assert [outlier[0] for outlier in found.outliers] == [19]
    assert kbstore.find_outliers(frame, ["rwdt", "gbod"], ignore=["id"]).tables
    with pytest.raises(NotFoundError, match="column"):
        kbstore.find_outliers(frame, ignore=["ID number"])
    with pytest.raises(InputError, match="theta is not a parameter of rwdt"):
        kbstore.find_outliers(frame, ["rwdt"], parameters={"theta": 0.5})
