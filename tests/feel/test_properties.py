"""Seeded random texts: only our errors come out, and printing loses nothing."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from kbstore import feel
from kbstore.errors import KBStoreError
from kbstore.feel.runtime.types import NAMES
from kbstore.feel.syntax.tokens import scan
from tests.feel.generated import FACTS, expression

PIECES = r"""
    ( ) [ ] { } , : . .. + - * / ** = != < <= > >= -> ? @ " ` \ ' /* */ // 0 1 .5 1e3 "a" "\ud800" `a-b` `if`
    x date time and or not in between instance of if then else for some every return satisfies function
    external null true item partial list context number years months duration é 🐎
""".split()  # noqa: SIM905
VALUES = r"""
    null true 0 -1 2.5 1e30 -1e6000 1e-6000 "" "a" "(" "\ud800" "[1..2]" "2027-03-01" "+99:00" [] [1,2] [null]
    ["a",1] [[1]] {} {key:"a",value:1} [1..2] (<1) (!=[1]) [null..{}] @"2027-03-01"
    @"0001-01-01T00:00:00+10:00" @"10:00:00@Asia/Tokyo" @"9999-12-31T23:00:00@Europe/Paris"
    @"2027-03-01T10:00:00" @"P1Y" @"-PT1S" (function(a,b)a)
""".split()  # noqa: SIM905


def damaged(random):
    pieces = [token.text for token in scan(expression(random, 2))] if random.random() < 0.6 else []
    for _ in range(random.randint(1, 2 if pieces else 7)):
        at = random.randint(0, len(pieces))
        pieces[at : at + random.randint(0, 1)] = [random.choice(PIECES)]
    return "".join(piece + random.choice(["", " ", " "]) for piece in pieces)


@pytest.mark.parametrize("parse", [feel.parse, feel.parse_tests])
def test_damaged_text_is_refused_or_prints_and_parses_back(parse, rounds=4000):
    random, parsed = Random(1), 0
    for _ in range(rounds):
        text = damaged(random)
        try:
            one = parse(text, random.choice([(), ("a-b", "x and x", "net pay")]))
        except KBStoreError:
            continue
        parsed += 1
        assert parse(one.text).tree == one.tree, text
        assert len(one.text.splitlines()) == 1
        feel.guess_types(one.tree)
        with suppress(KBStoreError):
            one.evaluate(FACTS) if parse is feel.parse else one.matches(1, FACTS)
    assert parsed > rounds / 20


def test_generated_expressions_keep_their_tree_and_have_the_guessed_type():
    random = Random(2)
    for _ in range(500):
        one = feel.parse(expression(random))
        assert feel.parse(one.text).tree == one.tree
        value = one.evaluate(
            {name: FACTS[name] for name in one.reads.names + one.reads.filter_names}, exact=True
        )
        assert value == one.evaluate(FACTS, exact=True)
        assert feel.guess_types(one.tree).result in (None, NAMES[type(value)]), one.text


def test_any_function_or_operator_takes_any_values(rounds=30):
    random, answered = Random(3), 0
    forms = [f"{name}({', '.join(['X'] * count)})" for name in feel.FUNCTION_NAMES for count in (1, 2, 3)]
    forms += [f"X {symbol} X" for symbol in ("+", "-", "*", "/", "**", "=", "<", "in")] * 10
    for form in forms * (rounds // 3):
        text = form.replace("X", "%s") % tuple(random.choices(VALUES, k=form.count("X")))
        with suppress(KBStoreError):
            answered += feel.parse(text).evaluate() is not None
    assert answered > 200


def test_arithmetic_equals_that_of_fractions():
    random = Random(4)
    for _ in range(300):
        a, b, c = (random.randint(-9999, 9999) / 100 for _ in range(3))
        value = feel.parse("a - b * c + a / 8").evaluate({"a": a, "b": b, "c": c}, exact=True)
        a, b, c = (Fraction(str(number)) for number in (a, b, c))
        assert Fraction(value) == a - b * c + a / 8
