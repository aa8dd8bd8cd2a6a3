"""A sweep over a base with expressions. It mirrors `computing.chaining`, and leaves the rare cases to that."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbstore.errors import InputError
from kbstore.inference.batch.expressions import Evaluator
from kbstore.inference.batch.faults import BadCasesError
from kbstore.inference.batch.planes import (
    CLOCK,
    Bits,
    Coded,
    any_of,
    by_case,
    pack,
    several_of,
    unions,
    unpack,
)
from kbstore.inference.batch.sweep import STATUSES, Settled, Sweep
from kbstore.inference.batch.tables import DecisionTable, RuleTable
from kbstore.inference.bitsets import mask_of, slots_of
from kbstore.inference.computing.doubts import having_a_say
from kbstore.inference.facts import Facts, Values
from kbstore.inference.network import Network
from kbstore.inference.run import Run
from kbstore.inference.strata import Scope
from kbstore.rules import Formula, Policy


class ComputingSweep(Sweep):
    """A case gets a run of its own if it meets an opaque expression, an error, a value outside its limits or a
    conflict that may spread, or if only bounds can tell whether facts are missing. Equal cases share that run.
    """

    def __init__(
        self, network: Network, scope: Scope, facts: Mapping[str, Coded], cases: int, *, strict: bool
    ) -> None:
        self._stated, self._columns = facts, dict(facts)
        self._evaluator = Evaluator(network, self._columns, cases)
        self._runs: dict[tuple[int, ...], Run] = {}
        super().__init__(
            network, scope, {name: each.planes for name, each in facts.items() if name != CLOCK}, cases
        )
        referred = self._evaluator.referred
        for name in network.base.limited:
            if name in self._columns:
                codes, readings = self._columns[name]
                admits = network.base.attributes[name].admits
                referred |= np.array([*(not all(map(admits, each)) for each in readings), False])[codes]
        for table in self.strata:
            decided = np.bitwise_and.reduce([self.settled[n].planes.known for n in table.stratum.names])
            if (doubtful := self._incomplete & unpack(~decided, self.cases)).any():
                referred |= doubtful & unpack(any_of(table.firing(self._unrefuted)), self.cases)
        self.referred: dict[int, Run] = {}
        errors = {}
        for case in np.flatnonzero(referred).tolist():
            try:
                self.referred[case] = self.run(case)
            except InputError as error:
                errors[case] = error
                if strict:
                    break
        if errors:
            raise BadCasesError(errors)

    def run(self, case: int) -> Run:
        key = tuple(column.codes[case] for column in self._stated.values())
        if key not in self._runs:
            facts = {
                n: each.readings[c] for (n, each), c in zip(self._stated.items(), key, strict=True) if c >= 0
            }
            now: Any = facts.pop(CLOCK, ())
            run = Run.of(self._network.at(*now) if now else self._network, facts, self._scope)
            run.status  # noqa: B018  It may evaluate further expressions.
            self._runs[key] = run
        return self._runs[key]

    def held(self, name: str) -> Coded:
        codes, readings = self._columns[name]
        held, runs = Coded(codes.copy(), list(readings)), self.referred
        held.put(np.fromiter(runs, np.intp), np.arange(len(runs)), [run.known(name) for run in runs.values()])
        return held

    def status(self, name: str) -> NDArray[np.int8]:
        status = super().status(name)
        status[list(self.referred)] = [STATUSES.index(run.status[name]) for run in self.referred.values()]
        return status

    def _awaiting_facts(self, name: str, doubtful: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return doubtful & self._evaluator.referred

    def _find_contested(self) -> dict[str, Bits]:
        return {}

    def _fire(self, table: RuleTable, ceiling: Bits | None = None) -> Bits:
        """First work out the computed attributes, for the cases in which a rule's other tests pass."""
        if computed := table.stratum.computed:
            for name in (*computed, *table.stratum.looped):
                self._passing[self._tables.conditions[name].rows] = ~np.uint64(0)
            alive = table.firing(self._passing)
            row_of = dict(zip(table.slots.tolist(), range(len(alive)), strict=True))
            for name in computed:
                slots = slots_of(self._network.index.testing(name) & table.stratum.rules)
                column = Coded.none(self.cases)
                cases = self._among(any_of(alive[[row_of[slot] for slot in slots]]))
                if name in self._network.base.limited:  # A value outside its limits bears on every rule.
                    cases, self._columns[name] = np.arange(self.cases), column
                self._evaluator.fill(column, name.formula, self._network.base.attributes[name], cases)
                self._learn(name, column.planes)
        return super()._fire(table, ceiling)

    def _settle(self, table: DecisionTable, firing: Bits) -> dict[str, Settled]:
        names = table.decision.attributes
        if self._evaluator.computation.plan.concluding.keys().isdisjoint(names):
            settled = super()._settle(table, firing)
            for name, (planes, _, ordered) in settled.items():
                self._columns[name] = Coded.listed(ordered or planes.each_case(self.cases))
        else:
            settled = self._settle_computed(table, firing)
        if any(map(self._network.using, names)):
            for each in settled.values():
                self._evaluator.referred |= unpack(each.conflict, self.cases)
        return settled

    def _settle_computed(self, table: DecisionTable, firing: Bits) -> dict[str, Settled]:
        decision = table.decision
        columns = {name: Coded.none(self.cases) for name in decision.attributes}
        conflicts = {name: np.zeros(self.cases, bool) for name in columns}
        ranked = decision.policy in (Policy.FIRST, Policy.PRIORITY)
        hits = table.unbeaten(firing) if ranked else firing[table.hits]
        alone = self._nothing.known if decision.policy.aggregates else any_of(hits) & ~several_of(hits)
        for name in columns:
            alone &= ~self._given(name).known
        for name, column in columns.items():
            self._take_lone_hits(table, name, column, hits & alone)

        # Any other case is settled as a run would, once for all that have the same hits and facts.
        fired, waiting = by_case(firing[table.rules] & ~alone, self.cases), self._waiting(next(iter(columns)))
        plan, base = self._evaluator.computation.plan, self._network.base
        formulas = [pair for name in columns for pair in plan.concluding.get(name, {}).items()]
        read = [*{name: None for formula, _ in formulas for name in base.reads[formula]}, *columns]
        others = self._among(~alone)
        combinations = self._evaluator.combinations(read, others)[1].tolist()
        outcomes: dict[object, tuple[Mapping[str, Values], list[str]] | None] = {}
        each = zip(others.tolist(), combinations, self._evaluator.facts(read, others), strict=True)
        for case, combination, facts in each:
            key = (
                fired[case],
                combination if fired[case] or not facts.keys().isdisjoint(columns) else -1,
                waiting[case],
            )
            if key not in outcomes and not self._evaluator.referred[case]:
                rules = mask_of([table.slots[row] for row in fired[case]])
                outcomes[key] = (facts, []) if waiting[case] else self._outcome(table, rules, formulas, facts)
            if not (outcome := outcomes.get(key)):
                self._evaluator.referred[case] = True
                continue
            for name, column in columns.items():
                column.codes[case], conflicts[name][case] = len(column.readings), name in outcome[1]
                column.readings.append(outcome[0].get(name, ()))
        self._columns.update({name: column.merged() for name, column in columns.items()})
        return {name: Settled(self._columns[name].planes, pack(conflicts[name])) for name in columns}

    def _take_lone_hits(self, table: DecisionTable, name: str, column: Coded, hits: Bits) -> None:
        """Where a single row has a say, the output is what that row gives, or else the default."""
        if name in table.decision.fallback:
            column.put(self._among(any_of(hits)), 0, [(table.decision.fallback[name],)])
        values, positions, starts = table.offers[name]
        offered = unions(hits[positions], starts)
        for row in np.flatnonzero(offered.any(axis=1)).tolist():
            cases, value = self._among(offered[row]), values[row]
            if isinstance(value, Formula):
                self._evaluator.fill(column, value, table.decision.attributes[name], cases)
            else:
                column.put(cases, 0, [(value,)])

    def _outcome(
        self, table: DecisionTable, rules: int, formulas: list[tuple[Formula, int]], facts: Facts
    ) -> tuple[Mapping[str, Values], list[str]] | None:
        """Return the values and the conflicts of one case, or None if it needs a run."""
        computation, rules = self._evaluator.computation, having_a_say(table.decision, rules, rules)
        self._evaluator.start(facts)
        with suppress(InputError):  # The run raises it again, and names the case.
            if all(self._evaluator.can_evaluate(formula) for formula, users in formulas if users & rules):
                decision = computation.decisions[next(iter(table.decision.attributes))]
                values, conflicts = decision.settle(rules, facts)
                return {**facts, **values}, conflicts
        return None

    def _among(self, cases: Bits) -> NDArray[np.intp]:
        return np.flatnonzero(unpack(cases, self.cases))
