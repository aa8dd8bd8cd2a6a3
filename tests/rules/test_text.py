import pickle
import random

import pytest

from kbstore import limits
from kbstore.errors import InputError, KBStoreError, LimitError
from kbstore.rules import (
    Attribute,
    Conclusion,
    Condition,
    Interval,
    Kind,
    Policy,
    Rule,
    RuleBase,
    base_text,
    equals,
    parse_attribute,
    parse_base,
    parse_rule,
    quote,
)


def only_rule(text):
    (rule,) = parse_base(text).rules
    return rule


def test_the_designs_example():
    text = (
        "r7: IF age >= 18 AND age < 65 AND risk IN (low, medium) AND region != north "
        "THEN offer = standard AND review = no"
    )
    rule = only_rule(text)
    assert rule.conditions == (
        Condition("age", intervals=(Interval(18, 65, True, False),)),
        Condition("risk", frozenset({"low", "medium"})),
        Condition("region", frozenset({"north"}), negated=True),
    )
    assert rule.conclusions == (Conclusion("offer", "standard"), Conclusion("review", "no"))
    assert str(rule) == text


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("if a==x and b<>y then c=z  # why", "IF a = x AND b != y THEN c = z"),
        ("IF n ≥ 1 AND n ≤ 1 THEN c = z", "IF n = 1 THEN c = z"),
        ("IF n in [1 .. 5) THEN c = z", "IF n >= 1 AND n < 5 THEN c = z"),
        ("IF n NOT IN [3..3] THEN c = z", "IF n != 3 THEN c = z"),
        ("IF n IN ([1..2), [2..3], 9) THEN c = z", "IF n IN ([1..3], 9) THEN c = z"),
        ("IF a IS NOT MISSING THEN c = z", "IF a IS KNOWN THEN c = z"),
        ("IF a IN (y, x) AND a != y THEN c = z", "IF a = x THEN c = z"),
        ("IF a = “pale green” THEN c = z", 'IF a = "pale green" THEN c = z'),
        ("IF\tवजन = भारी\u00a0THEN 種類 = a/b-c.d", "IF वजन = भारी THEN 種類 = a/b-c.d"),
    ],
)
def test_other_spellings_give_the_same_rule(typed, clean):
    assert only_rule(typed) == only_rule(clean)
    assert only_rule(typed).text == clean


def test_missing_is_a_test_and_also_a_legal_value():
    assert only_rule("IF a IS MISSING THEN c = z").conditions == (Condition("a", missing=True),)
    assert only_rule("IF a = missing THEN c = z").conditions == (equals("a", "missing"),)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("IF a = x", "expected AND or THEN"),
        ("IF a = THEN c = z", "expected a value"),
        ("IF a = x OR a = y THEN c = z", "two rules"),
        ("IF a = 1,5 THEN c = z", "decimals with a point"),
        ("IF a = dark red THEN c = z", "in quotes"),
        ("IF a = 'x' THEN c = z", 'quote with "'),
        ('IF a = "x THEN c = z', "never closed"),
        ("IF a > low THEN c = z", "a number after >"),
        ("IF a IN [5..1] THEN c = z", "holds no number"),
        ("IF a IN [1, 5] THEN c = z", "a list such as"),
        ("IF a > 1 AND a = low THEN c = z", "not a number"),
        ("IF a = x THEN c = z WITH support = -1", "support cannot be -1"),
        ('IF a = "\\u0000" THEN c = z', "NUL"),
        ("ATTRIBUTE c POLICY frist", "did you mean 'first'"),
        ("r1: IF a = x THEN c = z", "used for two rules"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse_base(f"r1: IF b = y THEN c = z\r\n\r\n{line}\r\n")
    assert caught.value.line == 3


def test_keys_are_numbered_in_file_order_around_given_ones():
    base = parse_base("IF a = 1 THEN c = x\nr2: IF a = 2 THEN c = x\nIF a = 3 THEN c = x")
    assert list(base.by_key) == ["r1", "r2", "r3"]
    assert base.generated_keys == {"r1", "r3"}


def test_one_rule_may_span_lines_with_comments():
    assert parse_rule('IF a = "#1" # first\nAND b = y\nTHEN c = z') == parse_rule(
        'IF a = "#1" AND b = y THEN c = z'
    )


def test_declarations():
    text = 'tag SYMBOLIC VALUES (b, a) MANY POLICY collect DEFAULT a GROUP g ASK "Which tags?"'
    expected = Attribute(
        "tag", Kind.SYMBOLIC, False, ("b", "a"), None, "Which tags?", True, Policy.COLLECT, "a", "g"
    )
    assert parse_attribute(text) == parse_attribute(f"attribute {text}") == expected


AWKWARD = [
    "",
    " ",
    "AND",
    "then",
    "true",
    "a b",
    'q"q',
    "\\",
    "C:\\new",
    "#",
    "1..2",
    "[/]",
    "\x1b[2J",
    "\u2028",
    "😀",
    "é",
    "007",
    "1e3",
    "“",
    "'",
    "+5",
    "\U000e0001",
]


def test_any_text_survives_a_round_trip():
    rng = random.Random(1)
    for _ in range(300):
        name, key, output = (rng.choice(AWKWARD).strip() or "x y" for _ in range(3))
        value, note = ("".join(rng.choices(AWKWARD, k=rng.randint(1, 2))) for _ in range(2))
        rule = Rule(
            key,
            (equals(name, value),),
            (Conclusion(output + "2", value, 2),),
            3,
            0.5,
            -1,
            note,
            (("lift", float("inf")),),
        )
        base = RuleBase.of([rule], [Attribute(name, question=note, values=(value,))], name=note)
        text = base_text(base)
        assert parse_base(text) == base == pickle.loads(pickle.dumps(base))
        assert text.replace("\n", "").isprintable()


def test_damaged_text_gives_only_clear_errors():
    sound = "ATTRIBUTE n NUMERIC RANGE [0..9] DEFAULT 1\n"
    sound += 'k: IF n IN ([1..2), 7) AND a NOT IN (x, "y z") THEN c = 1 [2] WITH support = 4, note = "n"'
    pieces = [
        *'"\\()[],:#=<>\n. ',
        "1e999",
        "inf",
        "nan",
        "AND ",
        "\\u",
        "\\ud800",
        "\0",
        "9" * 5000,
        "TRUE",
        "..",
        "POLICY sum ",
    ]
    rng, refused = random.Random(2), 0
    for _ in range(3000):
        text = sound
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 0, 1, 4]) :]
        try:
            base = parse_base(text)
        except KBStoreError:
            refused += 1
        else:
            assert parse_base(base_text(base)) == base, text
    assert 0 < refused < 3000


@pytest.mark.parametrize(
    "text",
    [
        "IF " + " AND ".join(f"a{n} = x" for n in range(limits.CONDITIONS + 1)) + " THEN c = z",
        f"IF a = {quote('x' * (limits.VALUE_CHARACTERS + 1))} THEN c = z",
        f"IF {'a' * (limits.NAME_CHARACTERS + 1)} = x THEN c = z",
        "(" * (limits.LINE_CHARACTERS + 1),
    ],
    ids=["conditions", "value", "name", "line"],
)
def test_limits(text):
    with pytest.raises(LimitError, match="the limit is"):
        parse_base(text)
