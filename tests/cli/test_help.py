"""The commands as one tool: help, examples, the manual, and completion."""

import re
import shlex
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import pytest

from kbstore.cli.app import COMMANDS, application, manual
from kbstore.cli.exits import ExitCode

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")


def options(name):
    return [p for p in application().get_command(None, name).params if p.opts[0].startswith("-")]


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


def test_the_manual_has_every_command_and_exit_code():
    assert re.findall(r"^\| `kbstore (\w+)", PAGE, re.MULTILINE) == list(COMMANDS)
    assert list(map(int, re.findall(r"^\| (\d+) \|", PAGE, re.MULTILINE))) == list(ExitCode)


def test_the_manual_names_only_real_options():
    for name, row in re.findall(r"^\| `kbstore (\w+)(.*)", PAGE, re.MULTILINE):
        real = {flag for option in options(name) for flag in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", row)) <= real, name


def test_an_option_has_one_spelling_everywhere():
    spellings = defaultdict(set)
    for name in COMMANDS:
        own = {option.opts[0]: tuple(option.opts) for option in options(name)}
        assert "--db" in own and ("--json" in own or name in ("tui", "worker", "serve"))
        for flags in own.values():
            for flag in flags:
                spellings[flag].add(flags)
    assert {flag: ways for flag, ways in spellings.items() if len(ways) > 1} == {}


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
