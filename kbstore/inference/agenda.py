"""An agenda fires rules one at a time, for firing orders, firing limits, guided search and proofs."""

from collections import defaultdict, deque
from collections.abc import Collection

from kbstore.errors import InputError, not_among
from kbstore.inference.bitsets import without
from kbstore.inference.facts import Facts, Values
from kbstore.inference.network import Goal, Network
from kbstore.rules import Condition, Formula, Value
from kbstore.rules.conditions import is_negative

ORDERS = ("fifo", "lifo")

_Wait = tuple[int, Condition]
"""This pairs a rule's slot with a test of it that has yet to pass."""


class Agenda:
    """An agenda replays a finished run, so that no order can fire a rule whose test a later rule would have failed.

    A rule is ready once its tests pass on what has been concluded so far. A negative test, and any test on an
    attribute with a default or a policy that picks, also waits for every rule that has a say in the attribute.
    """

    def __init__(self, network: Network, facts: Facts, values: dict[str, Values], fired: int) -> None:
        self._network = network
        self._final = values
        self.rules = dict(network.index.rules(fired))
        self.order: list[int] = []
        self.known: dict[str, dict[Value, int]] = defaultdict(dict)
        """Each attribute's values so far are numbered as they came."""
        self._waiting: dict[str, set[_Wait]] = defaultdict(set)
        self._wanting: dict[tuple[str, Value | None], list[_Wait]] = defaultdict(list)
        """The positive tests are filed under each value that passes them, or under None if any value might."""
        for name, each in facts.items():
            self._learn(name, each)
        self._awaited: dict[str, int] = {}
        for name, decision in network.decision.items():
            rules = decision.rules if decision.attributes[name].settles else network.concluding([name])
            self._awaited[name] = rules & fired
            if not rules & fired:
                self._learn(name, values.get(name, ()))
        self._unmet = dict.fromkeys(self.rules, 0)
        for slot, rule in self.rules.items():
            for condition in rule.conditions:
                if condition.values or not (condition.negated and condition.missing):  # Or it always holds.
                    self._await(slot, condition)
            # One conclusion of a rule may read another, so only a lone one can wait for what it reads.
            parts = rule.parts if len(rule.conclusions) == 1 else rule.conditions
            for name in network.plan.read_by(parts) if network.plan else ():
                self._await(slot, Condition(name, negated=True, missing=True))

    def _await(self, slot: int, test: Condition) -> None:
        name, positive = test.attribute, not (is_negative(test) or test.missing)
        if (slot, test) in self._waiting.get(name, ()):
            return
        if self._awaited.get(name) and not (positive and test.holds(self.known[name])):
            self._unmet[slot] += 1
            self._waiting[name].add((slot, test))
            if positive:
                for value in test.values if test.is_finite else [None]:
                    self._wanting[name, value].append((slot, test))

    def _learn(self, name: str, values: Values) -> set[_Wait]:
        """Return the waiting tests that these values pass."""
        known, passed = self.known[name], set()
        for value in values:
            if value not in known:
                known[value] = len(known)
                wanting = self._wanting[name, value] + self._wanting[name, None]
                passed |= {(slot, test) for slot, test in wanting if test.holds((value,))}
        return passed & self._waiting[name]

    def is_ready(self, slot: int) -> bool:
        return self._unmet.get(slot) == 0

    def reached(self, goal: Goal | None) -> bool:
        return goal is not None and meets(self.known[goal[0]], goal)

    def fire(self, slot: int) -> list[int]:
        """Fire a rule, and return the rules that it makes ready, in the order of the base."""
        del self._unmet[slot]
        self.order.append(slot)
        passed: set[_Wait] = set()
        touched: set[str] = set()
        for conclusion in self.rules[slot].conclusions:
            attributes = self._network.decision[conclusion.attribute].attributes
            touched.update(attributes)
            is_plain = not (attributes[conclusion.attribute].settles or isinstance(conclusion.value, Formula))
            if is_plain and conclusion.attribute in self._final:
                passed |= self._learn(conclusion.attribute, (conclusion.value,))
        for name in touched:
            self._awaited[name] = without(self._awaited[name], 1 << slot)
            if not self._awaited[name]:
                self._learn(name, self._final.get(name, ()))
                passed |= self._waiting[name]
        for waiter, test in passed:
            self._waiting[test.attribute].remove((waiter, test))
            self._unmet[waiter] -= 1
        return sorted({waiter for waiter, _ in passed if not self._unmet[waiter]})

    def run(self, order: str, limit: int | None = None, goal: Goal | None = None) -> list[int]:
        """Fire the rule that has been ready longest (fifo) or became so last (lifo), until there is none."""
        if order.lower() not in ORDERS:
            raise not_among("firing order", order, ORDERS)
        if limit is not None and limit < 0:
            raise InputError(f"the firing limit cannot be {limit}; give 0 or more")
        queue = deque(filter(self.is_ready, self.rules))
        take = queue.popleft if order.lower() == "fifo" else queue.pop
        while queue and (limit is None or len(self.order) < limit) and not self.reached(goal):
            queue.extend(self.fire(take()))
        return self.order


def meets(values: Collection[Value], goal: Goal) -> bool:
    return bool(values) if goal[1] is None else goal[1] in values
