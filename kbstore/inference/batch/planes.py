"""Sets of cases as rows of bits, and an attribute's values over a chunk of cases."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.inference.facts import Values
from kbstore.rules import Value

Bits = NDArray[np.uint64]
"""Along the last axis, bit n stands for case n. Bits past the last case mean nothing."""
Positions = NDArray[np.intp]

CLOCK = ""
"""Among the columns of a chunk, the cases' own clocks have this name, which no attribute can have."""

_FEW = 32
"""Up to so many values, comparing every case with each is quicker than setting the bits one by one."""
_BLOCK_WORDS = 2**14
"""Work on so many words at a time stays in the processor's cache."""


def words_for(cases: int) -> int:
    return -(-cases // 64)


def blank(rows: int, words: int) -> Bits:
    return np.zeros((rows, words), np.uint64)


def pack(flags: NDArray[np.bool_]) -> Bits:
    cases = flags.shape[-1]
    octets = np.zeros((*flags.shape[:-1], words_for(cases) * 8), np.uint8)
    octets[..., : -(-cases // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return octets.view("<u8")


def unpack(bits: Bits, cases: int) -> NDArray[np.bool_]:
    return np.unpackbits(bits.astype("<u8").view(np.uint8), count=cases, bitorder="little").view(bool)


def any_of(rows: Bits) -> Bits:
    found: Bits = np.bitwise_or.reduce(rows, axis=0)
    return found


def before_each(rows: Bits) -> Bits:
    """Row n is the union of the first n rows. There is one row more."""
    running = blank(len(rows) + 1, rows.shape[1])
    np.bitwise_or.accumulate(rows, axis=0, out=running[1:])
    return running


def several_of(rows: Bits) -> Bits:
    return any_of(rows & before_each(rows)[:-1])


def blocks(count: int, rows: Bits) -> Iterator[slice]:
    """Divide a count of rows that are as wide as these."""
    step = _BLOCK_WORDS // rows.shape[1] + 1
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def unions(rows: Bits, starts: Positions, chosen: Positions | None = None) -> Bits:
    """The union of each run of the chosen rows, by default of all. No run is empty."""
    count = len(rows if chosen is None else chosen)
    if len(starts) * 16 >= count:
        rows = rows if chosen is None else rows.take(chosen, axis=0)
        return rows if len(starts) == count else np.bitwise_or.reduceat(rows, starts, axis=0)
    # On long runs, reduceat is several times slower than this loop.
    found = blank(len(starts), rows.shape[1])
    for union, run in zip(
        found, np.split(np.arange(count) if chosen is None else chosen, starts[1:]), strict=True
    ):
        for span in blocks(len(run), rows):
            union |= any_of(rows.take(run[span], axis=0))
    return found


def members(rows: Bits, cases: int) -> tuple[Positions, Positions]:
    """The row and the case of each set bit, by rising row."""
    row, word = np.nonzero(rows)
    bits = np.flatnonzero(unpack(rows[row, word], 64 * len(row)))
    case = word[bits >> 6] * 64 + (bits & 63)
    real = case < cases
    return row[bits >> 6][real], case[real]


def by_case(rows: Bits, cases: int) -> list[tuple[int, ...]]:
    """For each case, the rows that hold it, rising."""
    row, case = members(rows, cases)
    found = row[np.argsort(case, kind="stable")].tolist()
    ends = np.cumsum(np.bincount(case, minlength=cases)).tolist()
    return [tuple(found[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def scatter(rows: Positions, cases: Positions, count: int, words: int) -> Bits:
    """The opposite of `members`."""
    bits = blank(count, words)
    np.bitwise_or.at(bits.reshape(-1), rows * words + (cases >> 6), np.uint64(1) << (cases & 63).astype("u8"))
    return bits


class Planes(NamedTuple):
    """Distinct values, each with the cases that have it."""

    values: Sequence[Value] | NDArray[Any]
    bits: Bits

    @classmethod
    def coded(cls, codes: Positions, readings: Sequence[Values]) -> "Planes":
        """Build them from each case's position among the readings, or -1 for none."""
        if len(readings) <= _FEW:
            code_of = {values[0]: code for code, values in enumerate(readings) if values}
            if len(code_of) == sum(map(len, readings)):  # No reading has two values, and no two share one.
                each_code = np.fromiter(code_of.values(), np.int8)[:, None]
                return cls(list(code_of), pack(codes.astype(np.int8) == each_code))
        rows: dict[Value, int] = {}
        layers = np.full((max(map(len, readings), default=0), len(readings) + 1), -1)
        for layer, each in enumerate(layers):
            each[:-1] = [rows.setdefault(v[layer], len(rows)) if len(v) > layer else -1 for v in readings]
        found = layers[:, codes]
        layer_of, case = np.nonzero(found >= 0)
        return cls(list(rows), scatter(found[layer_of, case], case, len(rows), words_for(len(codes))))

    @classmethod
    def listed(cls, each_case: Sequence[Values]) -> "Planes":
        codes: dict[Values, int] = {}
        return cls.coded(np.array([codes.setdefault(v, len(codes)) for v in each_case]), list(codes))

    @property
    def known(self) -> Bits:
        return any_of(self.bits)

    def aligned(self, values: Sequence[Value] | NDArray[Any]) -> Bits:
        """The cases that have each of these values."""
        rows = {value: row for row, value in enumerate(self.values)}
        padded = np.concatenate([self.bits, blank(1, self.bits.shape[1])])
        return padded[[rows.get(value, -1) for value in values]]

    def joined(self, other: "Planes") -> "Planes":
        values = list(dict.fromkeys([*self.values, *other.values]))
        return Planes(values, self.aligned(values) | other.aligned(values))

    def within(self, cases: Bits) -> "Planes":
        return Planes(self.values, self.bits & cases)

    def codes(self, cases: int) -> Positions:
        """Return the position of each case's value, which means nothing unless the case has just one."""
        codes = np.zeros(cases, np.min_scalar_type(len(self.bits)))
        positions = np.arange(len(self.bits))
        for digit in reversed(range(len(positions).bit_length())):
            codes += codes + unpack(any_of(self.bits[positions >> digit & 1 > 0]), cases)
        return codes.astype(np.intp)

    def each_case(self, cases: int) -> list[Values]:
        values = self.values.tolist() if isinstance(self.values, np.ndarray) else self.values
        rows = by_case(self.bits, cases)
        spelt = {each: tuple([values[row] for row in each]) for each in set(rows)}
        return [spelt[each] for each in rows]


class Coded(NamedTuple):
    """These are an attribute's values case by case. Unlike planes, they keep apart what only an expression can
    tell apart, such as true and 1, or two decimals with the same nearest float.
    """

    codes: Positions
    """Each case has its position among the readings, or -1 for none."""
    readings: list[Values]

    @classmethod
    def none(cls, cases: int) -> "Coded":
        return cls(np.full(cases, -1), [])

    @classmethod
    def listed(cls, each_case: Sequence[Values]) -> "Coded":
        """Cases share a code if they share the very same tuple."""
        _, first, codes = np.unique(list(map(id, each_case)), return_index=True, return_inverse=True)
        return cls(codes, [each_case[case] for case in first.tolist()])

    @staticmethod
    def numbers(floats: NDArray[np.float64]) -> list[Values]:
        return [(int(number) if number.is_integer() else number,) for number in floats.tolist()]

    @property
    def planes(self) -> Planes:
        return Planes.coded(self.codes, self.readings)

    def of(self, cases: Positions) -> list[Values]:
        return [self.readings[code] if code >= 0 else () for code in self.codes[cases].tolist()]

    def put(self, cases: Positions, codes: Positions | int, readings: Sequence[Values]) -> None:
        self.codes[cases] = codes + len(self.readings)
        self.readings.extend(readings)

    def merged(self) -> "Coded":
        return Coded.listed(self.of(np.arange(len(self.codes))))
