"""Things chosen by name, to which other packages can add through entry points."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Generic, TypeVar

from kbstore.errors import KBStoreError, not_among

T = TypeVar("T")


class Registry(Generic[T]):
    """Maps names to `module:object` paths, and imports each only when it is chosen."""

    def __init__(self, kind: str, built_in: Mapping[str, str], group: str | None = None) -> None:
        self.kind = kind
        self._built_in = {name: EntryPoint(name, path, kind) for name, path in built_in.items()}
        self._group = group
        self._loaded: dict[str, T] = {}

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

    def path(self, name: str) -> str:
        """The dotted path of a built-in one."""
        return self._built_in[name].value.replace(":", ".")

    def __contains__(self, name: object) -> bool:
        return name in self._built_in or name in self._plugins

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            known = self.resolve(name)
            entry = self._built_in.get(known) or self._plugins[known]
            try:
                self._loaded[name] = self._made(known, entry.load())
            except Exception as error:  # Importing runs another package's code.
                raise KBStoreError(f"the {self.kind} {known!r} cannot be loaded: {error}") from error
        return self._loaded[name]

    def _made(self, name: str, loaded: Any) -> T:
        """What the registry holds for an imported object."""
        made: T = loaded
        return made

    @cached_property
    def versions(self) -> dict[str, str]:
        """Each name with the version of the package that adds it, which is empty for a built-in one."""
        added = {name: entry.dist.version for name, entry in self._plugins.items() if entry.dist}
        return added | dict.fromkeys(self._built_in, "")
