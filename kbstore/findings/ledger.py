"""Assessments that can be changed without reading those that an edit does not reach."""

from collections.abc import Iterator, Mapping, MutableMapping

from kbstore.findings.reasons import Assessment


class Ledger(MutableMapping[str, Assessment]):
    """Like a dict copied from `start`, whose values are fetched on first use. `start` must not change."""

    def __init__(self, start: Mapping[str, Assessment]) -> None:
        self._start = start
        self._entries: dict[str, Assessment | None] = dict.fromkeys(start)

    def __getitem__(self, key: str) -> Assessment:
        entry = self._entries[key] = self._entries[key] or self._start[key]
        return entry

    def __setitem__(self, key: str, assessment: Assessment) -> None:
        self._entries[key] = assessment

    def __delitem__(self, key: str) -> None:
        del self._entries[key]

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
