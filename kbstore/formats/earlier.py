"""This module finds the earlier version of a rule file, even if it has been renamed since."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from kbstore.errors import InputError
from kbstore.formats.commits import Commit
from kbstore.formats.files import opening, read_bytes
from kbstore.formats.folders import may_hold_rules
from kbstore.rules import RuleBase

_MODELS = (".dmn", ".xml")
_IMPORT = re.compile(rb"[<:]import\s")
_RENAMED = 0.5
"""A file continues one that has gone if they have this share of their rules in common."""


class Earlier:
    """Earlier files are copied to `scratch` as they are needed, where `read` is given their paths."""

    def __init__(self, commit: Commit, scratch: Path, read: Callable[[str], RuleBase | None]) -> None:
        self._commit, self._scratch, self._read = commit, scratch, read
        self._copied: set[Path] = set()

    def is_unchanged(self, file: str) -> bool:
        """Say whether a file is as it was, and so is every model that it might import."""
        path = self._commit.path_of(file)
        if path is None or path not in self._commit.paths:
            return False
        with suppress(InputError):
            if self._is_same(path) and not self._imports(path):
                return True
            folder = (self._commit.top / path).parent
            present = {each.relative_to(self._commit.top) for each in folder.glob("*.dmn")}
            return (
                self._is_same(path)
                and present <= self._commit.paths
                and all(map(self._is_same, self._models(path)))
            )
        return False

    def version_of(self, file: str, base: RuleBase | None) -> RuleBase | InputError | None:
        """Return what a file held, or why it could not be read. A new file gives None."""
        path = self._commit.path_of(file)
        if path is None:
            return None
        if path in self._commit.paths:
            return self._load(path)
        shares = {old: self._likeness(old, file, base) for old in self._gone}
        best = max(shares, key=lambda old: (shares[old], old.name == path.name), default=None)
        # A file is renamed once. A second copy of it is new.
        return self._gone.pop(best) if best and shares[best] >= _RENAMED else None

    def _likeness(self, old: Path, file: str, base: RuleBase | None) -> float:
        before = self._gone[old]
        if isinstance(before, RuleBase) and base is not None:
            was, now = ({rule.signature for rule in each} for each in (before, base))
            return len(was & now) / max(len(was), len(now), 1)
        return float(os.path.isfile(file) and self._copy(old).read_bytes() == read_bytes(file))

    @cached_property
    def _gone(self) -> dict[Path, RuleBase | InputError | None]:
        gone = [path for path in self._commit.paths if not os.path.lexists(self._commit.top / path)]
        return {path: self._load(path) for path in gone if may_hold_rules(path)}

    def _load(self, path: Path) -> RuleBase | InputError | None:
        self._copy(path, *self._models(path) if self._imports(path) else ())
        try:
            return self._read(os.fspath(self._scratch / path))
        except InputError as error:
            return error

    def _is_same(self, path: Path) -> bool:
        return self._copy(path).read_bytes() == read_bytes(self._commit.top / path)

    def _imports(self, path: Path) -> bool:
        data = self._copy(path).read_bytes()
        return opening(data).lstrip().startswith(b"<") and bool(_IMPORT.search(data.replace(b"\0", b"")))

    def _models(self, path: Path) -> list[Path]:
        """A model imports only from its own folder and those below it."""
        return [
            p for p in self._commit.paths if p.suffix.lower() in _MODELS and p.is_relative_to(path.parent)
        ]

    def _copy(self, *paths: Path) -> Path:
        for path, data in self._commit.read(set(paths) - self._copied).items():
            (self._scratch / path).parent.mkdir(parents=True, exist_ok=True)
            (self._scratch / path).write_bytes(data)
        self._copied.update(paths)
        return self._scratch / paths[0]


@contextmanager
def earlier_files(
    inside: str, ref: str | None, read: Callable[[str], RuleBase | None]
) -> Iterator[Earlier | None]:
    """Give the files at a ref of the repository that a path is in, or None if there is no ref."""
    if ref is None:
        yield None
    else:
        with TemporaryDirectory() as scratch:
            yield Earlier(Commit(inside, ref), Path(scratch), read)
