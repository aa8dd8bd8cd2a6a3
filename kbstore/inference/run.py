"""A run is the rules applied to one case. Its values are worked out at once, and the rest when asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from kbstore.caching import cached_property
from kbstore.inference.agenda import Agenda, meets
from kbstore.inference.bitsets import mask_of
from kbstore.inference.bounds import Bounds, Relevance
from kbstore.inference.chaining import Outcome, chain, uncontested
from kbstore.inference.computing.chaining import Chain
from kbstore.inference.computing.contests import Contests
from kbstore.inference.computing.program import Program
from kbstore.inference.expressions.computation import Causes, ComputedDecision
from kbstore.inference.facts import Values
from kbstore.inference.network import Goal, Network
from kbstore.inference.requirements import Withheld, withheld
from kbstore.inference.strata import Scope
from kbstore.rules import Computed, Policy, Value, quote
from kbstore.rules.values import jsonable
from kbstore.wording import listed


class Status(StrEnum):
    """A status says whether an attribute is decided, or why not. Each equals its text, such as `"no rule"`."""

    DECIDED = "decided"
    """It has one value, or the values that its policy collects."""
    CONFLICT = "conflict"
    """Rules disagree with each other or with a given fact. No side is chosen."""
    CONTESTED = "contested"
    """It follows only through a value that is in conflict."""
    NO_RULE = "no rule"
    """No rule applies, whatever the unknown inputs turn out to be."""
    FACTS_MISSING = "facts missing"
    """A rule may still apply, or a required fact is lacking.

    An association rule's item that a case leaves out counts as a missing fact.
    """
    STOPPED = "stopped"
    """A rule would have decided it, but a firing limit, a goal or a guided search ended the run first."""
    UNSUPPORTED = "unsupported"
    """It depends on an opaque expression."""


@dataclass(frozen=True)
class Conflict:
    """A conflict holds the values that rules give one attribute, where its policy cannot choose."""

    attribute: str
    """This is the attribute's name."""
    sides: Mapping[Value, tuple[str, ...]]
    """Each value has the keys of the rules that conclude it."""
    given: Values
    """The case itself gave these of the values."""
    policy: Policy
    """This is the attribute's policy."""

    def to_json(self) -> dict[str, Any]:
        sides = [
            {"value": v, "rules": list(keys), "given": v in self.given} for v, keys in self.sides.items()
        ]
        return {"attribute": self.attribute, "policy": str(self.policy), "sides": jsonable(sides)}

    def __str__(self) -> str:
        sides = " or ".join(
            f"{quote(value)} ({listed(['given'] * (value in self.given) + [quote(key) for key in keys])})"
            for value, keys in self.sides.items()
        )
        if self.policy is Policy.UNIQUE and len(self.sides) == 1:
            return f"{quote(self.attribute)} is {sides}, but its policy lets only one rule fire"
        tie = f", tied under the policy {self.policy}" if self.policy.picks else ""
        return f"{quote(self.attribute)} is {sides}{tie}"


class Run:
    """A run holds the facts of a case, the rules that fired, their values, and the status of each attribute."""

    goal: Goal | None = None
    _order: tuple[str, ...] | None = None
    _skipped = 0
    withheld: Withheld = {}  # noqa: RUF012
    """These outputs are not decided, each for want of some required inputs."""

    def __init__(self, network: Network, scope: Scope, case: dict[str, Any], outcome: Outcome) -> None:
        self.network = network
        self.scope = scope
        self._case = case
        self.outcome = outcome
        self.values: dict[str, Values] = outcome[0]
        """Rules and defaults concluded these values, which include contested ones and all sides of a conflict."""
        if network.spelt_counts or network.plan:
            self.values = {name: network.shown(name, values) for name, values in outcome[0].items()}

    @classmethod
    def of(cls, network: Network, facts: Mapping[str, Any], scope: Scope) -> Self:
        if network.plan:
            return cls.of_chain(Chain(network, Program.of(network, scope), facts))
        case, given, alive = network.admit(facts)
        if not network.base.required:
            return cls(network, scope, case, chain(network.index, scope.strata, alive & scope.rules, given))
        lacking = [name for name in network.base.required if not network.read(name, case.get(name))]
        waiting = withheld(network, scope, lacking, given)
        alive &= network.concluding(n for n in scope.outputs if n not in waiting) if waiting else scope.rules
        run = cls(network, scope, case, chain(network.index, scope.strata, alive, given, waiting))
        run.withheld = waiting
        return run

    @classmethod
    def of_chain(cls, done: Chain) -> Self:
        network, outcome = done.outcome()
        run = cls(network, done.scope, done.case, outcome)
        run.withheld = done.withheld
        return run

    def cut_short(self, order: Sequence[int]) -> Self:
        """Return what the same case gives if only the rules in these slots get their turn."""
        order = (
            [slot for slot in order if self.outcome[2] >> slot & 1]
            if self.withheld or self.network.plan
            else order
        )
        network, fired = self.network, mask_of(order)
        skipped = self.outcome[2] ^ fired
        values, conflicts = {}, []
        for decision in (each for stratum in self.scope.strata for each in network.decisions(stratum)):
            settled, clashing = decision.settle(fired, self.facts)
            for name in settled:
                is_cut_off = skipped & decision.rules and decision.attributes[name].settles
                if not is_cut_off and not any(
                    name in each for each in (self.withheld, self.unsupported, self.void)
                ):
                    values[name] = settled[name]
                    conflicts += [name] * (name in clashing)
        result = type(self)(network, self.scope, self._case, (values, conflicts, fired))
        result.goal, result._skipped, result.withheld = self.goal, skipped, self.withheld
        result._order = tuple(network.index.keys[slot] for slot in order)
        return result

    def known(self, name: str) -> Values:
        """Return all values of an attribute, concluded, given or computed, as rules test them."""
        attribute = self.network.plan and self.network.base.attributes.get(name)
        if attribute and isinstance(attribute.name, Computed):
            return self.network.computed.known(attribute.name)
        return self.outcome[0].get(name) or self.facts.get(name, ())

    def agenda(self) -> Agenda:
        return Agenda(self.network, self.premises, self.outcome[0], self.outcome[2])

    @property
    def premises(self) -> dict[str, Values]:
        """These are the facts, and the computed attributes of the rules that fired."""
        index, fired = self.network.index, self.outcome[2]
        needed = [name for name in self.network.base.computed if fired & index.testing(name)]
        return self.facts | {name: values for name in needed if (values := self.known(name))}

    @property
    def unsupported(self) -> Mapping[str, Causes]:
        """These attributes have no answer, each because of some opaque expressions."""
        return self.network.computed.unsupported if self.network.plan else {}

    @property
    def void(self) -> Mapping[str, str]:
        """These outputs are undecided, each because an exact attribute has a value outside those declared."""
        return self.network.computed.void if self.network.plan else {}

    @property
    def fired(self) -> tuple[str, ...]:
        """These rules fired. Their keys are in the order of the base, or of firing if an order was asked for."""
        return self.network.index.keys_of(self.outcome[2]) if self._order is None else self._order

    @property
    def skipped(self) -> tuple[str, ...]:
        """A full run would have fired these rules too. There are none unless the run was ended early."""
        return self.network.index.keys_of(self._skipped)

    @cached_property
    def facts(self) -> dict[str, Values]:
        """These are the known facts of the case, as they were understood."""
        read, vocabulary = self.network.read, self.network.vocabulary
        return {
            name: values
            for name, given in self._case.items()
            if (values := (type(given) is str and vocabulary[name].familiar.get(given)) or read(name, given))
        }

    @cached_property
    def unknown_values(self) -> dict[str, Values]:
        """The base neither names nor declares these given values."""
        vocabulary = self.network.vocabulary
        return {
            name: strange
            for name, values in self.facts.items()
            if (values[1:] or values[0] not in vocabulary[name].familiar)
            and (strange := tuple(value for value in values if not vocabulary[name].knows(value)))
        }

    @cached_property
    def conflicts(self) -> dict[str, Conflict]:
        """Each attribute in conflict has its sides here, with the rules behind each."""
        values, names, fired = self.outcome
        conflicts = {}
        for name in names:
            decision = self.network.decision[name]
            winners = decision.winners(decision.hits(fired))
            if isinstance(decision, ComputedDecision):  # Null may be one of the sides.
                values = values | decision.contest(fired, self.facts)[0]
            sides: dict[Value, dict[str, None]] = {value: {} for value in values[name]}
            for hit in winners:
                if name in hit.row:
                    sides.get(hit.row[name], {})[hit.rule.key] = None
            keys = {value: tuple(rules) for value, rules in sides.items()}
            conflicts[name] = Conflict(name, keys, self.facts.get(name, ()), decision.policy)
        return conflicts

    @cached_property
    def uncontested(self) -> tuple[dict[str, Values], int]:
        if not self.outcome[1]:
            return self.outcome[0], self.outcome[2]
        if self.network.plan:
            return self._contests.firm, self._contests.rules
        given = {name: values for name, values in self.facts.items() if name in self.network.decision}
        return uncontested(self.network.index, self.scope.strata, self.outcome, given)

    @cached_property
    def _contests(self) -> Contests:
        return Contests(self.network, self.scope, self.outcome)

    @cached_property
    def contested(self) -> dict[str, Values]:
        """These values follow only through a value in conflict."""
        if not (self.outcome[1] and self.network.base.is_chained):
            return {}
        firm = self.uncontested[0]
        return {
            name: self.network.shown(name, weak)
            for name, values in self.outcome[0].items()
            if (weak := tuple(value for value in values if value not in firm[name]))
        }

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.of(self.network, self.scope, self.facts)

    @cached_property
    def status(self) -> dict[str, Status]:
        """Each concluded attribute has a status or, with a goal, each that bears on it."""
        return {name: self._status(name) for name in self.scope.outputs}

    def _status(self, name: str) -> Status:
        if name in self.outcome[1]:
            return Status.CONFLICT
        if name in self.unsupported:
            return Status.UNSUPPORTED
        if name in self.values:
            return Status.CONTESTED if name in self.contested else Status.DECIDED
        if name in self.facts:
            return Status.DECIDED
        if name in self.void:
            return Status.NO_RULE
        if name in self.withheld:
            return Status.FACTS_MISSING
        if self.outcome[1] and self.network.plan and name in self._contests.shaken:
            return Status.CONTESTED
        if self._skipped & self.network.decision[name].rules:
            return Status.STOPPED
        return Status.NO_RULE if self.bounds.concluded(name).is_empty else Status.FACTS_MISSING

    def missing(self, name: str) -> tuple[str, ...]:
        """Return the unknown inputs on which a concluded attribute still hangs, the most useful first."""
        required = () if name in self.facts else self.withheld.get(name, ())
        inputs = dict.fromkeys([*required, *Relevance(self.network, name, self.facts).ranked])
        if required or self.known(name) or not self.network.observed:
            return tuple(inputs)
        bounds = Bounds.of(self.network, self.network.scope(name), self.facts)
        return () if bounds.concluded(name).is_empty else tuple(dict.fromkeys([*bounds.awaited(), *inputs]))

    @property
    def goal_reached(self) -> bool:
        """The goal is reached if it has a value, or the wanted one. `status` says whether it is unopposed."""
        return self.goal is not None and meets(self.known(self.goal[0]), self.goal)
