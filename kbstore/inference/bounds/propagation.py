"""Forward chaining on partial facts gives a lower and an upper bound on the rules that fire and on their values."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from kbstore.inference.bitsets import without
from kbstore.inference.chaining import closure
from kbstore.inference.computing.doubts import BY_VALUE, having_a_say
from kbstore.inference.computing.settled import Settled
from kbstore.inference.expressions.computation import ComputedDecision, is_value
from kbstore.inference.facts import Facts
from kbstore.inference.network import Network
from kbstore.inference.policies import Decision, tally
from kbstore.inference.strata import Scope, Stratum
from kbstore.rules import Policy, Value


class ValueBounds(NamedTuple):
    """These are the values that an attribute will have whatever is learnt, and those that it may have."""

    certain: Collection[Value]
    possible: Collection[Value]
    unbounded: bool = False
    """An open attribute, or a total that may still grow, can have any value."""

    @property
    def is_empty(self) -> bool:
        return not (self.possible or self.unbounded)


_ANY = ValueBounds((), (), unbounded=True)


class Bounds:
    """Bounds hold for all cases that share some facts and differ in the `open` attributes.

    The rules in `certain` fire in every such case, and those outside `possible` in none. `bounds[name]` says the
    same of a concluded attribute's values. Too little may be certain and too much possible, but never the reverse,
    and with nothing open the two are equal. A fact on a concluded attribute is taken as final, unless it is observed.
    Bounds say what the rules would give. They leave aside that a lacking required fact withholds it.
    """

    def __init__(
        self,
        network: Network,
        scope: Scope,
        rules: int,
        open: Mapping[str, int],
        facts: Facts,
        settled: Settled | None = None,
    ) -> None:
        """`rules` are those that pass their tests on the inputs that are not open."""
        self.settled = settled or (Settled(network, scope, facts, self._is_final) if network.plan else None)
        """This knows the expressions that the first facts settle. Narrowing settles no more of them."""
        self.network, self.scope, self.facts = self.settled.network if self.settled else network, scope, facts
        self._index = network.index
        self.open = open
        """Each attribute that may yet be given has the rules that test it."""
        self._waiting = 0
        for testing in open.values():
            self._waiting |= testing
        self.possible = self.unblocked = rules
        """A rule is unblocked if it is certain to pass every test but those on open attributes."""
        self._values: dict[str, ValueBounds] = {}
        for stratum in scope.strata:
            self._advance(stratum)

    @classmethod
    def of(
        cls, network: Network, scope: Scope, facts: Facts, askable: Iterable[str] | None = None
    ) -> "Bounds":
        """Whatever is askable and not among the facts is open. Any other unknown input is missing for good."""
        names = network.askable if askable is None else askable
        unknown = {name: network.index.testing(name) for name in names if name not in facts}
        rules = without(scope.rules, network.impossible)
        for name in network.base.inputs:
            if name not in unknown:
                rules = network.allowing(rules, name, facts.get(name, ()))
        return cls(network, scope, rules, unknown, facts)

    def narrowed(self, name: str, values: tuple[Value, ...]) -> "Bounds":
        """Give an open attribute these values, or none for "missing".

        A value stands for all that pass the same tests. Attributes that no possible rule tests cease to be open.
        """
        rules, facts = self.possible, self.facts
        rest = {other: testing for other, testing in self.open.items() if testing & rules and other != name}
        if name not in self.network.decision:
            rules = self.network.allowing(rules, name, values)
        elif values:
            facts = {**facts, name: values}
        return Bounds(self.network, self.scope, rules, rest, facts, self.settled)

    @property
    def certain(self) -> int:
        return without(self.unblocked, self._waiting)

    def __getitem__(self, name: str) -> ValueBounds:
        return _ANY if name in self.open else self.concluded(name)

    def concluded(self, name: str) -> ValueBounds:
        """Bound what the rules make of an attribute, leaving aside that a case may yet give it."""
        if name not in self._values:
            self._values[name] = self.between(name, self.certain, self.possible)
        return self._values[name]

    def awaited(self, rules: int = -1) -> dict[str, int]:
        """Return the open attributes that possible rules among these test, with those rules, the most tested first."""
        rules &= self.possible
        found = {name: testing & rules for name, testing in sorted(self.open.items()) if testing & rules}
        return dict(sorted(found.items(), key=lambda item: -item[1].bit_count()))

    def _advance(self, stratum: Stratum) -> None:
        """Bound the attributes of a stratum that rules test, and let that narrow the rules."""
        index = self._index
        if self.settled and self.settled.run.void.get(stratum.names[0]) in self.facts:
            self.possible = without(self.possible, stratum.rules)
            self.unblocked &= self.possible
        for computed in stratum.computed:
            if self.settled and self.possible & stratum.rules & index.testing(computed):
                if self.settled.is_unknown(computed.formula):
                    self.unblocked = without(self.unblocked, index.testing(computed))
                else:
                    self.possible = self.network.allowing(
                        self.possible, computed, self.settled.run.known(computed)
                    )
                    self.unblocked &= self.possible
        if stratum.looped:
            cycle = replace(stratum, looped=tuple(name for name in stratum.looped if name not in self.open))
            firing = [closure(index, cycle, rules, self.facts) for rules in (self.certain, self.possible)]
            self._values.update({name: self.between(name, *firing) for name in stratum.names})
        for name in stratum.names:
            if name not in index.columns or name in self.open:
                continue
            certain, possible, unbounded = self.concluded(name)
            if unbounded:
                self.unblocked = without(self.unblocked, index.testing(name))
            else:
                self.unblocked = without(self.unblocked, index.rejected(name, certain, possible))
                self.possible = without(self.possible, index.rejected(name, possible, certain))

    def between(self, name: str, certain: int, possible: int) -> ValueBounds:
        """Bound an attribute's values, if all of the first rules fire and any of the second may."""
        index, decision = self._index, self.network.decision[name]
        certain &= decision.rules
        if self.settled and isinstance(decision, ComputedDecision):
            return self._computed(
                self.settled, name, certain, having_a_say(decision, certain, possible & decision.rules)
            )
        rivals = contenders(decision, certain, possible & decision.rules)
        given = self.facts.get(name, ())
        if not without(rivals, certain) or (
            given and (decision.overridable or name not in self.network.observed)
        ):
            values = decision.settle(certain, self.facts)[0].get(name, given)
            return ValueBounds(values, values)
        concluding = index.concluding.get(name, 0)
        if decision.policy.aggregates and not decision.is_ranked and rivals & concluding:
            return _ANY
        offered = index.offered(name, rivals).keys()
        if (given or certain & concluding) and not decision.overridable:
            return ValueBounds({*given, *index.offered(name, certain)}, {*given, *offered})
        # Under a policy that picks, a row that leaves this output blank may yet win.
        if certain & concluding and not without(rivals, concluding):
            return ValueBounds(offered if len(offered) == 1 else (), offered)
        if name not in decision.fallback:
            return ValueBounds((), offered)
        either = {*offered, decision.fallback[name]}
        return ValueBounds(either if len(either) == 1 else (), either)

    def _computed(self, settled: Settled, name: str, certain: int, rivals: int) -> ValueBounds:
        """Bound an output of a decision in which expressions give values, any of which may be null."""
        decision, given = self.network.decision[name], self.facts.get(name, ())
        if given and decision.overridable:
            return ValueBounds(given, given)
        bearing = decision.attributes if decision.policy in BY_VALUE else [name]
        if any(settled.is_unknown(formula) for formula, _ in settled.conclusions(bearing, rivals)):
            return _ANY
        if not without(rivals, certain):
            values = decision.settle(rivals, self.facts)[0].get(name, given)
            return ValueBounds(values, values)
        if decision.policy.aggregates:
            return _ANY
        rows = [decision.fallback, *(hit.row for hit in decision.hits(rivals))]
        return ValueBounds(
            given, {*given, *(row[name] for row in rows if name in row and is_value(row[name]))}
        )

    def _is_final(self, name: str) -> bool:
        """Say whether an expression will read the same of an attribute, whatever else is learnt."""
        decision = self.network.decision.get(name)
        if name in self.open or decision is None or not self.settled:
            return name not in self.open
        is_given = decision.overridable and name in self.facts
        return is_given or not self.settled.undecided(decision, self.certain, self.possible)


def contenders(decision: Decision, certain: int, possible: int) -> int:
    """Return those of the possible rules that the certain ones leave a say in the decision."""
    if not certain or certain == possible:
        return possible
    if decision.is_ranked:
        return decision.unbeaten(certain, possible)
    if decision.policy is Policy.VOTE:
        votes, most = tally(decision.hits(certain)), tally(decision.hits(possible))
        leader = max(votes, key=votes.__getitem__)
        if all(total < votes[leader] for row, total in most.items() if row != leader):
            return certain
    return possible
