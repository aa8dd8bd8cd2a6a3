"""Sets of rules as Python integers, with one bit for each rule's slot."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FEW = 8


def pack(slots: ArrayLike, size: int) -> int:
    held = np.zeros(size, dtype=np.bool_)
    held[np.asarray(slots, dtype=np.intp)] = True
    return int.from_bytes(np.packbits(held, bitorder="little").tobytes(), "little")


def flags(bits: int, size: int) -> NDArray[np.bool_]:
    """One for each slot, up to at least `size`."""
    raw = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(raw, bitorder="little").view(np.bool_)


def unpack(bits: int, limit: int | None = None) -> list[int]:
    """The slots, from the highest down."""
    slots: list[int] = []
    while bits and len(slots) != limit:
        if len(slots) == _FEW:
            rest = np.flatnonzero(flags(bits, bits.bit_length()))[::-1]
            slots += rest[: limit and limit - _FEW].tolist()
            break
        slots.append(bits.bit_length() - 1)
        if len(slots) != limit:
            bits ^= 1 << slots[-1]
    return slots


def without(bits: int, others: int) -> int:
    """Quicker than `bits & ~others`, which makes a negative number."""
    return bits ^ (bits & others)


def tally(sets: Iterable[int]) -> list[int]:
    """How many of the sets hold each rule, in binary: the first bitset holds every count's lowest digit."""
    digits: list[int] = []
    for carry in sets:
        for place, digit in enumerate(digits):
            if not carry:
                break
            digits[place], carry = digit ^ carry, digit & carry
        if carry:
            digits.append(carry)
    return digits
