"""An outlook is what one side has settled in a set of cases, and what it still has to ask."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

from kbstore.inference.bitsets import without
from kbstore.inference.bounds import Bounds
from kbstore.inference.chaining import chain, uncontested
from kbstore.inference.facts import as_count
from kbstore.inference.policies import Decision
from kbstore.inference.run import Status
from kbstore.regions.comparison.pair import offer
from kbstore.regions.comparison.sides import Side, State
from kbstore.regions.comparison.verdicts import Verdict
from kbstore.rules import Policy

_COUNTING = (Policy.UNIQUE, Policy.VOTE, Policy.SUM, Policy.COUNT)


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
                    found[decision] = side.contenders(
                        decision, 0 if stratum.looped else self._settled, self.state.alive
                    )
                    wanted |= found[decision]
        return found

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
        return asked or self._verdict(side.decision, live[side.decision])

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
                rules = live[decision] = side.contenders(decision, safe, self._bounds.possible)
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

    def _verdict(self, decision: Decision, live: int) -> Verdict:
        side, facts = self.side, self.state.facts
        goal, strata, given = side.goal, side.upstream.strata, facts.get(side.goal, ())
        outranked = without(decision.rules, live | side.feeding)
        alive = without(self._bounds.possible, self.waiting | outranked)
        outcome = values, conflicts, fired = chain(side.index, strata, alive, facts)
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
