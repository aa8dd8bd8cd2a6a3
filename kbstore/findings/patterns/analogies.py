"""Finds the rules that break the pattern of their slice of a table, and follows them through edits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kbstore.caching import cached_property
from kbstore.findings.patterns.fits import Cells, by_points, by_steps, siblings
from kbstore.findings.patterns.slices import Slice, Slices
from kbstore.rules import Difference, Rule, RuleBase

_LEAST_RULES = 6
_OUTCOMES = 12
"""A slice with more is a list of prices or texts, in which one outcome does not foretell another."""
_LEAST_BITS = 2
_MOST_BITS = 8


class Analogy(NamedTuple):
    """The rules around one point to another outcome than its own."""

    level: int
    """That outcome fits better by so many half bits."""
    expected: tuple[str, ...]
    """These are the signatures of its conclusions."""


class Analogies:
    """It works out a slice when it is first asked about one of its rules."""

    def __init__(self, base: RuleBase) -> None:
        self._base = base
        self._found: dict[Slice, dict[str, Analogy]] = {}

    @cached_property
    def _slices(self) -> Slices:
        return Slices(self._base.postings)

    def of(self, rules: Sequence[Rule]) -> dict[str, Analogy]:
        """Return what speaks against some rules, by their keys."""
        found = self._in(self._slices.around(rules)) if rules else {}
        return {rule.key: found[rule.key] for rule in rules if rule.key in found}

    def update(self, base: RuleBase, difference: Difference, matters: Callable[[Rule], bool]) -> set[str]:
        """Follow an edit. Returns the rules of which it may now say otherwise, in the tables that matter."""
        edited = (*difference.outgoing, *difference.incoming)
        if not any(map(matters, edited)) and "_slices" not in vars(self):
            self._base = base
            return set()
        slices, by_key = self._slices, base.by_key
        before, old = self._in(slices.around([*filter(matters, edited)])), slices.around(edited)
        members = [by_key[key] for bounds in old for key in slices.keys(bounds) if key in by_key]
        self._base = base
        slices.update(difference.outgoing, difference.incoming)
        # The edit may have cut a slice or joined several, and what was known of the parts is then of no use.
        reshaped = slices.around(edited) - old
        moved = {key for bounds in reshaped for key in slices.keys(bounds)}
        self._found = {
            (low, high): found
            for (low, high), found in self._found.items()
            if (low, high) not in old and not any(start <= low <= end for start, end in reshaped)
        }
        after = self.of([*filter(matters, (*members, *difference.incoming))])
        changed = {key for key in before | after if before.get(key) != after.get(key)}
        return changed | {key for key in moved if matters(by_key[key])}

    def _in(self, slices: set[Slice]) -> dict[str, Analogy]:
        for bounds in slices - self._found.keys():
            self._found[bounds] = _analogies([self._base.by_key[key] for key in self._slices.keys(bounds)])
        return {key: analogy for bounds in slices for key, analogy in self._found[bounds].items()}


def outcome(rule: Rule) -> tuple[str, ...]:
    return tuple(sorted([conclusion.signature for conclusion in rule.conclusions]))


def _analogies(rules: list[Rule]) -> dict[str, Analogy]:
    said = {rule.key: outcome(rule) for rule in rules}
    kinds = sorted(set(said.values()))
    if len(rules) < _LEAST_RULES or not 1 < len(kinds) <= _OUTCOMES:
        return {}
    rules.sort(key=lambda rule: (rule.premise_signature, said[rule.key], rule.key))
    keys, cells = [rule.key for rule in rules], _cells(rules)
    own, other = siblings(cells)
    if not len(own):
        return {}
    outcomes = np.array([kinds.index(said[key]) for key in keys])
    fits = ((by_steps(cells, outcomes, own, other) + by_points(cells, outcomes)) / 2).round(6)
    bits = fits.max(axis=1) - fits[np.arange(len(rules)), outcomes]
    return {
        keys[number]: Analogy(int(2 * min(bits[number], _MOST_BITS)), kinds[fits[number].argmax()])
        for number in np.intersect1d(np.flatnonzero(bits >= _LEAST_BITS), own).tolist()
    }


def _cells(rules: list[Rule]) -> Cells:
    """A cell is the sum of the hashes of a rule's tests of one attribute. It is only compared with others."""
    columns: dict[str, int] = {}
    tests = [test for rule in rules for test in rule.conditions]
    places = np.array([columns.setdefault(test.attribute, len(columns)) for test in tests], np.intp)
    owners = np.arange(len(rules)).repeat([len(rule.conditions) for rule in rules])
    cells = np.zeros((len(columns), len(rules)), np.int64)
    np.add.at(cells, (places, owners), np.array([hash(test.signature) for test in tests], np.int64))
    return cells
