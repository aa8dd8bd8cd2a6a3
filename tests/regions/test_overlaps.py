"""The sets of rules that overlap, in bases large enough to have many blocks, against brute force."""

import random
from itertools import product

import pytest

from kbstore import Engine, parse_base
from kbstore.inference.bitsets import slots_of
from kbstore.regions.overlaps import flips
from kbstore.regions.overlaps.column import Column
from kbstore.regions.overlaps.spans import common
from kbstore.regions.solving import parted_by_affixes


def random_spans(rng):
    ends = sorted(rng.sample(range(120), 2 * rng.choice([1, 1, 2, 5])))
    return tuple(
        (2.0 * low, 2.0 * rng.choice([low, high])) for low, high in zip(*[iter(ends)] * 2, strict=True)
    )


def points(spans):
    return {point for low, high in spans for point in range(int(low), int(high) + 1)}


@pytest.mark.parametrize("kept_bits", [2**12, 2**24])
def test_a_column_that_grows(kept_bits, monkeypatch):
    monkeypatch.setattr(flips, "_KEPT_BITS", kept_bits)
    rng, column, accepted = random.Random(0), Column(), []
    for count in 300, 1, 40:
        added = [random_spans(rng) for _ in range(count)]
        column.extend((spans, [slot]) for slot, spans in enumerate(added, len(accepted)))
        accepted += map(points, added)
        for spans in (random_spans(rng) for _ in range(60)):
            own = points(spans)
            assert points(common(spans, added[0])) == own & points(added[0])
            assert slots_of(column.meeting(spans)) == [n for n, other in enumerate(accepted) if own & other]
            assert slots_of(column.wider(spans)) == [n for n, other in enumerate(accepted) if own <= other]
            assert slots_of(column.narrower(spans)) == [n for n, other in enumerate(accepted) if other <= own]


@pytest.mark.parametrize("function", ["starts with", "ends with"])
def test_rules_are_parted_by_affixes_just_if_no_text_fires_both(function):
    words = ["".join(letters) for length in (1, 2, 3) for letters in product("ab", repeat=length)]
    premises = [f'{{{function}(code, "{word}")}}' for word in words]
    premises += [f'{{{function}(code, "aa") or {function}(code, "bab") or code = "b"}}', "code IN (ab, bbb)"]
    unparted = [f'{{{function}(code, "a")}} = false', f'{{{function}(code, "a") or contains(code, "b")}}']
    base = parse_base("\n".join(f"IF {premise} THEN zone = z" for premise in premises + unparted))
    fired = [set(Engine(base).infer({"code": word}).fired) for word in words]
    parted, plain = parted_by_affixes(base, enumerate(base)), base.rules[: len(premises)]
    for rule in plain:
        apart = [
            n for n, other in enumerate(plain) if not any({rule.key, other.key} <= each for each in fired)
        ]
        assert slots_of(parted(rule)) == apart
    assert not any(map(parted, base.rules[len(premises) :]))
