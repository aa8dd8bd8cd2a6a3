"""Groups of things that share a key, which an edit keeps up without reading the other things."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T", bound=Hashable)


class Groups(dict[K, set[T]], Generic[K, T]):
    """Maps each key that a function gives to the things that it was given for."""

    def __init__(self, keys_of: Callable[[T], Iterable[K]], things: Iterable[T]) -> None:
        self._keys_of = keys_of
        self.shared: set[K] = set()
        """These keys have several things."""
        for thing in things:
            self.add(thing)

    def add(self, thing: T) -> None:
        for key in self._keys_of(thing):
            group = self.setdefault(key, set())
            group.add(thing)
            if len(group) > 1:
                self.shared.add(key)

    def remove(self, thing: T) -> None:
        for key in set(self._keys_of(thing)):
            self[key].remove(thing)
            if len(self[key]) < 2:
                self.shared.discard(key)
            if not self[key]:
                del self[key]
