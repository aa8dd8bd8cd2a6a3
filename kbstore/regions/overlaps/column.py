"""A column compares what the rules accept of one attribute with a condition all at once.

The engine's column answers for one value. This one keeps the ends of the spans, to compare whole sets of values.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from kbstore.inference.bitsets import pack, without
from kbstore.regions.overlaps.spans import Spans

_CACHED_BITS = 2**23


class Column:
    """A column holds at most one set of spans for each slot. Answers are bitsets, and may hold vacated slots."""

    def __init__(self) -> None:
        self.members = 0
        self._slots = np.empty(0, dtype=np.intp)
        self._lows = np.empty(0)
        self._highs = np.empty(0)
        self._meeting: dict[Spans, int] = {}
        self._wider: dict[Spans, int] = {}
        self._narrower: dict[Spans, int] = {}

    def extend(self, groups: Iterable[tuple[Spans, Sequence[int]]]) -> None:
        rows = [(span, slots) for spans, slots in groups for span in spans]
        if not rows:
            return
        added = np.fromiter(chain.from_iterable(slots for _, slots in rows), dtype=np.intp)
        ends = np.repeat([span for span, _ in rows], [len(slots) for _, slots in rows], axis=0)
        self._slots = np.concatenate([self._slots, added])
        self._lows = np.concatenate([self._lows, ends[:, 0]])
        self._highs = np.concatenate([self._highs, ends[:, 1]])
        self.members |= pack(added, int(added.max()) + 1)
        for answers in (self._meeting, self._wider, self._narrower):
            answers.clear()

    def meeting(self, spans: Spans) -> int:
        """Return the rules that accept some of these values."""
        if (bits := self._meeting.get(spans)) is None:
            rows = np.zeros(len(self._slots), dtype=np.bool_)
            for low, high in spans:
                rows |= (self._lows <= high) & (self._highs >= low)
            bits = self._kept(self._meeting, spans, self._owners(rows))
        return bits

    def wider(self, spans: Spans) -> int:
        """Return the rules that accept all of these values."""
        if (bits := self._wider.get(spans)) is None:
            bits = self.members
            for low, high in spans:
                bits &= self._owners((self._lows <= low) & (self._highs >= high))
            self._kept(self._wider, spans, bits)
        return bits

    def narrower(self, spans: Spans) -> int:
        """Return the rules that accept no other values."""
        if (bits := self._narrower.get(spans)) is None:
            rows = np.ones(len(self._slots), dtype=np.bool_)
            for low, high in spans:
                rows &= (self._lows < low) | (self._highs > high)
            bits = self._kept(self._narrower, spans, without(self.members, self._owners(rows)))
        return bits

    def _owners(self, rows: np.typing.NDArray[np.bool_]) -> int:
        return pack(self._slots.compress(rows), self.members.bit_length())

    def _kept(self, answers: dict[Spans, int], spans: Spans, bits: int) -> int:
        if len(answers) * self.members.bit_length() < _CACHED_BITS:
            answers[spans] = bits
        return bits
