"""A policy turns the rules that fired for an attribute, or for a group of outputs, into its values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from kbstore.inference.bitsets import mask_of
from kbstore.inference.facts import Facts, Values
from kbstore.inference.ranks import Ranks
from kbstore.rules import Attribute, Conclusion, Policy, Rule, Value
from kbstore.rules.values import canonical, in_order

Row = dict[str, Value]


class Hit(NamedTuple):
    """A hit is one row of outputs that a rule offers. A rule that gives one attribute two values offers two."""

    slot: int
    rule: Rule
    row: Row
    weight: float


class Decision:
    """A decision settles one attribute, or all outputs of a decision table, under one policy."""

    def __init__(
        self, attributes: Sequence[Attribute], rules: int, lookup: Callable[[int], list[tuple[int, Rule]]]
    ) -> None:
        self.attributes = {attribute.name: attribute for attribute in attributes}
        self.rules = rules
        self.policy = policy = attributes[0].policy
        self.is_ranked = policy in _RANKED or (policy in (Policy.MIN, Policy.MAX) and len(attributes) == 1)
        """If so, the hits of the best `rank` win, whatever else fires."""
        self.overridable = policy.picks or policy.aggregates
        """If so, a given fact replaces what the rules say, rather than standing beside it."""
        self.fallback: Row = {
            a.name: _count(a, 0) if a.default is None else a.default
            for a in attributes
            if a.default is not None or policy is Policy.COUNT
        }
        """This holds for an output that no winning hit gives."""
        self._lookup = lookup
        self._preferred = {a.name: {v: n for n, v in enumerate(a.values)} for a in attributes}
        self._ranking = [a for a in attributes if a.values or a.bands]
        self._is_exact = attributes[0].exact
        self._is_first, self._is_unique = policy is Policy.FIRST, policy is Policy.UNIQUE
        self._aggregates = policy.aggregates
        self._lists_hits = policy.collects or self._is_unique
        self._ranks: Ranks | None = None
        self._unread: float = rules.bit_count()
        """Making `Ranks` reads every rule, so it waits until as many have been read. An edit thus stays cheap."""

    def hits(self, rules: int) -> list[Hit]:
        """Return what these rules offer to this decision, in the order of the base."""
        hits = []
        for slot, rule in self._lookup(rules & self.rules):
            if len(rule.conclusions) == 1:
                only = rule.conclusions[0]
                hits.append(Hit(slot, rule, {only.attribute: only.value}, rule.weight_of(only)))
                continue
            offered: dict[str, list[Conclusion]] = {name: [] for name in self.attributes}
            for conclusion in rule.conclusions:
                offered.get(conclusion.attribute, []).append(conclusion)
            for number in range(max(map(len, offered.values()))):
                parts = [each[min(number, len(each) - 1)] for each in offered.values() if each]
                row = {part.attribute: part.value for part in parts}
                hits.append(Hit(slot, rule, row, min(map(rule.weight_of, parts))))
        return hits

    def rank(self, hit: Hit) -> Any:
        """Rank a hit. The lowest rank wins."""
        match self.policy:
            case Policy.FIRST:
                return hit.slot
            case Policy.PRIORITY:
                return -(hit.rule.priority or 0)
            case Policy.MIN | Policy.MAX:
                ((name, value),) = hit.row.items()
                place = self.attributes[name].kind.place(value) or 0
                return place if self.policy is Policy.MIN else -place
        places = tuple(self._preference(each, hit.row.get(each.name)) for each in self._ranking)
        # In DMN, the earlier of two rows that rank alike wins.
        return (*places, hit.slot) if self._is_exact else places

    def _ranked(self, rules: int) -> list[tuple[int, Any]]:
        return [(hit.slot, self.rank(hit)) for hit in self.hits(rules)]

    def unbeaten(self, certain: int, possible: int) -> int:
        """Return those of the decision's possible rules that the certain ones, if any, do not outrank."""
        if not (certain and self.is_ranked):
            return possible
        if self._is_first:
            return possible & (certain & -certain) * 2 - 1
        self._unread -= possible.bit_count()
        if self._unread < 0:
            self._ranks = self._ranks or Ranks(self._ranked(self.rules))
            return self._ranks.unbeaten(certain, possible)
        rivals = self._ranked(possible)
        best = min(rank for _, rank in (rivals if certain == possible else self._ranked(certain)))
        return mask_of({slot for slot, rank in rivals if rank <= best})

    def _preference(self, attribute: Attribute, value: Value | None) -> int:
        order = self._preferred[attribute.name]
        if value is None:
            return len(order) + len(attribute.bands) + 1
        return attribute.band_of(value) if attribute.bands else order.get(value, len(order))

    def winners(self, hits: list[Hit]) -> list[Hit]:
        """Return the hits that count, in the policy's order. A tie leaves several."""
        if len(hits) < 2:
            return hits
        if self.is_ranked:
            ranks = [self.rank(hit) for hit in hits]
            best = min(ranks)
            return [hit for hit, rank in zip(hits, ranks, strict=True) if rank == best]
        if self.policy is Policy.VOTE:
            votes = tally(hits)
            most = max(votes.values())
            return [hit for hit in hits if votes[tuple(hit.row.items())] == most]
        return sorted(hits, key=self.rank) if self.policy is Policy.OUTPUT_ORDER else hits

    def settle(self, rules: int, given: Facts) -> tuple[dict[str, Values], list[str]]:
        """Return the values of the outputs that these rules or a default conclude, and those in conflict."""
        rules &= self.rules
        if self.is_ranked and rules & (rules - 1):
            rules = self.unbeaten(rules, rules)
        winners = self.winners(self.hits(rules)) if rules else []
        overlap = self._is_unique and rules.bit_count() > 1
        settled, conflicts = {}, []
        for name in self.attributes:
            offered = [hit.row[name] for hit in winners if name in hit.row]
            if offered:
                values = settled[name] = self._combined(name, offered, given.get(name, ()))
                if overlap or (len(values) > 1 and not self.policy.collects):
                    conflicts.append(name)
            elif name in self.fallback and name not in given:
                settled[name] = (self.fallback[name],)
        return settled, conflicts

    def _combined(self, name: str, offered: list[Any], given: Values) -> Values:
        if given and self.overridable:
            return given
        if len(offered) == 1 and not (given or self._aggregates):
            return (offered[0],)
        match self.policy:
            case Policy.SUM:
                total = exact_sum(offered)
                return (int(total) if total == int(total) else float(total),)
            case Policy.MIN:
                return (min(offered),)
            case Policy.MAX:
                return (max(offered),)
            case Policy.COUNT:
                return (_count(self.attributes[name], len(offered)),)
            case Policy.RULE_ORDER | Policy.OUTPUT_ORDER:
                return tuple(dict.fromkeys([*given, *offered]))
        values = {*given, *offered}
        return tuple(in_order(values) if len(values) > 1 else values)

    def rows(self, rules: int, values: Mapping[str, Values]) -> list[tuple[str, Row]]:
        """Return rows of outputs with their rules' keys. A lone row that stands for the whole result has no key."""
        own = {name: values[name] for name in self.attributes if name in values}
        lone = {name: each[0] for name, each in own.items() if len(each) == 1}
        winners = self.winners(self.hits(rules)) if self._lists_hits or len(lone) < len(own) else []
        if winners and own and self._lists_hits and (self.policy.collects or winners[1:]):
            return [(hit.rule.key, hit.row) for hit in winners]
        if len(lone) == len(own):
            return [("", lone)] if own else []
        distinct = {tuple(hit.row.items()): hit for hit in reversed(winners)}
        return [(hit.rule.key, hit.row) for hit in sorted(distinct.values(), key=lambda hit: hit.slot)]


_RANKED = (Policy.FIRST, Policy.PRIORITY, Policy.PREFERENCE)


def tally(hits: Iterable[Hit]) -> dict[tuple[tuple[str, Value], ...], Fraction | int]:
    """Add up the support for each distinct row."""
    weights = defaultdict(list)
    for hit in hits:
        weights[tuple(hit.row.items())].append(hit.weight)
    return {row: exact_sum(each) for row, each in weights.items()}


def exact_sum(numbers: Iterable[float]) -> Fraction | int:
    """Add in decimal, as written: 0.1 and 0.2 make 0.3, in any order."""
    return sum(int(n) if n == int(n) else Fraction(canonical(n)) for n in numbers)


def _count(attribute: Attribute, count: int) -> Value:
    return count if attribute.kind.is_number else str(count)
