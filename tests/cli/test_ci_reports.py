"""Reports for build servers, each read back as its consumer would read it."""

import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

CLASH = "IF age < 30 THEN plan = a\n\nIF age < 40 THEN plan = b\n"
ODD = "<b>&]]> 100%0A {0} [x](y) ::error::z\\n::warning::w \\u001b é"


def results(cli, *sources, code=1):
    log = cli("check --report sarif", *sources, code=code).json
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"] and rule["help"]["text"] and rule["shortDescription"]["text"]
        assert result["level"] in ("error", "warning", "note") and result["message"]["text"]
    return run["results"]


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def conflicts(cli, source):
    return [result for result in results(cli, source) if result["ruleId"] == "conflict"]


def test_sarif_places_a_finding_and_its_rival_from_the_working_folder(cli, folder):
    (folder / "my rules#1.rules").write_text(CLASH)
    found = conflicts(cli, folder / "my rules#1.rules")
    pairs = [(place(r["locations"][0]), place(r["relatedLocations"][0])) for r in found]
    first, second = ("my%20rules%231.rules", 1), ("my%20rules%231.rules", 3)
    assert pairs == [(first, second), (second, first)]


def test_a_fingerprint_survives_moved_lines_and_new_keys(cli):
    def prints(text):
        Path("a.rules").write_text(text)
        return [result["partialFingerprints"]["kbstore/v1"] for result in conflicts(cli, "a.rules")]

    before = prints(CLASH)
    assert len(set(before)) == 2
    assert prints(f"IF age > 90 THEN plan = c\n{CLASH}") == before


def test_a_dmn_finding_is_on_the_line_of_its_row(cli):
    Path("a.rules").write_text(CLASH)
    cli("import a.rules --kb a")
    cli("export a a.dmn")
    rows = [n for n, line in enumerate(Path("a.dmn").read_text().splitlines(), 1) if "<rule " in line]
    assert [place(r["locations"][0])[1] for r in conflicts(cli, "a.dmn")] == rows
    assert conflicts(cli, "a")[0]["locations"] == [
        {"logicalLocations": [{"name": "r1", "fullyQualifiedName": "a/r1"}]}
    ]


def test_an_unreadable_file_is_reported_beside_those_that_pass(cli):
    Path("bad.rules").write_text("\nIF THEN\n")
    (bad,) = [r for r in results(cli, ".") if r["level"] == "error"]
    assert (bad["ruleId"], place(bad["locations"][0])) == ("unreadable", ("bad.rules", 2))
    root = ElementTree.fromstring(cli("check . --report junit", code=1).out)
    assert [(s.get("errors"), s.get("failures")) for s in root] == [("1", "0"), ("0", "0")]
    assert root[1].find("testcase[@name='check']") is not None


@pytest.mark.parametrize(("severity", "code"), [("warning", 0), ("rare", 1)])
def test_junit_fails_on_a_gap_only_when_the_command_does(cli, severity, code):
    Path("a.rules").write_text("IF age < 30 THEN plan = a\nIF age > 40 THEN plan = b\n")
    root = ElementTree.fromstring(cli("check a.rules --report junit --severity", severity, code=code).out)
    assert len(root.findall(".//testcase[@name='plan [gap]']/failure")) == code


def test_users_text_stays_text_in_every_form(cli):
    Path("a,b:c.rules").write_text(CLASH.replace("= a", f'= "{ODD}"'))
    findings = cli("check a,b:c.rules --json", code=1).json["findings"]
    message = next(finding["message"] for finding in findings if finding["kind"] == "conflict")
    assert "[x](y)" in message

    sarif = conflicts(cli, "a,b:c.rules")[0]["message"]["text"]
    assert "[x](y)" not in sarif
    assert message in re.sub(r"\\(.)", r"\1", sarif).format()

    root = ElementTree.fromstring(cli("check a,b:c.rules --report junit", code=1).out)
    assert any(message in failure.get("message") for failure in root.iter("failure"))

    lines = cli("check a,b:c.rules --report github --no-gaps", code=1).out.splitlines()
    commands = [re.fullmatch(r"::\w+ file=([^,:]+),line=(\d),title=[^,:]+::(.*)", line) for line in lines]
    assert all(commands)
    assert (unquote(commands[0][1]), commands[0][2]) == ("a,b:c.rules", "1")
    assert any(message in unquote(command[3]) for command in commands)


def test_the_log_of_a_check_that_passes_says_what_was_checked(cli):
    Path("fees.rules").write_text("IF kg < 5 THEN fee = 1\nIF kg >= 5 THEN fee = 2\n")
    done = cli("check fees.rules --report github")
    assert (done.out, done.err) == ("", "No findings at warning or above in the 2 rules of fees.rules\n")


def test_a_wrong_form_is_refused(cli):
    assert "sarif, junit, github" in cli("check shop.rules --report xml", code=2).err
    assert "--report" in cli("check shop.rules --report junit --json", code=2).err


def test_a_failing_test_is_placed_at_its_line_with_the_rule_that_answered(cli):
    Path("tests.csv").write_text("age,day,price\n30,weekday,10\n9,weekday,4\n")
    run = "test shop.rules --cases tests.csv --report"
    (result,) = cli(run, "sarif", code=1).json["runs"][0]["results"]
    assert place(result["locations"][0]) == ("tests.csv", 3)
    assert place(result["relatedLocations"][0]) == ("shop.rules", 6)
    root = ElementTree.fromstring(cli(run, "junit", code=1).out)
    assert (root.get("tests"), root.get("failures")) == ("2", "1")
    assert "half" in root.find(".//failure").text
    (line,) = cli(run, "github", code=1).out.splitlines()
    assert line.startswith("::error file=tests.csv,line=3,") and "price should be 4, but is 5" in line


def test_a_hole_leads_and_is_placed_at_a_rule_beside_it(cli):
    Path("fees.rules").write_text("# Fees\nlow: IF kg < 5 THEN fee = 1\nhigh: IF kg > 5 THEN fee = 2\n")
    assert cli("gaps fees.rules").out.startswith("Between low and high there is a hole in fee, at kg = 5")
    assert cli("gaps fees.rules --json").json[0]["holes"][0]["example"] == {"kg": 5}
    assert cli("check fees.rules").out.startswith("fees.rules:2: rare: Between low and high")
    assert cli("check fees.rules --report github").out.startswith("::notice file=fees.rules,line=2,")
