import pytest

import kbstore
from kbstore.errors import InputError
from kbstore.formats import FORMATS, read
from kbstore.rules import Kind, parse_base
from tests.formats.reading import parsed, refusal, texts
from tests.support import data_file

FILE = """RULE_SET loans
ATTRIBUTES 3
 age numeric 1
 code symbolic
 offer symbolic
DECISION_VALUES 2
yes
"not now"
RULES 2
(age=18.5)&(code=3.0)=>(offer=yes[4]) 4
(age="(-Inf,18.5)")=>(offer={yes[1],"not now"[3]}) 4
"""


def test_a_file_is_read_with_its_declarations():
    base = parsed("rses", FILE)
    assert texts(base) == [
        "IF age = 18.5 AND code = 3.0 THEN offer = yes WITH support = 4",
        'IF age < 18.5 THEN offer = yes [1] AND offer = "not now" [3] WITH support = 4',
    ]
    assert (base.name, [rule.line for rule in base]) == ("loans", [10, 11])
    assert (base.attributes["code"].kind, base.attributes["offer"].values) == (
        Kind.SYMBOLIC,
        ("yes", "not now"),
    )


def test_a_file_is_written_as_it_was_read():
    assert FORMATS["rses"].write(parsed("rses", FILE)).decode() == FILE


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.replace("\n", " \r\n\r\n"),
        lambda t: t.replace("RULES", "rules"),
        lambda t: t.replace(")&(", " ) & ( ").replace("=>", " => "),
        lambda t: t.replace(" symbolic", "\tSymbolic"),
    ],
)
def test_spaces_and_letter_case_do_not_matter(change):
    assert parsed("rses", change(FILE)) == parsed("rses", FILE)


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("(a=MISSING)=>(d=x[2]) 2", "IF a IS MISSING THEN d = x WITH support = 2"),
        ('(a="MISSING")=>(d=x)', "IF a = MISSING THEN d = x"),
        (
            "(a=[1,2.5))=>(d={x[1],y[2]})",
            "IF a >= 1 AND a < 2.5 THEN d = x [1] AND d = y [2] WITH support = 3",
        ),
        (
            "(a=fall>10%)&(b=f(x))=>(d=1,5[1]) 1",
            'IF a = "fall>10%" AND b = "f(x)" THEN d = "1,5" WITH support = 1',
        ),
    ],
)
def test_rules_need_no_header(line, rule):
    assert texts(parsed("rses", line)) == [rule]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("RULES 2", "RULES 3", "line 9: the header says 3 rules, but the file has 2"),
        ("RULES 2", "RULES 1", "line 9: the header says 1 rules, but the file has 2"),
        ("ATTRIBUTES 3", "ATTRIBUTES 4", "line 2: the header says 4 attributes"),
        ("RULES 2\n", "", "line 6: the header says 2 decision values"),
        ("RULES 2", "RULES two", "line 9: expected a count"),
        ("code symbolic", "code", "line 4: expected an attribute's name and symbolic or numeric"),
        ("(code=", "(cod=", "line 10: there is no declared attribute 'cod'; did you mean 'code'?"),
        ("age=18.5", "age=old", "line 10: rule r1: age is numeric, and old is not a number"),
        ("5)&(", "5)(", "line 10: a value, a bracket or an & is missing"),
        ("5)&(", "5&(", "line 10: a value, a bracket or an & is missing"),
        ("=>(offer=yes[4]) 4", "", "line 10: expected a rule such as"),
        ("[3]}) 4\n", "[3", "line 11: expected a decision"),
        ("(offer=yes[4])", "(offer=yes)&(code=1[4])", "line 10: a value, a bracket or an & is missing"),
    ],
)
def test_a_damaged_file_is_refused_by_line(old, new, message):
    assert message in refusal("rses", FILE.replace(old, new))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("IF a IN (x, y) THEN d = z", "a IN .x, y. is not one value"),
        ("IF a != x THEN d = z", "a != x is not one value"),
        ("IF TRUE THEN d = z", "it has no condition"),
        ("IF a = x THEN d = z AND e = z", "it concludes several attributes"),
        (r'IF a = "x\ny" THEN d = z', "RSES has no way to write"),
    ],
)
def test_an_export_names_the_rule_that_it_cannot_hold(rule, cause):
    with pytest.raises(InputError, match=f"RSES cannot hold rule odd: {cause}"):
        FORMATS["rses"].write(parse_base(f"odd: {rule}"))


def test_an_export_says_what_it_loses():
    base = parse_base('ATTRIBUTE d POLICY first\nk: IF a = x THEN d = z WITH note = "why"')
    assert list(FORMATS["rses"].losses(base)) == [
        "RSES does not keep keys, notes, policies.",
        "RSES needs a support for each rule, so those without one got 1.",
    ]


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("rses/headerless-complex-sample-rules.rul", "IF b = 4 THEN d = 4 WITH support = 1"),
        ("rses/headerless-two-decision-attributes.rul", "IF a = 2 THEN b = 3 WITH support = 1"),
        ("rses/headerless-unicode.rul", "IF wiek = stary THEN decyzja = ę WITH support = 1"),
        ("rses/manual-forms.rul", "IF soil_moisture > 40.5 THEN action = wait WITH support = 9"),
        ("papers/example_10_points.rul", "IF x = 8.5 AND y = 1.0 THEN decision = yes WITH support = 1"),
    ],
)
def test_files_by_other_people(name, last):
    assert texts(read(data_file(name)))[-1] == last


@pytest.mark.parametrize(
    "rule",
    [
        "a = 1 OR MISSING THEN x = 1",
        "a > 1 OR MISSING THEN x = 1",
        "a > 2027-03-01 THEN x = 1",
        "{a + 1} = 2 THEN x = 1",
        "a = 1 THEN x = {a + 1}",
    ],
)
def test_what_rses_cannot_say_is_refused_by_name(rule, tmp_path):
    with pytest.raises(InputError, match="cannot hold rule k"):
        kbstore.write(parse_base(f"k: IF {rule}"), tmp_path / "rules.rul")


def test_kinds_required_facts_and_labels_are_listed_as_lost(tmp_path):
    base = parse_base("ATTRIBUTE a DATE REQUIRED\nIF a = 2027-03-01 THEN x = 1 WITH owner = Risk")
    lost = kbstore.write(base, tmp_path / "rules.rul")[0]
    assert all(word in lost for word in ("dates", "required", "owners"))
