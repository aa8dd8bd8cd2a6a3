"""Whatever goes wrong ends in one message and a failing status, and changes nothing."""

import os
import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from kbstore.cli.listing import COMMANDS

RULE = "IF age > 99 THEN price = 0"


def dump():
    with closing(sqlite3.connect("kbstore.db")) as connection:
        return list(connection.iterdump())


def assert_one_message(ran, words):
    assert ran.out == "" and ran.err.startswith("error: ") and ran.err.count("error: ") == 1, ran
    assert words in ran.err and "Traceback" not in ran.err, ran


BAD_INPUT = {
    "quue tickets": "did you mean 'queue'?",
    "rules tickets --attributes --search age": "takes no key, filter or limit",
    "queue tikets": "did you mean 'tickets'?",
    "show tickets chlid": "did you mean 'child'?",
    "remove tickets half chlid": "did you mean 'child'?",
    "verdicts tickets chlid": "did you mean 'child'?",
    "infer tickets aeg=3": "did you mean 'age'?",
    "ask tickets --goal prise": "did you mean 'price'?",
    "configure tickets --deferred --weight dya=2": "did you mean 'day'?",
    "queue tickets --limt 3": "--limit",
    "queue": "missing argument 'NAME'",
    "queue tickets --limit many": "--limit takes a whole number",
    "queue tickets --offset 99999999999999999999": "--offset takes a whole number",
    "clusters tickets 99999999999999999999": "ID takes a whole number",
    "diff tickets 7": "no revision 7",
    "review tickets half fine": "choose from accept",
    "add tickets IF a = 1 THEN b = 2": "in quotes",
    "add tickets 'IF age > THEN price = 1'": "expected",
    "add tickets 'IF a = \udcff THEN b = 1'": "",
    "import shop.rules --kb tickets": "already a base",
    "import shop.rules --kb tickets --dry-run": "already a base",
    "import broken.rules": "broken.rules, line 2",
    "import empty.rules": "no rules",
    "import absent.rules": "absent.rules",
    "export tickets kbstore.db --format json": "the store itself",
    "export tickets absent/out.rules": "cannot be written",
    "export tickets - --json": "--format json",
    "infer tickets age": "ATTRIBUTE=VALUE",
    "infer tickets age=old": "not a number",
    "infer tickets --output out.csv": "--output needs --cases",
    "infer tickets --cases demo-cases.csv --output demo-cases.csv": "the file that is read",
    "outliers tickets --share nan": "--share takes a number",
    "outliers tickets --method lof --theta 0.5": "not a parameter of lof",
    "outliers": "either a base's name or --records",
    "study tickets --plot trees.doc": "png",
    "check tickets --severity grave": "choose from info",
    "worker --interval 0": "--interval",
    "tui tickets": "needs a terminal",
    "copy kbstore.db": "onto itself",
    "copy tickets backup.db": "`kbstore export` writes one base",
    "run tickets": "no command 'run'\n`kbstore --help` lists",
    "import shop.rules shop": "Usage: kbstore import FILE [OPTIONS]\n  Make a base",
    "show tickets": "For example:\n  kbstore show demo ",
    "outliers demo-cases.csv": "give --records",
    "queue tickets --limit": "See `kbstore queue --help`",
    "queue zzz": "are: demo, tickets",
    "rules shop.rules": "Make a base from it first: kbstore import shop.rules",
    "show tickets zzz --db kbstore.db": "kbstore rules tickets --db kbstore.db",
    "infer tickets --goal zzz": "kbstore rules tickets --attributes",
    "ask tickets --resume 9": "kbstore sessions tickets",
    "infer tickets demo-cases.csv": "give --cases",
    "cases tickets demo-cases.csv": "give --import",
    "import shop.rule": "Did you mean shop.rules?",
    "import .": "Name a file in that folder",
    "check absent/": "absent/: it cannot be read",
    "export tickets absent/out.csv": "There is no folder absent",
    "export tickets": "say which file",
    "export tickets a.csv --output b.csv": "name the file once",
    "add tickets 'IF age = 3 ELSE'": "column 12 of: IF age = 3 ELSE",
    "import demo-cases.csv --kinds parcel": "as in age=integer",
}


def test_bad_input(cli, demo):
    Path("broken.rules").write_text("IF a = 1 THEN b = 1\nIF a = THEN\n")
    Path("empty.rules").write_text("# Nothing yet\n")
    before, files = dump(), sorted(os.listdir())
    for line, words in BAD_INPUT.items():
        assert_one_message(cli(line, code=2), words)
    assert (dump(), sorted(os.listdir())) == (before, files)


def test_only_a_new_base_creates_a_database(cli):
    arguments = {
        **dict.fromkeys(["show", "remove", "fix", "add", "declare", "rename"], "x y"),
        "edit": "x y z",
        "review": "x y accept",
        **dict.fromkeys(["revert", "undo", "approve", "release", "live"], "x 1"),
        "export": "x x.rules",
        "copy": "x.db",
        "worker": "--once",
        "import": "absent.rules",
        "induce": "absent.csv --decision x",
    }
    for name in COMMANDS.keys() - {"demo", "list", "findings"}:
        words = "cannot be read" if name in ("import", "induce") else "no store at kbstore.db"
        assert_one_message(cli(f"{name} {arguments.get(name, 'x')}", code=2), words)
    assert "no bases" in cli("list").out
    cli("import shop.rules --dry-run")
    assert os.listdir() == ["shop.rules"]


def test_a_file_that_is_not_a_store_is_left_alone(cli):
    before = Path("shop.rules").read_bytes()
    assert_one_message(cli("demo --db shop.rules", code=3), "not a kbstore database")
    assert Path("shop.rules").read_bytes() == before


def test_a_locked_store_can_still_be_read(cli, demo, monkeypatch):
    monkeypatch.setattr("kbstore.storage.database.LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect("kbstore.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert_one_message(cli("add tickets", RULE, code=3), "locked")
        assert cli("queue demo --json").json
    assert cli("add tickets --json", RULE).json["revision"] == 2


def test_a_read_only_store_can_still_be_read(cli, demo):
    with open("kbstore.db", "r+b") as file:  # SQLite's own mark of a read-only file, which binds root too.
        file.seek(18)
        file.write(b"\x03")
    assert_one_message(cli("add tickets", RULE, code=3), "read-only")
    for line in (
        "queue demo",
        "clusters demo",
        "infer demo",
        "check tickets",
        "export demo out.rules",
        "doctor",
    ):
        assert cli(line).out


def test_a_password_is_never_shown(cli, demo, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # It does not listen, so it refuses.
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        url = f"postgresql://ann:s3cret@{host}/rules"
        assert_one_message(cli("list --db", url, code=3), f"postgresql://ann@{host}/rules")
        for given in (
            url,
            url.replace("s3cret", "s3cret@s3cret"),
            url.replace("s3cret", "s3cret s3cret"),
            url.replace("postgresql", "mysql"),
            f"postgresql://ann@{host}/rules?password=s3cret",
            "user=ann password=s3cret",
        ):
            for line in "list --db", "copy", "queue", "import", "check", "list", "log demo --limit", "":
                ran = cli(line, given, code=None)
                assert ran.code in (2, 3) and "s3cret" not in ran.out + ran.err, (line, ran)


def test_a_working_url_is_shown_without_its_password(cli, new_postgres):
    url = new_postgres()
    url += "" if ":" in url.partition("//")[2].rpartition("@")[0] else "&password=s3cret"
    shown = "".join(
        cli(line, "--db", url).out for line in ("list", "import shop.rules", "doctor", "copy b.db")
    )
    assert "postgresql://" in shown and "s3cret" not in shown and url not in shown


@pytest.fixture
def failing(monkeypatch):
    """Raises in the middle of an edit, once its rows are written and before they are committed."""
    from kbstore.storage import revisions

    def install(error):
        def record(*arguments, real=revisions.record):
            real(*arguments)
            raise error

        monkeypatch.setattr(revisions, "record", record)

    return install


def test_ctrl_c_in_the_middle_of_a_write(cli, tickets, failing):
    failing(KeyboardInterrupt())
    assert cli("add tickets", RULE, code=130).err.startswith("Interrupted.")
    assert [base["revision"] for base in cli("list --json").json] == [1]


def test_ctrl_c_during_an_imports_analysis_says_that_the_rules_are_saved(cli, demo, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr("kbstore.api.handle.Handle.maintain", Mock(side_effect=KeyboardInterrupt))
        assert "saved as shop" in cli("import shop.rules", code=130).err
    assert len(cli("queue shop --all --json").json) == 5


def test_a_bug_is_reported_without_the_password(cli, demo, failing, monkeypatch):
    monkeypatch.setenv("KBSTORE_DB", "postgresql://ann:s3cret@unused/rules")
    failing(ValueError("s3cret"))
    report = cli("add tickets --db kbstore.db", RULE, code=70).err
    assert "this is a bug" in report and "ValueError: ***" in report and "s3cret" not in report
