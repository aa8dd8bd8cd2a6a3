"""For one attribute, the rules that each value rules out.

A column holds at most one test of each rule. It stores the rules that *fail*, so that an edit touches only
the columns of the attributes that the rule tests. Editing is toggling: the same step adds and removes a test.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from copy import copy
from itertools import chain
from typing import Any, Self

from kbstore.inference.bitsets import mask_of
from kbstore.rules import Condition, Kind, Value
from kbstore.rules.conditions import intervals_of

Tests = Sequence[tuple[Condition, list[int]]]
"""Conditions, each with the slots of its rules."""

# A mask for every value would take memory in proportion to the square of the rules.
SYMBOL_MASKS = 512
NUMBER_MASKS = 2048
NUMBER_MASK_BITS = 2**25
BLOCK = 32
"""Segments that share one patch, so that an edit need not rewrite the mask of each."""


def _having(tests: Tests, trait: Callable[[Condition], object]) -> int:
    return mask_of([*chain.from_iterable([slots for test, slots in tests if trait(test)])])


class Column:
    """The tests on one attribute, arranged so that a single look-up gives the rules that a value fails."""

    def __init__(self, tests: Tests) -> None:
        self.tested = _having(tests, lambda _: True)
        self.absent = self.tested ^ _having(tests, lambda test: test.missing)
        """The rules that fail while the attribute is unknown."""
        self.negated = _having(tests, lambda test: test.negated)
        """The rules that one wrong value among several fails."""
        self.negative = self.negated | self.tested ^ self.absent
        """The rules that may hold until one more value comes."""
        self.never = _having(tests, lambda test: not (test.values or test.missing) and test.is_finite)
        """The rules that fail whatever the attribute holds."""

    def __getitem__(self, value: Any) -> int:
        """The rules that fail if this is the only value."""
        raise NotImplementedError

    def failing(self, value: Value) -> int:
        """The same as `column[value]`, for any value that has been read."""
        return self[value]

    def rejected(self, offered: Collection[Value], held: Collection[Value]) -> int:
        """The rules that no offered value satisfies, or that a held value offends.

        With the attribute's values as both, these are the rules that fail.
        """
        unsatisfied, offended = self.tested, 0
        for value in offered:
            unsatisfied &= self.failing(value)
        if not self.negative:
            return unsatisfied
        for value in held:
            offended |= self.failing(value)
        return unsatisfied & (self.absent | offended) | offended & self.negated

    def toggled(self, slot: int, test: Condition) -> Self:
        column, change = copy(self), Column([(test, [slot])])
        column.tested ^= change.tested
        column.absent ^= change.absent
        column.negated ^= change.negated
        column.negative ^= change.negative
        column.never ^= change.never
        return column


class SymbolColumn(Column):
    """The commonest values have a mask each. The rest list the rules that name them."""

    def __init__(self, tests: Tests) -> None:
        super().__init__(tests)
        naming: dict[Value, list[int]] = defaultdict(list)
        for test, slots in tests:
            for value in test.values:
                naming[value] += slots
        self._unnamed = self.tested ^ self.negated
        ranked = sorted(naming, key=lambda value: -len(naming[value]))
        self.common = {value: self._unnamed ^ mask_of(naming[value]) for value in ranked[:SYMBOL_MASKS]}
        self._rare = {value: tuple(naming[value]) for value in ranked[SYMBOL_MASKS:]}

    def __getitem__(self, value: Value) -> int:
        mask = self.common.get(value)
        return self._unnamed ^ mask_of(self._rare.get(value, ())) if mask is None else mask

    def toggled(self, slot: int, test: Condition) -> Self:
        column = super().toggled(slot, test)
        bit = 1 << slot
        others = 0 if test.negated else bit
        column._unnamed ^= others
        column.common = common = {value: mask ^ others for value, mask in self.common.items()}
        column._rare = rare = dict(self._rare)
        for value in test.values:
            if value in rare or (value not in common and len(common) >= SYMBOL_MASKS):
                rare[value] = tuple({slot}.symmetric_difference(rare.get(value, ())))
                continue
            common[value] = common.get(value, column._unnamed) ^ bit
            if common[value] == column._unnamed:
                del common[value]
        return column


class NumberColumn(Column):
    """The number line in segments, each with the mask at its start and the rules that flip inside it."""

    def __init__(self, tests: Tests, kind: Kind) -> None:
        super().__init__(tests)
        self._kind, self._plain = kind, kind.ready_types
        self._ranged = _having(tests, lambda test: test.intervals)
        flipping: dict[float, list[int]] = defaultdict(list)
        for test, slots in tests:
            for cut in cuts_of(test):
                flipping[cut] += slots
        mask = self.tested ^ mask_of(flipping.pop(-math.inf, ()))
        most = min(NUMBER_MASKS, NUMBER_MASK_BITS // (self.tested.bit_length() + 1))
        room = sum(map(len, flipping.values())) // most if len(flipping) > most else 0
        self._starts: list[float] = []
        self._masks = [mask]
        self._flips: list[tuple[tuple[float, int], ...]] = [()]
        for cut in sorted(flipping):
            slots = flipping[cut]
            mask ^= mask_of(slots)
            if len(self._flips[-1]) + len(slots) <= room:
                self._flips[-1] += tuple((cut, slot) for slot in slots)
            else:
                self._starts.append(cut)
                self._masks.append(mask)
                self._flips.append(())
        self._patches = [0] * (len(self._masks) // BLOCK + 1)

    def __getitem__(self, value: Any) -> int:
        """Raises KeyError for anything but a plain finite number, so that facts can be tried unread."""
        if type(value) not in self._plain or value - value:
            raise KeyError(value)
        return self._at(value)

    def _at(self, place: float) -> int:
        segment = bisect_right(self._starts, place)
        mask = self._masks[segment]
        if patch := self._patches[segment // BLOCK]:
            mask ^= patch
        if flips := self._flips[segment]:
            mask ^= mask_of([slot for cut, slot in flips if cut <= place])
        return mask

    def failing(self, value: Value) -> int:
        # What has no place is in no range, and otherwise fares like a number below all that rules name.
        place = self._kind.place(value)
        return self._masks[0] | self._ranged if place is None else self._at(place)

    def toggled(self, slot: int, test: Condition) -> Self:
        column = super().toggled(slot, test)
        bit = 1 << slot
        column._ranged ^= bit if test.intervals else 0
        column._masks = masks = list(self._masks)
        column._flips = flips = list(self._flips)
        column._patches = patches = list(self._patches)
        # The rule flips in every segment from each edge on.
        edges = [0]
        for cut in cuts_of(test):
            segment = bisect_right(self._starts, cut)
            if cut == -math.inf or segment != bisect_left(self._starts, cut):
                edges.append(segment)
            else:
                edges.append(segment + 1)
                flips[segment] = tuple({(cut, slot)}.symmetric_difference(flips[segment]))
        for edge in edges:
            block = edge // BLOCK + 1
            masks[edge : block * BLOCK] = [mask ^ bit for mask in masks[edge : block * BLOCK]]
            patches[block:] = [patch ^ bit for patch in patches[block:]]
        return column


def cuts_of(test: Condition) -> list[float]:
    """Rising numbers at which a numeric test flips: it holds from the first until just before the second."""
    cuts = []
    for low, high, low_closed, high_closed in intervals_of(test):
        cuts.append(low if low_closed or low == -math.inf else _after(low))
        if high != math.inf:
            cuts.append(_after(high) if high_closed else high)
    return cuts


def _after(number: float) -> float:
    """The least int or float that is greater. Past 2**53, an int comes before the next float."""
    return math.nextafter(number, math.inf) if abs(number) < 2**53 else int(number) + 1
