"""A lender's rate card, as a workbook, against the same policy in plain Python."""

import random
from datetime import date, timedelta
from fractions import Fraction
from itertools import product

import pandas as pd
import pytest

import kbstore
from tests.formats.reading import workbook

HEADER = ["Rule", "Effective from", "Effective to", "Postcode", "Debt / Income", "Min score", "Max score"]
HEADER += ["Amount", "Rate", "Owner", "Source"]
SEASONS = [
    (date(2027, 1, 1), date(2027, 2, 28), "0.25%"),
    (date(2027, 3, 1), date(2027, 5, 31), "0.5%"),
    (date(2027, 6, 1), None, "0.75%"),
]
AREAS = [("SW*, W1*, EC*", "1.2"), ("not(SW*, W1*, EC*)", "1.1")]
BURDENS = [("up to 30%", ""), ("over 30% up to 45%", " + 0.4%")]
SCORES = [(560, 639, " + 2%"), (640, 699, " + 1%"), (700, 759, " + 0.3%"), (760, None, "")]


def rate_card(seasons=SEASONS):
    rows = []
    for start, end, margin in seasons:
        for (area, factor), (burden, load), (low, high, risk) in product(AREAS, BURDENS, SCORES):
            rate = f"base rate * {factor} + {margin}{load}{risk}"
            rows.append([start, end, area, burden, low, high, "<= income x 4.5", rate])
        rows += [
            [start, end, "any", "over 45%", 760, None, "up to £25,000", "14.9%"],
            [start, end, "any", "over 45%", 700, 759, "up to £10,000", "19.9%"],
            [start, end, "any", "up to 45%", 500, 559, "under £5,000", "max(base rate * 5, 24.9%)"],
            [start, end, "any", "-", None, 499, "-", "n/a"],
        ]
    ruled = ([f"L{n}", *row, "Credit risk", f"Lending policy 4.{n}"] for n, row in enumerate(rows, start=1))
    return workbook(["Personal loans: rate card 2027"], [], HEADER, *ruled)


def rate_by_hand(case):
    day, score, amount = case["Effective"], case["score"], case["Amount"]
    base, burden = Fraction(str(case["base rate"])), Fraction(case["Debt"], case["Income"])
    if day.year < 2027:
        return None
    if burden > Fraction(45, 100):
        if score >= 760:
            return 0.149 if amount <= 25_000 else None
        return 0.199 if score >= 700 and amount <= 10_000 else None
    if score < 560:
        return max(float(base * 5), 0.249) if score >= 500 and amount < 5_000 else None
    if 2 * amount > 9 * case["Income"]:
        return None
    points = 25 if day < date(2027, 3, 1) else 50 if day < date(2027, 6, 1) else 75
    points += 40 if burden > Fraction(30, 100) else 0
    points += 200 if score < 640 else 100 if score < 700 else 30 if score < 760 else 0
    tenths = 12 if case["Postcode"].startswith(("SW", "W1", "EC")) else 11
    return float(base * tenths / 10 + Fraction(points, 10_000))


def applicant(rng):
    """Many stand on an edge of a band."""
    income = rng.randrange(20, 120) * 1000
    edge = rng.choice([start for start, _, _ in SEASONS])
    return {
        "Effective": edge + timedelta(rng.choice([-1, 0, rng.randrange(-30, 200)])),
        "Postcode": rng.choice(["SW1A 1AA", "W1D 3QF", "W2 2UH", "EC2V 7HH", "E1 6AN", "S1 2HE", "NSW 2"]),
        "Debt": income * rng.choice([30, 45, rng.randrange(70)]) // 100 + rng.choice([0, 0, 1]),
        "Income": income,
        "score": rng.choice(
            [rng.randrange(450, 850), rng.choice([500, 560, 640, 700, 760]) - rng.randrange(2)]
        ),
        "Amount": rng.choice([4_999, 5_000, 10_000, 25_000, income * 9 // 2]) + rng.choice([0, 0, 1]),
        "base rate": rng.choice([0.0375, 0.041, 0.0525]),
    }


@pytest.fixture
def card(tmp_path):
    (path := tmp_path / "rates.xlsx").write_bytes(rate_card())
    return path


def test_the_workbook_decides_as_the_policy_does(card):
    base, rng = kbstore.read(card), random.Random(2027)
    assert (len(base), base.by_key["L7"].source) == (60, "Lending policy 4.7")
    cases = [applicant(rng) for _ in range(10_000)]
    expected = list(map(rate_by_hand, cases))
    assert len(set(expected)) > 100
    engine = kbstore.Engine(base)
    assert [engine.infer(case).get("Rate") for case in cases] == expected
    answers = engine.infer_many(pd.DataFrame(cases))["Rate"]
    assert [None if pd.isna(rate) else rate for rate in answers] == expected


def test_check_finds_an_overlap_of_one_day(card):
    assert not kbstore.check_report(card, severity="error").findings
    first, (_, *spring), last = SEASONS
    card.write_bytes(rate_card([first, (date(2027, 2, 28), *spring), last]))
    findings = kbstore.check_report(card, severity="error").findings
    assert findings
    assert all("2027-02-28" in str(finding) for finding in findings)
