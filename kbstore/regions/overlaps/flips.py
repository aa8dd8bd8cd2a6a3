"""This module keeps the places on a line at which rules begin or cease to accept its values."""

import numpy as np
from numpy.typing import NDArray

from kbstore.inference.bitsets import mask_of, of_flags, pack

_BLOCK = 16
_KEPT_BITS = 2**24
"""Blocks grow where one set for each would take more than this."""


class Flips:
    """The flips stand in order, in blocks. What whole blocks come to is worked out when it is first asked for."""

    def __init__(self) -> None:
        self._places, self._slots = np.empty(0), np.empty(0, dtype=np.intp)
        self._size, self._block = 0, _BLOCK
        self._accepting: dict[int, int] = {}
        self._runs: dict[tuple[int, int], int] = {}
        self._is_sorted = True

    def extend(self, places: NDArray[np.float64], slots: NDArray[np.intp]) -> None:
        self._places, self._slots = np.append(self._places, places), np.append(self._slots, slots)
        self._size = max(self._size, int(slots.max()) + 1)
        self._block = max(_BLOCK, len(self._slots) * self._size // _KEPT_BITS)
        self._accepting, self._runs, self._is_sorted = {}, {}, False

    def over(self, low: float, high: float) -> tuple[int, int]:
        """Return the rules that accept `low`, and those that flip after it, up to `high`."""
        if not self._is_sorted:
            order = self._places.argsort(kind="stable")
            self._places, self._slots, self._is_sorted = self._places[order], self._slots[order], True
        start, stop = self._places.searchsorted((low, high), "right").tolist()
        mark = round(start / self._block) * self._block
        if mark not in self._accepting:
            self._accepting[mark] = self._odd(0, mark)
        accepting = self._accepting[mark] ^ self._odd(min(mark, start), max(mark, start))
        return accepting, self._any(start, stop) if start < stop else 0

    def _odd(self, start: int, stop: int) -> int:
        slots = self._slots[start:stop]
        if len(slots) <= 4 * _BLOCK:
            return mask_of(slots.tolist())
        counts = np.zeros(self._size, dtype=np.uint8)
        np.add.at(counts, slots, np.uint8(1))
        return of_flags((counts & 1).view(np.bool_))

    def _any(self, start: int, stop: int) -> int:
        block, slots = self._block, self._slots
        first, last = -(-start // block), stop // block
        if first >= last:
            return self._set(slots[start:stop])
        bits = self._set(np.concatenate((slots[start : first * block], slots[last * block : stop])))
        while first < last:
            # Runs of blocks start at round numbers, so that many questions share them.
            length = 1 << (last - first).bit_length() - 1
            length = min(length, first & -first or length)
            if (run := (first, length)) not in self._runs:
                self._runs[run] = self._set(slots[first * block : (first + length) * block])
            bits |= self._runs[run]
            first += length
        return bits

    def _set(self, slots: NDArray[np.intp]) -> int:
        return pack(slots, self._size) if len(slots) > _BLOCK else mask_of(set(slots.tolist()))
