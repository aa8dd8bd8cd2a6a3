import random
from datetime import date
from itertools import product

import pytest

from kbstore.formats import read
from kbstore.inference import Engine, bounds
from kbstore.regions.gaps import find_gaps
from kbstore.rules import parse_base
from tests.support import data_file


def holes(text):
    base = parse_base(text)
    found = [hole for gaps in find_gaps(base) for hole in gaps.holes]
    assert not any(hole.attribute in Engine(base).infer(hole.example).values for hole in found)
    return found


@pytest.mark.parametrize(
    ("declared", "low", "high", "example"),
    [
        ("", "x < 5", "x > 5", 5),
        ("", "x IN [0..10]", "x IN [20..30]", 15),
        ("ATTRIBUTE x INTEGER", "x <= 17", "x >= 19", 18),
        ("ATTRIBUTE x DATE", "x <= 2027-02-27", "x >= 2027-03-01", date(2027, 2, 28)),
        ("", "x <= 17", "x >= 18", 17.5),
        ("ATTRIBUTE x INTEGER", "x <= 17", "x >= 18", None),
        ("", "x <= 9.99", "x >= 10", None),
        ("ATTRIBUTE o POLICY collect", "x < 5", "x > 5", None),
    ],
)
def test_between_two_bands(declared, low, high, example):
    found = holes(f"{declared}\nhigh: IF {high} THEN o = b\nlow: IF {low} THEN o = a")
    expected = [(["low", "high"], {"x": example})] if example else []
    assert [([rule.key for rule in hole.rules], hole.example) for hole in found] == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_row_taken_from_a_full_grid_is_the_only_hole(seed):
    rng = random.Random(seed)
    axes = [[f"zone = {z}" for z in "nsew"[: rng.randint(2, 4)]], ["fast = true", "fast = false"]]
    axes.append(["kg IN [0..5)", "kg IN [5..20)", "kg >= 20"])
    rows = [f"IF {' AND '.join(tests)} THEN fee = {n}" for n, tests in enumerate(product(*axes))]
    rng.shuffle(rows)
    assert holes("\n".join(rows)) == []
    (hole,) = holes("\n".join(rows[1:]))
    assert Engine(parse_base(rows[0])).infer(hole.example).values
    (taken,) = parse_base(rows[0])
    assert all(len({*map(str, rule.conditions)} - {*map(str, taken.conditions)}) == 1 for rule in hole.rules)


@pytest.mark.parametrize("tested", ["x", "{x / y}"])
def test_holes_up_a_chain_and_through_expressions(tested):
    (hole,) = holes(
        f"IF {tested} < 2 THEN risk = low\nIF {tested} > 2 THEN risk = high\n"
        "IF risk = low THEN loan = yes\nIF risk = high THEN loan = no"
    )
    assert hole.attribute == "risk" and hole.example["x"] / hole.example.get("y", 1) == 2


def test_a_sparse_table_has_no_holes():
    assert holes("".join(f"IF crop = c{n} AND stage = s{n} THEN o = x\n" for n in range(5))) == []


def test_examples_are_not_negative_and_totals_are_readable():
    (gaps,) = find_gaps(read(data_file("tables/crop-advisory.csv")))
    values = [value for each in (*gaps.holes, *gaps.regions) for value in each.example.values()]
    assert min(value for value in values if not isinstance(value, str)) >= 0
    assert gaps.message.endswith("in 99% of the input combinations")


def test_the_attributes_of_a_ring_share_one_search(monkeypatch):
    runs, closure = [], bounds.propagation.closure
    monkeypatch.setattr(bounds.propagation, "closure", lambda *given: runs.append(1) or closure(*given))
    ring = "".join(f"IF a{n} = y THEN a{(n + 1) % 60} = y\n" for n in range(60))
    found = find_gaps(parse_base(f"IF go = y THEN a0 = y\n{ring}"))
    assert [(gaps.undecided, gaps.total) for gaps in found] == [(1, 2)] * 60
    assert len(runs) < 10
