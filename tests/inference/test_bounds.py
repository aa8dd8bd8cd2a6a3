"""Bounds are compared with the plain loop while the inputs are narrowed one at a time."""

import random

import pytest

from kbstore.inference import Engine
from kbstore.inference.bounds import Bounds
from tests.inference import reference
from tests.inference.random_bases import askable, random_base, random_case


@pytest.mark.parametrize("seed", range(60))
def test_bounds_enclose_the_answer_and_close_in_on_it(seed):
    rng = random.Random(seed)
    base = random_base(rng, 12)
    network = Engine(base).network
    for _ in range(5):
        case, names = random_case(rng, base), askable(base)
        expected = reference.infer(base, case)
        rng.shuffle(names)
        steps = [Bounds.of(network, network.whole, {}, names)]
        for name in names:
            steps.append(steps[-1].narrowed(name, network.read(name, case.get(name))))
        for bounds in steps:
            certain, possible = (
                set(network.index.keys_of(each)) for each in (bounds.certain, bounds.possible)
            )
            assert certain <= set(expected.fired) <= possible
            for name in base.usage.concluded:
                values, found = set(expected.values.get(name, ())), bounds[name]
                assert set(found.certain) <= values
                assert found.unbounded or values <= set(found.possible)
                if bounds is steps[-1]:
                    assert (set(found.certain), set(found.possible), found.unbounded) == (
                        values,
                        values,
                        False,
                    )
        assert certain == possible
