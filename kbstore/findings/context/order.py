"""The order of a base's rules is worked out only if a policy such as `first` needs it."""

from functools import cached_property
from itertools import accumulate, islice
from operator import or_

from kbstore.regions.overlaps.index import RuleIndex
from kbstore.rules import Rule

BLOCK = 64
"""The order of the rules is kept as one bitset for so many of them."""


class Order:
    """An order holds until the next edit."""

    def __init__(self, index: RuleIndex) -> None:
        self._index = index

    def position(self, rule: Rule) -> int:
        return self._positions[rule.key]

    def up_to(self, rule: Rule) -> int:
        """Return the rules before this one, with the rest of its block of the base."""
        return self._blocks[self.position(rule) // BLOCK]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self._index.base.by_key)}

    @cached_property
    def _blocks(self) -> list[int]:
        index = self._index
        bits = accumulate(map(index.bit, index.base), or_)
        return [*islice(bits, BLOCK - 1, None, BLOCK), index.everything]
