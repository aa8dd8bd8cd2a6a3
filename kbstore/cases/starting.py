"""This module writes a starting set of tests: one for each rule, and one on each side of each threshold."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property, partial
from math import inf
from typing import Any

from kbstore import limits
from kbstore.cases.case import Case, as_fact
from kbstore.cases.judging import decided
from kbstore.errors import InputError
from kbstore.inference import Engine, Result
from kbstore.inference.bitsets import mask_of
from kbstore.inference.expressions.plan import clock
from kbstore.progress import Progress, silent
from kbstore.regions.cases.regions import Space
from kbstore.regions.cases.search import BoundReachedError, Mend, Search
from kbstore.regions.computed import through_expressions
from kbstore.regions.solving.solver import Solver
from kbstore.rules import Condition, Interval, Rule, Value, quote
from kbstore.rules.conditions import equals
from kbstore.rules.values import canonical

_STEPS = 300
Facts = Mapping[str, Any]


@dataclass(frozen=True)
class StartingSet:
    """These cases expect what the rules answer today, so they show a later change and no present mistake."""

    cases: Sequence[Case]
    uncovered: tuple[Rule, ...]
    """No case was found in which these rules fire and give an answer that is free of conflict."""


def starting_set(engine: Engine, progress: Progress = silent) -> StartingSet:
    finder, now = _Finder(engine), clock(None)
    cases: dict[frozenset[tuple[str, Any]], Case] = {}
    uncovered = []

    def keep(facts: Facts | None, rule: Rule, name: str) -> bool:
        case = None if facts is None else _pinned(engine, facts, rule, name, now)
        if case:
            first = cases.setdefault(key := frozenset(case.facts.items()), case)
            cases[key] = replace(first, expected={**first.expected, **case.expected})
            limits.require(len(cases), limits.TESTS, "tests in one base")
        return case is not None

    found = []
    for done, rule in enumerate(engine.base):
        progress("Writing a case for each rule", done, len(engine.base))
        facts = finder.firing(rule)
        if not keep(facts, rule, f"rule {quote(rule.key)}"):
            uncovered.append(rule)
        if facts is not None:
            found.append((rule, facts))
    for done, (rule, facts) in enumerate(found):
        progress("Writing cases for the thresholds", done, len(found))
        for test in rule.conditions:
            for value in finder.sides(test):
                name = f"rule {quote(rule.key)} with {quote(test.attribute)} = {quote(value)}"
                keep(finder.moved(facts, rule, test, value), rule, name)
    return StartingSet(list(cases.values()), tuple(uncovered))


def _pinned(engine: Engine, facts: Facts, rule: Rule, name: str, now: datetime) -> Case | None:
    """Make a test of what the rule's own outputs are for these facts."""
    try:
        result = engine.infer(facts, now=now)
    except InputError:  # The base does not take such facts.
        return None
    answers = {each.attribute: decided(result, each.attribute) for each in rule.conclusions}
    expected = {output: values for output, values in answers.items() if values is not None}
    known = {attribute: as_fact(values) for attribute, values in result.facts.items()}
    return Case(known, expected, name[: limits.NAME_CHARACTERS], now) if expected else None


class _Finder:
    """A finder makes up facts, by the exact search where it can, and by the solver through expressions."""

    def __init__(self, engine: Engine) -> None:
        self._base, self._network = engine.base, engine.network
        self._space = Space(engine.network)
        self._computing = through_expressions(engine.base)
        self._decimals: dict[str, int] = {}
        for test in {test for rule in engine.base for test in rule.conditions if test.intervals}:
            finest = max(_decimals(end) for span in test.intervals for end in span[:2])
            self._decimals[test.attribute] = max(finest, self._decimals.get(test.attribute, 0))

    def firing(self, rule: Rule) -> Facts | None:
        """Find facts for which a rule gives the answer, or else for which it at least fires."""
        facts = self._facts(rule, rule.conditions, wins=True)
        return self._facts(rule, rule.conditions) if facts is None else facts

    def moved(self, facts: Facts, rule: Rule, test: Condition, value: Value) -> Facts | None:
        """Find facts that pass the rule's other tests, and give the attribute of this one a value."""
        name = test.attribute
        if name in self._network.askable or name in self._network.assumed:
            return {**facts, name: value}
        others = [each for each in rule.conditions if each.attribute != name]
        return self._facts(rule, [*others, equals(name, value)])

    def sides(self, test: Condition) -> Iterator[Value]:
        """Give the nearest values inside and outside each end of a test's ranges."""
        attribute = self._base.attributes[test.attribute]
        for span in test.intervals:
            for end, is_closed, inward in (span.low, span.low_closed, 1), (span.high, span.high_closed, -1):
                if abs(end) == inf:
                    continue
                if test.kind.is_discrete:
                    inside = test.kind.ends(span)[inward < 0]
                    places = inside, test.kind.step(inside, -inward * inf)
                else:
                    places = end, self._beside(test.attribute, span, end, -inward if is_closed else inward)
                values = (test.kind.value_at(int(at) if at == int(at) else at) for at in places)
                yield from (value for value in values if not attribute.is_outside_range(value))

    def _beside(self, name: str, span: Interval, end: float, direction: int) -> float:
        """Step by the last digit that the attribute's thresholds use, as from 18 to 17, or from 0.45 to 0.44."""
        step = Decimal(1).scaleb(-self._decimals[name])
        declared = self._base.attributes[name].range or span
        if min(span.high - span.low, declared.high - declared.low) <= step:
            step /= 10
        return float(Decimal(canonical(end)) + direction * step)

    def _facts(self, rule: Rule, tests: Sequence[Condition], *, wins: bool = False) -> Facts | None:
        name = rule.conclusions[0].attribute
        if any(test.attribute in self._network.observed for test in tests):
            return self._given(tests)
        goal = partial(self._unbeaten, rule, name) if wins else lambda _: None
        if name in self._computing or not set(tests) <= set(rule.conditions):
            return self._solver.passing(tests, name, lambda result: goal(result) is None).case
        space = self._space
        if region := space.narrowed(space.everything, space.claims(self._network.index.slots[rule.key])):
            with suppress(BoundReachedError):
                for facts, _ in filter(None, Search(space, name, _STEPS).trials(region, goal)):
                    return facts
        return None

    def _given(self, tests: Sequence[Condition]) -> Facts | None:
        """The items of association rules are facts, although rules conclude them too."""
        space = self._space
        claims = [claim for test in tests for claim in space.cells(test.attribute).claims(test)]
        if not (region := space.narrowed(space.everything, claims, deep=False)):
            return None
        with_values = {name: demand.needs for name, demand in region.demands.items() if demand.needs}
        return {name: [*map(space.cells(name).example, needs)] for name, needs in with_values.items()}

    def _unbeaten(self, rule: Rule, name: str, result: Result) -> Mend | None:
        """The rule has fired. Ask that whatever overrules or contradicts it does not."""
        decision, slot = result.network.decision[name], self._network.index.slots[rule.key]
        winners = mask_of({hit.slot for hit in decision.winners(decision.hits(result.outcome[2]))})
        if winners >> slot & 1 and name not in result.outcome[1]:
            return None
        return Mend(stop=winners & ~(1 << slot))

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._base, lambda: self._network)


def _decimals(number: float) -> int:
    return 0 if abs(number) == inf else max(0, -int(Decimal(canonical(number)).as_tuple().exponent))
