"""A side is what one of the two bases makes of one attribute, over a set of cases."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from kbstore.inference.bitsets import without
from kbstore.inference.bounds import contenders
from kbstore.inference.facts import Facts
from kbstore.inference.policies import Decision
from kbstore.inference.strata import Scope
from kbstore.regions.comparison.pair import Pair
from kbstore.rules import Policy


class Side:
    """A side holds the part of one base that bears on the goal."""

    def __init__(self, pair: Pair, number: int, goal: str, stopped: Collection[str], *, strict: bool) -> None:
        self.number, self.goal, self.strict, self.unlike = number, goal, strict, pair.unlike
        self.is_ordered, self.parted = pair.is_ordered, pair.parted[number]
        self.network = network = pair.plain[number]
        self.index = index = network.index
        self.decision = None if goal in network.assumed or goal in stopped else network.decision.get(goal)
        self.is_symbolic = goal in pair.calculated
        wanted, strata, self.rules = {goal} if self.decision else set(), [], 0
        for stratum in reversed(network.scope(goal).strata if self.decision else ()):
            is_input = stratum.names[0] in network.assumed or stratum.names[0] in pair.calculated
            is_wanted = not wanted.isdisjoint(stratum.names) and stratum.names[0] not in stopped
            if is_wanted and (goal in stratum.names or not is_input):
                strata.append(stratum)
                self.rules |= stratum.rules
                wanted.update(
                    name for name in network.tested_by(stratum) if index.testing(name) & stratum.rules
                )
        self.strata = tuple(reversed(strata))
        self.derived = {name for stratum in strata for name in stratum.names}
        self.upstream = Scope(self.strata[:-1] if self.is_symbolic else self.strata, self.rules, ())
        """Bounds can follow these strata, in which no expression gives a value."""
        self.kept = (self.derived | {goal}) & pair.inputs & network.base.attributes.keys()
        """A fact on one of these counts for more than the tests that it passes."""
        self.testing = {n: index.testing(n) & self.rules for n in sorted(wanted - self.derived | self.kept)}
        self.start = State(without(self.rules, network.impossible), self.testing, {})
        for name in self.testing.keys() & stopped:
            rest = {other: rules for other, rules in self.start.open.items() if other != name}
            self.start = State(network.allowing(self.start.alive, name, ()), rest, {})
        self.feeding = network.concluding(
            n for each in strata for n in each.names if each.looped or goal not in each.names
        )
        """Other rules may test what these conclude."""
        self.chained = 0
        """These rules test what other rules conclude."""
        for name in self.derived:
            self.chained |= index.testing(name)
        self.unmatched = {
            d: pair.unmatched(next(iter(d.attributes)))[number] for s in strata for d in s.decisions
        }
        self.differing = 0
        for rules in self.unmatched.values():
            self.differing |= rules

    def contenders(self, decision: Decision, certain: int, possible: int) -> int:
        """Return those of the possible rules that the certain ones leave a say."""
        certain, possible, policy = certain & decision.rules, possible & decision.rules, decision.policy
        by_value = policy not in (Policy.FIRST, Policy.PRIORITY)
        if not certain or (by_value and self.is_symbolic and self.goal in decision.attributes):
            return possible
        if decision.is_ranked:
            return decision.unbeaten(certain, possible)
        return contenders(decision, certain, possible)


class State(NamedTuple):
    """A state is what some choices of inputs leave of one side."""

    alive: int
    """These rules have failed no test on an input."""
    open: Mapping[str, int]
    """Each input that is still to be chosen has the rules that wait for it."""
    facts: Facts
