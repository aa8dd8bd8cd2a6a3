"""An expansion collects the rules that stand for a model's own rules or nodes.

A `SimpleRule` or a leaf becomes a rule with its id as the key, its `recordCount` as the support, its confidence, and
the conditions of all that stands above it. `or`, `xor` and `surrogate` over several fields give several rules, keyed
`7`, `7#2` and so on, of which only one fires for a case. A rule whose tests contradict each other is kept for `check`
to find, and the summary names any other that no case reaches.
"""

from dataclasses import replace

from kbstore import limits
from kbstore.formats.pmml.logic import NEVER, Premise, Splitter, all_of
from kbstore.formats.pmml.schema import Schema
from kbstore.formats.xml import Element
from kbstore.rules import Conclusion, Condition, Interval, Rule, equals

STEPS = 500_000
"""Expanding the predicates of a PMML model into rules may take this many steps."""
STEPS_AN_ELEMENT = 50
"""Each element of a PMML model allows this many steps more."""
_NAMED = 10


class Expansion(Splitter):
    """A rule joins its conditions by AND, so one element with alternatives becomes several rules."""

    def __init__(self, schema: Schema, model: Element) -> None:
        super().__init__(STEPS + STEPS_AN_ELEMENT * _size(model))
        self.schema = schema
        self.rules: list[Rule] = []
        self._keys: set[str] = set()
        self._names = {*schema.inputs, schema.target.name}
        self._idle: list[int] = []

    def possible(self, premises: list[Premise], *, valid: bool = False) -> list[Premise]:
        """Keep the premises that some case meets, or with `valid`, some case that the model answers."""
        fields = self.schema.inputs
        return [
            premise
            for premise in self.joined(premises)
            if all(fields[n].can_pass(test, valid=valid) for n, test in premise.items() if n in fields)
        ]

    def add(self, rule: Rule, premises: list[Premise]) -> None:
        """Add the rule once for each premise. The first has its key, and the others that key and a number."""
        limits.require(len(self.rules) + len(premises), limits.RULES, "rules in one base")
        for count, premise in enumerate(premises, 1):
            self._put(rule, f"{rule.key}#{count}" if rule.key and count > 1 else rule.key, *premise.values())

    def add_stated(self, rule: Rule, premises: list[Premise], tests: tuple[Condition, ...]) -> None:
        """Add a rule that the file states. If its tests contradict each other, it stays for a check to find."""
        if possible := self.possible(premises):
            self.add(rule, possible)
        elif all_of(*tests) is NEVER:
            self._put(rule, rule.key, *(part for test in tests for part in _comparisons(test)))
        else:
            self._idle.append(rule.line or 0)

    def named(self, node: Element, premises: list[Premise]) -> list[Premise]:
        """Conclude a new attribute from the ways to reach a node, and return the one premise that tests it."""
        name = f"node-{node.get('id') or len(self.rules)}"
        while name in self._names:
            name += "_"
        self._names.add(name)
        if not (possible := self.possible(premises)):
            return []
        self.add(Rule(name, (), (Conclusion(name, True),), line=node.line), possible)
        return [{name: equals(name, True)}]

    def _put(self, rule: Rule, key: str, *conditions: Condition) -> None:
        fields = self.schema.inputs
        conditions = tuple(fields[c.attribute].fitted(c) if c.attribute in fields else c for c in conditions)
        self.rules.append(replace(rule, key="" if key in self._keys else key, conditions=conditions))
        self._keys.add(key)

    @property
    def notes(self) -> list[str]:
        lines = ", ".join(map(str, self._idle[:_NAMED])) + ", ..." * (len(self._idle) > _NAMED)
        return [f"No case reaches the rules or leaves on these lines, so they give no rule: {lines}."] * bool(
            lines
        )


def _comparisons(test: Condition) -> list[Condition]:
    """Rule text writes a range as two comparisons, which stay apart in a rule that contradicts itself."""
    if len(test.intervals) != 1 or test.missing:
        return [test]
    low, high, low_closed, high_closed = test.intervals[0]
    sides = Interval(low, low_closed=low_closed), Interval(high=high, high_closed=high_closed)
    return [replace(test, intervals=(side,)) for side in sides if side != Interval()]


def _size(element: Element) -> int:
    return 1 + sum(map(_size, element))
