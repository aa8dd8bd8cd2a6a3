"""Compares the values of columns that draw on one vocabulary."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

from kbstore.findings.text.words import is_slip, near_pairs, squeezed

Place = TypeVar("Place", covariant=True)
P = TypeVar("P", str, tuple[str, str])

_LEAST_SHARED = 3
_MOST_WORDS = 2000
"""A column with more values than this holds names, of which any two may be alike."""
_LONGEST = 80


@dataclass(frozen=True)
class Stray(Generic[Place]):
    """The column at `place` has a `word`, for which the `other` column has the `right` one."""

    place: Place
    word: str
    other: Place
    right: str


def strays(columns: Mapping[P, Mapping[str, int]]) -> Iterator[Stray[P]]:
    """Find the words that fewer of the related columns have than a near spelling, or that fewer rules use."""
    places: dict[str, list[P]] = defaultdict(list)
    for place in sorted(columns):
        for word in columns[place] if _LEAST_SHARED < len(columns[place]) <= _MOST_WORDS else ():
            places[word].append(place)

    def are_related(one: P, other: P) -> bool:
        shared = len(columns[one].keys() & columns[other].keys())
        return shared >= max(_LEAST_SHARED, min(len(columns[one]), len(columns[other])) / 3)

    for word, right in _alike(frozenset(places)):
        if not set(places[word]).isdisjoint(
            places[right]
        ):  # A column that has both is for `spelling` to judge.
            continue
        own, theirs = ((len(places[w]), sum(columns[p][w] for p in places[w]), len(w)) for w in (word, right))
        for place in places[word] if own <= theirs else ():
            if other := next((other for other in places[right] if are_related(place, other)), None):
                yield Stray(place, word, other, right)


@lru_cache(maxsize=4)
def _alike(words: frozenset[str]) -> list[tuple[str, str]]:
    spellings = defaultdict(list)
    for word in words:
        if len(word) <= _LONGEST:
            spellings[squeezed(word)].append(word)
    pairs = [(a, b) for a, b in near_pairs(spellings) if is_slip(a, b) or is_slip(b, a)]
    pairs += [(same, same) for same, each in spellings.items() if each[1:]]
    return sorted((x, y) for a, b in pairs for x in spellings[a] for y in spellings[b] if x != y)
