"""This module keeps the places on a line at which rules begin or cease to accept its values."""

from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from kbstore.inference.bitsets import of_flags, pack

_BLOCK = 8
_LOOPED = 32
"""So many flips are quicker to go through than to pack."""
_KEPT_BITS = 2**24
"""Blocks grow where one set for each would take more than this."""


class Flips:
    """The flips stand in order, in blocks. What whole blocks come to is worked out when it is first asked for."""

    def __init__(self) -> None:
        self._places, self._slots = np.empty(0), np.empty(0, dtype=np.intp)
        self._size, self._block = 0, _BLOCK
        self._is_sorted = True
        self._accepting: dict[int, int] = {}
        self._runs: dict[tuple[int, int], int] = {}

    def extend(self, places: NDArray[np.float64], slots: NDArray[np.intp]) -> None:
        """Add some flips, whose places are in order."""
        self._is_sorted = not len(self._places)
        self._places, self._slots = np.append(self._places, places), np.append(self._slots, slots)
        self._size = max(self._size, int(slots.max()) + 1)
        self._block = max(_BLOCK, len(self._slots) * self._size // _KEPT_BITS)
        self._accepting, self._runs = {}, {}

    def over(self, low: float, high: float) -> tuple[int, int]:
        """Return the rules that accept `low`, and those that flip after it, up to `high`."""
        if not self._is_sorted:
            order = self._places.argsort(kind="stable")
            self._places, self._slots, self._is_sorted = self._places[order], self._slots[order], True
        places, block = self._places.data, self._block
        start = bisect_right(places, low)
        stop = bisect_right(places, high, start)
        mark = round(start / block) * block
        if (accepting := self._accepting.get(mark)) is None:
            accepting = self._accepting[mark] = self._odd(0, mark)
        accepting ^= self._odd(mark, start) if mark < start else self._odd(start, mark)
        first, last = -(-start // block), stop // block
        if first >= last:
            return accepting, self._any(start, stop)
        edges = self._any(start, first * block) | self._any(last * block, stop)
        return accepting, edges | self._run(first, last)

    def _odd(self, start: int, stop: int) -> int:
        if stop - start > _LOOPED:
            counts = np.zeros(self._size, dtype=np.uint8)
            np.add.at(counts, self._slots[start:stop], np.uint8(1))
            return of_flags((counts & 1).view(np.bool_))
        bits = 0
        for slot in self._slots.data[start:stop]:
            bits ^= 1 << slot
        return bits

    def _any(self, start: int, stop: int) -> int:
        if stop - start > _LOOPED:
            return pack(self._slots[start:stop], self._size)
        bits = 0
        for slot in self._slots.data[start:stop]:
            bits |= 1 << slot
        return bits

    def _run(self, first: int, last: int) -> int:
        """Return the rules that flip in some blocks. Runs that many questions share are kept."""
        if (bits := self._runs.get((first, last))) is not None:
            return bits
        shift = (first ^ (last - 1)).bit_length()
        if last - first == 1 << shift:
            bits = self._runs[first, last] = self._any(first * self._block, last * self._block)
            return bits
        middle = (last - 1) >> shift - 1 << shift - 1
        bits = self._run(first, middle) | self._run(middle, last)
        is_outer = first == 0 or last == len(self._slots) // self._block
        is_half = first % (1 << shift) == 0 or last % (1 << shift) == 0
        if is_outer or (is_half and len(self._runs) * self._size < _KEPT_BITS):
            self._runs[first, last] = bits
        return bits
