"""A region that runs through expressions may be empty, so the solver looks for real facts that lie in it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from kbstore.inference import Engine
from kbstore.inference.bitsets import slots_of
from kbstore.inference.result import Result
from kbstore.regions.comparison.boxes import Box, Shift, by_variable, plainest
from kbstore.regions.comparison.pair import Pair
from kbstore.regions.solving.goals import ALWAYS, Goals
from kbstore.regions.solving.solver import Answer, Solver
from kbstore.rules import Attribute, Conclusion, Condition, Kind, Rule, RuleBase
from kbstore.rules.boxes import plain

_PROBE = " probe"
"""No attribute has this name, as it begins with a space."""


class Witnesses:
    """The solver works on the new base, with the expressions and inputs that only the old one has."""

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        old, new = (network.base for network in pair.networks)
        tests = [Condition(name, negated=True) for name in old.computed]
        values = [Conclusion(_PROBE, formula) for formula in old.reads]
        probe = Rule(_PROBE, tuple(tests), (Conclusion(_PROBE, 0), *values))
        attributes = {name: replace(a, default=None, group="") for name, a in old.attributes.items()}
        attributes |= {**new.attributes, _PROBE: Attribute(_PROBE, Kind.ANY)}
        # Without the gates, a region that the solver finds empty is empty for both bases.
        free = [replace(a, required=False) for a in attributes.values()]
        self._base = base = RuleBase.of_canonical([*new.rules, probe], free)
        network = Engine(base).network
        self.solver = Solver(base, lambda: network)

    def find(self, goal: str, box: Box, shift: Shift, shows: Callable[[dict[str, Any]], bool]) -> Answer:
        """Look for facts in a box that show a change. `is_impossible` says that no case lies in it."""
        inputs = self._pair.inputs
        fixed = {name: value for name, value in plainest(box).items() if name in inputs}
        free = (self._pair.reads(goal) & inputs) - {axis.variable.name for axis in box}
        within = self.solver.meeting(_tests(box))
        before, after = (verdict.values for verdict in shift)
        apart = ALWAYS
        if len(before) == len(after) == 1 and before != after:
            apart = self.solver.unequal(before[0], after[0])
        for usual in self._samples(sorted(free)):
            for goals in dict.fromkeys([within + apart, within]):
                answer = self._showing(goals, shows, usual | fixed)
                if answer.case is not None or (answer.is_impossible and goals == within):
                    return answer
        return Answer()

    def firing_of(self, rule: Rule, shows: Callable[[dict[str, Any]], bool]) -> Answer:
        """Look for facts that fire a rule of either base, and show a change."""
        return self._showing(self.solver.meeting(rule.conditions), shows, {})

    def _showing(
        self, goals: Goals, shows: Callable[[dict[str, Any]], bool], usual: dict[str, Any]
    ) -> Answer:
        inputs = self._pair.inputs
        found: list[dict[str, Any]] = []

        def is_wanted(result: Result) -> bool:
            facts = {
                n: list(each) if each[1:] else plain(each[0])
                for n, each in result.facts.items()
                if n in inputs
            }
            found.extend([facts] * shows(facts))
            return bool(found)

        answer = self.solver.answer(goals, _PROBE, is_wanted, usual)
        return Answer(found[0]) if found else answer

    def _samples(self, names: list[str]) -> Iterator[dict[str, Any]]:
        """Yield values for the inputs that only expressions read. They differ, so that a swap of two shows."""
        kinds = {name: self._base.attributes[name].kind for name in names}
        days = {name: date(2020, 1, 15) + timedelta(400 * n) for n, name in enumerate(names)}
        for scale in (100, 1, -1) if names else (1,):
            yield {
                name: days[name]
                if kind is Kind.DATE
                else kind.other(())
                if kind.is_text or kind.all_values
                else scale * (n + 2)
                for n, (name, kind) in enumerate(kinds.items())
            }
        if Kind.ANY in kinds.values():
            yield {name: name for name, kind in kinds.items() if kind is Kind.ANY}
            yield {name: days[name] for name, kind in kinds.items() if kind is Kind.ANY}


def _tests(box: Box) -> Iterator[Condition]:
    """Yield tests that every case of a box passes."""
    for variable, (allowed, held) in by_variable(box).items():
        if not variable.many:
            yield variable.condition(allowed)
            continue
        yield from (
            variable.condition(1 << cell) for cell in slots_of(held) if not variable.cells[cell].is_rest
        )
