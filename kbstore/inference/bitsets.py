"""Sets of rules as Python integers: bit n stands for the rule in slot n."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

FEW = 8
"""Up to here, a loop over the bits is quicker than a detour through bytes."""
_OCTET, _FLAG = np.dtype(np.uint8), np.dtype(np.bool_)
_MANY = 200
"""From here, NumPy is quicker still."""


def mask_of(slots: Collection[int]) -> int:
    """The set of the slots that occur an odd number of times."""
    if len(slots) <= FEW:
        mask = 0
        for slot in slots:
            mask ^= 1 << slot
        return mask
    if len(slots) > _MANY:
        numbers = np.fromiter(slots, np.intp, len(slots))
        counts = np.zeros(numbers.max() + 1, np.uint8)
        np.add.at(counts, numbers, np.uint8(1))
        return of_flags((counts & 1).view(np.bool_))
    octets = bytearray(max(slots) // 8 + 1)
    for slot in slots:
        octets[slot >> 3] ^= 1 << (slot & 7)
    return int.from_bytes(octets, "little")


def pack(slots: ArrayLike, size: int) -> int:
    """The set of the slots in an array, all of which are less than `size`."""
    held = np.zeros(size, dtype=np.bool_)
    held[np.asarray(slots, dtype=np.intp)] = True
    return of_flags(held)


def of_flags(held: NDArray[np.bool_]) -> int:
    """The set of the slots whose flag is true."""
    return int.from_bytes(np.packbits(held, bitorder="little").tobytes(), "little")


def flags(mask: int, size: int) -> NDArray[np.bool_]:
    """Whether the set holds each slot, up to at least `size`."""
    octets = np.frombuffer(mask.to_bytes((size + 7) // 8, "little"), _OCTET)
    return np.unpackbits(octets, None, None, "little").view(_FLAG)


def slots_of(mask: int) -> list[int]:
    """The slots in rising order, which is the order of the rules."""
    if mask.bit_count() <= FEW:
        slots = []
        while mask:
            slot = mask.bit_length() - 1
            slots.append(slot)
            mask ^= 1 << slot
        slots.reverse()
        return slots
    found: list[int] = slot_array(mask).tolist()
    return found


def slot_array(mask: int) -> NDArray[np.intp]:
    return flags(mask, mask.bit_length()).nonzero()[0]


def highest(mask: int, limit: int | None = None) -> list[int]:
    """The slots from the highest down, and at most `limit` of them."""
    slots: list[int] = []
    while mask and len(slots) != limit:
        if len(slots) == FEW and (limit is None or limit > 2 * FEW):
            rest = slot_array(mask)[::-1]
            slots += rest[: limit and limit - FEW].tolist()
            break
        slots.append(mask.bit_length() - 1)
        mask ^= 1 << slots[-1]
    return slots


def without(mask: int, unwanted: int) -> int:
    """`mask & ~unwanted`, which is slower, as Python copies a negative integer twice."""
    return mask ^ (mask & unwanted)


def tally(sets: Iterable[int]) -> list[int]:
    """How many of the sets hold each rule, in binary: the first bitset holds every count's lowest digit."""
    digits: list[int] = []
    for count, carry in enumerate(sets, 1):
        for place, digit in enumerate(digits):
            if not carry:
                break
            # So few sets cannot carry out of the highest digit.
            digits[place], carry = digit ^ carry, count >> place > 1 and digit & carry
        if carry:
            digits.append(carry)
    return digits
