"""Backward chaining leads from a goal to the unknown inputs that can still change its answer."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from kbstore.caching import cached_property
from kbstore.inference.bitsets import without
from kbstore.inference.bounds.propagation import Bounds, ValueBounds, contenders
from kbstore.inference.chaining import closure
from kbstore.inference.expressions.computation import ComputedDecision
from kbstore.inference.facts import Facts
from kbstore.inference.network import Network
from kbstore.inference.requirements import withheld
from kbstore.inference.strata import Stratum
from kbstore.rules import Policy, Rule, Value


class Relevance:
    """Relevance ranks the open inputs that can change the answer for a goal, or for every output if there is none.

    An answer is its values, and whether they are in conflict or contested. With a `hypothesis`, it is only
    whether the goal has that value, and whether that is contested.
    """

    def __init__(
        self,
        network: Network,
        goal: str | None,
        facts: Facts,
        unknowable: Collection[str] = (),
        hypothesis: Value | None = None,
    ) -> None:
        self.hypothesis = hypothesis
        self._network, self._index, self._facts = network, network.index, facts
        self.scope = network.scope(goal)
        goals = (
            [name for name in self.scope.outputs if name not in network.assumed] if goal is None else [goal]
        )
        never = [name for name in network.base.required if name in unknowable and name not in facts]
        hopeless = withheld(network, self.scope, never, facts)
        self.goals = dict.fromkeys(name for name in goals if name not in hopeless)
        askable = {*network.base.inputs, *network.assumed}.difference(unknowable, self.goals)
        self.bounds = Bounds.of(network, self.scope, facts, askable)
        self._network = self.bounds.network

        self._safe = self.bounds.certain
        """A rule is safe if it is certain to fire, and no conflict can come to contest it."""
        self._safe_values: dict[str, ValueBounds] = {}
        for stratum in self.scope.strata:
            self._keep_safe(stratum)

        self._deciding: dict[str, int] = {}
        """Each attribute that matters has the rules that can still make a difference to it."""
        self._wanting = 0
        self._weight: dict[str, float] = defaultdict(float, dict.fromkeys(self.goals, 1.0))
        self._serves: dict[str, str] = {}
        for stratum in reversed(self.scope.strata):
            self._trace(stratum)

    def _keep_safe(self, stratum: Stratum) -> None:
        unsafe = {name for name in stratum.names if self._may_conflict(name)}
        safe = self._safe
        if stratum.looped:
            usable = {name: values for name, values in self._facts.items() if name not in unsafe}
            safe = closure(self._index, stratum, safe, usable, unsafe)
            self._safe = without(self._safe, stratum.rules) | safe
        for name in stratum.names:
            self._safe_values[name] = self.bounds.between(name, safe, self.bounds.possible)
            values = () if name in unsafe else self._safe_values[name].certain
            self._safe = without(self._safe, self._index.rejected(name, values, ()))

    def _may_conflict(self, name: str) -> bool:
        decision = self._network.decision[name]
        if decision.policy is Policy.UNIQUE and (self.bounds.possible & decision.rules).bit_count() > 1:
            return name not in self._facts
        return not decision.policy.collects and len(self.bounds[name].possible) > 1

    def _trace(self, stratum: Stratum) -> None:
        """Pass each attribute's weight on to those that its deciding rules test, by their share of them."""
        queue = [name for name in stratum.names if name in self._weight]
        for name in queue:
            rules = self._deciding[name] = self._rules_deciding(name, bool(stratum.looped))
            self._wanting |= rules
            count = rules.bit_count()
            for tested, share in self._shares(name, rules) if rules else ():
                if tested not in self._weight:
                    self._serves[tested] = name
                    queue += [tested] * (tested in stratum.names)
                self._weight[tested] += self._weight[name] * share / count

    def _shares(self, name: str, rules: int) -> Iterator[tuple[str, float]]:
        """Yield what these rules test, and what their expressions await, with the number of rules that do."""
        decision = self._network.decision[name]
        for tested in {
            other: None for output in decision.attributes for other in self._network.needs[output]
        }:
            if share := (rules & self._index.testing(tested)).bit_count():
                yield tested, share
        for read, users, place in self.bounds.settled.wanted(decision, rules) if self.bounds.settled else ():
            yield read, users.bit_count() / (place + 1)

    def _rules_deciding(self, name: str, looped: bool) -> int:
        decision, bounds = self._network.decision[name], self._safe_values[name]
        if name in self._facts:
            return 0
        if self.bounds.settled and (
            isinstance(decision, ComputedDecision) or name in self._network.base.read
        ):
            return self.bounds.settled.undecided(decision, self._safe, self.bounds.possible)
        if bounds.is_empty:
            return 0
        rivals = contenders(decision, self._safe & decision.rules, self.bounds.possible & decision.rules)
        rivals = without(rivals, self._safe)
        hypothesis = self.hypothesis if name in self.goals else None
        if hypothesis is not None:
            reach = self.bounds[name]
            if not (reach.unbounded or hypothesis in reach.possible):
                return 0
            if not (looped or decision.overridable or decision.fallback.get(name) == hypothesis):
                return (
                    0
                    if hypothesis in bounds.certain
                    else self._index.offered(name, rivals).get(hypothesis, 0)
                )
        if decision.overridable:
            return 0 if len(bounds.certain) == len(bounds.possible) == 1 else rivals
        if decision.policy is Policy.UNIQUE:
            return rivals
        ordered = name in self.goals and decision.policy in (Policy.RULE_ORDER, Policy.OUTPUT_ORDER)
        selective = decision.policy.collects and not (
            name in self.goals or looped or name in decision.fallback
        )
        deciding = 0
        for value, rules in self._index.offered(name, rivals).items():
            if (ordered or value not in bounds.certain) and (not selective or self._is_wanted(name, value)):
                deciding |= rules
        return deciding

    def _is_wanted(self, name: str, value: Value) -> bool:
        """Say whether one more value of a collection can turn a test of a rule that matters."""
        return any(
            self._wanting & (without(column.tested, column.failing(value)) | column.negative)
            for column in self._index.columns[name]
        )

    @cached_property
    def ranked(self) -> list[str]:
        """These inputs are worth asking for. The first is the one on which most of the goal's open rules depend."""
        inputs = [name for name in self._weight if name in self.bounds.open]
        return sorted(inputs, key=lambda name: (-round(self._weight[name], 9), name))

    def reasons(self, name: str) -> list[Rule]:
        """Return a chain of rules, from one that tests this input to one that concludes a goal."""
        chain: list[Rule] = []
        while name in self._serves:
            served = self._serves[name]
            rules = self._deciding[served] & self._network.using(name)
            if chain and not self._network.decision[name].policy.aggregates:
                offered = [each.value for each in chain[-1].conclusions if each.attribute == name]
                rules = without(rules, self._index.rejected(name, offered, ())) or rules
            chain.append(min((rule for _, rule in self._index.rules(rules)), key=self._unknowns))
            name = served
        return chain

    def _unknowns(self, rule: Rule) -> int:
        return sum(test.attribute not in self._facts for test in rule.conditions)
