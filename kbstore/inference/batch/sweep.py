"""A sweep is forward chaining over a chunk of cases. It mirrors `chaining`, and `Run`'s statuses."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.inference.batch.planes import (
    Bits,
    Coded,
    Planes,
    Positions,
    any_of,
    blank,
    by_case,
    pack,
    several_of,
    unions,
    unpack,
    words_for,
)
from kbstore.inference.batch.tables import DecisionTable, RuleTable, tables_of
from kbstore.inference.bitsets import mask_of, slots_of, without
from kbstore.inference.bounds import Bounds
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.inference.run import Status
from kbstore.inference.strata import Scope
from kbstore.rules import Policy

STATUSES = (
    Status.DECIDED,
    Status.CONFLICT,
    Status.CONTESTED,
    Status.NO_RULE,
    Status.FACTS_MISSING,
    Status.UNSUPPORTED,
)
DECIDED, CONFLICT, CONTESTED, NO_RULE, FACTS_MISSING, UNSUPPORTED = range(len(STATUSES))


class Settled(NamedTuple):
    planes: Planes
    """The planes hold given values too."""
    conflict: Bits
    ordered: list[Values] | None = None
    """These are each case's values, if they were worked out case by case."""


class Sweep:
    def __init__(self, network: Network, scope: Scope, facts: Mapping[str, Planes], cases: int) -> None:
        self._network, self._scope, self._facts, self.cases = network, scope, facts, cases
        self._tables = tables = tables_of(network)
        self._nothing = Planes([], blank(0, words_for(cases)))
        self._passing = np.empty((tables.condition_count, words_for(cases)), np.uint64)
        for name in network.base.inputs:
            self._learn(name, self._given(name))
        self.strata = [tables.strata[stratum.names] for stratum in scope.strata]
        self._withheld = self._find_withheld()
        self.settled: dict[str, Settled] = {}
        self.firing: list[Bits] = []
        """Each stratum has the cases on which each of its rules fires."""
        for table in self.strata:
            self.firing.append(self._fire(table))
            for decision in table.decisions:
                self.settled.update(self._settle(decision, self.firing[-1]))
            for name in table.stratum.names:
                self._learn(name, self.settled[name].planes)
        self._contested = self._find_contested()

    def _given(self, name: str) -> Planes:
        return self._facts.get(name, self._nothing)

    def _find_withheld(self) -> dict[str, Bits]:
        """Each output that could depend on a required input has the cases in which it waits for one."""
        lacking = {name: ~self._given(name).known for name in self._network.base.required}
        found: dict[str, Bits] = {}
        for stratum in self._scope.strata if lacking else ():
            if causes := [lacking[name] for name in self._network.tested_by(stratum) if name in lacking]:
                for name in stratum.names:
                    found[name] = any_of(np.stack(causes))
                    lacking[name] = found[name] & ~self._given(name).known
        return found

    def _learn(self, name: str, planes: Planes) -> None:
        if tests := self._tables.conditions.get(name):
            self._passing[tests.rows] = tests.passing(planes)

    def _fire(self, table: RuleTable, ceiling: Bits | None = None) -> Bits:
        """Under a ceiling of what really fired, values in conflict are withheld."""
        stale = set(table.stratum.looped)
        firing = blank(len(table.slots) if stale else 0, self._passing.shape[1])
        while True:
            for name in stale:
                decision = table.decision_of[name]
                planes = _offered(decision, name, firing, decision.hits).joined(self._given(name))
                self._learn(name, planes if ceiling is None else planes.within(~self.settled[name].conflict))
            before, firing = firing, table.firing(self._passing)
            if (withheld := self._withheld.get(table.stratum.names[0])) is not None:
                firing &= ~withheld
            if ceiling is not None:
                firing &= ceiling
            if stale:
                grown = np.flatnonzero((before != firing).any(axis=1)).tolist()
                stale = {name for row in grown for name in table.feeding[row]}
            if not stale:
                return firing

    def _settle(self, table: DecisionTable, firing: Bits) -> dict[str, Settled]:
        decision, policy = table.decision, table.decision.policy
        by_union = decision.is_ranked or policy in (Policy.CONFLICT, Policy.UNIQUE, Policy.COLLECT)
        if not by_union or any(name in self._facts for name in decision.attributes):
            return self._settle_by_case(table, firing)
        rows = table.hits
        if decision.is_ranked:
            firing, rows = table.unbeaten(firing), np.arange(len(rows))
        settled = {}
        for name in decision.attributes:
            planes = _offered(table, name, firing, rows)
            conflict = self._nothing.known if policy.collects else several_of(planes.bits)
            if policy is Policy.UNIQUE:
                conflict |= several_of(firing[table.rules]) & planes.known
            if name in decision.fallback:
                barred = planes.known | self._withheld.get(name, self._nothing.known)
                planes = planes.joined(Planes([decision.fallback[name]], ~barred[None]))
            settled[name] = Settled(planes, conflict)
        return settled

    def _settle_by_case(self, table: DecisionTable, firing: Bits) -> dict[str, Settled]:
        """Votes, totals and orders need each case's own hits. Cases with the same hits are settled once."""
        names = list(table.decision.attributes)

        @cache
        def settle(hits: tuple[int, ...], waits: bool, *given: Values) -> tuple[dict[str, Values], list[str]]:
            facts = {name: values for name, values in zip(names, given, strict=True) if values}
            if waits:
                return facts, []
            values, conflicts = table.decision.settle(mask_of([table.slots[hit] for hit in hits]), facts)
            return facts | values, conflicts

        givens = [self._given(name).each_case(self.cases) for name in names]
        waiting = self._waiting(names[0]).tolist()
        outcomes = list(map(settle, by_case(firing[table.rules], self.cases), waiting, *givens))
        settled = {}
        for name in names:
            ordered = [values.get(name, ()) for values, _ in outcomes]
            conflict = pack(np.array([name in conflicts for _, conflicts in outcomes]))
            settled[name] = Settled(Planes.listed(ordered), conflict, ordered)
        return settled

    def _find_contested(self) -> dict[str, Bits]:
        if not any(
            each.conflict.any() for name, each in self.settled.items() if name in self._tables.conditions
        ):
            return {}
        contested = {}
        for table, fired in zip(self.strata, self.firing, strict=True):
            firing = self._fire(table, fired)
            for decision in table.decisions:
                for name, again in self._settle(decision, firing).items():
                    (values, bits), conflict, _ = self.settled[name]
                    derived = again.planes.aligned(values) & ~again.conflict
                    firm = bits & (derived | self._given(name).aligned(values))
                    contested[name] = any_of(bits ^ firm)
                    self._learn(name, Planes(values, firm & ~conflict))
        return contested

    def held(self, name: str) -> Coded:
        """Return each case's values as the engine holds them. They mean nothing where there is no decision."""
        planes, _, ordered = self.settled[name]
        if self._network.decision[name].policy.collects:
            return Coded.listed(ordered or planes.each_case(self.cases))
        return Coded(planes.codes(self.cases), [(value,) for value in planes.values])

    def status(self, name: str) -> NDArray[np.int8]:
        """Return each case's status as a position in STATUSES."""
        settled = self.settled[name]
        known = unpack(settled.planes.known, self.cases)
        status = known * np.int8(DECIDED) + ~known * np.int8(NO_RULE)
        if name in self._contested:
            status[unpack(self._contested[name], self.cases)] = CONTESTED
        status[unpack(settled.conflict, self.cases)] = CONFLICT
        if (doubtful := ~known & self._incomplete).any():
            status[self._awaiting_facts(name, doubtful)] = FACTS_MISSING
        if name in self._withheld:
            status[~known & self._waiting(name)] = FACTS_MISSING
        return status

    def _waiting(self, name: str) -> NDArray[np.bool_]:
        return unpack(self._withheld.get(name, self._nothing.known), self.cases)

    @cached_property
    def _incomplete(self) -> NDArray[np.bool_]:
        unknown = [~self._given(name).known for name in self._network.askable]
        return unpack(any_of(np.stack([self._nothing.known, *unknown])), self.cases)

    @cached_property
    def _unrefuted(self) -> Bits:
        """Each test has the cases whose inputs do not rule it out."""
        passing = self._passing.copy()
        for name, tests in self._tables.conditions.items():
            passing[tests.rows] |= ~(self._nothing if name in self.settled else self._given(name)).known
        return passing

    def _awaiting_facts(self, name: str, doubtful: NDArray[np.bool_]) -> NDArray[np.bool_]:
        network = self._network
        table = next(each for each in self.strata if name in each.stratum.names)
        rules = np.isin(table.slots, slots_of(without(network.concluding([name]), network.impossible)))
        awaiting = doubtful & unpack(any_of(table.firing(self._unrefuted)[rules]), self.cases)
        if len(table.stratum.names) > 1 or not self.settled.keys().isdisjoint(network.needs[name]):
            # Whether a chain or a whole row can still come about is beyond a test of the inputs alone.
            for case in np.flatnonzero(awaiting).tolist():
                awaiting[case] = name in self._attainable(case)
        return awaiting

    @cached_property
    def _attainable(self) -> Callable[[int], set[str]]:
        network, scope = self._network, self._scope
        names = list(self._facts)
        columns = [planes.each_case(self.cases) for planes in self._facts.values()]

        @cache
        def attainable(*case: Values) -> set[str]:
            facts = {name: values for name, values in zip(names, case, strict=True) if values}
            bounds = Bounds.of(network, scope, facts)
            return {name for name in scope.outputs if not bounds.concluded(name).is_empty}

        return cache(lambda case: attainable(*(column[case] for column in columns)))


def _offered(table: DecisionTable, name: str, firing: Bits, rows: Positions) -> Planes:
    """Return the values that some case gets. `rows` says where in `firing` each hit is."""
    values, positions, starts = table.offers[name]
    bits = unions(firing, starts, rows[positions])
    present = np.flatnonzero(bits.any(axis=1))
    return Planes([values[row] for row in present.tolist()], bits[present])
