"""Dates, whole numbers, required facts, OR MISSING and labels, in rule text and JSON."""

import json
from datetime import date
from pathlib import Path

import pytest

import kbstore
from kbstore import Engine, InputError, Kind, parse_base, parse_rule
from kbstore.rules import base_text

OLD = json.loads(Path(__file__).with_name("written_by_0_1_0.json").read_text())
"""Files that release 0.1.0 wrote, with the digests, kinds and answers that it gave for them."""

POLICY = """
ATTRIBUTE born DATE RANGE [1900-01-01..2030-01-01) REQUIRED
ATTRIBUTE children INTEGER RANGE [0..20]
ATTRIBUTE due DATE POLICY min DEFAULT 2030-01-01
IF signed >= 2026-01-01 AND signed < 2026-07-01 OR MISSING AND children > 2 THEN due = 2026-08-01
IF signed IN ([2025-01-01..2025-01-31], 2025-03-01, (2027-01-01..inf)) THEN due = 2027-02-28 WITH owner = "3", owner = 3
IF born NOT IN (2000-02-29) AND zone IN (n, w) OR MISSING THEN desk = a WITH source = "Policy 4.2", tags = (uk, 7)
"""


def read(tmp_path, extension, text):
    (path := tmp_path / f"base.{extension}").write_text(text)
    return kbstore.read(path)


@pytest.mark.parametrize("extension", ["rules", "json"])
def test_what_the_first_release_wrote_keeps_its_meaning(tmp_path, extension):
    base = read(tmp_path, extension, OLD["files"][extension])
    assert [rule.digest for rule in base] == OLD["digests"]
    assert {name: attribute.kind for name, attribute in base.attributes.items()} == OLD["kinds"]
    assert not base.required and not any(rule.labels for rule in base)
    for facts, values in OLD["answers"]:
        assert Engine(base).infer(facts).to_json()["values"] == values


@pytest.mark.parametrize("extension", ["rules", "json"])
@pytest.mark.parametrize("text", [POLICY, "IF d >= 2026-01-01 AND d <= 2026-01-01 THEN x = 1"])
def test_it_all_comes_back_from_a_file(tmp_path, extension, text):
    base = parse_base(text)
    kbstore.write(base, path := tmp_path / f"base.{extension}")
    again = kbstore.read(path)
    assert (again.rules, again.attributes) == (base.rules, base.attributes)
    assert [rule.digest for rule in again] == [rule.digest for rule in base]
    assert extension == "rules" or json.loads(path.read_text())["version"] == 2


def test_an_undeclared_attribute_is_a_date_only_while_it_is_compared():
    listed = parse_base("IF day = 2026-01-01 THEN x = 1")
    compared = listed.edited([parse_rule("k: IF day > 2026-01-01 THEN x = 2")])
    assert (listed.attribute("day").kind, compared.attribute("day").kind) == (Kind.SYMBOLIC, Kind.DATE)
    assert compared.rule("r1").conditions[0].values == {date(2026, 1, 1)}
    assert compared.edited(remove=["k"]) == listed


@pytest.mark.parametrize(
    ("premise", "normal"),
    [
        ("n >= 1 AND n < 5 OR MISSING", "n IN [1..5) OR MISSING"),
        ("a = x AND n in [1..5) or missing", "a = x AND n IN [1..5) OR MISSING"),
        ("n >= 1 OR MISSING AND a != x AND n < 5 OR MISSING", "n IN [1..5) OR MISSING AND a != x"),
        ("n > 5 AND n < 1 OR MISSING", "n IS MISSING"),
    ],
)
def test_or_missing_goes_with_the_tests_on_its_attribute(premise, normal):
    base = parse_base(f"ATTRIBUTE n NUMERIC\nIF {premise} THEN y = 1")
    assert base.rules[0].premise_text == normal
    assert parse_base(base_text(base)) == base


def test_labels_are_part_of_a_rule_but_the_order_of_tags_is_not():
    one, other, bare = (
        parse_base(f"IF a = x THEN y = 1 WITH OWNER = Risk{tags}").rules[0]
        for tags in (", tags = (uk, pricing, uk)", ", tags = (pricing, uk)", "")
    )
    assert (one.owner, one.tags) == ("Risk", ("uk", "pricing"))
    assert one == other != bare
    assert one.digest == other.digest != bare.digest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ATTRIBUTE n INTEGER\nIF n = 2.5 THEN y = 1", "n is integer, and 2.5 is not a whole number"),
        ("ATTRIBUTE n INTEGER\nIF n < 2.5 THEN y = 1", "2.5 is not a whole number"),
        ("ATTRIBUTE n INTEGER\nIF a = 1 THEN n = 0.1", "0.1 is not a whole number"),
        ("ATTRIBUTE n INTEGER RANGE [0..2.5]", "2.5 is not a whole number"),
        ("ATTRIBUTE n INTEGER\nIF n IN (4..5) THEN y = 1", r"the range \(4..5\) of n is empty"),
        ("IF d > 2026-02-30 THEN y = 1", "there is no date 2026-02-30"),
        ("IF d > 01/02/2026 THEN y = 1", "a date such as 2026-01-31"),
        ("IF d IN [2026-02-01..2026-01-01] THEN y = 1", "holds no date"),
        ("IF d IN [5..2026-01-01] THEN y = 1", "mixes date and numeric values"),
        ("IF d IN ([1..2], 2026-01-01) THEN y = 1", "mixes date and numeric values"),
        ("IF d > 2026-01-01 THEN y = 1\nIF d < 5 THEN y = 2", "line 2.*compare it with a date"),
        ("IF d > 2026-01-01 THEN y = 1\nIF d = soon THEN y = 2", "d is a date, and soon is not one"),
        ("ATTRIBUTE d NUMERIC\nIF d > 2026-01-01 THEN y = 1", "compare it with a number"),
        ("ATTRIBUTE d DATE RANGE [1..5]", "cannot have a range such as"),
        ("ATTRIBUTE d DATE POLICY sum", "cannot have the policy sum"),
        ("ATTRIBUTE a REQUIRED DEFAULT x", "a is required, so a case must give it"),
        ("ATTRIBUTE a REQUIRED\nIF b = 1 THEN a = x", "a is required, so a case must give it"),
        ("IF n > 1 AND a = x AND n < 5 OR MISSING THEN y = 1", "no effect, since n > 1 needs a value"),
        ("IF a = x OR b = y THEN y = 1", "OR MISSING may follow a test"),
        ("IF a = x THEN y = 1 WITH owner = A, Owner = B", "given twice"),
        ('IF a = x THEN y = 1 WITH tags = (" ")', "the tag is empty"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_base(text)
