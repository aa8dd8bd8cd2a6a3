"""This module turns any formula over conditions into premises, no two of which hold for one case."""

from collections.abc import Iterable
from dataclasses import dataclass

from kbstore import limits
from kbstore.errors import LimitError
from kbstore.rules import Condition
from kbstore.rules.conditions import both, either, opposite

Premise = dict[str, Condition]
"""It has one condition for each attribute that it tests."""


@dataclass(frozen=True, eq=False)
class All:
    """It holds if all its parts do or, if it is `negated`, unless they do."""

    parts: tuple["Formula", ...]
    negated: bool = False
    depth: int = 0


Formula = Condition | All
ALWAYS, NEVER = All(()), All((), negated=True)


def negation(formula: Formula) -> Formula:
    if isinstance(formula, All):
        return All(formula.parts, not formula.negated, formula.depth) if formula.parts else _OTHER[formula]
    return opposite(formula) if both(formula, formula) else ALWAYS


_OTHER = {ALWAYS: NEVER, NEVER: ALWAYS}


def all_of(*formulas: Formula) -> Formula:
    """Join formulas, so that tests on one attribute become one condition."""
    parts: dict[object, Formula] = {}
    for formula in formulas:
        for part in formula.parts if isinstance(formula, All) and not formula.negated else (formula,):
            key = part if isinstance(part, All) else part.attribute
            earlier = parts.get(key, part)
            joined = part if isinstance(part, All) or isinstance(earlier, All) else both(earlier, part)
            if joined is None or joined is NEVER:
                return NEVER
            parts[key] = joined
    if len(parts) < 2:
        return next(iter(parts.values()), ALWAYS)
    depth = 1 + max((part.depth for part in parts.values() if isinstance(part, All)), default=0)
    limits.require(depth, 2 * limits.NESTING, "levels of logic in one predicate")
    return All(tuple(parts.values()), depth=depth)


def any_of(*formulas: Formula) -> Formula:
    return negation(all_of(*map(negation, formulas)))


class Splitter:
    """It divides premises by formulas. Their number can double with each test, so its steps are counted."""

    def __init__(self, steps: int) -> None:
        self._most = self._left = steps

    def split(self, premises: list[Premise], formula: Formula) -> tuple[list[Premise], list[Premise]]:
        """Return the cases for which the formula holds, and those for which it does not."""
        self._spend(premises)
        if isinstance(formula, Condition):
            return _narrowed(premises, formula), _narrowed(premises, opposite(formula))
        failed: list[Premise] = []
        for part in formula.parts:
            if not premises:
                break
            premises, others = self.split(premises, part)
            failed += others
        return (failed, premises) if formula.negated else (premises, failed)

    def joined(self, premises: list[Premise]) -> list[Premise]:
        """Return the same cases in fewer premises, by joining those that differ in one condition."""
        for name in reversed(dict.fromkeys(name for premise in premises for name in premise)):
            if len(premises) < 2:
                break
            self._spend(premises)
            groups: dict[frozenset[Condition], Premise] = {}
            for premise in premises:
                rest = frozenset(test for other, test in premise.items() if other != name)
                first = groups.setdefault(rest, premise)
                if first is not premise:  # They share no case, so both test this attribute.
                    groups[rest] = first | {name: either(first[name], premise[name])}
            premises = [_without_void(premise, name) for premise in groups.values()]
        return premises

    def _spend(self, premises: Iterable[Premise]) -> None:
        self._left -= sum(1 + len(premise) // 8 for premise in premises)
        if self._left < 0:
            raise LimitError(
                f"its predicates expand into too many rules: the limit for this model is {self._most:,} steps; "
                "export it with fewer surrogates or nested alternatives"
            )


def _narrowed(premises: list[Premise], test: Condition) -> list[Premise]:
    name = test.attribute
    joint = ((premise, both(premise.get(name, test), test)) for premise in premises)
    return [_without_void(premise | {name: found}, name) for premise, found in joint if found]


def _without_void(premise: Premise, name: str) -> Premise:
    """Drop the test on an attribute if every case passes it."""
    test = premise.get(name)
    if test and test.negated and test.missing and not test.values:
        return {other: kept for other, kept in premise.items() if other != name}
    return premise
