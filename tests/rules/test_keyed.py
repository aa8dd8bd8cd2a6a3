"""Collections that start from arrays behave as plain ones do."""

import random
from collections import Counter

import numpy as np

from kbstore.rules.keyed import Bag, Keyed
from tests import workloads

POSTINGS = workloads.base("flat", 12).postings
KEYS = [*POSTINGS.keys, "new", "other"]


def test_a_keyed_dictionary_equals_a_plain_one():
    rng = random.Random(0)
    for _ in range(20):
        keyed, plain = Keyed(POSTINGS, str), {key: str(number) for number, key in enumerate(POSTINGS.keys)}
        for key in rng.choices(KEYS, k=15):
            assert (key in keyed, len(keyed)) == (key in plain, len(plain))
            if key in plain and rng.random() < 0.6:
                assert keyed.pop(key) == plain.pop(key) and keyed.get(key) is None
            else:
                keyed[key] = plain[key] = "set"
        assert sorted(keyed.items()) == sorted(dict(keyed).items()) == sorted(plain.items())


def test_a_bag_equals_a_counter():
    rng, numbers = random.Random(0), [0, 3, 3, 4, 11]
    bag, plain = Bag(POSTINGS, np.array(numbers)), Counter(POSTINGS.keys[number] for number in numbers)
    for key in rng.choices(KEYS, k=200):
        assert (key in bag, len(bag), Counter(bag)) == (plain[key] > 0, plain.total(), +plain)
        step = -1 if plain[key] and rng.random() < 0.7 else 1
        (bag.add if step > 0 else bag.remove)(key)
        plain[key] += step
        bag = bag.copy()
