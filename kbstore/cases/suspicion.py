"""This module ranks rules by the cases that fail with them, against those that pass."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from heapq import heapify, heappop, heappush
from math import exp, log, sqrt
from typing import NamedTuple

from kbstore.cases.blame import Charge, Symptom, Trace
from kbstore.cases.case import RECORD, TEST
from kbstore.cases.spectrum import Spectrum, Tally
from kbstore.rules import Rule, RuleBase

_FALSE_ALARM = 0.05
"""Noise alone accuses some rule of a base with at most about this chance."""
_MARGIN = 1.25
"""Sound rules differ, so a rule may fail this many times as often as the base does."""
_PRIOR_FAILED, _PRIOR_RECORDS = 3, 10
"""Until records show otherwise, they are taken to be this noisy."""
_HINT = 2.3
"""From this surprise, which is a chance of a tenth, records move a rule up the ranking without accusing it."""
_PRIOR_ODDS = 0.02
_GRAVE = 0.3
_PASSES = 3

Failed = Mapping[Charge, set[int]]


class Suspicion(NamedTuple):
    """A suspicion is what the cases of one kind hold against a rule."""

    charge: Charge
    failing: list[Trace]
    passing: int
    strength: float
    accuses: bool = True
    """This is false where other rules, noise or a missing rule may explain the failures."""
    allowed: float = 0.0
    """A sound rule might fail this share of its records."""


def suspicions(spectrum: Spectrum) -> dict[str, Suspicion]:
    """Return the gravest suspicion against each rule, the gravest first."""
    found = [*_by_tests(spectrum.tallies[TEST]), *_by_records(spectrum.tallies[RECORD], spectrum.engine.base)]
    gravest: dict[str, Suspicion] = {}
    for each in sorted(found, key=lambda each: (not each.accuses, -each.strength, each.charge)):
        gravest.setdefault(each.charge.key, each)
    return gravest


def _by_tests(tally: Tally) -> Iterator[Suspicion]:
    """Tests are exact, so each failure counts, by Ochiai's measure."""
    failed = _failed(tally)

    def ochiai(charge: Charge, count: int) -> float:
        return count / sqrt(len(tally.failing) * (count + tally.credits[charge.key])) if count else 0.0

    first = _explaining(failed, ochiai, 0.0)
    for charge, numbers in failed.items():
        passing = tally.credits[charge.key]
        share = len(numbers) / (len(numbers) + passing)
        strength = 0.8 + 0.1 * (share + ochiai(charge, len(numbers))) if charge in first else 0.3 * share
        yield Suspicion(charge, _traces(tally, numbers), passing, min(strength, 0.99), charge in first)


def _by_records(tally: Tally, base: RuleBase) -> Iterator[Suspicion]:
    """Records are noisy, so a rule must fail more of them than chance would explain."""
    if not (failed := _failed(tally)):
        return
    reached = {key for key, count in tally.credits.items() if count} | {charge.key for charge in failed}
    bar = log(len(reached) / _FALSE_ALARM)
    totals = Counter(symptom for each in tally.failing.values() for symptom in each.symptoms)
    unexplained, judged = totals, tally.judged

    def allowed(charge: Charge) -> float:
        own = 0 if charge in first else len(failed[charge])  # A rule is measured against the rest.
        rest = max(0, judged - own - tally.credits[charge.key] * (charge not in first))
        rate = _rate(max(0, unexplained[charge.symptom] - own), rest)
        # A wrong label turns the blame for a conflict or a gap on a sound rule.
        rate = max(rate, _rate(unexplained[Symptom.WRONG], judged) / 2 * (charge.symptom != Symptom.WRONG))
        stated = 0.0 if charge.obstacle else _stated_error(base.by_key[charge.key], charge.symptom)
        return min(0.99, 1 - (1 - min(1, _MARGIN * rate)) * (1 - stated))

    def surprise(charge: Charge, count: int) -> float:
        return _surprise(count, tally.credits[charge.key], rates[charge])

    # Faults swell the base's own rates, so these are measured again without the failures that were explained.
    first: dict[Charge, tuple[set[int], int]] = {}
    for _ in range(_PASSES):
        rates = {charge: allowed(charge) for charge in failed}
        before, first = first, _explaining(failed, surprise, bar)
        if first.keys() == before.keys():
            break
        explained = {(charge.symptom, n) for charge, (numbers, _) in first.items() for n in numbers}
        unexplained = totals - Counter(symptom for symptom, _ in explained)
        judged = tally.judged - len({number for _, number in explained})
    gaps = Counter(each.complaint for each in tally.failing.values())
    for charge, (numbers, tied) in _explaining(failed, surprise, _HINT).items():
        passing, weight = tally.credits[charge.key], surprise(charge, len(numbers))
        share, failing = len(numbers) / (len(numbers) + passing), _traces(tally, failed[charge])
        strength = 0.5 + (0.4 + 0.09 * share) / tied
        if charge.obstacle:
            filled = len(numbers) / max(gaps[each.complaint] for each in failing)
            strength *= _closeness(base.by_key[charge.key], charge, share, filled)
        if weight <= bar:
            strength *= share / (1 + exp(-weight) / _PRIOR_ODDS)
        if weight > bar or share >= 0.5:
            yield Suspicion(
                charge, failing, passing, strength, weight > bar and strength >= _GRAVE, rates[charge]
            )


def _closeness(rule: Rule, charge: Charge, share: float, filled: float) -> float:
    """A gap is often a missing rule, unless this one would fill much of it, and has a threshold or never works."""
    has_range = any(test.intervals for test in rule.conditions if test.attribute == charge.obstacle)
    return min(1, sqrt(2 * filled)) * (1 if share == 1 else 0.6 if has_range else 0.3 * share)


def _explaining(
    failed: Failed, weigh: Callable[[Charge, int], float], bar: float
) -> dict[Charge, tuple[set[int], int]]:
    """Take the weightiest charge, weigh the rest without its failures, and so on while any passes the bar.

    Each that is taken comes with those failures, and with how many charges explain just these equally well.
    """
    heap = [(-weigh(charge, len(numbers)), charge) for charge, numbers in failed.items()]
    heapify(heap)
    explained: dict[Symptom, set[int]] = defaultdict(set)
    taken = {}
    while heap and -(top := heap[0][0]) > bar:
        alike = defaultdict(list)
        while heap and heap[0][0] == top:
            charge = heappop(heap)[1]
            left = failed[charge] - explained[charge.symptom]
            if (weight := weigh(charge, len(left))) < -top:
                heappush(heap, (-weight, charge))
            else:
                alike[charge.symptom, frozenset(left)].append(charge)
        for (symptom, numbers), charges in alike.items():
            explained[symptom] |= numbers
            taken.update(dict.fromkeys(charges, (set(numbers), len(charges))))
    return taken


def _failed(tally: Tally) -> Failed:
    failed = defaultdict(set)
    for number, each in tally.failing.items():
        for charge in each.charges:
            failed[charge].add(number)
    return failed


def _traces(tally: Tally, numbers: set[int]) -> list[Trace]:
    return [tally.failing[number] for number in sorted(numbers)]


def _rate(failed: int, records: int) -> float:
    return (failed + _PRIOR_FAILED) / (records + _PRIOR_RECORDS)


def _stated_error(rule: Rule, symptom: Symptom) -> float:
    """A rule that was learnt from few examples promises less than its confidence says, by Laplace's estimate."""
    error = 1 - min(1, max(0, 1 if rule.confidence is None else rule.confidence))
    if symptom is Symptom.WRONG and rule.support and rule.support >= 1:
        return (rule.support * error + 1) / (rule.support + 2)
    return error


def _surprise(failing: int, passing: int, rate: float) -> float:
    """The chance of so many failures at this rate is at most e to the minus this, by Chernoff's bound."""
    share = failing and failing / (failing + passing)
    if share <= rate:
        return 0.0
    return failing * log(share / rate) + (passing and passing * log((1 - share) / (1 - rate)))
