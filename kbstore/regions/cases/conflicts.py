"""Whether any facts about inputs put an attribute in conflict. Each pair of rules that could tie is tried."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

from kbstore.inference import Engine
from kbstore.inference.bitsets import mask_of, without
from kbstore.inference.policies import Hit, tally
from kbstore.inference.result import Result
from kbstore.inference.run import Conflict
from kbstore.regions.cases.regions import Case, Region, Space
from kbstore.regions.cases.search import BoundReachedError, Mend, Search
from kbstore.regions.computed import calculated, through_expressions
from kbstore.regions.solving import parted_by_affixes, solver_for
from kbstore.rules import Policy, Rule, RuleBase

_SOLVER_STEP = 2
"""One step of the solver costs about so many of the search."""
_TURN = 8
"""Cases tried for one pair before the next has its turn, so that a hard pair does not hide an easy one."""
Wanted = Callable[[Rule, Rule], bool]
"""Says whether to look for a clash of two rules."""


class Witness(NamedTuple):
    case: Case
    conflict: Conflict
    """What the engine gives for the case."""

    @property
    def keys(self) -> list[str]:
        return _parties(self.conflict)


def _parties(conflict: Conflict) -> list[str]:
    return list(dict.fromkeys(key for keys in conflict.sides.values() for key in keys))


def _any_pair(first: Rule, second: Rule) -> bool:
    return True


class ConflictSearch:
    def __init__(self, base: RuleBase) -> None:
        # In the order of their content, the rules give the same witness however the file is arranged.
        if all(attribute.policy is not Policy.FIRST for attribute in base.attributes.values()):
            base = base.arranged(rule.key for rule in sorted(base, key=lambda r: (r.signature, r.key)))
        self.engine = Engine(base)
        self._space = Space(self.engine.network)
        self.computing = through_expressions(base)
        self._unranked = {
            n for each in calculated(base) for n in self.engine.network.decision[each].attributes
        }
        self._solver = solver_for(base, lambda: self.engine.network) if self.computing else None
        index = self.engine.network.index
        self._parted = parted_by_affixes(base, index.rules(index.live) if self.computing else ())
        self.doubts: dict[str, tuple[Rule, Rule]] = {}
        """Where `find` found nothing through expressions, these two rules were not proved to be at peace."""

    def find(self, name: str, steps: int) -> Witness | None:
        """None means that only a conflict further up the chain could lead to one. Raises `BoundReachedError`."""
        if name in self.computing:
            return next((witness for _, _, witness in self._solved(name, steps, _any_pair)), None)
        search, unfinished = Search(self._space, name, steps), []
        for first, second, both in self._meetings(name, search, _any_pair):
            trials = search.trials(both, partial(self._judge, name, first, second))
            tried = list(islice(trials, _TURN))
            if found := tried[-1]:
                return Witness(found[0], found[1].conflicts[name])
            unfinished += [trials] * (len(tried) == _TURN)
        for trials in unfinished:
            for found in filter(None, trials):
                return Witness(found[0], found[1].conflicts[name])
        return None

    def clashes(self, name: str, steps: int, is_wanted: Wanted) -> Iterator[tuple[Rule, Rule, Witness]]:
        """Each wanted pair of rules that can be in conflict, with one case. Raises `BoundReachedError`."""
        if name in self.computing:
            yield from self._solved(name, steps, is_wanted)
            return
        search = Search(self._space, name, steps)
        for first, second, both in self._meetings(name, search, is_wanted):
            judge = partial(self._judge, name, first, second, between={first.rule.key, second.rule.key})
            for case, result in filter(None, search.trials(both, judge)):
                yield first.rule, second.rule, Witness(case, result.conflicts[name])

    def _meetings(self, name: str, search: Search, is_wanted: Wanted) -> Iterator[tuple[Hit, Hit, Region]]:
        space = self._space
        for first, rivals in self._contests(name):
            later = rivals >> first.slot << first.slot
            if not later or not (region := space.narrowed(space.everything, space.claims(first.slot))):
                continue
            for second in self._opposing(name, first, later & region.possible):
                if is_wanted(first.rule, second.rule):
                    search.spend()
                    if both := space.narrowed(region, space.claims(second.slot)):
                        yield first, second, both

    def _solved(self, name: str, steps: int, is_wanted: Wanted) -> Iterator[tuple[Rule, Rule, Witness]]:
        assert self._solver
        solver, limit = self._solver, self._solver.spent + steps // _SOLVER_STEP
        for first, rivals in self._contests(name):
            near = 0
            for slot, rule in self.engine.network.index.rules(rivals >> first.slot << first.slot):
                near |= (
                    1 << slot if is_wanted(first.rule, rule) and not solver.is_apart(first.rule, rule) else 0
                )
            if solver.spent > limit:
                raise BoundReachedError
            for second in self._opposing(name, first, near):
                if solver.spent > limit:
                    raise BoundReachedError
                case, result, is_impossible = solver.clash(first.rule, second.rule, name)
                if case is not None and result:
                    yield first.rule, second.rule, Witness(case, result.conflicts[name])
                elif not is_impossible:
                    self.doubts.setdefault(name, (first.rule, second.rule))

    def rivalled(self, name: str) -> int:
        """How many rules overlap, by their own conditions, one that the policy does not rank apart."""

        def is_real(first: Hit, second: Hit) -> bool:
            solver = self._solver if name in self.computing else None
            return not solver or solver.clash(first.rule, second.rule, name).case is not None

        contests = self._contests(name)
        return len(
            {
                hit.slot
                for hit, rivals in contests
                if any(is_real(hit, each) for each in self._opposing(name, hit, rivals))
            }
        )

    def _contests(self, name: str) -> Iterator[tuple[Hit, int]]:
        """Each offer, with the rules that may oppose it, to judge by their own conditions."""
        space, decision = self._space, self.engine.network.decision[name]
        if decision.policy.collects or decision.policy.aggregates:
            return
        is_unique = decision.policy is Policy.UNIQUE
        hits = [hit for hit in decision.hits(space.everything.possible) if is_unique or name in hit.row]
        slots: dict[tuple[str, Any], set[int]] = defaultdict(set)
        offers: dict[int, int] = defaultdict(int)
        for hit in hits:
            slots["rank", self._rank(name, hit)].add(hit.slot)
            slots["value", hit.row.get(name)].add(hit.slot)
            offers[hit.slot] += 1
        torn = mask_of([slot for slot, count in offers.items() if count > 1])
        mask = lru_cache(1024)(lambda *key: mask_of(slots[key]))
        for hit in hits:
            allies = 1 << hit.slot if is_unique else mask("value", hit.row[name])
            rivals = without(mask("rank", self._rank(name, hit)), without(allies, torn))
            rivals = without(rivals, self._parted(hit.rule))
            if rivals and (region := space.narrowed(space.everything, space.claims(hit.slot), deep=False)):
                yield hit, rivals & region.possible

    def _rank(self, name: str, hit: Hit) -> Any:
        decision = self.engine.network.decision[name]
        # Under `preference`, what an expression gives decides its rank.
        is_ranked = decision.is_ranked and not (
            decision.policy is Policy.PREFERENCE and name in self._unranked
        )
        return decision.rank(hit) if is_ranked else None

    def _opposing(self, name: str, first: Hit, rivals: int) -> Iterator[Hit]:
        decision = self.engine.network.decision[name]
        while rivals:
            lowest = rivals & -rivals
            rivals ^= lowest
            for second in decision.hits(lowest):
                values = {hit.row[name] for hit in (first, second) if name in hit.row}
                overlaps = decision.policy is Policy.UNIQUE and second.slot != first.slot
                if len(values) + overlaps > 1 and self._rank(name, first) == self._rank(name, second):
                    yield second

    def _judge(
        self, name: str, first: Hit, second: Hit, result: Result, between: Collection[str] = ()
    ) -> Mend | None:
        """Both rules have fired. If no conflict is `between` them, the policy has preferred other rules."""
        _, conflicts, fired = result.outcome
        if name in conflicts and all(key in _parties(result.conflicts[name]) for key in between):
            return None
        decision = self.engine.network.decision[name]
        hits = decision.hits(fired)
        leader = decision.winners(hits)[0]
        if decision.is_ranked:
            return Mend(stop=1 << leader.slot)
        votes = tally(hits)
        behind = min(first, second, key=lambda hit: votes[tuple(hit.row.items())])
        helpers = self.engine.network.index.offered(name, without(decision.rules, fired))
        backers = mask_of({hit.slot for hit in hits if hit.row == leader.row})
        return Mend(helpers.get(behind.row[name], 0), backers)
