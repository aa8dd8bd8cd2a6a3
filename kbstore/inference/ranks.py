"""Under a policy that ranks, the best rules are found by a few masks, however many rules fire."""

from collections.abc import Iterable
from typing import Any

from kbstore.inference.bitsets import mask_of, without


class Ranks:
    """These are the ranks of a decision's rules. The lowest wins, and a rule that has several counts by its best."""

    def __init__(self, ranked: Iterable[tuple[int, Any]]) -> None:
        """`ranked` holds the slot and the rank of each hit."""
        hits = sorted(ranked, key=lambda hit: hit[1])
        numbers = {rank: number for number, rank in enumerate(dict.fromkeys(rank for _, rank in hits))}
        best = {slot: numbers[rank] for slot, rank in reversed(hits)}
        self._digits = [
            mask_of([slot for slot, number in best.items() if number >> place & 1])
            for place in reversed(range((len(numbers) - 1).bit_length()))
        ]
        """The ranks are numbered in binary, and each digit, from the highest, has the rules in which it is one."""

    def unbeaten(self, certain: int, possible: int) -> int:
        """Return those of the possible rules that rank no worse than the best of the certain ones."""
        better, level = 0, possible
        for digit in self._digits:
            if lower := without(certain, digit):
                certain, level = lower, without(level, digit)
            else:
                better, level = better | without(level, digit), level & digit
        return better | level
