"""Small rule bases of the kinds that people keep: induced, read off a tree, written as a table, chained."""

import random
from collections import Counter
from functools import cache
from itertools import pairwise, product
from statistics import mode

import pandas as pd
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

from kbstore.formats import read
from kbstore.induction import from_tree, lem2
from kbstore.rules import Attribute, Kind, RuleBase, parse_base, quote
from tests.support import data_file

WORDS = {
    "customer": ["retail", "trade", "public", "charity"],
    "region": ["north", "south", "islands"],
    "channel": ["online", "phone", "branch"],
    "history": ["clean", "patchy", "arrears", "default"],
    "season": ["spring", "summer", "autumn", "winter"],
    "insured": ["yes", "no"],
    "member": ["yes", "no"],
}
BANDS = {"age": [18, 25, 65], "amount": [500, 2000, 7500], "term": [12, 36]}
GRADES = ["refuse", "refer", "basic", "standard", "premium"]


@cache
def records():
    """Public data sets, each with its class in the column `class`."""

    def table(name, target, **options):
        frame = pd.read_csv(data_file(f"records/{name}"), **options).rename(columns={target: "class"})
        return frame.rename(columns=lambda column: str(column).strip())

    car = ["buying", "maint", "doors", "persons", "lug_boot", "safety", "class"]
    nursery = ["parents", "has_nurs", "form", "children", "housing", "finance", "social", "health", "class"]
    votes = ["class", *(f"vote{number}" for number in range(16))]
    return {
        "car": table("car.data.csv", "class", sep=";", skiprows=1, names=car, dtype=str),
        "nursery": table("nursery.data", "class", names=nursery, dtype=str),
        "votes": table("house-votes-84.data.csv", "class", sep=";", names=votes),
        "lymphography": table("lymphography.data.csv", "Class", sep=";"),
        "cmc": table("cmc.csv", "Contraceptive_method_used").drop(columns="is_outlier"),
        "diabetes": table("diabetes.csv", "Outcome"),
    }


def induced(frame, rng, size):
    """LEM2 on as many records as give about `size` rules."""
    frame = frame.sample(frac=1, random_state=rng.randrange(2**31))
    rows = size
    while len(base := lem2(frame[:rows], "class")) < size and rows < len(frame):
        rows = rows * 5 // 4
    return base


def induced_on_codes(frame, rng, size):
    """As RSES induces rules: a number is a code, tested for equality."""
    base = induced(frame.map(lambda code: f"code {code}"), rng, size)
    numeric = [Attribute(name, Kind.NUMERIC) for name in base.inputs]
    return RuleBase.of(parse_base("\n".join(map(str, base)).replace('"code ', '"')).rules, numeric)


def numeric_tree(frame, rng, size):
    inputs = frame.drop(columns="class")
    model = DecisionTreeClassifier(max_leaf_nodes=size, random_state=rng.randrange(2**31))
    sample = frame.sample(frac=0.8, random_state=rng.randrange(2**31)).index
    return from_tree(model.fit(inputs.loc[sample], frame["class"][sample]), missing=False, exact=False)


def symbolic_tree(frame, rng, size):
    """A branch for each value, always splitting the leaf that makes the most errors."""

    def errors(leaf):
        path, rows = leaf
        wrong = len(rows) - max(Counter(row["class"] for row in rows).values())
        return wrong if len(path) < len(frame.columns) - 1 else 0

    def impurity(rows, name):
        sizes, cells = Counter(row[name] for row in rows), Counter((row[name], row["class"]) for row in rows)
        return -sum(count**2 / sizes[value] for (value, _), count in cells.items())

    sample = frame.sample(min(len(frame), 600), random_state=rng.randrange(2**31))
    leaves = [({}, sample.to_dict("records"))]
    while len(leaves) < size and any(map(errors, leaves)):
        leaves.sort(key=errors)
        path, rows = leaves.pop()
        name = min((n for n in frame if n != "class" and n not in path), key=lambda n: impurity(rows, n))
        values = sorted({row[name] for row in rows})
        leaves += [(path | {name: value}, [row for row in rows if row[name] == value]) for value in values]
    premises = [" AND ".join(f'"{name}" = "{value}"' for name, value in path.items()) for path, _ in leaves]
    classes = [mode(row["class"] for row in rows) for _, rows in leaves]
    return parse_base(
        "\n".join(f"IF {p} THEN class = {quote(c)}" for p, c in zip(premises, classes, strict=True))
    )


def decision_table(rng, size, dashes, output="offer"):
    """Every combination of a few columns, graded by points. With `dashes`, some values decide alone."""
    cells = {name: [f"{name} = {value}" for value in values] for name, values in WORDS.items()}
    for name, cuts in BANDS.items():
        between = [f"{name} >= {low} AND {name} < {high}" for low, high in pairwise(cuts)]
        cells[name] = [f"{name} < {cuts[0]}", *between, f"{name} >= {cuts[-1]}"]
    rows = {}
    while not 0.8 * size <= len(rows) <= 1.25 * size:
        columns = [cells[name] for name in rng.sample(list(cells), rng.randint(3, 5))]
        points = {}
        for column in columns:
            step = rng.choice([-1, 1]) * rng.uniform(0.2, 1.1)
            points |= {cell: step * (place - (len(column) - 1) / 2) for place, cell in enumerate(column)}
        final = {rng.choice(column) for column in columns[:-1] if dashes}
        rows = {}
        for row in product(*columns):
            kept = row[: next((place + 1 for place, cell in enumerate(row) if cell in final), None)]
            rows[" AND ".join(kept)] = GRADES[max(0, min(4, round(2 + sum(map(points.get, kept)))))]
    return parse_base("\n".join(f"IF {premise} THEN {output} = {grade}" for premise, grade in rows.items()))


def several_tables(rng, size):
    """Two small tables, and a price list that reads the first one's conclusions."""
    tables = [decision_table(rng, max(16, size // 3), True, output) for output in ("offer", "review")]
    grades = sorted({rule.conclusions[0].value for rule in tables[0]})
    prices = [
        f"IF offer = {grade} AND season = {season} THEN price = {rng.randint(20, 90)}"
        for grade, season in product(grades, WORDS["season"])
    ]
    return parse_base("\n".join([*(rule.text for table in tables for rule in table), *prices]))


def families(seed, sizes=(30, 60)):
    """Bases by the name of their family, with sizes drawn from a range."""
    rng, frames = random.Random(seed), records()

    def each(make, *names):
        return [make(frames[name], rng, rng.randint(*sizes)) for name in names]

    published = [
        read(data_file(f"papers/{name}.rul")) for name in ("heart_disease", "krukenberg", "diabetes")
    ]
    return {
        "LEM2 on words": each(induced, "car", "nursery", "votes", "car"),
        "LEM2 on codes": each(induced_on_codes, "lymphography", "cmc", "lymphography"),
        "LEM2 on numbers": each(induced, "lymphography", "cmc"),
        "part of a published base": [
            RuleBase.of(base.rules[: rng.randint(*sizes)], base.attributes.values()) for base in published
        ],
        "numeric tree": each(numeric_tree, "diabetes", "lymphography", "cmc"),
        "symbolic tree": each(symbolic_tree, "car", "nursery", "votes"),
        "decision table": [decision_table(rng, rng.randint(*sizes), n % 2) for n in range(4)],
        "several tables": [several_tables(rng, rng.randint(*sizes)) for _ in range(3)],
    }


def unseen(seed):
    """Bases from sources that `families` does not draw on."""
    rng = random.Random(seed)

    def bundled(load):
        return load(as_frame=True).frame.rename(columns={"target": "class"})

    def banded(frame):
        inputs = frame.drop(columns="class").iloc[:, :8]
        bands = inputs.apply(lambda column: pd.qcut(column, 4, ["lowest", "lower", "higher", "highest"]))
        return bands.astype(str).assign(**{"class": frame["class"].map("kind {}".format)})

    scales = pd.DataFrame(product(range(1, 6), repeat=4), columns=["left", "left_arm", "right", "right_arm"])
    tilt = scales.left * scales.left_arm - scales.right * scales.right_arm
    cancer = bundled(datasets.load_breast_cancer)
    made = {
        "wine, LEM2": induced(banded(bundled(datasets.load_wine)), rng, 30),
        "breast cancer, LEM2": induced(banded(cancer), rng, 40),
        "balance scale, LEM2": induced_on_codes(scales.assign(**{"class": tilt.clip(-1, 1) + 2}), rng, 50),
        "digits, tree": numeric_tree(bundled(datasets.load_digits), rng, 50),
        "breast cancer, tree": symbolic_tree(banded(cancer), rng, 50),
    }
    files = [
        "chained/animals.rules",
        "tables/crop-advisory.csv",
        "tables/internist-pl.csv",
        "papers/libra.rul",
    ]
    return {
        name: [base] for name, base in (made | {f.split("/")[1]: read(data_file(f)) for f in files}).items()
    }
