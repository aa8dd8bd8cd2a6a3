"""The comparer searches each concluded attribute in turn, and has both engines confirm what it finds."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from kbstore.errors import InputError, not_found
from kbstore.inference import Engine, Status
from kbstore.inference.bitsets import mask_of
from kbstore.inference.result import Result
from kbstore.regions.comparison.boxes import Box, Shift, merged, plainest, point, share, words
from kbstore.regions.comparison.cases import Case, Records, every_case
from kbstore.regions.comparison.gates import Gate, gates_of, situations
from kbstore.regions.comparison.pair import Pair
from kbstore.regions.comparison.report import Change, Comparison, Doubt
from kbstore.regions.comparison.search import Search
from kbstore.regions.comparison.verdicts import Verdict
from kbstore.rules import quote

if TYPE_CHECKING:
    import pandas as pd

    from kbstore.regions.comparison.witnesses import Witnesses

LIMIT = 100
STEPS = 200_000
_STEPS_A_RULE = 20
"""The budget is in steps, not seconds, so that a search repeats exactly. A larger base has more."""
_CASES = 256
_SOLVING = 5_000
"""Solving for one example through expressions counts as so many steps."""
_FUTILE = 8
"""After so many regions of an attribute without an example, the others are not tried."""
_FUTILE_COLLECTING = 2
"""A region of a table that collects says of every row whether it fires, so it is slow to solve and seldom real."""


def compare_engines(
    old: Engine,
    new: Engine,
    *,
    attributes: Iterable[str] | None = None,
    records: "pd.DataFrame | None" = None,
    limit: int | None = LIMIT,
    effort: float = 1,
) -> Comparison:
    if (limit is not None and limit < 1) or effort <= 0:
        raise InputError("the limit must be at least 1, and the effort must be positive")
    pair = Pair(old.network, new.network)
    goals = (
        pair.outputs
        if attributes is None
        else tuple(dict.fromkeys([attributes] if isinstance(attributes, str) else attributes))
    )
    for goal in goals:
        if goal not in pair.outputs:
            raise not_found("concluded attribute", goal, pair.outputs)
    budget = int(effort * (STEPS + _STEPS_A_RULE * (len(old.base) + len(new.base))))
    comparer = _Comparer(pair, limit, None if records is None else Records(pair, records), len(goals))
    for number, goal in enumerate(goals):
        comparer.budget = allowed = budget // min(len(goals) - number, 4)
        comparer.compare(goal)
        budget -= max(allowed - max(comparer.budget, 0), 0)
    doubts = tuple(dict.fromkeys(comparer.doubts))
    return Comparison(
        tuple(comparer.changes),
        doubts,
        tuple(comparer.more),
        goals,
        None if records is None else len(records),
    )


class _Comparer:
    def __init__(self, pair: Pair, limit: int | None, records: Records | None, goals: int) -> None:
        self._pair, self._limit, self._records = pair, limit, records
        # A search costs as much as a few cases, and serves one attribute. In a long chain, cases serve them all.
        self._cases = every_case(pair, min(goals, _CASES))
        self.budget = 0
        self.changes: list[Change] = []
        self.doubts: list[Doubt] = []
        self.more: list[str] = []
        self._steady: dict[str, bool] = {}

    @cached_property
    def _witnesses(self) -> "Witnesses":
        from kbstore.regions.comparison.witnesses import Witnesses

        return Witnesses(self._pair)

    def _gates(self, goal: str) -> list[frozenset[Gate]]:
        return [gates_of(self._pair, side, goal) for side in (0, 1)]

    def _is_untouched(self, goal: str) -> bool:
        old, new = self._gates(goal)
        return old == new and self._pair.is_untouched(goal)

    def compare(self, goal: str) -> None:
        for name in self._pair.exact_on_one_side(goal):
            self.doubts.append(Doubt(goal, f"only one base needs {quote(name)} to be spelt exactly"))
        if self._is_untouched(goal):
            return
        (self._read_off if self._cases else self._search)(goal)

    def _read_off(self, goal: str) -> None:
        shifts = [(box, case, shift) for box, case in self._cases if (shift := _shift(case, goal))]
        regions = _largest_first((box, shift) for box, _, shift in shifts)
        for box, _ in regions[: self._limit]:
            facts = plainest(box)
            case = next(case for _, case, _ in shifts if case.facts == facts)
            self.changes.append(self._change(goal, box, case, None))
        self.more += [goal] * (len(regions) > (self._limit or inf))

    def _search(self, goal: str) -> None:
        obstacles = list(self._obstacles(goal))
        # Regions merge afterwards, so the search goes on a little past the limit.
        search = Search(self._pair, goal, self.budget, inf if self._limit is None else 2 * self._limit + 50)
        regions = self._regions(search, goal)
        reasons = [*obstacles, *search.caveats]
        self.budget = max(self.budget, _SOLVING)
        if search.is_spent:
            reasons.append("the search reached its bound; a greater effort raises it")
        changes: list[Change] = []
        futile, is_cut = 0, search.is_full
        collects = any(
            goal in each.decision and each.decision[goal].policy.collects for each in self._pair.networks
        )
        patience = _FUTILE_COLLECTING if collects else _FUTILE
        for box, shift in regions:
            if len(changes) == self._limit or futile == patience or self.budget < 0:
                is_cut = True
                break
            if isinstance(found := self._confirmed(goal, box, shift, may_be_empty=not obstacles), Change):
                changes.append(found)
            elif found:
                futile += 1
                reasons.append(found)
        if obstacles and not changes:
            changes += self._shown_by(goal, (change.example for change in self.changes))
        if (futile or search.is_spent) and not changes:
            changes += self._shown_by(goal, self._firing_changed_rules(goal))
        if is_cut and len(changes) == self._limit:
            self.more.append(goal)
        elif is_cut:
            reasons.append(
                "there are more regions in which it may change than were looked at; a greater effort looks at more"
            )
        self.changes += changes
        self.doubts += [Doubt(goal, reason) for reason in reasons]

    def _regions(self, search: Search, goal: str) -> list[tuple[Box, Shift]]:
        found = _largest_first(search.regions(situations(self._pair, goal, self._gates(goal))))
        self.budget = search.budget
        return found

    def _obstacles(self, goal: str) -> Iterator[str]:
        """Say why the search, which takes an expression as an input that both sides share, may miss a change."""
        pair = self._pair
        scope, gates = pair.scope(goal), [gate for side in self._gates(goal) for gate in side]
        for name in sorted(pair.reads(goal)):
            if not self._is_steady(name):
                yield f"it depends on {quote(name)} through an expression, and that may change or be in conflict"
        for network in pair.networks:
            if goal in pair.calculated and any(goal in s.names and s.looped for s in network.whole.strata):
                yield "it lies in a cycle with an expression"
            for name in sorted(scope & pair.inputs & network.base.usage.concluded.keys()) if gates else ():
                yield f"only one base concludes {quote(name)}, and a fact can withhold it"
        for name in sorted({gate.name for gate in gates if not gate.is_required}):
            is_followed = name in pair.calculated or name not in scope or name in pair.inputs
            if not is_followed or pair.variable(name).many:
                yield f"{quote(name)} may have a value outside those declared"

    def _is_steady(self, name: str) -> bool:
        """Say whether an expression reads the same of an attribute on both sides, and never a conflict."""
        pair = self._pair
        if name in pair.unlike:
            return False
        if name not in pair.outputs or name in pair.inputs:
            return True
        if name not in self._steady:
            self._steady[name] = False
            if not any(self._obstacles(name)):
                search = Search(pair, name, self.budget, 0, strict=True)
                self._steady[name] = not (self._regions(search, name) or search.is_spent or search.caveats)
        return self._steady[name]

    def _confirmed(self, goal: str, box: Box, shift: Shift, *, may_be_empty: bool) -> Change | str | None:
        """Return the change, or why it is in doubt, or None if no case lies in the region."""
        pair = self._pair

        def shows(facts: dict[str, Any]) -> bool:
            case = Case(pair, facts)
            return _shift(case, goal) is not None and case.lies_in(box)

        facts: dict[str, Any] | None = {n: v for n, v in plainest(box).items() if n in pair.inputs}
        computes = any(verdict.has_formula for verdict in shift)
        # An expression on missing facts is null, which would make a poor example.
        if any(network.plan for network in pair.networks) and (computes or not shows(facts or {})):
            answer = self._witnesses.find(goal, box, shift, shows)
            if answer.is_impossible and may_be_empty:
                return None
            self.budget -= _SOLVING
            facts = facts if answer.case is None else answer.case
        if facts is not None and shows(facts):
            return self._change(goal, box, Case(pair, facts), shift if computes else None)
        where = " and ".join(words(box)) or "every case"
        return f"no example was found to show whether it goes from {shift[0]} to {shift[1]}, for {where}"

    def _firing_changed_rules(self, goal: str) -> Iterator[dict[str, Any]]:
        """Yield cases that show a change by firing a rule which only one side has."""
        pair = self._pair
        changed = [
            rule
            for name in sorted(pair.scope(goal))
            for network, rules in zip(pair.networks, pair.unmatched(name), strict=True)
            for _, rule in network.index.rules(rules)
        ]
        for rule in changed[:_FUTILE] if any(network.plan for network in pair.networks) else ():
            answer = self._witnesses.firing_of(rule, lambda facts: bool(_shift(Case(pair, facts), goal)))
            if answer.case is not None:
                yield answer.case

    def _shown_by(self, goal: str, examples: Iterable[dict[str, Any]]) -> Iterator[Change]:
        """Where no region has an example, the first of these cases that changes is a region of its own."""
        for example in examples:
            if _shift(case := Case(self._pair, example), goal):
                variables = map(
                    self._pair.variable,
                    sorted(self._pair.reads(goal) & self._pair.inputs | case.facts.keys()),
                )
                yield self._change(
                    goal, point({v: case.cells(v) for v in variables}), case, _shift(case, goal)
                )
                return

    def _change(self, goal: str, box: Box, case: Case, formulas: Shift | None) -> Change:
        pair, shift = self._pair, _shift(case, goal)
        assert shift
        (before, after), said = shift, formulas or shift
        return Change(
            goal,
            tuple(words(box)),
            dict(case.facts),
            before.value,
            after.value,
            str(before.status),
            str(after.status),
            self._responsible(goal, 0, case.results[0]),
            self._responsible(goal, 1, case.results[1]),
            f"{quote(goal)} {said[0].change_to(said[1])}",
            formulas is not None,
            lambda facts: Case(pair, facts).lies_in(box),
            self._records.count(box) if self._records else None,
        )

    def _responsible(self, goal: str, side: int, result: Result) -> tuple[str, ...]:
        network, fired = result.network, result.outcome[2]
        if not (decision := network.decision.get(goal)):
            return ()
        rules = mask_of({hit.slot for hit in decision.winners(decision.hits(fired))})
        for name in self._pair.touched[side][goal]:
            rules |= 0 if name in decision.attributes else fired & self._pair.unmatched(name)[side]
        # Of the many rows that a table may collect, those that were edited matter most.
        edited = rules & self._pair.unmatched(goal)[side] if decision.policy.collects else 0
        return network.index.keys_of(edited) + network.index.keys_of(rules ^ edited)


def _largest_first(regions: Iterable[tuple[Box, Shift]]) -> list[tuple[Box, Shift]]:
    return sorted(merged(regions), key=lambda region: (-share(region[0]), list(words(region[0]))))


def _shift(case: Case, goal: str) -> Shift | None:
    """Return what the engines make of a case, if they surely differ."""
    verdicts: Sequence[Verdict] = [Verdict.in_result(result, goal) for result in case.results]
    if not verdicts or any(verdict.status == Status.UNSUPPORTED for verdict in verdicts):
        return None
    return (verdicts[0], verdicts[1]) if verdicts[0].differs(verdicts[1]) else None
