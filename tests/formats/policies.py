"""Seeded bases with dates, whole numbers, required facts, OR MISSING and expressions, for other engines."""

import random
from datetime import date

import pytest

from kbstore import parse_base

DAYS = ["2027-02-28", "2027-03-01", "2027-03-02", "2028-01-09"]
TEXTS = ["SW1", "SW", "é SW", "a\") (exit) \\ '{0} kb-x", "`${a}`"]
FACTS = {
    "a": [0, 0.1, 0.2, 0.3, 1.1, -2.5, 3, 1.005, 1200.5],
    "b": [0, 0.1, 0.2, 3, 1, -0.7],
    "n": [0, 1, 2, 3],
    "day": DAYS,
    "code": TEXTS,
    "ok": [True, False],
}
NUMBERS = """a + b; a - b; a * b; a * 3; -a / 4 + n; abs(a - 1); min(a, b); max(a, n) * 1.1; decimal(a, 2);
floor(a / b); ceiling(a * 10); round half up(a * b, 2); round down(a / 3, 1); decimal(a); day.month + day.year;
if ok then a else null; get or else(a, 7); if a > b then 1 else 2; null""".replace("\n", " ").split("; ")
TRUTHS = r"""a + b = 0.3; a * 3 <= 0.3; a / b >= 3; a / b * 100 > 10; a - 1 = 0.1; a != b; not(ok); a = null;
ok and a > 0; ok or b < 1; not(ok and a > b); a between b and 3; n in (1, > 2); not(n in [1, 2]);
day > date("2027-03-01"); day = @"2027-03-01"; starts with(code, "SW"); ends with(code, "SW");
contains(code, "\") (exit) \\ '{0} kb-x"); code + "1" = "SW1\"'" """.replace("\n", " ").split("; ")
TESTS = """n >= 2; n IN (0, 3); a IN ([0.1..0.3), (3..2000]); day >= 2027-03-01; day IN ([2027-03-01..2027-03-02]);
day != 2027-03-01; day = 2028-01-09; code NOT IN (SW); ok = true; {a / b} > 1; {a + b} != 0.3;
{a * b} IN (0.02, 0.3)""".replace("\n", " ").split("; ")
POLICIES = ["first", "priority", "unique", "conflict", "collect", "sum", "min", "max", "count"]


def policy(seed):
    """Return a base and cases for it."""
    rng = random.Random(seed)
    kinds = {
        "a": "NUMERIC",
        "b": "NUMERIC",
        "n": "INTEGER",
        "day": "DATE",
        "code": "SYMBOLIC",
        "ok": "BOOLEAN",
    }
    lines = [f"ATTRIBUTE {name} {kind}{' REQUIRED' * (rng.random() < 0.15)}" for name, kind in kinds.items()]
    first = rng.choice(POLICIES)
    lines += [
        f"ATTRIBUTE x {rng.choice(['NUMERIC', 'INTEGER'])} POLICY {first}{' DEFAULT 9' * rng.randrange(2)}",
        f"ATTRIBUTE y NUMERIC POLICY {rng.choice(POLICIES)}{' DEFAULT 9' * rng.randrange(2)}",
        f"ATTRIBUTE due DATE POLICY {rng.choice(['first', 'min', 'max', 'collect'])}",
        f"ATTRIBUTE z BOOLEAN POLICY {rng.choice(['first', 'conflict'])}",
    ]
    reading = [] if first == "collect" else ["{x * 2}", "{x + a}"]
    values = {
        "x": ["1", "2", *(f"{{{each}}}" for each in rng.sample(NUMBERS, 4))],
        "y": ["1", *reading, *(f"{{{each}}}" for each in rng.sample(NUMBERS, 2))],
        "due": [*DAYS, "{day}"],
        "z": ["true", *(f"{{{each}}}" for each in rng.sample(TRUTHS, 4))],
    }
    chained = {
        "y": ["x > 1", "x != 1", "x IN (1, 2)", "x != 2 AND x < 9"],
        "z": ["due <= 2027-03-01", "y > 0"],
    }
    for name in [*values] * 3:
        tests = rng.sample(TESTS + chained.get(name, []) * 4, rng.randrange(3))
        tests = {test.split()[0]: test for test in tests}.values()
        tests = [test + " OR MISSING" * (rng.random() < 0.4) for test in tests]
        tests += [f"{{{rng.choice(TRUTHS)}}}"] * (rng.random() < 0.4)
        then = f"{name} = {rng.choice(values[name])} WITH priority = {rng.randrange(2)}"
        lines.append(f"IF {' AND '.join(tests) or 'TRUE'} THEN {then}")
    cases = [
        {name: rng.choice(each) for name, each in FACTS.items() if rng.random() < 0.85} for _ in range(16)
    ]
    return parse_base("\n".join(lines)), [case | ({"x": 2} if n < 2 else {}) for n, case in enumerate(cases)]


def as_text(values):
    return {name: [str(v) if isinstance(v, date) else v for v in each] for name, each in values.items()}


refused = pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("k: IF {a / 3 * 3} >= 1 THEN x = 2", "goes on from a quotient"),
        ("IF TRUE THEN q = {a / 3}\nk: IF TRUE THEN x = {q * 3}", "goes on from a quotient"),
        ("k: IF {sqrt(a)} > 1 THEN x = 2", "nothing like sqrt"),
        ("k: IF {d < today()} THEN x = 2", "nothing like today"),
        ('k: IF TRUE THEN x = {opaque "a" in "juel"}', "opaque"),
        ("ATTRIBUTE a ANY\nk: IF {a = 1} THEN x = 2", "declare its kind"),
        ("ATTRIBUTE x POLICY vote\nk: IF TRUE THEN x = {a + 1}", "policy vote"),
    ],
)
