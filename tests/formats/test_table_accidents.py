"""No row becomes a rule, and no column a condition, by accident."""

import pytest

from kbstore.formats import read
from kbstore.inference import Engine
from tests.formats.reading import parsed, refusal, texts

RULES = ["IF kg < 5 AND zone = a THEN fee = 4", "IF kg >= 5 AND zone = b THEN fee = 9"]


@pytest.mark.parametrize("units", [",,€", "kg,,EUR", "(kg),text,(per parcel)", "kg,-,$/kg", "in lbs,,%"])
def test_a_row_of_units_is_skipped(units):
    base = parsed("csv", f"kg,zone,fee\n{units}\n<5,a,4\n>=5,b,9\n")
    assert texts(base) == RULES
    assert "Row 2 gives units, and is no rule." in base.notes


@pytest.mark.parametrize(
    ("content", "size"),
    [
        ("size,unit\nm,kg\nl,g\n", 2),
        ("kg,fee\n-,refer\n<5,4\n>=5,9\n", 3),
        ("kg,fee\nunknown,refer\n1,4\n2,9\n", 3),
        ("food,kind\napple,fruit\npear,fruit\n\nleek,veg\nkale,veg\n", 4),
        ("food,kind\napple,fruit\n\nleek,veg\n\ncod,fish\n", 3),
    ],
)
def test_rows_that_only_resemble_units_or_headers_are_rules(content, size):
    assert len(parsed("csv", content)) == size


@pytest.mark.parametrize("name", ["Row", "row #", "Line no.", "S/N", "Sr. No.", "Lp.", "Rule", "#", "Index"])
def test_row_numbers_give_the_keys(name):
    base = parsed("csv", f"{name},kg,zone,fee\n1,<5,a,4\n2,>=5,b,9\n")
    assert (texts(base), list(base.by_key)) == (RULES, ["1", "2"])


@pytest.mark.parametrize(
    ("content", "options", "rule"),
    [
        ("id,row,a,d\nk,1,x,z\nm,2,y,z", {}, "k: IF a = x THEN d = z"),
        ("Row,a,d\n1.0,x,z\n2.0,y,z\n2b,v,z", {}, "1.0: IF a = x THEN d = z"),
        ("Row,in:a,out:d\n1,x,z", {}, "1: IF a = x THEN d = z"),
        ("row,side,d\n1,x,z\n1,y,z", {}, "r1: IF row = 1 AND side = x THEN d = z"),
        ("Step,a,d\n1,x,z\n2,y,z\n3,v,z\n4,w,z", {}, "1: IF a = x THEN d = z"),
        ("tier,a,d\n1,x,z\n2,y,z", {}, "r1: IF tier = 1 AND a = x THEN d = z"),
        ("a,PRIORITY,d\nx,2,z", {}, "r1: IF a = x THEN d = z WITH priority = 2"),
        ("a,d,Priority\nx,z,2", {"outputs": ["d"]}, "r1: IF a = x THEN d = z WITH priority = 2"),
        ("a,d,Priority\nx,z,2", {"policy": "priority"}, "r1: IF a = x THEN d = z WITH priority = 2"),
        ("a,b,Priority\nx,y,2", {}, "r1: IF a = x AND b = y THEN Priority = 2"),
        ("a,Priority,d\nx,high,z", {}, "r1: IF a = x AND Priority = high THEN d = z"),
        ("Priority,hours\n1,4", {}, "r1: IF Priority = 1 THEN hours = 4"),
        ("a,d,Owner\nx,z,Risk", {"outputs": ["d"]}, "r1: IF a = x THEN d = z WITH owner = Risk"),
        ("d,a,Owner\nz,x,Risk", {"outputs": ["d"]}, "r1: IF a = x THEN d = z WITH owner = Risk"),
        ("a,d,Comments\nx,z,why", {}, "r1: IF a = x THEN d = z WITH note = why"),
        ("Notes,a,d\nwhy,x,z", {}, "r1: IF a = x THEN d = z WITH note = why"),
        ("a,Owner\nx,Risk", {}, "r1: IF a = x THEN Owner = Risk"),
        ("a,d,in:zone\nx,z,n", {"outputs": ["d"]}, "r1: IF a = x AND zone = n THEN d = z"),
    ],
)
def test_what_an_unmarked_column_is_for(content, options, rule):
    assert str(parsed("csv", content, **options).rules[0]) == rule


def test_the_highest_priority_wins(tmp_path):
    (path := tmp_path / "offers.csv").write_text("years,Priority,offer\n>5,7,loyal\n>1,3,plain\n")
    assert Engine(read(path, policy="priority")).infer({"years": 9}).get("offer") == "loyal"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("kg,fee\nstone,guineas\n1,4\n2,9", {}, "cell A2: 'stone' looks like a unit"),
        ("kg,zone,fee\n,postal area,$\n1,a,4\n2,b,9", {}, "cell C2: '$' looks like a unit"),
        ("plan,fee\nbasic,1\ncountry,fee\nfr,2", {}, "cell A3: a second table"),
        ("in:a,out:b\nx,y\nin:c,out:d\nv,w", {}, "cell A3: a second table"),
        ("plan,fee,,country,team\nbasic,1,,fr,one", {}, "cell D1: a second table"),
        ("a,d,Desk\nx,z,Risk", {"outputs": ["d"]}, "cell C1: the column 'Desk' follows the outputs"),
        (
            "a,d,Author,Citation\nx,z,Risk,P1",
            {},
            "cell C1: the last column, 'Author', may be an output or a note",
        ),
        ("Description,a,d\nyoung,x,z\nold,y,z", {}, "cell A1: the column 'Description' may be no condition"),
        ("Row,a,d\n1,x,z\n2,y,z\n2,v,z\n3,w,z", {}, "cell A4: row 3 has the key '2' too"),
        ("#,a,d\n1,x,z\n1,y,z", {}, "cell A3: row 2 has the key '1' too"),
        ("a,Priority,d\nx,high,z", {"policy": "priority"}, "cell B2: 'high' is not a number"),
        ("Min score,zone,d\n700,a,z", {}, "cell A1: 'Min score' looks like a limit; write >="),
        ("Conditions,Rule 1,Rule 2\nfever,Y,N\nrest,X,X", {}, "cell B1: each column seems to be a rule"),
        ("LTV,620-679,680+\n<80,1,2", {}, "cell B1: '620-679' is a band"),
    ],
)
def test_a_doubtful_row_or_column_stops_the_import(content, options, message):
    assert message in refusal("csv", content, **options)


@pytest.mark.parametrize(
    "content",
    [
        "plan,desk\nbasic,north\n\ngold,south\nsilver,north",
        "Plan,Desk\nbasic,north\n\ngold,south\nsilver,east",
        "plan,covered\nbasic,no\n\ngold,yes\nsilver,partly",
    ],
)
def test_an_empty_row_above_a_rule_of_new_words_changes_nothing(content):
    assert texts(parsed("csv", content)) == texts(parsed("csv", content.replace("\n\n", "\n")))


def test_two_tables_in_one_base_stay_two():
    first = parsed("csv", "in:a,out:fee,out:days\nx,1,2")
    second = parsed("csv", "key,in:a,out:desk,out:queue\nk,x,p,q")
    engine = Engine(first.edited(second.rules, declare=second.attributes.values()))
    assert engine.infer({"a": "x"}).values == {"fee": (1,), "days": (2,), "desk": ("p",), "queue": ("q",)}
    assert (first.attributes["days"].group, second.attributes["desk"].group) == ("fee-days", "desk-queue")
