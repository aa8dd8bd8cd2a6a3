"""A base as arrays: its distinct conditions by attribute, and its rules by stratum."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kbstore.inference.batch.planes import Bits, Planes, Positions, before_each, blank, blocks, unions
from kbstore.inference.bitsets import flags, mask_of
from kbstore.inference.columns import cuts_of
from kbstore.inference.network import Network
from kbstore.inference.policies import Decision, Hit, Row
from kbstore.inference.strata import Stratum
from kbstore.rules import Condition, Kind, Rule, Value
from kbstore.rules.postings import ranges, sorted_by
from kbstore.rules.values import in_order


class ConditionTable:
    """The distinct tests on one attribute. Each asks whether a value lies in some spans, or denies it.

    It is the transpose of the engine's column: a bit here is a case, and there a rule.
    """

    def __init__(self, tests: Sequence[Condition], first_row: int, kind: Kind, single: bool) -> None:
        self.rows = slice(first_row, first_row + len(tests))
        self._kind, self._single = kind, single
        self._negated = [row for row, test in enumerate(tests) if test.negated]
        self._missing = [row for row, test in enumerate(tests) if test.missing]
        self._symbols: dict[Value, int] = {}
        spans = [self._spans(test) or [0, 0] for test in tests]
        self._starts = _positions([0, *accumulate(len(each) // 2 for each in spans[:-1])])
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
        return np.array([self._symbols.get(value, -1) for value in values], float)

    def passing(self, planes: Planes) -> Bits:
        """For each test, the cases that pass it."""
        keys = self._keys(planes.values)
        order = keys.argsort()
        edges = keys[order].searchsorted(self._cuts)
        starts, stops = edges[::2], edges[1::2]
        if self._single:
            running = before_each(planes.bits.take(order, axis=0))
            inside = running.take(stops, axis=0)
            inside ^= running.take(starts, axis=0)
            known = running[-1]
        else:
            rows = np.concatenate([planes.bits[order], blank(1, planes.bits.shape[1])])
            inside = np.bitwise_or.reduceat(rows, edges, axis=0)[::2]
            inside[starts == stops] = 0
            known = planes.known
        passing = unions(inside, self._starts)
        if self._negated:
            passing[self._negated] = known & ~passing[self._negated]
        if self._missing:
            passing[self._missing] |= ~known
        return passing


def _exact(numbers: Sequence[float]) -> NDArray[Any]:
    """Floats, unless they would round a whole number."""
    rounds = any(isinstance(number, int) and abs(number) > 2**53 for number in numbers)
    return np.array(numbers, object if rounds else float)


class DecisionTable:
    """A decision's hits as rows of its stratum, by value and, if the best win, by rank."""

    def __init__(
        self, decision: Decision, slots: Positions, rules: Sequence[Rule], row_of: Positions
    ) -> None:
        """It is given the stratum's rules in the order of the base, with the slot and the row of each."""
        self.decision = decision
        own = np.flatnonzero(flags(decision.rules, int(slots.max(initial=0)) + 1)[slots])
        self.slots: list[int] = slots[own].tolist()
        self.rules = row_of[own]
        outputs, givers, gives = _hits(decision, self.slots, [rules[at] for at in own.tolist()])
        givers = own[givers]
        self.levels = self.level_starts = _positions([])
        if decision.is_ranked:
            hits = zip(slots[givers].tolist(), givers.tolist(), gives.tolist(), strict=True)
            ranks = [decision.rank(Hit(slot, rules[at], outputs[given], 1)) for slot, at, given in hits]
            level_of = {rank: level for level, rank in enumerate(sorted(set(ranks)))}
            levels = _positions([level_of[rank] for rank in ranks])
            order, bounds = sorted_by(levels, len(level_of))
            self.level_starts = _positions(bounds[:-1])
            self.levels, givers, gives = levels[order], givers[order], gives[order]
        self.hits = row_of[givers]
        self.offers: dict[str, tuple[list[Value], Positions, Positions]] = {}
        """For each output: its values, the positions among `hits` that give them, and where each run starts."""
        for name in decision.attributes:
            values = in_order({row[name] for row in outputs if name in row})
            code_of: dict[Value | None, int] = {value: code for code, value in enumerate(values)}
            codes = _positions([code_of.get(row.get(name), -1) for row in outputs])[gives]
            giving = np.flatnonzero(codes >= 0)
            order, bounds = sorted_by(codes[giving], len(values))
            self.offers[name] = values, giving[order], _positions(bounds[:-1])

    def unbeaten(self, firing: Bits) -> Bits:
        """For each hit, the cases on which it fires and none of a better rank does."""
        hits = firing[self.hits]
        if self.decision.is_ranked:
            hits &= ~before_each(unions(hits, self.level_starts))[self.levels]
        return hits


def _hits(decision: Decision, slots: list[int], rules: list[Rule]) -> tuple[list[Row], Positions, Positions]:
    """Return the rows of outputs, and for each hit the positions of its rule and of its row.

    Of the rules that share their conclusions, the decision reads only one.
    """
    conclusions = [rule.conclusions for rule in rules]
    keys = [id(each[0]) if len(each) == 1 else tuple(map(id, each)) for each in conclusions]
    slot_of = dict(zip(keys, slots, strict=True))
    hits = decision.hits(mask_of(slot_of.values()))
    read, examples = _positions([hit.slot for hit in hits]), _positions([slot_of[key] for key in keys])
    starts, stops = (np.searchsorted(read, examples, side) for side in ("left", "right"))
    return (
        [hit.row for hit in hits],
        np.arange(len(rules)).repeat(stops - starts),
        ranges(starts, stops - starts),
    )


class RuleTable:
    """A stratum's rules, those with most conditions first, as the rows of their first, second, ... tests."""

    def __init__(
        self, stratum: Stratum, rules: list[Rule], firsts: Positions, lengths: Positions, tests: Positions
    ) -> None:
        """Each rule has the rows of its tests in `tests`, from its place in `firsts` on."""
        self.stratum = stratum
        slots, order = _slots(stratum.rules), np.argsort(-lengths, kind="stable")
        self.slots, firsts, lengths = slots[order], firsts[order], lengths[order]
        having = np.searchsorted(-lengths, -np.arange(lengths.max(initial=0))).tolist()
        self._tests = [tests[firsts[:count] + nth] for nth, count in enumerate(having)]
        self.decisions = [DecisionTable(each, slots, rules, np.argsort(order)) for each in stratum.decisions]
        self.decision_of = {name: table for table in self.decisions for name in table.offers}
        looped = set(stratum.looped)
        self.feeding = [
            looped & {c.attribute for c in rules[at].conclusions} for at in (order if looped else ())
        ]
        """In a cycle, for each rule, its outputs that the cycle tests."""

    def firing(self, passing: Bits) -> Bits:
        """For each rule, the cases that pass all its tests."""
        firing = np.empty((len(self.slots), passing.shape[1]), np.uint64)
        first, *others = self._tests or [_positions([])]
        firing[len(first) :] = ~np.uint64(0)
        for span in blocks(len(first), passing):
            block = passing.take(first[span], 0, firing[span], "clip")  # Any other mode makes a copy first.
            for rows in others:
                if span.start >= len(rows):
                    break
                passed = passing.take(rows[span], axis=0)
                block[: len(passed)] &= passed
        return firing


class Tables:
    """The tables of all conditions and all strata of a network."""

    def __init__(self, network: Network) -> None:
        base = network.base
        parts = base.postings.conditions
        tests: dict[str, dict[Condition, list[int]]] = defaultdict(lambda: defaultdict(list))
        for code, condition in enumerate(parts.distinct):
            tests[condition.attribute][condition].append(code)
        self.conditions: dict[str, ConditionTable] = {}
        self.condition_count = 0
        row_of = [0] * len(parts.distinct)
        for name, each in tests.items():
            kind = base.attributes[name].kind
            self.conditions[name] = ConditionTable(
                list(each), self.condition_count, kind, base.holds_one(name)
            )
            for equals in each.values():
                for code in equals:
                    row_of[code] = self.condition_count
                self.condition_count += 1
        slots, rows = _slots(network.index.live), _positions(row_of)[parts.uses]
        lengths, firsts = parts.sizes, parts.sizes.cumsum() - parts.sizes
        self.strata = {}
        for stratum in network.whole.strata:
            places = slots.searchsorted(_slots(stratum.rules))
            rules = list(map(base.rules.__getitem__, places.tolist()))
            self.strata[stratum.names] = RuleTable(stratum, rules, firsts[places], lengths[places], rows)


_COMPILED: WeakKeyDictionary[object, Tables] = WeakKeyDictionary()


def tables_of(network: Network) -> Tables:
    """The tables are compiled on the first batch, so that an engine that never sees one does not pay."""
    key = network.plan or network  # The copies that fix the clock share their plan.
    if key not in _COMPILED:
        _COMPILED[key] = Tables(network)
    return _COMPILED[key]


def _positions(numbers: list[int]) -> Positions:
    return np.array(numbers, np.intp)


def _slots(rules: int) -> Positions:
    return np.flatnonzero(flags(rules, rules.bit_length()))
