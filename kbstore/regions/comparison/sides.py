"""A side is what one of the two bases makes of one attribute, over a set of cases."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from kbstore.inference.bitsets import without
from kbstore.inference.bounds import Bounds, contenders
from kbstore.inference.chaining import chain, uncontested
from kbstore.inference.facts import Facts, as_count
from kbstore.inference.network import Scope
from kbstore.inference.policies import Decision
from kbstore.inference.run import Status
from kbstore.regions.comparison.pair import Pair, offer
from kbstore.regions.comparison.verdicts import Verdict
from kbstore.rules import Policy

_COUNTING = (Policy.UNIQUE, Policy.VOTE, Policy.SUM, Policy.COUNT)


class Side:
    """A side holds the part of one base that bears on the goal."""

    def __init__(self, pair: Pair, number: int, goal: str, stopped: Collection[str], *, strict: bool) -> None:
        self.number, self.goal, self.strict, self.unlike = number, goal, strict, pair.unlike
        self.is_ordered = pair.is_ordered
        self.network = network = pair.plain[number]
        self.index = index = network.index
        self.decision = None if goal in network.assumed or goal in stopped else network.decision.get(goal)
        self.is_symbolic = goal in pair.calculated
        wanted, strata, self.rules = {goal} if self.decision else set(), [], 0
        for stratum in reversed(network.whole.strata):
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


class State(NamedTuple):
    """A state is what some choices of inputs leave of one side."""

    alive: int
    """These rules have failed no test on an input."""
    open: Mapping[str, int]
    """Each input that is still to be chosen has the rules that wait for it."""
    facts: Facts


class Outlook:
    """An outlook says what is settled in a state, and which rules the rest hangs on."""

    def __init__(self, side: Side, state: State) -> None:
        self.side, self.state = side, state
        self._bounds = Bounds(side.network, side.upstream, state.alive, state.open, state.facts)
        self.waiting = 0
        for rules in state.open.values():
            self.waiting |= rules
        self._settled = without(state.alive, self.waiting | side.chained)

    @cached_property
    def _having_a_say(self) -> dict[Decision, int]:
        """Judge by inputs alone, as what the other side concludes on the way may be different."""
        side, wanted, found = self.side, 0, {}
        for stratum in reversed(side.strata):
            if side.goal in stratum.names or any(wanted & side.index.testing(n) for n in stratum.names):
                for decision in stratum.decisions:
                    found[decision] = self._contenders(
                        decision, 0 if stratum.looped else self._settled, self.state.alive
                    )
                    wanted |= found[decision]
        return found

    def _contenders(self, decision: Decision, certain: int, possible: int) -> int:
        side = self.side
        if (
            side.is_symbolic
            and side.goal in decision.attributes
            and decision.policy not in (Policy.FIRST, Policy.PRIORITY)
        ):
            certain = 0
        return contenders(decision, certain & decision.rules, possible & decision.rules)

    @cached_property
    def differing(self) -> int:
        """These rules have no twin, and may yet have a say."""
        found = 0
        for decision, rules in self._having_a_say.items():
            found |= rules & self.side.unmatched[decision]
        return found & self._bounds.possible

    def shared(self, decision: Decision) -> int:
        """Return the rules with a twin that may fire, but need not."""
        return without(self._having_a_say.get(decision, 0), self.side.unmatched[decision] | self._settled)

    def remainder(self) -> dict[frozenset[str], object]:
        """Sum up what the rules without a twin still do, once none waits for an input.

        If both sides have the same remainder, they agree whatever the open inputs are.
        """
        side, found = self.side, dict[frozenset[str], object]()
        for decision, rules in self._having_a_say.items():
            own = rules & (self._settled | side.unmatched[decision] & self._bounds.possible)
            parts: list[Hashable] = []
            for slot, rule in side.index.rules(own):
                tests = frozenset(test for test in rule.conditions if test.attribute in side.derived)
                alone = any(test.attribute in side.unlike for test in tests)
                place = side.is_ordered(decision) and (self.shared(decision) & (1 << slot) - 1).bit_count()
                parts.append((tests, alone and side, place, offer(decision, rule)))
            if parts:
                kind = (
                    list
                    if side.is_ordered(decision)
                    else Counter
                    if decision.policy in _COUNTING or side.is_symbolic
                    else set
                )
                found[frozenset(decision.attributes)] = kind(parts)
        return found

    def ask(self) -> Verdict | dict[str, int]:
        """Return the verdict if it is the same in every case, or else the open inputs and the rules that need them."""
        side, (_, open, facts) = self.side, self.state
        goal, index = side.goal, side.index
        if goal in open and goal in side.kept:
            return {goal: -1}
        if not side.decision:
            values = facts.get(goal, ())
            return Verdict.of(values, bool(values[1:]))
        if self._is_in_conflict(side.decision):
            return Verdict(Status.CONFLICT)
        safe, live = self._safe()
        wanted, asked = self._pending(side.decision, safe, live[side.decision]), {}
        for stratum in reversed(side.strata):
            if (wanted and stratum.looped and goal in stratum.names) or any(
                wanted & index.testing(n) for n in stratum.names
            ):
                for decision in stratum.decisions:
                    wanted |= without(live[decision], safe)
                asked.update({name: -1 for name in stratum.names if name in open})
        asked.update({name: rules & wanted for name, rules in open.items() if rules & wanted})
        return asked or self._verdict(side.decision)

    def _is_in_conflict(self, decision: Decision) -> bool:
        side, certain = self.side, self._bounds.certain & decision.rules
        if decision.policy is Policy.UNIQUE:
            return certain.bit_count() > 1 and bool(certain & side.index.concluding.get(side.goal, 0))
        is_plain = decision.policy is Policy.CONFLICT and not side.is_symbolic
        return is_plain and len(side.index.offered(side.goal, certain)) > 1

    def _safe(self) -> tuple[int, dict[Decision, int]]:
        """Return the rules that fire in every case and rest on no conflict, and those with a say in each decision."""
        side, safe, live = self.side, self._bounds.certain, {}
        for stratum in side.strata:
            for name in stratum.looped:
                safe = without(safe, side.index.testing(name))
            for decision in stratum.decisions:
                rules = live[decision] = self._contenders(decision, safe, self._bounds.possible)
                if side.goal not in stratum.names and (
                    without(rules, safe)
                    or not self.state.open.keys().isdisjoint(decision.attributes)
                    or decision.settle(rules, self.state.facts)[1]
                ):
                    for name in decision.attributes:
                        safe = without(safe, side.index.testing(name))
        return safe, live

    def _pending(self, decision: Decision, safe: int, live: int) -> int:
        """Return the rules that may still change the goal. One that can only repeat a safe value cannot."""
        side, pending = self.side, without(live, safe)
        if not (pending and live & safe) or side.is_symbolic or side.strict or side.strata[-1].looped:
            return pending
        offered = side.index.offered(side.goal, live)
        if decision.policy in (Policy.CONFLICT, Policy.COLLECT):
            pending = 0
            for rules in offered.values():
                pending |= 0 if rules & safe else rules
        elif decision.policy.picks and list(offered.values()) == [live]:
            return 0
        return pending

    def _verdict(self, decision: Decision) -> Verdict:
        side, facts = self.side, self.state.facts
        goal, strata, given = side.goal, side.upstream.strata, facts.get(side.goal, ())
        outcome = values, conflicts, fired = chain(
            side.index, strata, without(self._bounds.possible, self.waiting), facts
        )
        firm, firm_rules = (
            uncontested(side.index, strata, outcome, facts) if conflicts and side.chained else (values, fired)
        )
        fired &= decision.rules
        shaken = bool(without(fired, firm_rules))
        if side.is_symbolic or (side.strict and decision.policy.collects):
            verdict = Verdict.of_rules(decision, goal, fired, given, contested=shaken)
            if side.strict or any(map(side.network.base.reads.__contains__, _offered(decision, fired))):
                return verdict
            stratum = replace(
                side.strata[-1], decisions=(decision,), names=tuple(decision.attributes), outcomes=()
            )
            outcome = values, conflicts, _ = chain(side.index, [*strata, stratum], outcome[2] | fired, facts)
            firm = uncontested(side.index, [*strata, stratum], outcome, facts)[0]
        if goal in conflicts:
            return Verdict(Status.CONFLICT)
        found = values.get(goal, ())
        contested = any(value not in firm[goal] for value in found) or (side.strict and shaken)
        if goal in side.network.spelt_counts:
            found = tuple(map(as_count, found))
        return Verdict.of(found or given, decision.policy.collects or bool(given[1:]), contested=contested)


def _offered(decision: Decision, rules: int) -> list[object]:
    return [value for hit in decision.hits(rules) for value in hit.row.values()]
