"""Postings say which rules have each condition and conclusion, so that an index of many rules is built in bulk.

Rules share their parts, and each object counts as distinct. A rule goes by its number among the rules.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from kbstore.caching import cached_property
from kbstore.rules.conditions import Condition
from kbstore.rules.rule import Conclusion, Rule

Numbers = NDArray[np.intp]
P = TypeVar("P", Condition, Conclusion)


@dataclass(frozen=True)
class Parts(Generic[P]):
    """These are the conditions of some rules, or their conclusions."""

    distinct: list[P]
    uses: Numbers
    """These are the parts of one rule after another, each as its number among the distinct ones."""
    sizes: Numbers
    """Each rule has so many."""

    @classmethod
    def of(cls, tuples: Sequence[tuple[P, ...]]) -> "Parts[P]":
        flat: list[P] = list(chain.from_iterable(tuples))
        numbers: dict[int, int] = defaultdict(count().__next__)
        uses = np.fromiter(map(numbers.__getitem__, map(id, flat)), np.intp, len(flat))
        firsts = np.maximum.accumulate(uses).searchsorted(np.arange(len(numbers)))
        sizes = np.fromiter(map(len, tuples), np.intp, len(tuples))
        return cls([flat[first] for first in firsts.tolist()], uses, sizes)

    @cached_property
    def owners(self) -> Numbers:
        """Each use belongs to this rule."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def names(self) -> tuple[list[str], Numbers]:
        """These are the attributes, and the number among them of each use's."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        own = np.array([numbers[part.attribute] for part in self.distinct], np.intp)
        return list(numbers), own[self.uses]

    @cached_property
    def _starts(self) -> Numbers:
        starts: Numbers = self.sizes.cumsum() - self.sizes
        return starts

    @cached_property
    def by_part(self) -> tuple[Numbers, list[int]]:
        """These are the rules of one part after another, and where those of each begin and end."""
        order, bounds = sorted_by(self.uses, len(self.distinct))
        return self.owners[order], bounds

    def among(self, rules: Numbers) -> "Parts[P]":
        """Return the parts of some rules, which are numbered anew in the given order."""
        sizes = self.sizes[rules]
        kept, uses = renumbered(self.uses[ranges(self._starts[rules], sizes)], len(self.distinct))
        return Parts([self.distinct[number] for number in kept.tolist()], uses, sizes)

    def joined(self, other: "Parts[P]") -> "Parts[P]":
        """Return the parts of these rules and then of others. A part that both have is counted as two."""
        uses = np.concatenate([self.uses, other.uses + len(self.distinct)])
        return Parts(self.distinct + other.distinct, uses, np.concatenate([self.sizes, other.sizes]))

    def lists(self, labels: NDArray[Any]) -> Iterator[tuple[P, list[Any]]]:
        """Given a label for each rule, yield each part with the labels of its rules."""
        owners, bounds = self.by_part
        flat = labels[owners].tolist()
        return zip(self.distinct, (flat[start:end] for start, end in pairwise(bounds)), strict=True)

    def arrays(self, labels: Numbers) -> Iterator[tuple[P, Numbers]]:
        """Do as `lists` does, for labels that are numbers."""
        owners, bounds = self.by_part
        flat = labels[owners]
        return zip(self.distinct, (flat[start:end] for start, end in pairwise(bounds)), strict=True)

    @cached_property
    def _by_name(self) -> tuple[Numbers, list[int]]:
        return sorted_by(self.names[1], len(self.names[0]))

    def by_name(self) -> Iterator[tuple[str, Numbers]]:
        """Yield each attribute with the positions of its uses."""
        names, (order, bounds) = self.names[0], self._by_name
        return zip(names, (order[start:end] for start, end in pairwise(bounds)), strict=True)

    @cached_property
    def repeating(self) -> Numbers:
        """These rules have several parts on one attribute."""
        names, numbers = self.names
        pairs = self.owners * len(names)
        pairs += numbers
        pairs.sort()
        twice = pairs[1:][pairs[1:] == pairs[:-1]]
        return np.flatnonzero(np.bincount(twice // max(1, len(names))))


class Postings:
    def __init__(
        self, rules: Sequence[Rule], parts: tuple[Parts[Condition], Parts[Conclusion]] | None = None
    ) -> None:
        self.rules = rules
        self.conditions, self.conclusions = parts or (
            Parts.of([rule.conditions for rule in rules]),
            Parts.of([rule.conclusions for rule in rules]),
        )

    @cached_property
    def keys(self) -> list[str]:
        return [rule.key for rule in self.rules]

    @cached_property
    def key_array(self) -> NDArray[np.object_]:
        return np.fromiter(self.keys, object, len(self.rules))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """This gives each rule's number by its key."""
        return dict(zip(self.keys, count()))

    @cached_property
    def concluding(self) -> dict[str, Numbers]:
        """Each attribute has the rules that conclude it, once for each time that they do."""
        return {name: self.conclusions.owners[uses] for name, uses in self.conclusions.by_name()}

    def among(self, rules: Numbers) -> "Postings":
        """Return the postings of some of the rules, whose numbers are given once each and in order."""
        if len(rules) == len(self.rules):
            return self
        parts = self.conditions.among(rules), self.conclusions.among(rules)
        return Postings([self.rules[number] for number in rules.tolist()], parts)

    def spliced(self, rules: Sequence[Rule]) -> "Postings":
        """Return the postings of rules that are mostly these same objects, reading only the others."""
        old, new = (np.fromiter(map(id, each), np.intp, len(each)) for each in (self.rules, rules))
        order, wanted = old.argsort(), new.argsort()
        sources = np.empty_like(wanted)
        sources[wanted] = order[old[order].searchsorted(new[wanted]).clip(max=len(old) - 1)]
        strangers = np.flatnonzero(old[sources] != new)
        sources[strangers] = len(old) + np.arange(len(strangers))
        more = Postings([rules[number] for number in strangers.tolist()])
        conditions, conclusions = (
            self.conditions.joined(more.conditions),
            self.conclusions.joined(more.conclusions),
        )
        return Postings(rules, (conditions.among(sources), conclusions.among(sources)))


def sorted_by(numbers: Numbers, limit: int) -> tuple[Numbers, list[int]]:
    """Return the positions of numbers below a limit in a stable order, and where those of each begin and end."""
    order = numbers.astype(np.min_scalar_type(limit)).argsort(kind="stable")  # Short numbers sort by radix.
    return order, [0, *np.bincount(numbers, minlength=limit).cumsum().tolist()]


def ranges(starts: Numbers, sizes: Numbers) -> Numbers:
    """Return so many numbers from each start, joined."""
    joined: Numbers = (starts - sizes.cumsum() + sizes).repeat(sizes)
    joined += np.arange(len(joined))
    return joined


def renumbered(numbers: Numbers, limit: int) -> tuple[Numbers, Numbers]:
    """Return the distinct numbers, and the place of each number among them."""
    if limit > len(numbers):
        return np.unique(numbers, return_inverse=True)
    is_used = np.bincount(numbers, minlength=limit) > 0
    return np.flatnonzero(is_used), (is_used.cumsum() - 1)[numbers]
