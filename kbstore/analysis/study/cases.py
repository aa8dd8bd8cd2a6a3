"""This module makes cases for a base that comes with none."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import isfinite
from random import Random

from kbstore.analysis.measures.columns import columns
from kbstore.inference.index import Index
from kbstore.inference.network import Network
from kbstore.regions.solving import solver_for
from kbstore.rules import Computed, Condition, Formula, RuleBase, Value
from kbstore.rules.conditions import intervals_of
from kbstore.rules.values import in_order

Case = tuple[dict[str, Value], tuple[str, Value | None]]
"""A case holds facts, and a conclusion to reach. For one that is computed, any value will do."""


def made_up(base: RuleBase, count: int, seed: int) -> list[Case]:
    """Make cases whose facts satisfy one rule, and give every other input a value that some rule asks for."""
    rng = Random(seed)
    rules = sorted(base, key=lambda rule: rule.signature)
    tests = {name: column.tests for name, column in columns(rules).items()}
    inputs = sorted(tests.keys() & base.inputs)
    solver = solver_for(base, cache(lambda: Network(Index(base)))) if base.reads else None
    cases: list[Case] = []
    for rule in rng.sample(rules, min(count, len(rules))):
        wanted = {name: column.tests[0] for name, column in columns([rule]).items()}
        for name in rng.sample(inputs, len(inputs)):
            wanted.setdefault(name, rng.choice(tests[name]))
        facts = {
            name: rng.choice(passing)
            for name, test in wanted.items()
            if not isinstance(name, Computed) and (passing := _passing(base, test, tests[name]))
        }
        if solver:
            facts = solver.firing(rule, facts).case or facts
        goal = min(rule.conclusions, key=lambda conclusion: conclusion.signature)
        cases.append((facts, (goal.attribute, None if isinstance(goal.value, Formula) else goal.value)))
    return cases


def _passing(base: RuleBase, test: Sequence[Condition], others: Sequence[Sequence[Condition]]) -> list[Value]:
    attribute = base.attributes[test[0].attribute]
    kind = attribute.kind
    values: set[Value]
    if kind.is_ordered:
        ends = [end for condition in test for interval in intervals_of(condition) for end in interval[:2]]
        middles = [low / 2 + high / 2 for low, high in pairwise(ends)]
        values = {
            kind.value_at(n) for end in (0, *ends, *middles) for n in (end - 1, end, end + 1) if isfinite(n)
        }
    else:
        named = (c.values for other in others for c in other)
        values = set(attribute.values).union(*named, kind.all_values)
    return [value for value in in_order(values) if all(condition.holds((value,)) for condition in test)]
