"""The shapes that people's rule bases have, at any size, each with a case for every rule."""

import random
from datetime import date, timedelta
from itertools import islice, product
from string import ascii_uppercase
from typing import NamedTuple

from tests import workloads


class Row(NamedTuple):
    """One rule, and facts on which it fires."""

    premise: str
    facts: dict
    value: object
    output: str = "class"
    figures: str = ""
    expected: object = None
    """What a formula gives on these facts."""

    @property
    def text(self):
        return f"IF {self.premise} THEN {self.output} = {self.value}{self.figures}"


def equalities(facts, value):
    return Row(" AND ".join(f"{name} = {each}" for name, each in facts.items()), facts, value)


def label(number):
    return f"c{number % 6}"


def tiers(size):
    for n in range(size):
        yield Row(f"x >= {7 * n}", {"x": 7 * n + 1}, f"t{n}", figures=f" WITH priority = {n}")


def first_tiers(size):
    for n in reversed(range(size)):
        yield Row(f"x >= {7 * n}", {"x": 7 * n + 1}, label(n))


def grid(size):
    """Regions by bands of weight by plans, with a price in each cell."""
    side = round((size / 5) ** 0.5)
    for region, band, plan in islice(product(range(2 * side), range(side), range(5)), size):
        premise = f"region = g{region} AND weight IN [{band * 5}..{band * 5 + 5}) AND plan = p{plan}"
        facts = {"region": f"g{region}", "weight": band * 5 + 1, "plan": f"p{plan}"}
        yield Row(premise, facts, 10 + region % 9 + 2 * band + plan)


def lookup(size):
    rng = random.Random(0)
    for n in range(size):
        yield equalities({"product": "".join(rng.choices(ascii_uppercase, k=7))}, f"shelf{n // 3}")


def chain(size):
    for n in range(size):
        yield Row(f"s{n} = yes", {"s0": "yes"}, "yes", f"s{n + 1}")


def ring(size):
    yield Row("start = yes", {"start": "yes"}, "yes", "s1")
    for n in range(1, size):
        yield Row(f"s{n} = yes", {"start": "yes"}, "yes", f"s{n % (size - 1) + 1}")


def stages(size):
    """One lookup, whose answers a second looks up."""
    for n in range(size // 2):
        yield Row(f"town = t{n}", {"town": f"t{n}"}, f"z{n}", "zone")
    for n in range(size // 2):
        yield Row(f"zone = z{n}", {"town": f"t{n}"}, label(n))


def wide(size):
    """Twenty-five rules, which grow in width."""
    rng = random.Random(0)
    for n in range(25):
        yield equalities({f"a{column}": f"v{rng.randrange(4)}" for column in range(size // 4)}, label(n))


def lists(size):
    """Twenty-five rules, whose lists grow in length."""
    codes = [f"k{code}" for code in random.Random(0).sample(range(10**6, 10**7), 25 * (size // 4))]
    for n in range(25):
        yield Row(f"code IN ({', '.join(codes[n::25])})", {"code": codes[n]}, label(n))


def twins(size):
    for _ in range(size):
        yield equalities({"colour": "red", "size": "large"}, "c0")


def dates(size):
    for n in range(size):
        first, last = (date(1990, 1, 1) + timedelta(7 * n + days) for days in (0, 6))
        yield Row(f"day IN [{first}..{last}]", {"day": first}, 100 + n % 50)


def expressions(size):
    """Bands of a ratio, each with a formula of its own."""
    for n in range(size):
        premise, facts = f"{{debt / income}} IN [{n}..{n + 1})", {"debt": 2 * n + 1, "income": 2}
        yield Row(premise, facts, f"{{income * {n + 2}}}", expected=2 * (n + 2))


def prefixes(size):
    """What a column of cells such as `SW*` is read as."""
    starts = random.Random(0).sample(["".join(each) for each in product(ascii_uppercase, repeat=4)], size)
    for n, start in enumerate(starts):
        yield Row(f'{{starts with(postcode, "{start}")}}', {"postcode": f"{start}1"}, label(n))


def flat(size):
    rng = random.Random(0)
    for n, case in enumerate(workloads.cases("flat", size)):
        tested = {name: case[name] for name in rng.sample(workloads.ATTRIBUTES, rng.randint(2, 6))}
        yield equalities(tested, label(n))._replace(facts=case)


SHAPES = {
    shape.__name__: shape
    for shape in (
        *(tiers, first_tiers, grid, lookup, stages, chain, ring, wide),
        *(lists, twins, dates, expressions, prefixes, flat),
    )
}
POLICIES = {"tiers": "priority", "first_tiers": "first", "grid": "unique", "dates": "unique"}


def base_text(shape, rows):
    declaration = f"ATTRIBUTE class POLICY {POLICIES[shape]}\n" if shape in POLICIES else ""
    return declaration + "".join(f"{row.text}\n" for row in rows)
