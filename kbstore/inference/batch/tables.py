"""A base as arrays: its distinct conditions by attribute, and its rules by stratum."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kbstore.inference.batch.planes import Bits, Planes, Positions, before_each, blank, unions
from kbstore.inference.columns import cuts_of
from kbstore.inference.network import Network, Stratum
from kbstore.inference.policies import Decision
from kbstore.rules import Condition, Kind, Rule, Value
from kbstore.rules.values import in_order


class ConditionTable:
    """The distinct tests on one attribute. Each asks whether a value lies in some spans, or denies it.

    It is the transpose of the engine's column: a bit here is a case, and there a rule.
    """

    def __init__(self, tests: Sequence[Condition], first_row: int, kind: Kind, single: bool) -> None:
        self.rows = slice(first_row, first_row + len(tests))
        self._kind, self._single = kind, single
        self._negated = np.flatnonzero([test.negated for test in tests])
        self._missing = np.flatnonzero([test.missing for test in tests])
        self._symbols: dict[Value, int] = {}
        spans = [self._spans(test) or [0, 0] for test in tests]
        self._starts = np.cumsum([0] + [len(each) // 2 for each in spans[:-1]])
        self._cuts = _exact([cut for each in spans for cut in each])

    def _spans(self, test: Condition) -> list[float]:
        """The starts and stops of what a test names, in turn. Symbols are numbered, to be treated alike."""
        if not self._kind.is_ordered:
            numbers = [self._symbols.setdefault(value, len(self._symbols)) for value in test.values]
            return [cut for number in numbers for cut in (number, number + 1)]
        cuts = cuts_of(Condition(test.attribute, test.values) if test.negated else test)
        return cuts + [math.inf] * (len(cuts) % 2)

    def _keys(self, values: Sequence[Value] | NDArray[Any]) -> NDArray[Any]:
        """Text that no test names falls outside every span."""
        if isinstance(values, np.ndarray):
            return values
        if self._kind.is_ordered:
            return _exact([math.inf if place is None else place for place in map(self._kind.place, values)])
        return _exact([self._symbols.get(value, -1) for value in values])

    def passing(self, planes: Planes) -> Bits:
        """For each test, the cases that pass it."""
        keys = self._keys(planes.values)
        order = np.argsort(keys)
        edges = np.searchsorted(keys[order], self._cuts)
        starts, stops = edges[::2], edges[1::2]
        if self._single:
            running = before_each(planes.bits[order])
            inside = running[stops]
            inside ^= running[starts]
            known = running[-1]
        else:
            rows = np.concatenate([planes.bits[order], blank(1, planes.bits.shape[1])])
            inside = np.bitwise_or.reduceat(rows, edges, axis=0)[::2]
            inside[starts == stops] = 0
            known = planes.known
        passing = unions(inside, self._starts)
        passing[self._negated] = known & ~passing[self._negated]
        passing[self._missing] |= ~known
        return passing


def _exact(numbers: Sequence[float]) -> NDArray[Any]:
    """Floats, unless they would round a whole number."""
    rounds = any(isinstance(number, int) and abs(number) > 2**53 for number in numbers)
    return np.array(numbers, object if rounds else float)


class DecisionTable:
    """A decision's hits as rows of its stratum, by value and, if the best win, by rank."""

    def __init__(self, decision: Decision, row_of: dict[int, int]) -> None:
        self.decision = decision
        hits = decision.hits(decision.rules)
        self.slots = sorted({hit.slot for hit in hits})
        self.rules = _positions([row_of[slot] for slot in self.slots])
        self.levels = self.level_starts = _positions([])
        if decision.is_ranked:
            hits.sort(key=decision.rank)
            ranks = list(map(decision.rank, hits))
            rises = np.array([n == 0 or rank != ranks[n - 1] for n, rank in enumerate(ranks)], bool)
            self.levels, self.level_starts = np.cumsum(rises) - 1, np.flatnonzero(rises)
        self.hits = _positions([row_of[hit.slot] for hit in hits])
        self.offers: dict[str, tuple[list[Value], Positions, Positions]] = {}
        """For each output: its values, the positions among `hits` that give them, and where each run starts."""
        for name in decision.attributes:
            giving = defaultdict(list)
            for position, hit in enumerate(hits):
                if name in hit.row:
                    giving[hit.row[name]].append(position)
            values = in_order(set(giving))
            starts = np.cumsum([0] + [len(giving[value]) for value in values])[:-1]
            self.offers[name] = values, _positions([p for value in values for p in giving[value]]), starts

    def unbeaten(self, firing: Bits) -> Bits:
        """For each hit, the cases on which it fires and none of a better rank does."""
        hits = firing[self.hits]
        if self.decision.is_ranked:
            hits &= ~before_each(unions(hits, self.level_starts))[self.levels]
        return hits


class RuleTable:
    """A stratum's rules, those with most conditions first, as the rows of their first, second, ... tests."""

    def __init__(self, stratum: Stratum, rules: list[tuple[int, Rule]], row_of: dict[int, int]) -> None:
        self.stratum = stratum
        rules = sorted(rules, key=lambda pair: -len(pair[1].conditions))
        self.slots = _positions([slot for slot, _ in rules])
        tests: dict[int, list[int]] = defaultdict(list)
        for _, rule in rules:
            for position, condition in enumerate(rule.conditions):
                tests[position].append(row_of[id(condition)])
        self._tests = [_positions(rows) for rows in tests.values()]
        rows = {slot: row for row, (slot, _) in enumerate(rules)}
        self.decisions = [DecisionTable(decision, rows) for decision in stratum.decisions]
        self.decision_of = {name: table for table in self.decisions for name in table.offers}
        looped = set(stratum.looped)
        self.feeding = [looped & {c.attribute for c in rule.conclusions} for _, rule in rules if looped]
        """In a cycle, for each rule, its outputs that the cycle tests."""

    def firing(self, passing: Bits) -> Bits:
        """For each rule, the cases that pass all its tests."""
        firing = np.full((len(self.slots), passing.shape[1]), ~np.uint64(0))
        for rows in self._tests:
            firing[: len(rows)] &= passing.take(rows, axis=0)
        return firing


class Tables:
    """The tables of all conditions and all strata of a network."""

    def __init__(self, network: Network) -> None:
        base = network.base
        # Rules share most of their condition objects, and hashing each by value would take far longer.
        objects = {id(condition): condition for rule in base.rules for condition in rule.conditions}
        tests: dict[str, dict[Condition, list[int]]] = defaultdict(lambda: defaultdict(list))
        for identity, condition in objects.items():
            tests[condition.attribute][condition].append(identity)
        self.conditions: dict[str, ConditionTable] = {}
        self.condition_count = 0
        row_of = {}
        for name, each in tests.items():
            kind = base.attributes[name].kind
            self.conditions[name] = ConditionTable(
                list(each), self.condition_count, kind, base.holds_one(name)
            )
            for row, identities in enumerate(each.values(), self.condition_count):
                row_of.update(dict.fromkeys(identities, row))
            self.condition_count += len(each)
        self.strata = {
            s.names: RuleTable(s, network.index.rules(s.rules), row_of) for s in network.whole.strata
        }


_COMPILED: WeakKeyDictionary[object, Tables] = WeakKeyDictionary()


def tables_of(network: Network) -> Tables:
    """The tables are compiled on the first batch, so that an engine that never sees one does not pay."""
    key = network.plan or network  # The copies that fix the clock share their plan.
    if key not in _COMPILED:
        _COMPILED[key] = Tables(network)
    return _COMPILED[key]


def _positions(numbers: list[int]) -> Positions:
    return np.array(numbers, np.intp)
