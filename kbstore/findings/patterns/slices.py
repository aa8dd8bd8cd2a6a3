"""Cuts each table into slices of a bounded size, by the content of its rules alone.

A cut divides the values of one attribute in two, so a slice of a grid is a smaller grid. A table is cut only as
often as it takes, and an edit changes no slice but those that its rules leave or enter.
"""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from kbstore.rules import Rule
from kbstore.rules.postings import Postings

Paths = NDArray[np.uint64]
"""A rule's path has its table in the high bits, and then a bit for its side of each cut."""
Slice = tuple[int, int]
"""A slice has the rules from one path to another."""

MOST_RULES = 200
_CUTS = 24


class Slices:
    """It holds the keys of rules in the order of their paths, so that each slice is a run of them."""

    def __init__(self, postings: Postings) -> None:
        paths = paths_of(postings)
        order = paths.argsort()
        self._paths, self._keys = paths[order], postings.key_array[order]

    def update(self, outgoing: Sequence[Rule], incoming: Sequence[Rule]) -> None:
        gone, new = Postings(outgoing), Slices(Postings(incoming))
        near = np.flatnonzero(np.isin(self._paths, paths_of(gone)))
        left = [place for place in near.tolist() if self._keys[place] in gone.numbers]
        paths, keys = np.delete(self._paths, left), np.delete(self._keys, left)
        places = paths.searchsorted(new._paths)
        self._paths, self._keys = np.insert(paths, places, new._paths), np.insert(keys, places, new._keys)

    def around(self, rules: Sequence[Rule]) -> set[Slice]:
        """Find the slices that some rules are in, or would be. Many rules that no cut can part are in none."""
        paths, found = paths_of(Postings(rules)), set[Slice]()
        for cuts in range(_CUTS + 1):
            rest = np.uint64(2 ** (_CUTS - cuts) - 1)
            lows, highs = paths & ~rest, paths | rest
            fits = self._paths.searchsorted(highs, "right") - self._paths.searchsorted(lows) <= MOST_RULES
            found.update(zip(lows[fits].tolist(), highs[fits].tolist(), strict=True))
            if not len(paths := paths[~fits]):
                break
        return found

    def keys(self, bounds: Slice) -> list[str]:
        low, high = map(np.uint64, bounds)
        return list(self._keys[self._paths.searchsorted(low) : self._paths.searchsorted(high, "right")])


def paths_of(postings: Postings) -> Paths:
    """At each cut the attributes draw lots, and the rule's test of the winner gives the side."""
    tests, said, count = postings.conditions, postings.conclusions, len(postings.rules)
    lots, sides = (
        np.frombuffer(b"".join(octets), np.uint8).reshape(-1, _CUTS)
        for octets in (
            [_octets(test.attribute) for test in tests.distinct],
            [_octets(test.signature) for test in tests.distinct],
        )
    )
    draws, testing = (lots & 254 | sides & 1)[tests.uses], tests.sizes > 0
    won = np.zeros((count, _CUTS), np.uint8)
    won[testing] = np.minimum.reduceat(draws, (tests.sizes.cumsum() - tests.sizes)[testing])
    paths: Paths = np.packbits(won & 1, axis=1) @ (256 ** np.arange(_CUTS // 8, dtype=np.uint64))
    names, uses = said.names
    tables = np.array([int.from_bytes(_octets(name)[:5], "big") << _CUTS for name in names], np.uint64)
    np.add.at(paths, said.owners, tables[uses])
    return paths


@lru_cache(maxsize=2**12)
def _octets(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=_CUTS).digest()
