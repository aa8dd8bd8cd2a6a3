"""Some rules and their neighbours as arrays, so that thousands of rules are compared at once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from math import isfinite, log2
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from kbstore.findings.context.comparison import Comparison
from kbstore.regions.overlaps.cases import takes_many
from kbstore.regions.overlaps.spans import common
from kbstore.rules import Conclusion, Condition, Rule
from kbstore.rules.postings import Numbers, Parts
from kbstore.similarity.neighbour import Neighbour

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
P = TypeVar("P", Condition, Conclusion)

NEAREST = 10
"""A rule is compared with so many neighbours."""
_COMMON = 64
"""An attribute that more rules test is no commoner for that, which bounds how far an edit is felt."""


class Topics(Generic[P]):
    """The conditions or the conclusions of some rules, to be looked up by what they speak of."""

    def __init__(self, parts: Parts[P], topic: Callable[[P], str]) -> None:
        signatures = [part.signature for part in parts.distinct]
        by_signature = dict(zip(signatures, parts.distinct, strict=True))
        numbers = {signature: number for number, signature in enumerate(sorted(by_signature))}
        self.distinct: list[P] = [by_signature[signature] for signature in numbers]
        self._topics = numbered(map(topic, self.distinct))
        self.sizes, self.owners = parts.sizes, parts.owners
        self.starts = np.append(0, self.sizes.cumsum())
        """A rule's uses of parts begin here."""
        uses = np.array([numbers[signature] for signature in signatures], np.intp)[parts.uses]
        self.firsts: Numbers = uses[self.starts[:-1][self.sizes > 0]]
        codes = self._codes(self.owners, uses)
        order = np.lexsort((uses, codes))
        self.uses: Numbers = uses[order]
        """Each is a place in `distinct`."""
        self._sorted = codes[order]
        self._halvings = int(self.sizes.max(initial=1) - 1).bit_length()

    def of(self, owners: Numbers, like: Numbers) -> Numbers:
        """Find the part that each rule has on the topic of another part, or -1."""
        codes = self._codes(owners, like)
        # Halving only the rule's own few parts is several times quicker than a search of them all.
        found = np.broadcast_to(self.starts[owners], codes.shape)
        for power in reversed(range(self._halvings)):
            found = found + ((self._sorted.take(found + (2**power - 1), mode="clip") < codes) << power)
        found = np.minimum(found, len(self._sorted) - 1)
        return np.where(self._sorted[found] == codes, self.uses[found], -1)

    def totals(self, amounts: Floats) -> Floats:
        """Add up for each rule what its parts amount to."""
        return np.bincount(self.owners, amounts[self.uses], len(self.sizes)).astype(np.float64)

    def _codes(self, owners: Numbers, uses: Numbers) -> Numbers:
        return owners * len(self.distinct) + self._topics[uses]


class Layout:
    """The given rules are numbered first, and their other neighbours after them."""

    def __init__(
        self, comparison: Comparison, keys: Sequence[str], neighbours: Sequence[Sequence[Neighbour]]
    ) -> None:
        self.comparison, base = comparison, comparison.base
        # A short list is filled up with the rule itself, as if it had nothing in common with itself.
        lists = [
            each if len(each) == NEAREST else [*each, *[Neighbour(key, 1.0)] * NEAREST][:NEAREST]
            for key, each in zip(keys, neighbours, strict=True)
        ]
        listed: list[Any] = list(chain.from_iterable(chain.from_iterable(lists)))
        everyone = dict.fromkeys(chain(keys, listed[::2] if len(keys) < len(base) else ()))
        numbers = dict(zip(everyone, range(len(everyone)), strict=True))
        self.rules: list[Rule] = list(map(base.by_key.__getitem__, everyone))
        self.nearest = np.fromiter(map(numbers.__getitem__, listed[::2]), np.intp).reshape(-1, NEAREST).T
        """A column for each given rule, with its neighbours from the nearest down."""
        self.distances: Floats = np.array(listed[1::2], np.float64).reshape(-1, NEAREST).T
        self.supports = np.array([rule.support or 1 for rule in self.rules], np.float64).clip(1e-9, 1e9)

        def topic(test: Condition) -> str:
            """Tests of an attribute with several values at once do not exclude each other."""
            return test.signature if takes_many(base.attributes[test.attribute]) else test.attribute

        self.tests = Topics(Parts.of([rule.conditions for rule in self.rules]), topic)
        self.bits = np.log2(np.array([_passing(test) for test in self.tests.distinct], np.float64))
        """For each distinct test, the logarithm of the chance that it holds."""
        self.breadths = self.tests.totals(self.bits)
        """The same for each rule's whole premise."""
        tested = base.usage.tested
        self.commonness = np.array([commonness(tested[test.attribute]) for test in self.tests.distinct])
        self._spans = [comparison.index.test(test)[2] for test in self.tests.distinct]
        ends = [(spans[0][0], spans[-1][1]) if spans else (np.nan, np.nan) for spans in self._spans]
        self._lows, self._highs = np.array(ends, np.float64).reshape(-1, 2).T
        self._has_holes = np.array([len(spans) > 1 for spans in self._spans], np.bool_)

        said = Parts.of([rule.conclusions for rule in self.rules])
        self.conclusions = conclusions = Topics(said, lambda conclusion: conclusion.attribute)
        outputs = [base.attributes[conclusion.attribute] for conclusion in conclusions.distinct]
        self.wants_one = np.array([comparison.wants_one(output.name) for output in outputs], np.bool_)
        """For each distinct conclusion, whether it rules out others."""
        self.collects = conclusions.totals(np.array([not a.policy.collects for a in outputs], float)) == 0
        self.tables = numbered((a.group, "" if a.group else a.name) for a in outputs)[conclusions.firsts]
        self.is_in_table = np.array([bool(a.exact or a.group) for a in outputs])[conclusions.firsts]

    def compare(self, own: Numbers, theirs: Numbers) -> tuple[Flags, Flags, Flags]:
        """For pairs of tests on one topic: whether they meet, the first holds the second, and the second the first."""
        low, high, their_low, their_high = (
            ends[t] for t in (own, theirs) for ends in (self._lows, self._highs)
        )
        meets = (low <= their_high) & (their_low <= high)
        found = np.stack(
            [meets, (low <= their_low) & (their_high <= high), (their_low <= low) & (high <= their_high)]
        )
        unsure = meets & (own != theirs) & (self._has_holes[own] | self._has_holes[theirs])
        if unsure.any():
            count = len(self._spans)
            pairs, which = np.unique(own[unsure] * count + theirs[unsure], return_inverse=True)
            exact = [self._compared(*divmod(pair, count)) for pair in pairs.tolist()]
            found[:, unsure] = np.array(exact)[which].T
        return found[0], found[1], found[2]

    def _compared(self, own: int, theirs: int) -> tuple[bool, bool, bool]:
        shared = common(self._spans[own], self._spans[theirs])
        return bool(shared), shared == self._spans[theirs], shared == self._spans[own]


def commonness(uses: int) -> int:
    """Say in half bits how often an attribute is tested."""
    return int(2 * log2(min(uses, _COMMON) + 0.5))


def _passing(test: Condition) -> float:
    """With no cases to count, the form of a test must say how often it holds."""
    if test.is_finite:
        return min(0.7, 0.3 * max(1, len(test.values)))
    if not test.intervals:
        return 0.7
    return 0.3 if isfinite(test.intervals[0].low) and isfinite(test.intervals[-1].high) else 0.5


def numbered(items: Iterable[Hashable]) -> Numbers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], np.intp)
