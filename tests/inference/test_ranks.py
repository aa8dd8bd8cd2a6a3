"""Ranks and long cycles, against plain loops."""

import random

from kbstore.inference import Engine
from kbstore.inference.bitsets import mask_of
from kbstore.inference.ranks import Ranks
from kbstore.rules import parse_base
from tests.inference import reference
from tests.inference.test_against_reference import assert_agrees


def test_the_unbeaten_are_those_that_rank_no_worse():
    for rng in map(random.Random, range(200)):
        most = rng.choice([1, 2, 5, 40])
        hits = [(slot, rng.randrange(most)) for slot in range(30) for _ in range(rng.choice([1, 1, 2]))]
        certain, possible = (set(rng.sample(range(30), rng.randint(1, size))) for size in (4, 30))
        best = min(rank for slot, rank in hits if slot in certain)
        expected = {slot for slot, rank in hits if slot in possible and rank <= best}
        assert Ranks(hits).unbeaten(mask_of(certain), mask_of(possible)) == mask_of(expected)


def test_tiers_answer_alike_before_and_after_their_ranks_are_numbered():
    rules = [f"IF x >= {n} THEN tier = t{n} WITH priority = {n // 2}" for n in range(40)]
    base = parse_base("\n".join(["ATTRIBUTE tier POLICY priority", *rules]))
    engine = Engine(base)
    for x in [*range(40), *range(10)]:
        assert_agrees(engine.infer({"x": x}), reference.infer(base, {"x": x}))


def test_long_cycles():
    for rng in map(random.Random, range(20)):
        size = rng.randint(20, 45)
        rules = ["IF start = yes THEN s0 = on"]
        for n in range(size):
            also = f" AND s{rng.randrange(size)} = on" if rng.random() < 0.1 else ""
            rules.append(f"IF s{n} = on{also} THEN s{(n + 1) % size} = on")
            rules += [f"IF s{n} = on THEN s{rng.randrange(size)} = on"] * (rng.random() < 0.2)
        base, case = parse_base("\n".join(rules)), {"start": "yes"}
        assert_agrees(Engine(base).infer(case), reference.infer(base, case))
