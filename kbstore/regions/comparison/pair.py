"""A pair is two bases side by side, with the rules that each has and the other lacks."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from copy import copy
from functools import cached_property

from kbstore.inference.bitsets import mask_of, without
from kbstore.inference.network import Network
from kbstore.inference.policies import Decision
from kbstore.regions.comparison.variables import Variable
from kbstore.regions.solving import parted_by_affixes
from kbstore.rules import Computed, Condition, Kind, Policy, Rule

_BY_DECLARED_ORDER = (Policy.PREFERENCE, Policy.OUTPUT_ORDER)


class Pair:
    def __init__(self, old: Network, new: Network) -> None:
        self.networks = old, new
        self.outputs = tuple(dict.fromkeys([*new.base.outputs, *old.base.outputs]))
        self.inputs = {name for each in self.networks for name in (*each.base.inputs, *each.assumed)}
        """A case gives these to whichever of the bases knows them, even if that one concludes them."""
        valued = {
            n for each in self.networks for n, _ in each.base.usage.formulas if not isinstance(n, Computed)
        }
        strata = [stratum.names for each in self.networks for stratum in each.whole.strata]
        while more := {name for names in strata if not valued.isdisjoint(names) for name in names} - valued:
            valued |= more
        self.calculated = valued
        """Expressions give these their values, so a rule that tests one takes it as it would an input."""
        self.plain = [self._plain(network) for network in self.networks]
        self._tests: dict[str, dict[int, Condition]] = defaultdict(dict)
        for rule in (*old.base, *new.base):
            for test in rule.conditions:
                self._tests[test.attribute][id(test)] = test
        self._positions = {name: n for n, name in enumerate({**new.base.attributes, **old.base.attributes})}
        self.parted = [parted_by_affixes(n.base, n.index.rules(n.index.live)) for n in self.networks]
        self._variables: dict[str, Variable] = {}
        self._unmatched: dict[str, tuple[int, int]] = {}
        self.unlike = {name for name in self.outputs if _declared(old, name) != _declared(new, name)}
        """The same rules would not give these the same values on both sides."""
        self.unlike |= {name for name in self.inputs if not self._is_read_alike(name)}

    def _plain(self, network: Network) -> Network:
        """Make a network that evaluates no expression, and in which a fact may stand beside any conclusion."""
        plain = copy(network)
        plain.plan = None
        vars(plain)["observed"] = tuple(self.inputs)
        return plain

    def _is_read_alike(self, name: str) -> bool:
        old, new = (network.vocabulary.get(name) for network in self.networks)
        if not (old and new):
            return True
        first, second = (
            (a.kind, a.many, a.kind is Kind.ANY and a.inferred and not a.exact)
            for a in (old.attribute, new.attribute)
        )
        return first == second and (old.attribute.kind.is_ordered or self.variable(name).is_read_alike)

    def variable(self, name: str) -> Variable:
        if name not in self._variables:
            self._variables[name] = Variable(
                name, self.networks, self._tests[name].values(), self._positions[name]
            )
        return self._variables[name]

    def unmatched(self, name: str) -> tuple[int, int]:
        """Return the rules for an attribute that have no twin on the other side. Twins keep any order that counts."""
        if name not in self._unmatched:
            decisions = [network.decision.get(name) for network in self.networks]
            masks = [decision.rules if decision else 0 for decision in decisions]
            if decisions[0] and decisions[1] and name not in self.unlike:
                twins = _twins(*(self._keys(side, d) for side, d in enumerate(decisions) if d))
                twins = _rising(twins) if self.is_ordered(decisions[0]) else twins
                masks = [without(masks[side], mask_of([each[side] for each in twins])) for side in (0, 1)]
            self._unmatched[name] = masks[0], masks[1]
        return self._unmatched[name]

    def is_ordered(self, decision: Decision) -> bool:
        """Say whether the order of a decision's rules can show in its values, or in what an expression reads."""
        policy, members = decision.policy, decision.attributes
        if policy is Policy.PREFERENCE:
            return any(attribute.exact for attribute in members.values())
        if policy is Policy.COLLECT:
            return any(not network.base.read.isdisjoint(members) for network in self.networks)
        return policy is Policy.FIRST or policy.collects

    def _keys(self, side: int, decision: Decision) -> list[tuple[int, Hashable]]:
        index, rules = self.networks[side].index, decision.rules
        for name in self.unlike - self.calculated:
            rules = without(rules, index.testing(name))
        return [
            (slot, (frozenset(rule.conditions), offer(decision, rule))) for slot, rule in index.rules(rules)
        ]

    def scope(self, name: str) -> set[str]:
        """Return the concluded attributes that bear on one, on either side."""
        return {n for each in self.networks if name in each.decision for n in each.scope(name).outputs}

    def reads(self, name: str) -> set[str]:
        """Return the attributes whose values reach one through an expression."""
        found: set[str] = set()
        for network in self.networks:
            if network.plan and name in network.decision:
                scope = network.scope(name)
                found.update(read for read, rules in network.plan.reading.items() if rules & scope.rules)
                found.update(n for n in self.calculated if network.index.testing(n) & scope.rules)
        return found

    def exact_on_one_side(self, name: str) -> list[str]:
        """Return the inputs behind an attribute for which only one side takes `NORTH` as `north`."""
        scope = self.scope(name) if self._half_exact else ()
        tested = {other for each in self.networks for output in scope for other in each.needs.get(output, ())}
        return sorted(tested & self._half_exact)

    @cached_property
    def _half_exact(self) -> set[str]:
        old, new = (network.base.attributes for network in self.networks)
        return {
            name
            for name in self.inputs & old.keys() & new.keys()
            if old[name].exact != new[name].exact and (old[name].kind.is_text or new[name].kind.is_text)
        }

    def is_untouched(self, name: str) -> bool:
        """Say whether all that bears on an attribute is the same on both sides, leaving aside what is required."""
        return self.unlike.isdisjoint(self.reads(name)) and not any(each.get(name) for each in self.touched)

    @cached_property
    def touched(self) -> list[dict[str, frozenset[str]]]:
        """On each side, an output has the attributes that bear on it and whose rules or declarations differ."""
        sides: list[dict[str, frozenset[str]]] = [{}, {}]
        for network, found in zip(self.networks, sides, strict=True):
            for stratum in network.whole.strata:
                own = frozenset(n for n in stratum.names if n in self.unlike or any(self.unmatched(n)))
                behind = own.union(*(found.get(name, ()) for name in network.tested_by(stratum)))
                found.update(dict.fromkeys(stratum.names, behind))
        return sides


def offer(decision: Decision, rule: Rule) -> Hashable:
    """Return all that a rule brings to a decision once it fires."""
    own = [each for each in rule.conclusions if each.attribute in decision.attributes]
    values = tuple([(each.attribute, each.value) for each in own])
    if decision.policy is Policy.VOTE:
        return values, tuple(map(rule.weight_of, own))
    return values, decision.policy is Policy.PRIORITY and (rule.priority or 0)


def _declared(network: Network, name: str) -> object:
    if not (decision := network.decision.get(name)):
        return None
    ranks = decision.policy in _BY_DECLARED_ORDER
    members = decision.attributes.values()
    fitted = network.plan and not network.plan.concluding.keys().isdisjoint(decision.attributes)
    return (
        {a.name: (a.kind, a.policy, a.default, bool(fitted and a.inferred)) for a in members},
        [(a.name, a.values, a.bands) for a in members if ranks and (a.values or a.bands)],
        ranks and any(a.exact for a in members),
        name in network.base.usage.concluded,
    )


def _twins(*sides: list[tuple[int, Hashable]]) -> list[tuple[int, int]]:
    free: dict[Hashable, list[int]] = defaultdict(list)
    for slot, key in reversed(sides[1]):
        free[key].append(slot)
    return [(slot, slots.pop()) for slot, key in sides[0] if (slots := free.get(key))]


def _rising(twins: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Keep as many twins as stand in the same order on both sides."""
    ends: list[int] = []
    lengths = []
    for _, slot in twins:
        lengths.append(length := bisect_left(ends, slot))
        ends[length : length + 1] = [slot]
    kept: list[tuple[int, int]] = []
    for twin, length in zip(reversed(twins), reversed(lengths), strict=True):
        if length == len(ends) - len(kept) - 1:
            kept.append(twin)
    return kept
