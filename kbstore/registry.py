"""Things chosen by name, to which other packages can add through entry points."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from kbstore.errors import KBStoreError, not_among

T = TypeVar("T")


class Registry(Generic[T]):
    """Maps names to `module:object` paths, and imports each only when it is chosen."""

    def __init__(self, kind: str, built_in: Mapping[str, str], group: str | None = None) -> None:
        self.kind = kind
        self._built_in = {name: EntryPoint(name, path, kind) for name, path in built_in.items()}
        self._group = group

    @cached_property
    def _plugins(self) -> dict[str, EntryPoint]:
        return {entry.name: entry for entry in entry_points(group=self._group)} if self._group else {}

    def __iter__(self) -> Iterator[str]:
        yield from self._built_in
        yield from (name for name in self._plugins if name not in self._built_in)

    def resolve(self, name: str) -> str:
        """The registered spelling of a name given in any letter case."""
        for known in self:
            if known.lower() == name.lower():
                return known
        raise not_among(self.kind, name, list(self))

    def __getitem__(self, name: str) -> T:
        name = self.resolve(name)
        entry = self._built_in.get(name) or self._plugins[name]
        try:
            loaded: T = entry.load()
        except (ImportError, AttributeError) as error:
            raise KBStoreError(f"the {self.kind} {name!r} cannot be loaded: {error}") from error
        return loaded
