"""These collections of many rules' keys start from arrays, and spend time only on the keys that are asked for."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSet
from itertools import pairwise
from typing import Any, TypeVar

from kbstore.rules.postings import Numbers, P, Parts, Postings

V = TypeVar("V")

FEW = 256
"""Up to so many keys are quicker to hold in a plain list or set."""


class Keyed(dict[str, V]):
    """This dictionary starts with a value for each of some rules, which a function gives from the rule's number.

    A value that has been read is held as in any other, and is as quick to read again.
    """

    def __init__(self, postings: Postings, value: Callable[[int], V]) -> None:
        self.postings, self._value = postings, value
        self._deleted: set[str] = set()

    def __missing__(self, key: str) -> V:
        if key in self._deleted:
            raise KeyError(key)
        value = self[key] = self._value(self.postings.numbers[key])
        return value

    def __delitem__(self, key: str) -> None:
        _ = self[key]
        super().__delitem__(key)
        self._deleted.add(key)

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or (key in self.postings.numbers and key not in self._deleted)

    def __iter__(self) -> Iterator[str]:
        first, held = self.postings.numbers, list(super().__iter__())
        yield from (key for key in first if key not in self._deleted)
        yield from (key for key in held if key not in first or key in self._deleted)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    def pop(self, key: str) -> V:  # type: ignore[override]
        value = self[key]
        del self[key]
        return value

    # A dictionary's own would see only the values that have been read.
    get: Any = MutableMapping.get
    keys: Any = MutableMapping.keys
    items: Any = MutableMapping.items
    values: Any = MutableMapping.values


class Bag(MutableSet[str]):
    """A bag starts with the keys of some rules, given by their rising numbers. It may hold a key several times.

    Only a key that it holds may be discarded.
    """

    def __init__(self, postings: Postings, numbers: Numbers) -> None:
        self._postings, self._numbers, self._size = postings, numbers, len(numbers)
        self._changes: Counter[str] = Counter()

    def __len__(self) -> int:
        return self._size

    def __contains__(self, key: Any) -> bool:
        number, numbers = self._postings.numbers.get(key, -1), self._numbers.data
        return bisect_right(numbers, number) - bisect_left(numbers, number) + self._changes[key] > 0

    def __iter__(self) -> Iterator[str]:
        gone = -self._changes
        for key in map(self._postings.keys.__getitem__, self._numbers.data):
            if gone.get(key):
                gone[key] -= 1
            else:
                yield key
        yield from self._changes.elements()

    def add(self, value: str) -> None:
        self._changes[value] += 1
        self._size += 1

    def discard(self, value: str) -> None:
        self._changes[value] -= 1
        self._size -= 1

    def extend(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.add(key)

    update = extend

    def copy(self) -> "Bag":
        other = Bag(self._postings, self._numbers)
        other._changes, other._size = self._changes.copy(), self._size
        return other

    @classmethod
    def _from_iterable(cls, it: Iterable[Any]) -> set[Any]:
        return set(it)


def users(postings: Postings, parts: Parts[P]) -> Iterator[tuple[P, list[str] | Bag]]:
    """Yield each of the distinct parts with the keys of its rules."""
    owners, bounds = parts.by_part
    for part, (start, end) in zip(parts.distinct, pairwise(bounds), strict=True):
        yield part, keys_of(postings, owners[start:end])


def keys_of(postings: Postings, numbers: Numbers) -> list[str] | Bag:
    return Bag(postings, numbers) if len(numbers) > FEW else [*map(postings.keys.__getitem__, numbers.data)]
