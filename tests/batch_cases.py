"""These rules and cases have every type of answer, for the tests of files and clusters."""

import os
import random
from datetime import date

import pyarrow as pa

from kbstore import Engine

RULES = """
ATTRIBUTE perks POLICY collect
ATTRIBUTE review DATE
IF age >= 18 AND region = north THEN offer = premium
IF age < 18 THEN offer = youth
IF age >= 65 THEN perks = bus
IF region = south THEN perks = beach
IF offer = premium THEN points = 3
IF order.total > 50 THEN fee = {order.total * 0.1}
IF signed >= 2027-03-01 THEN review = 2028-01-01
IF age >= 18 THEN adult = {age > 20}
"""
ANSWER_TYPES = {
    "offer": pa.string(),
    "perks": pa.list_(pa.string()),
    "points": pa.int64(),
    "fee": pa.float64(),
    "review": pa.date32(),
    "adult": pa.bool_(),
}


def some_cases(count):
    """The first third gives no fact, so no type can be learnt from the first answers."""
    dice = random.Random(count)
    cases = [
        {
            "id": number,
            "age": dice.choice([None, 3, 19, 40, 70]),
            "region": dice.choice([None, "north", "south"]),
            "signed": date(2027, dice.randint(1, 5), 1),
            "order": {"total": dice.choice([None, 10.0, 60.0, 75.5])},
        }
        for number in range(count)
    ]
    return [dict.fromkeys(case) | {"id": case["id"]} if 3 * case["id"] < count else case for case in cases]


def one_by_one(engine, cases):
    rows = []
    for case in cases:
        result, row = engine.infer({name: fact for name, fact in case.items() if name != "id"}), {}
        for name, status in result.status.items():
            values = list(result.values[name]) if status == "decided" else None
            row |= {name: values if name == "perks" else values and values[0], f"{name}_status": str(status)}
        rows.append(row)
    return rows


class Watched(Engine):
    """This engine notes each process that unpickles a copy of it."""

    def __init__(self, base, provenance, log):
        super().__init__(base, provenance)
        self.log = log
        with open(log, "a") as file:
            print(os.getpid(), file=file)

    def __reduce__(self):
        return Watched, (self.base, self.provenance, self.log)
