"""Seeded random bases full of awkward text, and a stand-in for what Excel does to a table."""

import csv
import io
import random
import re
from dataclasses import replace
from datetime import date
from math import inf

from kbstore.errors import InputError
from kbstore.rules import (
    Attribute,
    Conclusion,
    Condition,
    Interval,
    Kind,
    Opaque,
    Policy,
    Rule,
    RuleBase,
    equals,
    formula,
    in_range,
)
from kbstore.rules.values import Quoted, quoted

TEXTS = [
    *[
        "north",
        "low risk",
        "Isère",
        "łódź",
        "年齢",
        "Aa",
        "AA",
        "a,b",
        "a, b",
        "a;b",
        "x|y",
        "it's",
        "'q",
        "'=q",
    ],
    *["=1+2", "@SUM(A1)", "+1", "-", "–", "-x", "1-2", "3/4", "MAR1", "Dec 25", "12:30", "2020-01-01", "90%"],
    *[
        "007",
        "1e5",
        "1,5",
        "1.50",
        "3",
        "1.234",
        "12345678901234567890",
        "TRUE",
        "false",
        "null",
        "inf",
        "any",
    ],
    *[
        "<18",
        ">=5",
        "[1..5]",
        "1 to 5",
        "65+",
        "not(a)",
        "not a",
        "is missing",
        "MISSING",
        "a or b",
        "()",
        "x > 5",
    ],
    *[
        'say "hi"',
        '"',
        "back\\slash",
        " padded ",
        "two\nlines",
        "tab\there",
        "\x1b[31m",
        "no\u00a0break",
        "_x0041_",
    ],
    *[
        "#N/A",
        "# note",
        "IF",
        "THEN",
        "key",
        "support",
        "in:x",
        "ATTRIBUTE x",
        "a [1]",
        "(a)",
        "a=b",
        "{a}",
        "“a”",
    ],
    *[
        "Min age",
        "Max age",
        "owner",
        "tags",
        "1 May 2027",
        "from 1.3.2027",
        "a, missing",
        "SW*",
        "a / b",
        "key * 2",
    ],
]
NUMBERS = [0, 1, -3, 18, 100, 200, 1500, 0.5, -2.25, 37.5, 1e-7, 0.1 + 0.2, 10**15 + 1, 1e300]
DATES = [date(1999, 12, 31), date(2027, 1, 2), date(2027, 3, 1), date(2028, 2, 29)]
ORDERED = {Kind.NUMERIC: NUMBERS, Kind.INTEGER: [-3, 0, 18, 1500], Kind.DATE: DATES}
FIGURES = [0, 3, 0.25, 0.405405405405405, 1250]


def random_base(seed, texts=TEXTS):
    """Uses every feature of the rule model."""
    rng = random.Random(seed)
    while True:
        try:
            return _draw(rng, texts)
        except InputError:  # A cycle through a negative test, say.
            continue


def _values(rng, kind, texts, most):
    pool = {
        Kind.SYMBOLIC: [Quoted(text) for text in texts],
        **ORDERED,
        Kind.BOOLEAN: [True, False],
    }[kind]
    return rng.sample(pool, rng.randint(1, min(most, len(pool))))


def _interval(rng, kind=Kind.NUMERIC):
    low, high = sorted(rng.sample([-inf, *map(kind.place, ORDERED[kind]), inf], 2))
    return Interval(low, high, rng.random() < 0.5 and low > -1e308, rng.random() < 0.5 and high < 1e308)


def _condition(rng, name, kind, texts, repeated):
    roll = rng.random()
    if roll < 0.1:
        return rng.choice([Condition(name, missing=True), Condition(name, negated=True)])
    missing = rng.random() < 0.15
    if kind.is_ordered and roll < 0.6 and repeated:
        end = kind.place(rng.choice(ORDERED[kind]))
        return in_range(name, [Interval.compared(rng.choice(["<", ">="]), end)], missing, kind)
    if kind.is_ordered and roll < 0.6:
        return in_range(name, [_interval(rng, kind) for _ in range(rng.randint(1, 2))], missing, kind)
    return Condition(
        name,
        missing=missing,
        negated=rng.choice([False, False, True]),
        values=frozenset(_values(rng, kind, texts, rng.choice([1, 3]))),
    )


def _attribute(rng, name, kind, texts, output):
    def sometimes(value, otherwise):
        return value if rng.random() < 0.3 else otherwise

    policies = [policy for policy in Policy if kind.is_number or not policy.aggregates]
    return Attribute(
        name,
        kind,
        values=sometimes(tuple(_values(rng, kind, texts, 3)), ()),
        range=sometimes(_interval(rng, kind), None) if kind.is_ordered else None,
        required=not output and sometimes(True, False),
        question=sometimes(rng.choice(texts), ""),
        many=sometimes(True, False),
        policy=sometimes(rng.choice(policies), Policy.CONFLICT) if output else Policy.CONFLICT,
        default=sometimes(_values(rng, kind, texts, 1)[0], None) if output else None,
        group=sometimes("g 1", "") if output else "",
    )


def _draw(rng, texts):
    def maybe(pool):
        return rng.choice(pool) if rng.random() < 0.3 else None

    names = rng.sample(texts, rng.randint(2, 6))
    kinds = {name: rng.choice([Kind.SYMBOLIC, Kind.BOOLEAN, *ORDERED]) for name in names}
    outputs = names[-rng.randint(1, 2) :]
    rules = []
    for key in rng.sample(texts, rng.randint(1, 6)):
        tested = rng.choices(names[:-1], k=rng.randint(0, 4))
        conditions = [_condition(rng, name, kinds[name], texts, tested.count(name) > 1) for name in tested]
        conclusions = [
            Conclusion(name, _values(rng, kinds[name], texts, 1)[0], maybe(FIGURES))
            for name in rng.choices(outputs, k=rng.randint(1, 3))
        ]
        figures = ((rng.choice(["lift", "odd: name"]), rng.choice([*FIGURES, float("inf")])),) * (
            rng.random() < 0.3
        )
        extras = maybe(FIGURES), maybe(FIGURES), maybe(NUMBERS), maybe(texts) or "", figures
        rule = Rule(key, tuple(conditions), tuple(conclusions), *extras)
        tags = tuple(rng.sample(texts, rng.choice([0, 0, 1, 3])))
        rules.append(replace(rule, owner=maybe(texts) or "", source=maybe(texts) or "", tags=tags))
    declared = [_attribute(rng, n, kinds[n], texts, n in outputs) for n in names if rng.random() < 0.5]
    return RuleBase.of(rules, declared)


def with_expressions(base, seed):
    """The base with computed and opaque tests and conclusions, null among them."""
    rng = random.Random(seed)

    def opaque():
        return Opaque(f"{rng.choice(TEXTS)}\n{rng.choice(TEXTS)}", rng.choice(["", "juel"])).formula

    def widened(rule):
        text = formula(f"contains(remark, {quoted(rng.choice(TEXTS))})")
        tests = [
            equals(text.attribute, rng.random() < 0.5),
            equals(opaque().attribute, True),
            in_range(formula("debt / `net-income`").attribute, [_interval(rng)], rng.random() < 0.2),
            in_range(formula("date(signed)").attribute, [_interval(rng, Kind.DATE)], kind=Kind.DATE),
            equals(formula("upper case(remark)").attribute, Quoted(rng.choice(TEXTS))),
            equals("member", "true"),
            equals(formula("not(member)").attribute, True),
        ]
        sums = [formula("-debt * 1.2"), formula("null"), formula("{a: [1, 2]}"), opaque(), text]
        value = rng.choice([*sums, 5, Quoted("5"), "true", "word"])
        result = Conclusion("computed", value, rng.choice([None, 3]) if value in sums else None)
        conditions = (*rule.conditions, *rng.sample(tests, 2))
        return replace(rule, conditions=conditions, conclusions=(*rule.conclusions, result))

    return RuleBase.of(map(widened, base), [a for a in base.attributes.values() if a.is_declared])


def random_rses_base(seed):
    """Uses what RSES can hold."""
    rng = random.Random(seed)
    texts = [text for text in TEXTS if not re.search('["\n]', text)]
    *names, decision = rng.sample(texts, rng.randint(2, 6))
    kinds = {name: rng.choice([Kind.SYMBOLIC, Kind.NUMERIC]) for name in names}
    decisions = rng.sample(texts, 3)

    def condition(name):
        if rng.random() < 0.1:
            return Condition(name, missing=True)
        if kinds[name] is Kind.NUMERIC and rng.random() < 0.5:
            return in_range(name, [_interval(rng)._replace(low=-5)])
        return equals(name, _values(rng, kinds[name], texts, 1)[0])

    def rule():
        votes = tuple(
            Conclusion(decision, v, rng.randint(1, 9)) for v in rng.sample(decisions, rng.randint(1, 2))
        )
        conditions = tuple(map(condition, rng.sample(names, rng.randint(1, len(names)))))
        return Rule("", conditions, votes, sum(vote.support for vote in votes))

    attributes = [*(Attribute(*pair) for pair in kinds.items()), Attribute(decision, values=tuple(decisions))]
    return RuleBase.of([rule() for _ in range(rng.randint(1, 6))], attributes)


def as_excel_shows(text):
    """What is left of a CSV cell once Excel has opened and saved it."""
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return f"{float(text):.10G}"
    if text[:1] in tuple("=+-@") and text != "-":
        return "#NAME?"
    if re.fullmatch(r"\d+[-/:]\d+([-/:]\d+)?|(mar|dec)[ -]?\d+", text, re.IGNORECASE):
        return "02-Jan"
    return text.upper() if text.lower() in ("true", "false") else text


def saved_by_excel(data, separator=",", encoding="utf-8-sig"):
    saved = io.StringIO()
    rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    csv.writer(saved, delimiter=separator).writerows([as_excel_shows(cell) for cell in row] for row in rows)
    return saved.getvalue().encode(encoding)
