import pytest

import kbstore
from tests.formats.reading import parsed, refusal, table, texts

HEADER = "Condition", "Conclusion"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("age > 18 AND region = north", "age > 18 AND region = north"),
        ("if age>=18 and Home Region == 'New York'", 'age >= 18 AND "Home Region" = "New York"'),
        ("region <> north && share <= 15%", "region != north AND share <= 0.15"),
        ("age between 18 and 65 and pet is not dog", "age >= 18 AND age <= 65 AND pet != dog"),
        ("18 <= age < 65", "age >= 18 AND age < 65"),
        ("age > 18 and < 65", "age > 18 AND age < 65"),
        ("region = north or south", "region IN (north, south)"),
        ("(region = a OR region = b) and not smoker", "region IN (a, b) AND smoker = false"),
        ("region not in (a, b), age > 1", "region NOT IN (a, b) AND age > 1"),
        ("not (age < 18 or region = all)", "age >= 18 AND region != all"),
        ('team = "Research and Sales" and pay > 1,200.50', 'team = "Research and Sales" AND pay > 1200.5'),
        ("day >= 2027-03-01 and pet is missing", "day >= 2027-03-01 AND pet IS MISSING"),
        ("debt / income > 0.4", "{debt / income} > 0.4"),
    ],
)
def test_conditions_mean_what_rule_text_does(typed, meant):
    base = parsed("csv", table((typed, "THEN offer = gold"), header=HEADER))
    assert texts(base) == texts(kbstore.parse_base(f"IF {meant} THEN offer = gold"))


def test_conclusions_are_assignments_or_plain_values():
    rows = ("a", "Age > 1", "gold", "why"), ("b", "age < 0 or pet = cat", "tin", "")
    base = parsed("csv", table(*rows, header=("id", "When", "offer", "Comment")))
    assert list(map(str, base)) == [
        "a: IF Age > 1 THEN offer = gold WITH note = why",
        "b: IF Age < 0 THEN offer = tin",
        "b.2: IF pet = cat THEN offer = tin",
    ]
    chained = parsed(
        "csv", table(("n > 1", "Risk = high and fee = 5%"), ("risk = high", "d = x"), header=HEADER)
    )
    assert kbstore.Engine(chained).infer({"n": 2}).decision("d") == "x"


@pytest.mark.parametrize(
    ("typed", "options", "message"),
    [
        ("team = Research and Sales", {}, "may be a condition or part of a value"),
        ("age > 1 region = north", {}, "holds another comparison"),
        ("age > 1 and", {}, "cell A3"),
        ("age >", {}, "is no condition"),
        ("otherwise", {}, "--policy first"),
        ("a = 1 or b = 2", {"policy": "sum"}, "OR cannot join different attributes"),
    ],
)
def test_a_doubtful_condition_stops_the_import(typed, options, message):
    said = refusal("csv", table(("n > 1", 1), (typed, 2), header=HEADER), **options)
    assert "cell A3" in said
    assert message in said


def test_a_first_rule_is_not_lost_as_a_header_and_diagnoses_stay_values():
    assert "no header" in refusal("csv", "age > 1,gold\nage < 0,tin")
    assert texts(parsed("csv", "Condition,drug\nflu,rest")) == ["IF Condition = flu THEN drug = rest"]
