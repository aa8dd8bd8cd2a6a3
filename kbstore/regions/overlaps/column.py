"""A column compares what the rules accept of one attribute with a condition all at once.

The engine's column answers for one value. This one keeps the ends of the spans, to compare whole sets of values.
"""

from collections.abc import Iterable
from itertools import pairwise
from math import inf, nextafter
from operator import itemgetter

import numpy as np

from kbstore.inference.bitsets import pack, without
from kbstore.regions.overlaps.flips import Flips
from kbstore.regions.overlaps.spans import Spans, outside
from kbstore.rules.postings import Numbers

_CACHED_BITS = 2**23


class Column:
    """A column holds at most one set of spans for each slot. Answers are bitsets, and may hold vacated slots."""

    def __init__(self) -> None:
        self.members = 0
        self._flips = Flips()
        self._meeting: dict[Spans, int] = {}
        self._wider: dict[Spans, int] = {}
        self._narrower: dict[Spans, int] = {}

    def extend(self, groups: Iterable[tuple[Spans, Numbers | list[int]]]) -> None:
        # A rule flips where a span starts, and just after it ends. Nothing comes after "missing".
        rows = [
            (place, slots)
            for spans, slots in groups
            for low, high in spans
            for place in ((low,) if high == inf else (low, nextafter(high, inf)))
        ]
        if not rows:
            return
        rows.sort(key=itemgetter(0))  # The flips then need no sorting, unless there are earlier ones.
        added = np.concatenate([slots for _, slots in rows])
        self._flips.extend(np.repeat([place for place, _ in rows], [len(slots) for _, slots in rows]), added)
        self.members |= pack(added, int(added.max()) + 1)
        for answers in (self._meeting, self._wider, self._narrower):
            answers.clear()

    def meeting(self, spans: Spans) -> int:
        """Return the rules that accept some of these values."""
        if (bits := self._meeting.get(spans)) is None:
            bits = self._kept(self._meeting, spans, self._touching(spans))
        return bits

    def wider(self, spans: Spans) -> int:
        """Return the rules that accept all of these values."""
        if (bits := self._wider.get(spans)) is None:
            bits = self.members
            for low, high in spans:
                bits &= without(*self._flips.over(low, high))
            self._kept(self._wider, spans, bits)
        return bits

    def narrower(self, spans: Spans) -> int:
        """Return the rules that accept no other values."""
        if (bits := self._narrower.get(spans)) is None:
            beyond = self._touching(outside(spans))
            # As in `wider`, a span lies within one other or within none, even where two of them touch.
            for (_, end), (start, _) in pairwise(spans):
                if nextafter(end, inf) == start:
                    beyond |= without(*self._flips.over(end, start))
            bits = self._kept(self._narrower, spans, without(self.members, beyond))
        return bits

    def _touching(self, spans: Spans) -> int:
        bits = 0
        for low, high in spans:
            accepting, flipping = self._flips.over(low, high)
            bits |= accepting | flipping
        return bits

    def _kept(self, answers: dict[Spans, int], spans: Spans, bits: int) -> int:
        if len(answers) * self.members.bit_length() < _CACHED_BITS:
            answers[spans] = bits
        return bits
