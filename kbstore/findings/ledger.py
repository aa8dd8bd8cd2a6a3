"""Assessments that can be changed without reading those that an edit does not reach."""

from collections.abc import Iterator, Mapping, MutableMapping

from kbstore.findings.reasons import Assessment


class Ledger(MutableMapping[str, Assessment]):
    """Like a dict copied from `start`, whose values are fetched on first use. `start` must not change."""

    def __init__(self, start: Mapping[str, Assessment]) -> None:
        self._start = start
        self._entries: dict[str, Assessment] = {}
        self._added: dict[str, None] = {}
        self._removed: set[str] = set()

    def __getitem__(self, key: str) -> Assessment:
        if key not in self._entries:
            if key not in self:
                raise KeyError(key)
            self._entries[key] = self._start[key]
        return self._entries[key]

    def __setitem__(self, key: str, assessment: Assessment) -> None:
        self._entries[key] = assessment
        self._removed.discard(key)
        if key not in self._start:
            self._added[key] = None

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._entries.pop(key, None)
        if key in self._added:
            del self._added[key]
        else:
            self._removed.add(key)

    def __contains__(self, key: object) -> bool:
        return key in self._added or (key in self._start and key not in self._removed)

    def __iter__(self) -> Iterator[str]:
        yield from (key for key in self._start if key not in self._removed)
        yield from self._added

    def __len__(self) -> int:
        return len(self._start) - len(self._removed) + len(self._added)
