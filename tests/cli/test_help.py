"""The commands as one tool: help, examples, the manual, and completion."""

import re
import shlex
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import pytest

import kbstore
from kbstore.cli.app import application
from kbstore.cli.exits import ExitCode
from kbstore.cli.listing import COMMANDS, manual
from kbstore.rules import parse_attribute

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_fits_and_has_examples_that_run(cli, demo, name, monkeypatch):
    if name == "serve":  # It would never end.
        monkeypatch.setattr("kbstore.http.server.serve", lambda options, announce: None)
    text = cli(f"{name} --help").out
    assert max(map(len, text.splitlines())) <= 80
    examples = [shlex.split(line) for line in text.partition("Examples:")[2].strip().splitlines()]
    assert ["kbstore", name] in [words[:2] for words in examples]
    for _, command, *words in examples:
        cli(command, *words, code={"check": 1, "tui": 2}.get(command, 0))


def test_the_main_help_lists_every_command(cli):
    text = cli("--help").out
    assert all(f"  {name} " in text and manual(name)[0] for name in COMMANDS)
    assert cli("").out == cli("help").out == cli("-h").out == text
    assert cli("help queue").out == cli("queue --help").out


def test_the_five_for_a_newcomer_come_first_and_each_command_has_a_task(cli):
    listed = re.findall(r"^  ([a-z]+)  ", cli("--help").out, re.MULTILINE)
    assert listed[:5] == ["demo", "import", "check", "tui", "infer"]
    assert sorted(["demo", *listed[5:]]) == sorted(COMMANDS)


def test_the_manual_has_every_exit_code():
    assert list(map(int, re.findall(r"^\| (\d+) \|", PAGE, re.MULTILINE))) == list(ExitCode)


@pytest.fixture(scope="module")
def options():
    root = application()
    commands = {name: root.get_command(None, name) for name in COMMANDS}
    return {name: [p for p in each.params if p.opts[0].startswith("-")] for name, each in commands.items()}


def test_an_option_has_one_spelling_and_one_kind_of_value_everywhere(options):
    shorts, values = defaultdict(set), defaultdict(set)
    for name, own in options.items():
        assert {"--db", "--json"} - {option.opts[0] for option in own} == (
            {"--json"} if name in ("tui", "worker", "serve") else set()
        )
        for option in own:
            shorts[option.opts[0]].add(tuple(flag for flag in option.opts if flag[1] != "-"))
            values[option.opts[0]].add(option.metavar)
    assert [flag for flag in values if len(values[flag]) > 1 or len(shorts[flag]) > 1] == []
    letters = [letter for (ways,) in shorts.values() for letter in ways]
    assert len(letters) == len(set(letters))


def test_a_help_names_only_real_options_and_commands(options):
    def flags(name):
        return {"--help", *(flag for option in options[name] for flag in option.opts + option.secondary_opts)}

    for name, own in options.items():
        text = " ".join(" ".join([manual(name)[0], *(option.help for option in own)]).split())
        for other, words in re.findall(r"`kbstore (\w+)([^`]*)`", text):
            assert set(re.findall(r"--[a-z-]+", words)) <= flags(other), name
        rest = re.sub(r"`kbstore [^`]*`", "", text)
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags(name), name


def test_the_rule_text_in_the_help_is_sound():
    def samples(name):
        return re.split(r"\s{2,}|\n", manual(name)[0].partition("\b\n")[2].partition("\n\n")[0])

    assert len([kbstore.parse_rule(f"IF {test} THEN x = 1") for test in samples("add")]) == 8
    assert len([parse_attribute(f"x {part}") for part in samples("declare")]) == 6


def test_second_names_do_the_same(cli, demo):
    Path("tests.csv").write_text("age,group\n30,adult\n")
    for number, (adding, deleting) in enumerate([("--import", "--delete"), ("--add", "--remove")], 1):
        assert cli(f"cases tickets {adding} tests.csv --json").json["added"] == [number]
        assert cli(f"cases tickets {number} {deleting}").out == "Deleted 1 case\n"
    for flag in "--message", "--note":
        assert cli(f"review tickets half defer {flag} why --json").json["note"] == "why"
    assert cli("export tickets --output -").out == cli("export tickets -").out != ""


def test_each_command_that_answers_takes_a_clock(cli):
    Path("late.rules").write_text("IF {today() > date(due)} = true THEN late = yes\n")
    Path("due.csv").write_text("due\n2001-01-01\n")
    cli("import late.rules")
    for line in "infer late due=2001-01-01", "ask late due=2001-01-01", "infer late --cases due.csv":
        assert ["yes" in cli(f"{line} --now {year}-01-01").out for year in (2000, 2002)] == [False, True]


def test_version(cli):
    assert cli("--version").out == f"kbstore {version('kbstore')}\n"


@pytest.fixture
def complete(cli, monkeypatch):
    def offered(line):
        monkeypatch.setenv("_KBSTORE_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", f"kbstore {line}")
        monkeypatch.setenv("COMP_CWORD", str(len(line.split(" "))))
        return cli("").out.split()

    return offered


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("qu", ["queue"]),
        ("queue ", ["demo", "tickets"]),
        ("queue demo --sev", ["--severity"]),
        ("show tickets ch", ["child"]),
        ("review tickets child de", ["defer"]),
        ("infer tickets --goal p", ["price"]),
        ("outliers demo --method km", ["kmeans", "kmodes"]),
        ("import x --policy fi", ["first"]),
        ("queue --db absent.db ", []),
        ("show nothing ", []),
        ("queue demo --limit many --sev", ["--severity"]),
    ],
)
def test_completion(demo, complete, line, offers):
    assert complete(line) == offers
    assert not Path("absent.db").exists()
