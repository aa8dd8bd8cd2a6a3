"""A sample is what a detector looks at."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from kbstore.analysis.detectors.categories import NAMED, Categories
from kbstore.analysis.measures import Floats, Integers, distance_matrix, geometry, in_tie_order, numbered
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings
from kbstore.wording import counted, listed


class Distinct(NamedTuple):
    """These are identical rows, grouped."""

    first: Integers
    """This is each group's first row."""
    group: Integers
    """This is each row's group."""
    counts: Integers


class Sample:
    """A sample holds rules or records, in the order that breaks ties. Each view of them is made on demand."""

    noun: str = "rule"
    """This is `rule` or `record`, for messages."""
    notes: tuple[str, ...] = ()

    def __init__(self, base: RuleBase, settings: Settings) -> None:
        self._base = base
        self.settings: Settings = settings.checked()
        """These are the settings that were chosen."""
        self.given: Sequence[Hashable] = list(base.by_key)
        """These are the keys in the order of the input."""
        self.keys: Sequence[Hashable] = [rule.key for rule in self.rules]
        """These are the keys of the rows, in order."""

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def base(self) -> RuleBase:
        return self._base

    @cached_property
    def rules(self) -> Sequence[Rule]:
        """These are the rows as rules, in the same order."""
        return in_tie_order(self.base.rules, self.settings)

    @cached_property
    def categories(self) -> Categories:
        return Categories.of_rules(self.rules)

    @cached_property
    def distances(self) -> Floats:
        """This is the full matrix, by the settings' measure."""
        return distance_matrix(self.base, self.settings, self.rules)

    @cached_property
    def points(self) -> Floats:
        """These are the `distances` or, under the preset `paper`, the distances between the matrix's rows."""
        return geometry(self.distances, self.settings)

    @cached_property
    def distinct(self) -> Distinct:
        return grouped(rule.premise_signature for rule in self.rules)

    @cached_property
    def classes(self) -> int:
        """Choose how many clusters to look for, unless told: as many as there are different conclusions."""
        count = len({conclusion.signature for rule in self.rules for conclusion in rule.conclusions})
        # Where most rules conclude something of their own, each would be its own centre.
        return count if self.settings.preset == "paper" else min(count, ceil(sqrt(len(self))))

    def counted(self, count: int) -> str:
        return counted(count, self.noun)

    def contrast(self, row: int, others: Integers) -> tuple[str, list[str]]:
        """Return a clause on a row's conditions that most of the others lack, and their attributes."""
        # A few hundred tell as much as thousands would.
        others = others[:: max(len(others) // 200, 1)]
        seen = Counter(c.signature for other in others.tolist() for c in self.rules[other].conditions)
        odd = [c for c in self.rules[row].conditions if 2 * seen[c.signature] < len(others)]
        odd.sort(key=lambda condition: (seen[condition.signature], condition.signature))
        clause = f"; unlike most of them it has {listed([c.text for c in odd], NAMED)}" if odd else ""
        return clause, list(dict.fromkeys(condition.attribute for condition in odd))


def grouped_rows(codes: Integers) -> Distinct:
    whole_row = np.dtype((np.void, codes.itemsize * codes.shape[1]))
    return grouped(np.ascontiguousarray(codes).view(whole_row).ravel().tolist())


def grouped(contents: Iterable[Hashable]) -> Distinct:
    """Groups are numbered by first appearance."""
    group = numbered(contents)
    _, first, counts = np.unique(group, return_index=True, return_counts=True)
    return Distinct(first, group, counts)
