"""Expressions in rules: their text, kinds and dependencies, and the ways in which a base is kept."""

import pickle

import pytest

import kbstore
from kbstore.errors import InputError
from kbstore.rules import Kind, Opaque, base_text, difference, parse_base, parse_rule

TEXT = r"""
ATTRIBUTE thing ANY
ATTRIBUTE {debt / income} RANGE [0..10]
a: IF {debt/income} > 0.4 AND {starts with(postcode, "SW # } AND ")} THEN rate = {base*1.2}  # A comment.
b: IF {debt / income} <= 0.4 AND {born < today()} OR MISSING THEN rate = {null} AND terms = {{days: 30}}
c: IF {opaque "${a > 1}\n" in "juel" for "age"} THEN label = {invalid "1 +"}
d: IF "{a}" = "{b}" AND thing = "5" THEN label = "{base * 1.2}"
e: IF thing = 6 AND {count(orders) > 1} = false THEN label = {"x" + applicant.name}
"""


def test_text_is_canonical_and_reads_back():
    base = parse_base(TEXT)
    assert base.rule("a").text == (
        'IF {debt / income} > 0.4 AND {starts with(postcode, "SW # } AND ")} THEN rate = {base * 1.2}'
    )
    assert base.rule("d").text == 'IF "{a}" = "{b}" AND thing = "5" THEN label = "{base * 1.2}"'
    assert parse_base(base_text(base)) == base
    assert base.rule("c").conditions[0].attribute.formula.opaque == Opaque("${a > 1}\n", "juel", "age")
    assert base.rule("c").conclusions[0].value.opaque == Opaque("1 +", invalid=True)


def test_a_computed_attribute_is_neither_input_nor_output():
    base = parse_base(TEXT)
    inputs = {"thing", "debt", "income", "postcode", "base", "born", "{a}", "orders", "applicant.name"}
    assert set(base.inputs) == inputs and set(base.outputs) == {"rate", "terms", "label"}
    assert len(base.computed) == 5


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("IF {a / b} > 1 THEN x = {c * 2}", {"a": "numeric", "b": "numeric", "c": "numeric", "x": "numeric"}),
        ("IF {a + b} > 1 THEN x = y", {"a": "numeric", "b": "numeric"}),
        ("IF {a > b} AND b > 5 THEN x = {a}", {"a": "numeric", "x": "numeric"}),
        ("IF {a > b} THEN x = {[a]}", {"a": "any", "b": "any", "x": "any"}),
        ("IF {flag} THEN ok = true\nIF {ok and flag} THEN x = y", {"flag": "boolean", "ok": "boolean"}),
        ('IF {starts with(zip, "1")} AND zip != 10 THEN x = y', {"zip": "symbolic"}),
        ("IF {born < today()} THEN x = {born}", {"born": "date", "x": "date"}),
        ("IF a = 1 THEN x = {a * 2}\nIF a = 2 THEN x = none", {"x": "any"}),
        ('IF TRUE THEN z = {@"P1D"}\nIF TRUE THEN a = {z * 2}', {"z": "any", "a": "any"}),
    ],
)
def test_kinds_follow_from_expressions(text, kinds):
    base = parse_base(text)
    assert {name: base.attributes[name].kind for name in kinds} == kinds
    assert parse_base(base_text(base)) == base == base.edited(base.rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IF {a +} > 1 THEN x = y", r"line 1: in \{a \+\}, at character 4"),
        ("IF {a > 1 THEN x = y", "never closed"),
        ('IF {start with(a, "x")} THEN x = y', "did you mean 'starts with'"),
        ("IF {a instance of numbr} THEN x = y", "did you mean 'number'"),
        ("IF {a AND b} THEN x = y", "lower case"),
        ("IF a < {b} THEN x = y", r"as in \{a > b\}"),
        ("IF TRUE THEN {a} = y", "expected an attribute to conclude"),
        ("IF TRUE THEN a = {b}\nIF {a > 1} THEN b = 1", "cycle .* read by an expression"),
        ("IF TRUE THEN a = {a + 1}", "cycle a -> a"),
        ("ATTRIBUTE {a} DEFAULT 1\nIF {a} = 1 THEN x = y", "is computed"),
        ('IF {a} = 1 THEN x = y\nIF "{a}" = 1 THEN x = y', "both an expression and a plain name"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_base(text)


def test_a_known_name_with_a_hyphen_is_one_name():
    base = parse_base("IF loan-to-value > 0 THEN x = {loan-to-value * 2}\nIF TRUE THEN y = {a-b}")
    assert set(base.inputs) == {"loan-to-value", "a", "b"}
    assert parse_base(base_text(base)) == base


def test_an_edit_from_text_to_an_expression_is_a_difference():
    old = parse_base('r: IF a = 1 THEN x = "{b}"')
    new = old.edited([parse_rule("r: IF a = 1 THEN x = {b}")])
    assert len(difference(old, new).changed) == 1 and "b" in new.inputs
    assert new.attributes["x"].kind is Kind.ANY
    assert new.edited(old.rules) == old


def test_json_and_pickles_carry_everything(tmp_path):
    base = parse_base(TEXT)
    kbstore.write(base, tmp_path / "base.json")
    assert '"version": 2' in (tmp_path / "base.json").read_text()
    for back in kbstore.read(tmp_path / "base.json"), pickle.loads(pickle.dumps(base)):
        assert back == base and base_text(back).endswith(base_text(base)) and back.computed == base.computed
