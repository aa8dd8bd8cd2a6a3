"""Dates, whole numbers, required facts and labels on the command line."""

import json

import pytest

RULES = """
ATTRIBUTE due DATE
IF signed <= 2026-06-30 AND children < 3 THEN due = 2026-07-31 WITH owner = Risk, tags = (pricing, uk)
IF signed >= 2026-06-30 OR MISSING THEN due = 2026-12-31 WITH source = "Policy 4.2", tags = uk
"""


@pytest.fixture(autouse=True)
def loans(cli, folder):
    (folder / "loans.rules").write_text(RULES)
    cli("import loans.rules --kb loans")
    cli("declare loans 'children INTEGER REQUIRED'")


def test_labels_filter_rules_and_the_queue(cli):
    for command in "rules", "queue":
        for filters, keys in {"--tag uk --tag pricing": ["r1"], "--source 'Policy 4.2'": ["r2"]}.items():
            assert [each["rule"] for each in json.loads(cli(f"{command} loans {filters} --json").out)] == keys
        assert "did you mean 'Risk'" in cli(f"{command} loans --owner risk", code=2).err


def test_cases_are_answered_with_dates_as_iso_text(cli, folder):
    (folder / "cases.csv").write_text("signed,children\n2026-01-01,1\n2026-07-01,\n")
    assert cli("infer loans --cases cases.csv").out.splitlines()[1:] == [
        "2026-01-01,1,2026-07-31,decided,loans,2,",
        "2026-07-01,,,facts missing,loans,2,",
    ]
    assert json.loads(cli("infer loans children=0 --json").out)["values"] == {"due": ["2026-12-31"]}


def test_a_session_says_what_kind_of_answer_it_wants(cli):
    out = cli("ask loans", typed="2.5\n2\nsoon\n2026-07-01\n").out
    for said in "2.5 is not a whole number", "a date such as 2026-01-31", "due = 2026-12-31":
        assert said in out


def test_the_queue_shortens_a_long_expression_and_show_gives_it_whole(cli, folder):
    long = "{if order != null and order.customer != null then order.customer.region else null}"
    (folder / "desks.rules").write_text(f"IF {long} = north THEN desk = a\nIF {long} = north THEN desk = b")
    cli("import desks.rules")
    out = cli("queue desks").out
    assert "IF {… order.customer.region …} = north THEN desk = a" in out
    assert long not in out
    assert f"IF {long} = north" in cli("show desks r1").out


def test_a_shortened_expression_still_says_that_it_is_invalid(cli, folder):
    broken = '{invalid "if order != null and order.customer != null then order.customer.region else"}'
    (folder / "desks.rules").write_text(f"IF {broken} THEN desk = a")
    cli("import desks.rules")
    assert "IF {invalid … order.customer.region …} THEN" in cli("queue desks").out
