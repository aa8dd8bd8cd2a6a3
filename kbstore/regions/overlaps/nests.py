"""A rule's nest is the few rules that lie inside or around it, so that its bitsets need not span the whole base."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from kbstore.inference.bitsets import flags, slots_of
from kbstore.regions.overlaps.containment import Lists, containment
from kbstore.regions.overlaps.index import RuleIndex
from kbstore.rules import Rule, Value
from kbstore.rules.postings import Numbers, ranges

_RULES_PER_STEP = 200
"""One step of a join costs about as much as so many rules add to the bitsets of one."""
_STEPS = 50
"""A join takes at most so many steps for each rule, which bounds its memory."""
_RUN = 500


class Nest:
    """A nest answers as the index does, with bitsets of its own. The rule itself is not in it."""

    __slots__ = ("_index", "_members", "_rule", "_sets", "compound", "narrower", "possible", "wider")

    def __init__(self, index: RuleIndex, rule: Rule, members: list[Rule], sets: tuple[int, ...]) -> None:
        self._index, self._rule, self._members, self._sets = index, rule, members, sets
        self.wider, self.narrower, self.compound = sets[:3]
        self.possible = self.wider | self.narrower

    def sides(self) -> Iterator[tuple[str, int, int]]:
        """For each of the rule's conclusions, yield the attribute, the rules that conclude it and those that agree."""
        for place, conclusion in enumerate(self._rule.conclusions):
            yield conclusion.attribute, self._sets[3 + 2 * place], self._sets[4 + 2 * place]

    def concluding(self, name: str) -> int:
        return next(peers for each, peers, _ in self.sides() if each == name)

    def bit(self, rule: Rule) -> int:
        return next(1 << place for place, member in enumerate(self._members) if member is rule)

    def rules(self, bits: int, limit: int | None = None) -> list[Rule]:
        return sorted([self._members[place] for place in slots_of(bits)], key=self._index.order)[:limit]

    def shortest(self, bits: int) -> tuple[Rule, int]:
        place = bits.bit_length() - 1
        return self._members[place], 1 << place


def nests(index: RuleIndex, wanted: int) -> Iterator[Nest | None]:
    """Yield the nest of each rule of the base in turn, or None where it is not wanted or the index is quicker."""
    postings, size = index.base.postings, len(index.base)
    most = size // _RULES_PER_STEP
    joined = containment(index, size * min(most, _STEPS)) if wanted and index.is_new else None
    if joined is None:
        yield from [None] * size
        return
    premises, inner, outer = joined
    slots, distinct = index.first_slots, int(premises.max()) + 1
    # The shortest rule of a nest gets its highest bit.
    ranked = np.lexsort((slots, -index.first_sizes))
    rules, is_possible = np.fromiter(postings.rules, object, size)[ranked], flags(index.possible, size)[slots]
    live = np.flatnonzero(is_possible[ranked])
    holders = Lists(premises[ranked[live]], live, distinct, size)
    # An even member stands for a wider premise, and an odd one for a narrower.
    near = Lists(np.append(inner, outer), np.append(2 * outer, 2 * inner + 1), distinct, 2 * distinct)
    del joined, inner, outer
    said, widths = _Conclusions(index), postings.conclusions.sizes
    costs = np.bincount(near.owners, holders.sizes[near.members >> 1], distinct)[premises] * widths
    is_chosen = flags(wanted, size)[slots] & is_possible & (costs <= most)
    for start in range(0, size, _RUN):
        chosen = start + np.flatnonzero(is_chosen[start : start + _RUN])
        rows, others = near.of(premises[chosen])
        places, ranks = holders.of(others >> 1)
        rows, codes = rows[places], 2 * ranks + (others & 1)[places]
        is_other = ranked[ranks] != chosen[rows]
        found = Lists(rows[is_other], codes[is_other], len(chosen), 2 * size)
        # A rule with an equal premise is there twice, as wider and then as narrower.
        is_first = np.diff(found.owners * size + (found.members >> 1), prepend=-1) > 0
        rows, codes = found.owners[is_first], found.members[is_first]
        numbers, is_narrower = ranked[codes >> 1], found.members[np.roll(is_first, -1)] & 1 > 0
        marks = [codes & 1 == 0, is_narrower, widths[numbers] > 1, *said.shared(chosen, rows, numbers)]
        sizes = np.bincount(rows, minlength=len(chosen))
        members, bounds = rules[codes >> 1].tolist(), pairwise([0, *sizes.cumsum().tolist()])
        run: list[Nest | None] = [None] * min(_RUN, size - start)
        for number, (low, high), sets in zip(chosen.tolist(), bounds, _packed(marks, sizes), strict=True):
            run[number - start] = Nest(index, postings.rules[number], members[low:high], sets)
        yield from run


class _Conclusions:
    """These are the conclusions of every rule, as numbers."""

    def __init__(self, index: RuleIndex) -> None:
        self._parts = parts = index.base.postings.conclusions
        numbers: dict[tuple[str, Value], int] = defaultdict(count().__next__)
        offers = np.array([numbers[each.attribute, each.value] for each in parts.distinct], np.intp)
        self._codes, self._starts = (parts.names[1], offers[parts.uses]), parts.sizes.cumsum() - parts.sizes

    def shared(self, chosen: Numbers, rows: Numbers, others: Numbers) -> Iterator[NDArray[np.bool_]]:
        """For the first conclusion of the chosen, then the second: which others have its attribute, and its value."""
        own, theirs = self._uses(chosen), self._uses(others)
        for uses in own:
            for codes in self._codes:
                yield (codes[theirs] == codes[uses][rows]).any(axis=0)

    def _uses(self, rules: Numbers) -> Numbers:
        """Each rule has a column, in which its last conclusion is repeated to fill it."""
        sizes = self._parts.sizes[rules]
        uses: Numbers = self._starts[rules] + np.arange(sizes.max(initial=1))[:, None].clip(max=sizes - 1)
        return uses


def _packed(marks: list[NDArray[np.bool_]], sizes: Numbers) -> Iterator[tuple[int, ...]]:
    """Cut each array of flags into pieces of these sizes, and yield each piece of them all as bitsets."""
    octets = (sizes + 7) // 8
    stops = octets.cumsum()
    spaced = np.zeros((len(marks), 8 * octets.sum()), np.bool_)
    spaced[:, ranges(8 * (stops - octets), sizes)] = marks
    pieces = [slice(*ends) for ends in pairwise([0, *stops.tolist()])]
    packed = map(bytes, np.packbits(spaced, axis=1, bitorder="little"))
    return zip(*([int.from_bytes(row[piece], "little") for piece in pieces] for row in packed), strict=True)
