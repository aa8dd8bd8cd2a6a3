"""What each command does. Those that write run on both databases."""

import csv
import io
import re
from pathlib import Path

import pytest

import kbstore

CASES = "id,age,day,price\nA,30,weekday,10\nB,9,weekend,6\nC,40,,\n=D,50,holiday,\n"


def keys(ran):
    return [each["rule"] for each in ran.json]


def test_edits_and_their_history(cli, tickets):
    added = cli('add tickets "IF group = child AND day = weekend THEN price = 6" -m Dearer --json').json
    assert added["revision"] == 2
    assert ("r1", "conflict") in [(finding["rule"], finding["kind"]) for finding in added["opened"]]
    edited = cli('edit tickets half "IF group = child AND day = weekday THEN price = 5"').out
    assert "Saved as revision 3" in edited and "Closed" in edited and "half is in cluster" in edited
    cli("remove tickets full dear")
    assert keys(cli("rules tickets --json")) == ["adult", "child", "half", "r1"]
    assert cli("rules tickets half --at 1").out == "half: IF group = child THEN price = 5\n"
    log = cli("log tickets --json").json
    assert [(each["number"], each["author"]) for each in log] == [(n, "tester") for n in (4, 3, 2, 1)]
    assert log[2]["message"] == "Dearer"
    assert "1 rule added, 1 rule changed, 2 rules removed" in cli("diff tickets 1").out
    cli("revert tickets 1")
    assert "no difference" in cli("diff tickets 1 5").out
    cli("doctor")


def test_a_dry_run_saves_nothing(cli, demo):
    Path("less.rules").write_text("adult: IF age >= 21 THEN group = adult\n")
    cli("remove tickets dear")
    for line in (
        'add tickets "IF age > 99 THEN price = 0"',
        'edit tickets half "IF group = child THEN price = 4"',
        "remove tickets half",
        'declare tickets "price POLICY min"',
        "revert tickets 1",
        "import less.rules --kb tickets --update",
        "import less.rules",
        "fix demo days-europe-standard",
    ):
        assert cli(f"{line} --dry-run").out.startswith("Dry run, nothing saved")
    assert {base["name"]: base["revision"] for base in cli("list --json").json} == {"demo": 2, "tickets": 2}


def test_a_change_against_an_old_revision_is_refused_with_both_texts(cli, tickets):
    cli('edit tickets half "IF group = child THEN price = 4"')
    for line in 'edit tickets half "IF group = child THEN price = 3"', "review tickets half accept":
        refusal = cli(f"{line} --revision 1", code=4).err
        assert "price = 5" in refusal and "price = 4" in refusal
    cli("import shop.rules --kb tickets --update --revision 1", code=4)
    cli("remove tickets dear --revision 1")


def test_an_exported_file_is_edited_and_applied(cli, tickets):
    cli("export tickets out.csv")
    Path("out.csv").write_bytes(Path("out.csv").read_bytes().replace(b",12", b",14"))
    assert "1 rule changed\n" in cli("import out.csv --kb tickets --update").out
    assert "no new revision" in cli("import out.csv --kb tickets --update").out
    assert cli("infer tickets age=40 day=weekend --json").json["values"]["price"] == [14]


def test_export_to_standard_output(cli, demo):
    cli("export tickets out.csv")
    assert cli("export tickets - --format csv").out.encode() == Path("out.csv").read_bytes()
    assert kbstore.parse_base(cli("export tickets -").out).rules == kbstore.read("shop.rules").rules


def test_reviewing(cli, tickets):
    cli('add tickets "twin: IF group = child THEN price = 5"')
    queue = cli("queue tickets --kind duplicate --json").json
    assert queue[0]["score"] > 0 and queue[0]["reasons"][0].keys() >= {"kind", "message"}
    cli("check tickets", code=1)
    cli("check tickets --severity error")
    for item in queue:
        cli("review tickets", item["rule"], "accept", "--note", "On purpose")
    assert cli("queue tickets --kind duplicate --json").json == []
    assert "accepted rule" in cli("check tickets").out
    cli("export tickets now.rules")
    cli("check now.rules", code=1)
    cli("check now.rules --kb tickets")
    cli("review tickets", queue[0]["rule"], "undo")
    assert keys(cli("queue tickets --kind duplicate --json")) == [queue[0]["rule"]]
    assert "accept (undone)" in cli("verdicts tickets").out
    cli("review tickets twin retire")
    assert "twin" not in keys(cli("rules tickets --json"))


def test_the_demo_keeps_verdicts_and_other_peoples_files(cli, demo):
    first, *rest = keys(cli("demo --json"))
    cli("review demo", first, "accept")
    Path("demo-cases.csv").write_text("mine")
    assert keys(cli("demo --json")) == rest
    assert Path("demo-cases.csv").read_text() == "mine"


def test_what_the_demo_suggests_can_be_run(cli, demo):
    tips = cli("demo").out.partition("Things to try\n")[2].splitlines()
    test, compare, draft, live = (cli(tip.partition(": kbstore ")[2], code=None).out for tip in tips[:4])
    assert "Failed: 1 of" in test and "surcharge_eur changes" in compare
    assert "surcharge_eur = 1.5" in draft and "surcharge_eur = 0" in live


def test_the_tutorials_workbook_replaces_no_file_and_needs_no_store(cli):
    Path("discounts.xlsx").write_text("mine")
    assert "already" in cli("demo --tutorial", code=2).err
    assert Path("discounts.xlsx").read_text() == "mine" and not Path("kbstore.db").exists()


def test_the_demo_opens_the_tui_on_a_terminal(cli, demo, monkeypatch):
    opened = []
    monkeypatch.setattr("gc.set_threshold", lambda count: None)
    monkeypatch.setattr(
        "kbstore_tui.run", lambda store, name, is_demo: opened.append(name) or len(opened) - 1
    )
    cli("demo", terminal=True, keyboard=True)
    cli("tui", terminal=True, keyboard=True, code=70)
    assert opened == ["demo", None]


def test_the_queue_is_paged_by_the_command_that_it_suggests(cli, demo):
    ranked = keys(cli("queue demo --json"))
    suggested = cli("queue demo --limit 2").out.splitlines()[-1].removeprefix("Next page: kbstore ")
    assert keys(cli(f"{suggested} --json")) == ranked[2:4]
    assert len(cli("queue demo --all --json").json) == len(cli("rules demo --json").json)


def test_a_fix_is_a_revision(cli, demo):
    cli("fix demo days-europe-standard")
    assert "zone = europe" in cli("rules demo days-europe-standard").out
    assert "no fix is evident" in cli("fix demo days-europe-standard", code=2).err


def test_checking_a_file_needs_no_database(cli):
    Path("bad.rules").write_text("# A comment\nIF a = 1 THEN b = 1\nIF a > 3 AND a < 2 THEN b = 2\n")
    assert "bad.rules:3: error: r2: " in cli("check bad.rules", code=1).out
    report = cli("check bad.rules shop.rules --severity error --json", code=1).json
    assert [(f["source"], f["line"], f["kind"]) for f in report["findings"]] == [
        ("bad.rules", 3, "unsatisfiable")
    ]
    Path("thin.rules").write_text("IF a < 1 THEN b = 1\nIF a > 2 THEN b = 2\n")
    assert "[gap]" in cli("check thin.rules").out
    cli("check thin.rules --severity rare", code=1)
    assert cli("gaps thin.rules --json").json[0]["undecided"] == 1
    assert not Path("kbstore.db").exists()


def test_one_case(cli, demo):
    answer = cli("infer tickets age=30 day=WEEKEND --json").json
    assert answer["values"] == {"group": ["adult"], "price": [12]}
    assert (answer["fired"], answer["conflicts"]) == (["adult", "dear"], [])
    assert "price: facts are missing (day)" in cli("infer tickets age=30").out
    unknown = cli("infer tickets age=30 day=holiday")
    assert "price: no rule applies" in unknown.out and "day = holiday" in unknown.err
    explained = cli("infer tickets age=9 --how --why-not price=10").out
    assert "by half:" in explained and "full did not fire" in explained
    assert cli("infer tickets age=9 --order lifo --firings 1 --json").json["fired"] == ["child"]
    assert cli("infer tickets age=9 --strategy pruned --json").json["values"]["price"] == [5]
    cli('add tickets "IF age < 3 THEN price = 0"')
    assert "CONFLICT" in cli("infer tickets age=1").out
    assert "price = 5" in cli("infer tickets age=1 --at 1").out


def test_a_file_of_cases(cli, demo):
    Path("cases.csv").write_text(CASES)
    piped = cli("infer tickets --cases cases.csv")
    rows = list(csv.DictReader(io.StringIO(piped.out)))
    assert [(row["id"], row["price_expected"], row["price"], row["price_status"]) for row in rows[:3]] == [
        ("A", "10", "10", "decided"),
        ("B", "6", "5", "decided"),
        ("C", "", "", "facts missing"),
    ]
    assert not rows[3]["id"].startswith("=")
    assert "Accuracy" in piped.err and "match no attribute: id" in piped.err
    report = cli("infer tickets --cases cases.csv --output answers.xlsx --json").json
    assert report["statuses"]["price"] == {"decided": 2, "no rule": 1, "facts missing": 1}
    assert list(kbstore.read_table("answers.xlsx")["id"]) == ["A", "B", "C", "=D"]


def test_how_a_file_of_cases_was_read_is_said(cli, demo):
    Path("cases.csv").write_bytes("age;day\n17,5;fête\n".encode("cp1252"))
    ran = cli("infer tickets --cases cases.csv --json")
    assert ran.json["results"][0]["price"] == 5 and "Windows-1252" in ran.err


def test_an_option_with_one_value_is_not_given_twice(cli):
    assert "--policy takes one value" in cli("import book.xlsx --policy first --policy=vote", code=2).err


def test_a_session_is_left_and_resumed(cli, tickets):
    left = cli("ask tickets --goal price", typed="old\n9000\n:why\n30\n:quit\n").out
    assert "How old are you?" in left and "not a number" in left and "--resume 1" in left
    cli("remove tickets dear")
    resumed = cli("ask tickets --resume 1", typed="weekedn\nweekend\n").out
    assert "but knows weekend" in resumed and "price = 12" in resumed
    cli("ask tickets --resume 1 --retract day age=old", code=2)
    assert cli("sessions tickets 1 --json").json["result"]["values"]["price"] == [12]
    assert "1 of 1 stored session" in cli("impact tickets").out
    cli("sessions tickets 1 --delete")
    assert cli("sessions tickets --json").json == []


def test_impact_before_and_after_an_edit(cli, demo):
    Path("cases.csv").write_text(CASES)
    rule = "adult: IF age >= 35 THEN group = adult"
    Path("new.rules").write_text(Path("shop.rules").read_text().replace(">= 18", ">= 35"))
    proposed = cli("impact tickets --cases cases.csv --json --edit", rule).json["cases"]
    assert {change["case"] for change in proposed} == {2}
    assert cli("impact tickets --cases cases.csv --json --file new.rules").json["cases"] == proposed
    cli("edit tickets adult", rule)
    assert cli("impact tickets --cases cases.csv --json").json["cases"] == proposed


def test_deferred_analysis_says_that_it_lags(cli, tickets):
    cli("configure tickets --deferred")
    assert "kbstore worker" in cli("remove tickets dear").out
    assert cli("list --json").json[0]["lag"] == 1
    assert "1 revision behind" in cli("queue tickets --json").err
    assert "analysed revision 2" in cli("worker --once").err
    assert cli("queue tickets").err == ""


def test_settings_are_saved_and_reset(cli, demo):
    default = cli("configure tickets --json").json
    cli("configure tickets --linkage single --clusters 2 --weight day=2 --threshold 60%")
    changed = {"linkage": "single", "clusters": 2, "weights": {"day": 2}, "threshold": 0.6}
    assert cli("configure tickets --json").json == default | changed
    assert len(cli("clusters tickets --json").json) == 2
    assert "\nCluster  Rules" in cli("clusters tickets").out
    assert cli("configure tickets --reset --json").json == default


def test_copy_rename_and_delete(cli, demo, place):
    cli("delete demo --yes")
    cli("copy", place)
    cli("rename tickets shop --db", place)
    assert cli("--db", place, "rules", "shop").out == cli("rules tickets").out
    cli("delete shop --db", place, code=2)
    cli("delete shop --db", place, keyboard=True, typed="yes\n", code=2)
    cli("delete shop --db", place, keyboard=True, typed="shop\n")
    assert cli("list --json --db", place).json == []


@pytest.mark.parametrize("name", ["tickets", "one"])
def test_json_is_strict_even_where_figures_are_undefined(cli, demo, name):
    Path("one.rules").write_text("half: IF age < 18 THEN price = 5\n")
    cli("import one.rules")
    for line in (
        *("queue {} --all", "rules {} --attributes", "show {} half", "gaps {}", "check {}", "verdicts {}"),
        *("clusters {}", "clusters {} --quality", "outliers {}", "outliers {} --agreement", "diff {}"),
        *("study {} --method lof --draws 1", "infer {} --why-not half", "infer {} age=1 --how", "impact {}"),
        *("infer {} age=1 --strategy guided", "ask {}", "sessions {}", "rebuild {}", "doctor {}"),
        *("export {} out.rules", "review {} half defer", "queue {} --output review.csv"),
    ):
        ran = cli(f"{line.format(name)} --json", code=None)
        assert ran.json is not None if ran.code in (0, 1) else (name, ran.code, ran.out) == ("one", 2, ""), (
            ran
        )


def test_a_deferred_rule_is_neither_cleared_nor_fixed_by_stale_analysis(cli, demo):
    cli("configure demo --deferred")
    cli("edit demo days-europe-standard", "IF zone = Europe AND service = standard THEN days = 4")
    assert "not analysed yet" in cli("show demo days-europe-standard").out
    [changed] = cli("fix demo days-europe-standard --json").json["changed"]
    assert changed["after"] == "IF zone = europe AND service = standard THEN days = 4"


def test_declaring_a_mistyped_attribute_suggests_the_right_one(cli, demo):
    assert "did you mean 'price'?" in cli("declare tickets", "prise POLICY first").err
    assert cli("declare tickets", "price POLICY first").err == ""


def test_impact_reads_a_table_with_the_options_of_its_import(cli, folder):
    (folder / "t.csv").write_text("age,offer,rate\n<18,youth,1\n>=18,full,2\n")
    cli("import t.csv --outputs offer,rate")
    (folder / "t.csv").write_text("age,offer,rate\n<21,youth,1\n>=21,full,2\n")
    (folder / "cases.csv").write_text("age\n10\n20\n30\n")
    assert (
        cli("impact t --file t.csv --outputs offer,rate --cases cases.csv --json").json["changed_cases"] == 1
    )


def test_the_suggested_update_keeps_an_edit_made_since_the_export(cli, tickets):
    suggested = cli("export tickets mine.rules").out.rpartition(": kbstore ")[2]
    cli(suggested)
    cli("remove tickets dear")
    assert "Nothing changes" in cli(suggested).out
    assert "has moved on" in cli(f"{suggested} --revision 1", code=4).err
    file = Path("mine.rules")
    file.write_text(re.sub("(?m)^dear: IF ", "dear: IF day = monday AND ", file.read_text()))
    assert "removed dear" in cli(suggested, code=4).err
    assert "1 rule added" in cli(f"{suggested} --prefer-file").out


def test_check_gives_one_error_for_a_crowd_in_a_file_or_a_base(cli):
    signs = [f"IF sign{n} = yes THEN verdict = {'ab'[n % 2]}" for n in range(30)]
    Path("crowd.rules").write_text("\n".join([*signs, "IF sign3 = yes THEN verdict = a"]))
    cli("import crowd.rules")
    for source in "crowd.rules", "crowd":
        (found,) = cli("check", source, "--severity", "error", "--json", code=1).json["findings"]
        assert "verdict" in kbstore.Engine(kbstore.read("crowd.rules")).infer(found["example"]).conflicts
    cli("fix crowd", found["rule"])
    assert "[conflict]" not in cli("check crowd", code=1).out
