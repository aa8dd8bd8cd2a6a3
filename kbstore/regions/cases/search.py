"""Searches a region for a case, by trying its plainest one and mending what the engine finds amiss.

Each mend names the rules of which one must start or stop firing, and splits the region by which does. No case is
lost and each part demands more than the whole, so the search ends with a case or with proof that there is none.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from kbstore.inference.bitsets import mask_of, slots_of, without
from kbstore.inference.bounds import contenders
from kbstore.inference.result import Result
from kbstore.inference.strata import Scope, Stratum
from kbstore.regions.cases.regions import Case, Demand, Region, Space
from kbstore.regions.cases.totals import Terms
from kbstore.rules import Policy

_WORK_PER_STEP = 20
"""So many strata, demands and fired rules cost about as much as one split."""


class BoundReachedError(Exception):
    """The search has used its steps, and knows neither answer."""


class Mend(NamedTuple):
    """In any case that is wanted, one of the first rules fires or one of the second does not."""

    start: int = 0
    stop: int = 0
    apart_from: Collection[str] = ()
    """The attributes of the rules' own cycle, whose tests are left to follow from the others."""


Goal = Callable[[Result], Mend | None]
"""Judges a case that meets all demands, and gives None if it is the one wanted."""


class Search:
    """Looks at the rules that bear on one attribute. It counts steps, not seconds, so that it repeats exactly."""

    def __init__(self, space: Space, attribute: str, steps: int) -> None:
        self._space, self._network = space, space.network
        self._attribute = attribute
        self._steps: float = steps
        self._terms: dict[str, Terms] = {}

    @cached_property
    def _scope(self) -> Scope:
        """In a long chain this is dear, and most attributes have no pair of rules to try."""
        return self._network.scope(self._attribute)

    def spend(self, steps: float = 1) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise BoundReachedError

    def trials(self, region: Region, goal: Goal) -> Iterator[tuple[Case, Result] | None]:
        """None for each case tried in vain, so that searches can take turns, and last the case if there is one."""
        stack = [iter([region])]
        while stack:
            if (part := next(stack[-1], None)) is None:
                stack.pop()
                continue
            case = self._space.case(part)
            result = Result.of(self._network, case, self._scope)
            work = len(self._scope.strata) + len(part.demands) + result.outcome[2].bit_count()
            self.spend(1 + work // _WORK_PER_STEP)
            if (mend := self._first_unmet(part, result) or goal(result)) is None:
                yield case, result
                return
            stack.append(self._split(part, mend))
            yield None

    def _split(self, region: Region, mend: Mend) -> Iterator[Region]:
        space = self._space
        for slot in slots_of(mend.stop):
            for claim in space.claims(slot):
                if claim.attribute not in mend.apart_from:
                    self.spend()
                    if part := space.narrowed(region, claim.denied()):
                        yield part
                    if (rest := space.narrowed(region, [claim])) is None:
                        return
                    region = rest
        for slot in slots_of(mend.start & region.possible):
            self.spend()
            claims = [claim for claim in space.claims(slot) if claim.attribute not in mend.apart_from]
            if part := space.narrowed(region, claims):
                yield part
            region = Region(region.demands, without(region.possible, 1 << slot))

    def _first_unmet(self, region: Region, result: Result) -> Mend | None:
        """Mending the earliest stratum first means that whatever its rules test is already as demanded."""
        for stratum in self._scope.strata:
            for name in stratum.names:
                if (demand := region.demands.get(name)) and self._space.is_derived(name):
                    held = self._space.cells(name).of(result.known(name))
                    needs = demand.needs + demand.if_known * bool(held)
                    if without(held, demand.allowed) or not all(held & need for need in needs):
                        if stratum.looped:
                            return self._in_cycle(stratum, name, demand, held, result)
                        if self._network.decision[name].policy.aggregates:
                            return self._of_total(name, region, held, result.outcome[2])
                        return self._of_value(name, demand, held, result.outcome[2], region.possible)
        return None

    def _in_cycle(self, stratum: Stratum, name: str, demand: Demand, held: int, result: Result) -> Mend:
        """A cycle concludes more only if a rule that waits for nothing inside it starts to fire."""
        fired = result.outcome[2] & stratum.rules
        ready = stratum.rules ^ fired
        for tested in stratum.looped:
            ready = without(ready, self._network.index.rejected(tested, result.known(tested), ()))
        unwanted = without(held, demand.allowed)
        either = demand.if_known or name in self._network.decision[name].fallback
        return Mend(ready if either or not unwanted else 0, fired if either or unwanted else 0, stratum.names)

    def _of_total(self, name: str, region: Region, held: int, fired: int) -> Mend:
        decision, (allowed, needs, _) = self._network.decision[name], region.demands[name]
        attribute = decision.attributes[name]
        fired &= decision.rules
        idle = decision.rules ^ fired
        adds_up = decision.policy in (Policy.SUM, Policy.COUNT) and attribute.kind.is_number
        if not (adds_up and needs) or (
            attribute.default is not None and self._space.falls_back_into(name, allowed)
        ):
            return Mend(idle, fired)
        if name not in self._terms:
            self._terms[name] = Terms(self._space, name, lambda work: self.spend(work / _WORK_PER_STEP))
        terms = self._terms[name]
        if not terms.may_reach(region, allowed):
            return Mend()
        if not fired & self._network.index.concluding[name]:
            return Mend(start=idle)
        raising, lowering = (
            mask_of([s for s, n in terms.amounts.items() if n * sign > 0]) for sign in (1, -1)
        )
        if not allowed & (held - 1):
            return Mend(idle & raising, fired & lowering)
        return Mend(idle & lowering, fired & raising) if allowed < held else Mend(idle, fired)

    def _of_value(self, name: str, demand: Demand, held: int, fired: int, possible: int) -> Mend:
        space, decision = self._space, self._network.decision[name]
        fired &= decision.rules
        idle = without(decision.rules & possible, fired)
        unwanted = without(held, demand.allowed)
        if unwanted and not decision.overridable and (culprits := fired & space.offering(name, unwanted)):
            return Mend(stop=culprits & -culprits)
        need = next((need for need in demand.needs if not need & held), 0)
        if need and not space.falls_back_into(name, need):
            producers = space.offering(name, need)
            if not producers & fired:
                return Mend(start=idle & producers)
            idle &= producers
        if decision.is_ranked and fired:
            self.spend(idle.bit_count() // _WORK_PER_STEP)
            winners = mask_of({hit.slot for hit in decision.winners(decision.hits(fired))})
            return Mend(idle & contenders(decision, fired, fired | idle), winners)
        return Mend(idle, fired)
