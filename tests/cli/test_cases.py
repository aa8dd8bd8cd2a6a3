"""The commands `cases` and `test`, and the gate on the commands that edit."""

from pathlib import Path

import pytest

TESTS = "case,age,day,price\nadult,30,weekday,10\nchild,5,,5\nno day,30,,(none)\n"
CHEAPER = 'edit tickets half "IF group = child THEN price = 4"'


@pytest.fixture
def tested(cli, tickets):
    Path("tests.csv").write_text(TESTS)
    assert "Added 3 tests" in cli("cases tickets --add tests.csv").out


def test_a_file_is_tested_with_no_store(cli):
    Path("tests.csv").write_text(TESTS)
    assert "No test reaches 1 rule: dear" in cli("test shop.rules --cases tests.csv").out
    Path("tests.csv").write_text(TESTS + "wrong,30,weekend,10\nundecided,30,monday,10\n")
    out = cli("test shop.rules --cases tests.csv", code=1).out
    assert "tests.csv, line 5 (wrong): price should be 10, but is 12" in out and "THEN price = 12" in out
    wrong, undecided = cli("test shop.rules --cases tests.csv --json", code=1).json["failures"]
    assert wrong["rules"] == [{"rule": "dear", "line": 5}, {"rule": "adult", "line": 2}]
    assert (undecided["status"], undecided["case"]["line"]) == ("no rule", 6)
    Path("tests.csv").write_text(TESTS + "odd,old,,5\n")
    assert "tests.csv, line 5" in cli("test shop.rules --cases tests.csv", code=2).err
    assert not Path("kbstore.db").exists()


def test_an_edit_is_refused_accepted_and_then_expected(cli, tested):
    assert "Would break 1 passing test" in cli(f"{CHEAPER} --dry-run").out
    assert "test 2 (child): price should be 5, but is 4" in cli(CHEAPER, code=1).err
    cli(f"{CHEAPER} --accept")
    assert "accepted, though it broke test 2" in cli("log tickets").out
    cli("cases tickets --accept --dry-run")
    cli("test tickets", code=1)
    assert "was price = 5; now price = 4" in cli("cases tickets --accept").out
    cli("test tickets")
    for line in "revert tickets 1", "import shop.rules --kb tickets --update", "review tickets full retire":
        cli(line, code=1)
        cli(f"{line} --accept")
        cli("cases tickets --accept")
        cli(f"{CHEAPER} --accept")
        cli("cases tickets --accept")


def test_cases_are_listed_shown_changed_and_removed(cli, tested):
    cli("cases tickets --fact age=70 --fact day=weekend --expect price=11 --kind record")
    assert cli("cases tickets").out.startswith("3 tests and 1 record\n")
    assert "price should be 11, but is 12" in cli("cases tickets 4").out
    cli("cases tickets 4 --expect price=12")
    assert cli("cases tickets 4 --json").json[0]["expected"] == {"price": [12]}
    assert [rule["rule"] for rule in cli("cases tickets --unreached --kind test --json").json] == ["dear"]
    cli("cases tickets 1 4 --remove")
    assert cli("cases tickets --generate --json").json["cases"]
    assert not cli("cases tickets --generate --json").json["cases"]
    for line in "--remove", "2 --remove --accept", "--replace", "2 --remove --dry-run", "9999", "--kind odd":
        cli(f"cases tickets {line}", code=2)
