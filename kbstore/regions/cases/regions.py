"""Sets of cases, described by what they demand of inputs and of concluded attributes alike."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from kbstore.inference.bitsets import mask_of, slots_of, without
from kbstore.inference.network import Network
from kbstore.regions.cases.cells import REMEMBERED, Cells, Claim
from kbstore.rules import Condition, Value

Case = dict[str, Value | list[Value]]


class Demand(NamedTuple):
    allowed: int
    """The cells in which every value must lie."""
    needs: tuple[int, ...] = ()
    """Sets of cells that must each hold a value. With none, the attribute may be missing."""
    if_known: tuple[int, ...] = ()
    """Sets of cells that become needs once the attribute has any value."""


class Region(NamedTuple):
    demands: Mapping[str, Demand]
    possible: int
    """No other rule fires in any of its cases."""


class Space:
    """All cases of a base in which no attribute outside a cycle is in conflict when a rule comes to test it.

    That loses no contradiction, since a case with any conflict has a first one.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self.everything = Region({}, without(network.index.live, network.impossible))
        self._tests: dict[str, dict[int, Condition]] = defaultdict(dict)
        for rule in network.base:
            for test in rule.conditions:
                self._tests[test.attribute][id(test)] = test
        self.several = {name for stratum in network.whole.strata for name in stratum.looped}
        """The attributes that may have more than one value."""
        for name, attribute in network.base.attributes.items():
            if attribute.policy.collects or (attribute.many and not self.is_derived(name)):
                self.several.add(name)
        self._cells: dict[str, Cells] = {}
        self._claims = lru_cache(REMEMBERED)(lambda test: self.cells(test.attribute).claims(test))
        self._offers: dict[tuple[str, int], int] = {}
        # A case that lacks a required fact has no conflict that it would not have with some value for it.
        known = [Claim(n, self.cells(n).all) for n in network.base.required if n in network.base.usage.tested]
        self.everything = self.narrowed(self.everything, known) or Region({}, 0)

    def is_derived(self, name: str) -> bool:
        return name in self.network.base.usage.concluded

    def cells(self, name: str) -> Cells:
        if name not in self._cells:
            self._cells[name] = Cells(self.network, name, self._tests[name].values())
        return self._cells[name]

    def claims(self, slot: int) -> list[Claim]:
        """What holds exactly where a rule fires."""
        rule = self.network.base.by_key[self.network.index.keys[slot]]
        return sorted([claim for test in rule.conditions for claim in self._claims(test)])

    def offering(self, name: str, cells: int) -> int:
        """The rules that conclude a value in these cells."""
        if (name, cells) not in self._offers:
            index, of = self.network.index, self.cells(name).of
            if (outcomes := index.outcomes[name]) is None:
                rules = index.rules(index.concluding[name])
                offers = ((slot, c) for slot, rule in rules for c in rule.conclusions if c.attribute == name)
                found = mask_of({slot for slot, offer in offers if of([offer.value]) & cells})
            else:
                found = 0
                for value, concluding in outcomes.items():
                    found |= concluding if of([value]) & cells else 0
            self._offers[name, cells] = found
        return self._offers[name, cells]

    def falls_back_into(self, name: str, cells: int) -> bool:
        fallback = self.network.decision[name].fallback
        return name in fallback and bool(self.cells(name).of([fallback[name]]) & cells)

    def narrowed(self, region: Region, claims: Iterable[Claim], *, deep: bool = True) -> Region | None:
        """The part in which the claims hold, or None if it is plainly empty. `deep` follows them up the chain."""
        demands, possible = dict(region.demands), region.possible
        waiting, changed = list(claims), dict[str, None]()
        while waiting or changed:
            if waiting:
                claim = waiting.pop()
                name = claim.attribute
                demand = self._added(demands.get(name) or self._open(name), claim)
                if not all(demand.needs):
                    return None
                if demand != demands.get(name):
                    demands[name] = demand
                    possible = without(possible, self._failing(name, demand))
                    if deep and self.is_derived(name):
                        changed[name] = None
                continue
            name, _ = changed.popitem()
            for need in demands[name].needs:
                if self.network.decision[name].policy.aggregates or self.falls_back_into(name, need):
                    continue
                if not (producers := self.offering(name, need) & possible):
                    return None
                waiting += self._shared(producers)
        return Region(demands, possible)

    def case(self, region: Region) -> Case:
        """The fewest facts that meet the demands on inputs."""
        case: Case = {}
        for name in sorted(region.demands):
            if (needs := region.demands[name].needs) and not self.is_derived(name):
                values = list(dict.fromkeys(map(self.cells(name).example, needs)))
                case[name] = values if values[1:] else values[0]
        return case

    def demand(self, region: Region, name: str) -> Demand:
        return region.demands.get(name) or self._open(name)

    def _open(self, name: str) -> Demand:
        cells = self.cells(name)
        if self.is_derived(name):
            return Demand(cells.all)
        has_default = self.network.base.attributes[name].default is not None
        return Demand(cells.givable, (cells.givable,) * has_default)

    def _added(self, demand: Demand, claim: Claim) -> Demand:
        allowed, needs, if_known = demand
        if not claim.present:
            allowed = without(allowed, claim.cells)
        elif claim.attribute not in self.several:
            allowed &= claim.cells
        elif claim.or_missing and claim.cells not in if_known:
            if_known = (*if_known, claim.cells)
        if claim.present and not claim.or_missing:
            needs = (*needs, claim.cells)
        if needs and if_known:
            needs, if_known = needs + if_known, ()
        return Demand(allowed, tuple(dict.fromkeys([need & allowed for need in needs])), if_known)

    def _failing(self, name: str, demand: Demand) -> int:
        index = self.network.index
        if not demand.allowed:
            return index.rejected(name, (), ())
        failing = self.cells(name).failing(demand.allowed)
        return failing if demand.needs else failing & index.rejected(name, (), ())

    def _needs(self, slot: int) -> dict[str, int]:
        return {c.attribute: c.cells for c in self.claims(slot) if c.present and not c.or_missing}

    def _shared(self, rules: int) -> list[Claim]:
        """What holds whichever of the rules fires. It spares trying each way down a chain to the same end."""
        first, *others = slots_of(rules)
        if not others:
            return self.claims(first)
        shared = self._needs(first)
        for slot in others:
            own = self._needs(slot)
            if not (shared := {name: cells | own[name] for name, cells in shared.items() if name in own}):
                break
        return [Claim(name, cells) for name, cells in shared.items()]
