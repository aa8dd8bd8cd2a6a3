"""Seeded unary tests: sound ones against their plain meaning, and scrambled ones for their way through an export."""

import operator
import random

import pytest

from kbstore import Engine, KBStoreError
from kbstore.formats.dmn import FORMAT
from tests.formats.dmn.models import decision, load, output, read

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "": operator.eq}
PIECES = [*'"\\,.-()[]<>=! \n@?_e', "..", "not(", "null", "true", '"a"', "0", "7", "007", "1e400", "1e-400"]
PIECES += ["9" * 400, "\\u", "\\ud800", "\\u0000", "\\U110000", "date(", "x", "٣", "\u00a0", '"\\ud83d"']


def member(rng):
    """Its text, and the comparisons that a number must all pass."""
    low, high = sorted(rng.sample(range(-3, 4), 2))
    if rng.random() < 0.5:
        sign = rng.choice(list(SIGNS))
        return f"{sign}{rng.choice(['', ' '])}{low}", [(sign, low)]
    left, right = rng.choice("[(]"), rng.choice("])[")
    return f"{left}{low}..{high}{right}", [
        (">" + "=" * (left == "["), low),
        ("<" + "=" * (right == "]"), high),
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_cell_passes_the_numbers_that_it_names(seed):
    rng = random.Random(seed)
    for _ in range(15):
        members, negated = [member(rng) for _ in range(rng.randint(1, 3))], rng.random() < 0.4
        text = ", ".join(text for text, _ in members)
        base = load(decision("d", ["x"], [f"not({text}) | 1" if negated else f"{text} | 1"]))
        engines = Engine(base), Engine(read(FORMAT.write(base)))
        for x in (half / 2 for half in range(-8, 9)):
            named = any(all(SIGNS[sign](x, end) for sign, end in tests) for _, tests in members)
            assert [bool(engine.infer({"x": x}).fired) for engine in engines] == [named != negated] * 2, text


@pytest.mark.parametrize("seed", range(10))
def test_scrambled_cells_are_kept_and_come_back(seed):
    rng, accepted = random.Random(seed), 0
    for _ in range(200):
        cells = ["x", "1", "2", "", ""]
        cells[rng.randrange(5)] = "".join(rng.choices(PIECES, k=rng.randint(1, 4)))
        name, test, result, values, default = cells
        policy = rng.choice(['hitPolicy="PRIORITY"', 'hitPolicy="COLLECT" aggregation="COUNT"', "", ""])
        try:
            base = load(decision("d", [name], [f"{test} | {result}"], [output("", values, default)], policy))
            copy = FORMAT.write(base)
        except KBStoreError:
            continue
        accepted += 1
        assert read(copy) == base, cells
    assert accepted > 190
