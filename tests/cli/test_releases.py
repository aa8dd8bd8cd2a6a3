"""Releases and the page to sign, as a team would use them from the shell."""

from html.parser import HTMLParser
from pathlib import Path

import pytest

import kbstore

MARKUP = "<script>alert(1)</script>&amp;"


class Page(HTMLParser):
    """The tags of a page, and the text under each of its headings."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.sections, self.heading, self.last = set(), set(), {}, "", ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        self.last = tag

    def handle_endtag(self, tag):
        self.last = ""

    def handle_data(self, data):
        if self.last == "h2":
            self.heading = data
        else:
            self.sections[self.heading] = self.sections.get(self.heading, "") + data


@pytest.fixture
def released(cli):
    cli("import shop.rules --kb tickets")
    cli("release tickets Q1")
    cli("edit tickets half 'IF group = child THEN price = 6'")


def test_commands_take_a_label_or_live(cli, released):
    answer = cli("infer tickets age=9 --at live --json").json
    assert (answer["values"]["price"], answer["base"], answer["revision"], answer["release"]) == (
        [5],
        "tickets",
        1,
        "Q1",
    )
    assert cli("infer tickets age=9 --json").json["release"] is None
    assert cli("diff tickets Q1 --json").json == cli("diff tickets 1 2 --json").json
    assert cli("export tickets old.rules --at Q1 --json").json["revision"] == 1
    assert "price = 5" in cli("rules tickets half --at live").out
    assert cli("ask tickets age=9 --at Q1 --json").json["release"] == "Q1"
    assert cli("sessions tickets 1 --json").json["release"] == "Q1"
    assert cli("impact tickets 2 live --json").json["new"] == 1
    cli("compare tickets@Q1 tickets@live")
    cli("compare tickets@live tickets", code=1)
    cli("gaps tickets --at live")
    cli("test tickets --at live")
    cli("remove tickets half --revision Q1", code=4)
    Path("cases.csv").write_text("age\n9\n")
    assert cli("infer tickets --cases cases.csv --at live").out.splitlines()[1].endswith(",tickets,1,Q1")
    assert "did you mean 'Q1'" in cli("infer tickets age=9 --at q1", code=2).err
    cli("revert tickets live")
    cli("compare tickets@live tickets")


def test_going_back_and_approval_are_logged(cli, released, monkeypatch):
    cli("approval tickets name")
    assert "needs approval" in cli("release tickets Q2", code=1).err
    monkeypatch.setenv("KBSTORE_AUTHOR", "Grace")
    cli("approve tickets 2")
    cli("release tickets Q2")
    cli("live tickets Q1")
    cli("approval tickets off")
    assert [(r["label"], r["live"]) for r in cli("releases tickets --json").json] == [
        ("Q2", False),
        ("Q1", True),
    ]
    deeds = ["approval to off", "Made Q1 live", "Released Q2", "Approved", "approval to name", "Released Q1"]
    lines = cli("releases tickets --log").out.splitlines()[1:]
    assert all(deed in line for deed, line in zip(deeds, lines, strict=True))


def test_one_revision_is_undone_and_later_ones_stay(cli, released):
    cli("remove tickets dear")
    cli("undo tickets 2")
    rules = cli("rules tickets").out
    assert "price = 5" in rules and "dear" not in rules


def test_the_page_holds_the_whole_change_since_the_last_release(cli, released, monkeypatch):
    Path("tests.csv").write_text("age,day,price\n70,weekday,10\n30,weekend,12\n")
    cli("cases tickets --add tests.csv")
    cli("add tickets 'senior: IF age >= 65 AND day = weekday THEN price = 7' --accept")
    monkeypatch.setenv("KBSTORE_AUTHOR", "Grace")
    cli("approve tickets 3 -m Agreed")
    cli("report tickets -o change.html")
    said = Page("change.html").sections
    assert "From revision 1 (release Q1) to revision 3" in said[""]
    assert "price was 5, and is now 6" in said["Decisions that change"]
    assert all(words in said["Rules"] for words in ("price = 5", "price = 6", "age >= 65"))
    assert "Fails now" in said["Tests"] and "1 of 2 pass" in said["Summary"]
    assert "senior" in said["Findings opened"] and "senior" in said["Open errors"]
    assert "tester" in said["Authors"] and "broke 1 test" in said["Authors"]
    assert "Grace" in said["Approval and release"] and "Signature" in said["Sign-off"]

    forth, back = (cli(f"report tickets {span} --json").json for span in ("Q1 3", "3 Q1"))
    assert back["closed"] == forth["opened"] != [] == back["errors"]
    assert cli("report tickets 0 1 --json").json["decisions"]["status"] == "different"


def test_users_text_stays_text_on_the_page(cli, monkeypatch):
    monkeypatch.setenv("KBSTORE_AUTHOR", MARKUP)
    Path("odd.rules").write_text(f'"{MARKUP}": IF "{MARKUP}" = "{MARKUP}" THEN "x{MARKUP}" = "{MARKUP}"')
    cli("import odd.rules --kb", MARKUP)
    cli("release", MARKUP, MARKUP, "-m", MARKUP)
    cli("cases --generate", MARKUP)
    cli(
        "edit --accept",
        MARKUP,
        MARKUP,
        f'IF "{MARKUP}" = "{MARKUP}" THEN "x{MARKUP}" = "{MARKUP}2"',
        "-m",
        MARKUP,
    )
    cli("report -o change.html", MARKUP)
    page = Page("change.html")
    assert "script" not in page.tags and page.attributes.isdisjoint(["src", "href"])
    assert all(
        MARKUP in page.sections[name]
        for name in ("", "Summary", "Decisions that change", "Rules", "Tests", "Authors")
    )


def test_a_page_needs_a_place(cli, released):
    assert "--output" in cli("report tickets", code=2).err
    assert ".html" in cli("report tickets -o change.pdf", code=2).err


def test_the_page_counts_the_stored_records_that_a_change_touches(cli, released):
    with kbstore.open() as store:
        kb = store.kb("tickets")
        kb.cases.add(
            [{"age": 9}, {"age": 17, "day": "weekend"}, {"age": 18}, {"day": "weekday"}], kind="record"
        )
        (change,) = kb.change_report(output="change.html").decisions.changes
    assert change.records == 2
    assert "Records" in Page("change.html").sections["Decisions that change"]
