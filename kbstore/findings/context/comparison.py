"""Works out which rules overlap, contain or contradict a rule, and for which rules an edit changes that."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import islice
from operator import is_, or_
from typing import TYPE_CHECKING

from kbstore.findings.context.order import Order
from kbstore.findings.context.relations import Relations
from kbstore.findings.patterns.analogies import Analogies
from kbstore.inference import Engine
from kbstore.inference.bitsets import without
from kbstore.regions.computed import through_expressions
from kbstore.regions.overlaps.cases import takes_many
from kbstore.regions.overlaps.crowding import Crowding
from kbstore.regions.overlaps.derivations import Derivations
from kbstore.regions.overlaps.index import RuleIndex
from kbstore.regions.overlaps.nests import Nest, nests
from kbstore.regions.overlaps.twins import Twins
from kbstore.regions.solving import solver_for
from kbstore.rules import Difference, Policy, Rule, RuleBase, Value
from kbstore.rules.dependencies import strata
from kbstore.rules.digests import Digests, digest

if TYPE_CHECKING:
    from kbstore.regions.solving.solver import Solver

_DEGREE_LIMIT = 12
"""How far a partner's own rivals are counted. It bounds how far an edit is felt."""
_CHAINED_CANDIDATES = 100
_PLAINLY_MANY = 6
_OUTCOMES = 256
_Sides = tuple[int, int, dict[str, int], set[str]]
"""These are a rule's peers, those that agree, those that differ by attribute, and its crowded attributes."""


class Comparison:
    """The logical relations among the rules of a base, kept up through edits."""

    def __init__(self, base: RuleBase, digests: Mapping[str, str] | None = None) -> None:
        self.base = base
        self.digests = Digests.of(base.postings, digests)
        self.index = RuleIndex(base, self.digests)
        self.twins = Twins(self.digests)
        self.derivations = Derivations(self.index)
        self.analogies = Analogies(base)
        self.many_valued: set[str] = set()
        """Attributes that are not declared to take many values, and plainly do."""
        self._crowded: set[str] = set()
        self._crowding = Crowding(self.derivations)
        self._degrees: dict[str, int] = {}
        self._engine: Engine | None = None
        self._solver: Solver | None = None
        self._computed = 0
        """The rules that test an expression."""
        self._chained = 0
        """The rules that test a concluded attribute."""
        self.outputs: set[str] = set()
        self.cycles: list[tuple[str, ...]] = []
        """Attributes that are concluded from each other."""
        self.negated: set[str] = set()
        """The attributes that some rule tests negatively."""
        self.computing: set[str] = set()
        """The concluded attributes that depend on an expression."""
        self._refresh(base.attributes)

    def relations(self, rule: Rule) -> Relations:
        index = self.index
        tests, own = index.tests(rule), index.bit(rule)
        said = tuple([(conclusion.attribute, conclusion.value) for conclusion in rule.conclusions])
        peers, agreeing, differing, crowded = self._sides(said)
        peers = peers ^ own if index.possible & own else 0
        overlapping = peers if crowded or not peers else index.meeting(rule) & peers
        # Through a chain or an expression, a rule that no case fires may lie inside one that it does not meet.
        near = peers if self._chained or self._computed else overlapping
        wider, narrower = (index.wider(tests) & near, index.narrower(tests, near)) if near else (0, 0)
        overlapping = wider | narrower if crowded else overlapping
        if self._computed and not crowded and differing:
            overlapping ^= self._apart(rule, without(overlapping, wider | narrower))
        if self._chained and not crowded:
            overlapping = self._derivable(rule, overlapping, wider | narrower, agreeing)
        rivals = {name: overlapping & others for name, others in differing.items()}
        opponents = reduce(or_, rivals.values()) if rivals else 0
        nested = wider ^ narrower
        return Relations(
            rule, index, tests, wider, narrower, nested, overlapping, agreeing, rivals, opponents, crowded
        )

    def relations_of(self, rules: Sequence[Rule]) -> Iterator[Relations]:
        """Yield the relations of each rule. For a whole base, those of crowded rules are worked out together."""
        if not self._crowded or len(rules) < len(self.base) or not all(map(is_, rules, self.base)):
            return map(self.relations, rules)
        picked = [name for name in self.base.usage.concluded if self.base.attributes[name].policy.picks]
        crowded, ranked = (reduce(or_, map(self.index.concluding, n), 0) for n in (self._crowded, picked))
        found = zip(rules, nests(self.index, without(crowded, ranked)), strict=True)
        return (self._within(rule, nest) if nest else self.relations(rule) for rule, nest in found)

    def _within(self, rule: Rule, nest: Nest) -> Relations:
        peers, agreeing, rivals, crowded = self._divided(nest.possible, nest.sides())
        tests, wider, narrower = self.index.tests(rule), nest.wider & peers, nest.narrower & peers
        opponents = reduce(or_, rivals.values(), 0)
        return Relations(
            rule, nest, tests, wider, narrower, wider ^ narrower, peers, agreeing, rivals, opponents, crowded
        )

    def _find_sides(self, said: tuple[tuple[str, Value], ...]) -> _Sides:
        index = self.index
        sides = [(name, index.concluding(name), index.concluding(name, value)) for name, value in said]
        return self._divided(index.possible, sides)

    def _divided(self, possible: int, sides: Iterable[tuple[str, int, int]]) -> _Sides:
        """Sum up a rule's conclusions, given for each the attribute, its rules and those that agree."""
        peers, agreeing = 0, possible
        differing: dict[str, int] = {}
        for name, concluding, same in sides:
            peers |= concluding
            differing[name] = without(differing.get(name, concluding), same)
            agreeing &= same
        exclusive = {name: differing[name] for name in sorted(differing) if self.wants_one(name)}
        return peers, agreeing, exclusive, self._crowded.intersection(differing)

    def wants_one(self, name: str) -> bool:
        attribute = self.base.attributes[name]
        return not (takes_many(attribute) or attribute.policy.aggregates or name in self.many_valued)

    def is_bystander(self, relations: Relations, of_crowd: bool = False) -> bool:
        """Whether each of its rivals has more rivals still, so that the fault more likely lies with them.

        With `of_crowd`, each must have so many that to queue them all would bury it.
        """
        if relations.crowded or not 0 < (count := relations.opponents.bit_count()) < _DEGREE_LIMIT:
            return False
        least = _DEGREE_LIMIT if of_crowd else count + 1
        return all(self._degree(rival) >= least for rival in self.index.rules(relations.opponents))

    def engine(self) -> Engine:
        if self._engine is None:
            self._engine = Engine(self.base)
        elif self._engine.base is not self.base:
            self._engine = self._engine.updated(self.base)
        return self._engine

    def solver(self) -> "Solver":
        if self._solver is None:
            self._solver = solver_for(self.base, lambda: self.engine().network)
        return self._solver

    def update(self, base: RuleBase, difference: Difference) -> set[str]:
        """Follow an edit that leaves every attribute as it was. Returns the rules that may stand otherwise."""
        index = self.index
        edited = (*difference.outgoing, *difference.incoming)
        touched = {part.attribute for rule in edited for part in rule.parts}
        crowded, many_valued, cycles = self._crowded, self.many_valued, self.cycles
        feeding = {c.attribute for rule in edited for c in rule.conclusions} & base.usage.tested.keys()
        offered = {name: set(index.conclusions(name)) for name in feeding}
        reached = self._reach(difference.outgoing)
        for rule in difference.outgoing:
            self.twins.remove(rule)
            index.remove(rule)
            del self.digests[rule.key]
        self.base = index.base = base
        for name in touched - base.attributes.keys():
            index.forget(name)
        for rule in difference.incoming:
            self.digests[rule.key] = digest(rule)
            self.twins.add(rule)
        index.add(difference.incoming)
        rederived = self._refresh(touched)
        reached |= self._reach(difference.incoming)
        reached |= self._partners(reached, len(edited))

        shifted = (crowded ^ self._crowded) | (many_valued ^ self.many_valued)
        shifted |= self._concluded_from(rederived) - self._crowded
        for name in rederived:
            reached |= self._reach(index.rules(index.testing(name)))
        for name in self._sharing_rules_with(shifted):
            reached |= index.concluding(name)
        for name, values in offered.items():
            if values != index.conclusions(name).keys():
                reached |= index.testing(name)
        for name in set().union(*cycles) ^ set().union(*self.cycles):
            reached |= index.testing(name)
        for conclusion in (conclusion for rule in edited for conclusion in rule.conclusions):
            name, value = conclusion.attribute, conclusion.value
            if 0 < index.conclusions(name).get(value, 0) <= len(edited) + 1:
                reached |= index.concluding(name, value)  # They may be alone with it now, or no longer.
        keys = set(index.keys(reached)) | self.analogies.update(base, difference, self._is_searched)
        if index.is_worn:
            self.index = RuleIndex(base, self.digests)
            self._refresh(())
        return keys

    def _is_searched(self, rule: Rule) -> bool:
        return self._crowded.isdisjoint(conclusion.attribute for conclusion in rule.conclusions)

    def _degree(self, rule: Rule) -> int:
        if rule.key not in self._degrees:
            relations = self.relations(rule)
            self._degrees[rule.key] = _DEGREE_LIMIT if relations.crowded else relations.opponents.bit_count()
        return self._degrees[rule.key]

    def _reach(self, rules: Iterable[Rule]) -> int:
        reached = 0
        for rule in rules:
            reached |= self._candidates(rule) | self.index.bit(rule)
        return reached

    def _partners(self, reached: int, edits: int) -> int:
        """The partners of those reached rules whose degree is below the limit, or was before the edit."""
        counted = reached & self.index.everything
        if counted == self.index.everything:
            return 0
        for name in self._crowded:
            counted = without(counted, self.index.concluding(name))
        return self._reach(r for r in self.index.rules(counted) if self._degree(r) < _DEGREE_LIMIT + edits)

    def _candidates(self, rule: Rule) -> int:
        index = self.index
        tests, found = index.tests(rule), 0
        for name in {conclusion.attribute for conclusion in rule.conclusions}:
            if name not in self._crowded:
                near = index.meeting(rule) | index.wider(tests) | index.narrower(tests)
            elif self.base.attributes[name].policy.picks:
                near = index.meeting(rule)  # Several rules may shadow one between them.
            else:
                near = index.wider(tests) | index.narrower(tests)
            found |= near & index.concluding(name)
        return found

    def _sharing_rules_with(self, names: set[str]) -> set[str]:
        """Those attributes, and any that a rule concludes together with one of them."""
        rules = 0
        for name in names & self.base.usage.concluded.keys():
            rules |= self.index.concluding(name)
        return {name for name in self.base.usage.concluded if rules and rules & self.index.concluding(name)}

    def _apart(self, rule: Rule, others: int) -> int:
        """Those whose expressions exclude it. Once it is known to meet many, the rest are taken to meet it too."""
        index, apart, met = self.index, 0, 0
        for other in index.rules(others if index.bit(rule) & self._computed else others & self._computed):
            if self.solver().is_apart(rule, other):
                apart |= index.bit(other)
            elif (met := met + 1) == 2 * _DEGREE_LIMIT:
                break
        return apart

    def _derivable(self, rule: Rule, overlapping: int, nested: int, agreeing: int) -> int:
        """Premises that test conclusions may look compatible when no inputs lead to both."""
        index = self.index
        doubtful = overlapping if index.bit(rule) & self._chained else overlapping & self._chained
        if all(self.base.attributes[c.attribute].policy is not Policy.UNIQUE for c in rule.conclusions):
            doubtful = without(doubtful, agreeing)
        found = overlapping ^ doubtful
        if doubtful and self.derivations.firing(rule):
            groups = doubtful & nested, without(doubtful, nested)
            candidates = (other for group in groups for other in index.rules(group, _CHAINED_CANDIDATES))
            derivable = (other for other in candidates if self.derivations.meet(rule, other))
            found |= sum(map(index.bit, islice(derivable, _DEGREE_LIMIT)))
        return found

    def _concluded_from(self, names: set[str]) -> set[str]:
        return (
            {concluded for tested, concluded, _ in self.base.usage.links if tested in names}
            if names
            else set()
        )

    def _find_cycles(self) -> list[tuple[str, ...]]:
        usage = self.base.usage
        if not self._chained:
            return []
        # The outputs of a table share a stratum without being a cycle.
        groups = self.base.strata
        if any(self.base.attributes[name].group for name in self.outputs):
            groups = strata({n: replace(self.base.attributes[n], group="") for n in self.outputs}, usage)
        return [names for names in groups if names[1:] or usage.links[names[0], names[0], False]]

    def _refresh(self, touched: Collection[str]) -> set[str]:
        """Renew what is known of the whole base. Returns the attributes that are now derived otherwise."""
        index, concluded = self.index, self.base.usage.concluded
        self._degrees.clear()
        self._sides = lru_cache(_OUTCOMES)(self._find_sides)
        self.order = Order(index)
        self.outputs = {name for stratum in self.base.strata for name in stratum}
        self.negated = {tested for tested, _, negative in self.base.usage.links if negative}
        self._solver = None
        self._computed = reduce(or_, map(index.testing, self.base.computed), 0)
        self.computing = through_expressions(self.base)
        self._chained = 0
        for name in concluded.keys() & self.base.usage.tested.keys():
            self._chained |= index.testing(name)
        self.cycles = self._find_cycles()
        rederived = self.derivations.refresh(index, touched)
        self._crowded = self._crowding.refresh(
            index, {*touched, *self._concluded_from(rederived)}, self._chained
        )
        self.many_valued = {
            name
            for name, count in self.twins.divided(lambda name: index.concluding(name).bit_count() / 2).items()
            if count >= _PLAINLY_MANY
            and len(index.conclusions(name)) > 2  # Yes and no together are a contradiction.
            and 2 * count >= index.concluding(name).bit_count()
            and self.base.attributes[name].policy in (Policy.CONFLICT, Policy.UNIQUE)
            and not self.base.attributes[name].many
        }
        return rederived
