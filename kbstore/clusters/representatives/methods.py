"""This module holds the four published kinds of representative, and one that is meant to be read.

A representative is a few conditions that stand for a cluster, the most widely shared first. It can be empty.
By default a cluster shows the `shared` conditions of its description, and a guided search follows `typical`.
The other four methods are the published ones. The setting `threshold` says what share of the members is
enough. The stored text holds at most 20 conditions and 2,000 characters.
"""

from collections.abc import Callable, Iterable
from heapq import nsmallest
from math import ceil
from typing import NamedTuple

import numpy as np

from kbstore.clusters.representatives.tally import Entry, Tally, averaged, mean
from kbstore.errors import InputError
from kbstore.methods import REPRESENTATIVES
from kbstore.rules import Condition, Rule, RuleBase, in_range
from kbstore.rules.conditions import intervals_of
from kbstore.rules.postings import Numbers, Postings

_MOST_VALUES = 8

Choice = tuple[int, str, *tuple[str, ...]]
"""A choice is minus the number of rules behind it, an attribute and its labels: choices sort into the order shown."""


class Method(NamedTuple):
    choose: Callable[[Tally, int], Iterable[Choice]]
    """This chooses conditions from a tally, given the number of its rules that reaches the threshold."""
    averages: bool = False
    """This says whether numeric tests are tallied by form, to be shown as their mean."""
    rounds: bool = False
    """This says whether a mean of whole numbers is shown as a whole number."""


def _modes(tally: Tally, least: int) -> Iterable[Choice]:
    for name, count in tally.tested.items():
        if count >= least:
            labels = tally.labels[name]
            most = max(labels.values())
            yield -count, name, min([label for label, times in labels.items() if times == most])


def _pairs(tally: Tally, least: int) -> Iterable[Choice]:
    for name, count in tally.tested.items():
        if count >= least:
            yield from (
                (-times, name, label) for label, times in tally.labels[name].items() if times >= least
            )


def _typical(tally: Tally, least: int) -> Iterable[Choice]:
    """Return what enough rules have. Failing that, the values of one attribute that they have between them."""
    usual = [(name, count) for name, count in tally.tested.items() if count >= least]
    common: list[Choice] = []
    for name, count in usual:
        labels = tally.labels[name]
        if len(labels) == 1:
            ((label, most),) = labels.items()
            common.append((-most, name, label))
        elif (most := max(labels.values())) >= least:
            tied = sorted([label for label, times in labels.items() if times == most])[:_MOST_VALUES]
            # Values that tie are alternatives, unless the same rules test for both.
            if most * len(tied) > count:
                common += [(-most, name, label) for label in tied]
            else:
                common.append((-most, name, *tied))
    if common:
        return common
    spreads = [spread for name, _ in usual if -(spread := _spread(tally, name))[0] >= least]
    return nsmallest(1, spreads, key=lambda spread: (spread[0], len(spread), spread))


def _spread(tally: Tally, name: str) -> Choice:
    top = nsmallest(_MOST_VALUES, [(-times, label) for label, times in tally.labels[name].items()])
    return sum(times for times, _ in top), name, *(label for _, label in top)


typical = Method(_typical, averages=True, rounds=True)
"""This holds each attribute's commonest test, if enough members have it.

If no test is that common, it holds up to eight values of the one attribute that covers most members, as in
`country IN (France, Spain)`. Numbers are averaged as by `threshold`, but a mean of whole numbers is rounded.
"""
threshold = Method(_modes, averages=True)
"""This holds each attribute that enough members test, with its commonest test, however few have that one.

For numbers it takes the commonest form of test, such as `x >= low AND x < high`, with the means of its ends.
A mean, such as `sex = 0.0833333`, may be true of no member.
"""
lower = Method(lambda tally, _: _pairs(tally, tally.size))
"""This holds the conditions that every member has."""
upper = Method(lambda tally, _: _pairs(tally, 1))
"""This holds the conditions that any member has. They are alternatives, and may contradict each other."""
weighted = Method(_pairs)
"""This holds each condition that enough members have."""


class Representer:
    """A representer makes tallies for one method, and reads representatives from them."""

    def __init__(self, base: RuleBase, method: str = "threshold", threshold: float = 0.5) -> None:
        if not 0 <= threshold <= 1:
            raise InputError(f"a representative's threshold is a share from 0 to 1, not {threshold}")
        self.base = base
        self._method: Method = REPRESENTATIVES[method]
        self._threshold = threshold
        self._entries: dict[str, Entry] = {}
        self._conditions: dict[str, Condition] = {}

    def follow(self, base: RuleBase) -> None:
        """Move to a later state. Tallies stay good unless they hold an attribute whose kind has changed."""
        earlier = self.base.attributes
        if any(
            name not in earlier or earlier[name].kind is not a.kind for name, a in base.attributes.items()
        ):
            self._entries.clear()
        self.base = base

    def tally(self, rules: Iterable[Rule], into: Tally | None = None) -> Tally:
        """Count rules, in a new tally or `into` one of other rules."""
        tally, known = into or Tally(), self._entries
        tested, labels = tally.tested, tally.labels
        counted: dict[str, int] = {}  # The last rule that counted for each attribute: it may test it twice.
        size = tally.size
        for size, rule in enumerate(rules, start=tally.size + 1):
            for condition in rule.conditions:
                name, label, sums = known.get(condition.signature) or self._entry(condition)
                if name not in tested:
                    tested[name], labels[name] = 1, {label: 1}
                else:
                    tested[name] += counted.get(name) != size
                    labels[name][label] = labels[name].get(label, 0) + 1
                counted[name] = size
                if sums:
                    tally.add_ends((name, label), sums)
        tally.size = size
        return tally

    def tally_among(self, postings: Postings, numbers: Numbers) -> Tally:
        """Tally many rules at once, looking at each distinct condition only once."""
        repeats = np.isin(numbers, postings.conditions.repeating)
        tests, tally = postings.conditions.among(numbers[~repeats]), Tally()
        for test, times in zip(tests.distinct, np.bincount(tests.uses).tolist(), strict=True):
            name, label, sums = self._entries.get(test.signature) or self._entry(test)
            labels = tally.labels.setdefault(name, {})
            tally.tested[name], labels[label] = (
                tally.tested.get(name, 0) + times,
                labels.get(label, 0) + times,
            )
            if sums:
                tally.add_ends((name, label), sums, times)
        tally.size = len(tests.sizes)
        tally.merge(self.tally([postings.rules[number] for number in numbers[repeats].tolist()]))
        return tally

    def conditions(self, tally: Tally, limit: int | None = None) -> tuple[Condition, ...]:
        # The allowance keeps 0.07 * 100, which is a hair over 7, from asking for 8.
        choices = self._method.choose(tally, ceil(self._threshold * tally.size - 1e-9))
        found: list[Condition] = []
        for choice in sorted(choices)[:limit]:
            name = choice[1]
            tests = [
                self._conditions.get(label)
                or mean(tally, name, label, self._method.rounds, self.base.attributes[name].kind)
                for label in choice[2:]
            ]
            found += self._any_of(name, tests) if len(tests) > 1 else tests
        return tuple(found)

    def _any_of(self, name: str, tests: list[Condition]) -> list[Condition]:
        """Return one test that accepts what any of them does, if that can be said."""
        if (kind := self.base.attributes[name].kind).is_ordered:
            accepted = [interval for test in tests for interval in intervals_of(test)]
            return [in_range(name, accepted, kind=kind)] if accepted else []
        named = [test.values for test in tests if test.is_finite and not test.missing]
        return [Condition(name, frozenset().union(*named))] if len(named) == len(tests) else []

    def _entry(self, condition: Condition) -> Entry:
        name, signature = condition.attribute, condition.signature
        averages = self._method.averages and self.base.attributes[name].kind.is_ordered
        entry = averaged(condition) if averages else None
        if entry is None:
            entry, self._conditions[signature] = Entry(name, signature), condition
        return self._entries.setdefault(signature, entry)
