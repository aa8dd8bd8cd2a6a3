"""Expressions are evaluated over a chunk of cases, once for each distinct combination of what they read."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbstore.errors import InputError
from kbstore.feel.syntax.tree import Call, Literal, Name
from kbstore.inference.batch.arithmetic import Floats, calculate, is_comparison
from kbstore.inference.batch.planes import CLOCK, Coded, Positions
from kbstore.inference.expressions.computation import Computation, is_value
from kbstore.inference.facts import Facts, Values
from kbstore.inference.network import Network
from kbstore.rules import Attribute, Computed, Formula, Kind
from kbstore.rules.values import Spelt

_SHORT_SPELLING = 15
"""A float keeps every digit of a number that is spelt in so few characters."""


class Reused(Computation):
    """One computation serves case after case. It gets what has been concluded as if that were given."""

    def start(self, facts: Facts, now: Any) -> None:
        self.facts, self._now = facts, now
        self._results.clear()


class Evaluator:
    def __init__(self, network: Network, columns: dict[str, Coded], cases: int) -> None:
        """The caller adds to `columns` whatever it concludes, before an expression reads it."""
        assert network.plan
        self._network, self._plan, self._columns = network, network.plan, columns
        self.computation = Reused(network.base, network.plan, network.decision, {}, network.now)
        self.referred = np.zeros(cases, bool)
        """These cases need a run of their own. Whatever the chunk says of them is void."""
        self._numbers, self._affixes = cache(self._numbers_of), cache(self._affixes_of)

    def fill(self, column: Coded, formula: Formula, attribute: Attribute, cases: Positions) -> None:
        """Give these cases an expression's value, as the attribute holds it."""
        cases = cases[~self.referred[cases]]
        if len(cases):
            cases = self._fill_arithmetic(column, formula, attribute, cases)
            cases = self._fill_affix(column, formula, attribute, cases)
        codes = np.full(len(cases), -1)
        first, combination = self.combinations(self._network.base.reads[formula], cases)
        readings: list[Values] = []
        for number, facts in enumerate(self.facts(self._network.base.reads[formula], first)):
            self.start(facts)
            try:
                if self.can_evaluate(formula):
                    value = self.computation.value(formula, attribute)
                    codes[number] = len(readings)
                    readings.append((value,) if is_value(value) else ())
            except InputError:
                # A run raises it again, unless the case turns out not to need this expression.
                break
        codes = codes[combination]
        self.referred[cases[codes < 0]] = True
        column.put(cases[codes >= 0], codes[codes >= 0], readings)

    def start(self, facts: Facts) -> None:
        self.computation.start(facts, facts[CLOCK][0] if CLOCK in facts else self._network.now)

    def can_evaluate(self, formula: Formula) -> bool:
        """Only a run knows what an opaque expression bears on, and which rows of a table fired."""
        decisions = self._network.decision
        for names, is_group in self._plan.sources[formula].values():
            if is_group and self.computation.facts.keys().isdisjoint(names):
                return False
            if any(name in decisions and decisions[name].policy.collects for name in names):
                return False
        return not self.computation.causes(formula)

    def combinations(self, names: Iterable[str], cases: Positions) -> tuple[Positions, Positions]:
        """Return one case for each distinct combination of the attributes and the clock, and each case's own."""
        first, combination = np.arange(min(len(cases), 1)), np.zeros(len(cases), np.intp)
        for codes, readings in (self._columns[name] for name in (*names, CLOCK) if name in self._columns):
            keys = combination * (len(readings) + 1) + codes[cases] + 1
            _, first, combination = np.unique(keys, return_index=True, return_inverse=True)
        return cases[first], combination

    def facts(self, names: Sequence[str], cases: Positions) -> Iterator[Facts]:
        names = [name for name in (*names, CLOCK) if name in self._columns]
        for _, *case in zip(cases, *(self._columns[name].of(cases) for name in names), strict=True):
            yield {name: values for name, values in zip(names, case, strict=True) if values}

    def _fill_arithmetic(
        self, column: Coded, formula: Formula, attribute: Attribute, cases: Positions
    ) -> Positions:
        """Fill in what can be calculated a column at a time, and return the other cases."""
        node, kind = formula.expression.tree, attribute.kind
        truth = is_comparison(node)
        if not (kind is Kind.ANY or (kind is Kind.BOOLEAN if truth else kind.is_number)):
            return cases
        # Rules test a number as a float, and no expression reads a computed attribute.
        nearest = isinstance(attribute.name, Computed) and kind is Kind.NUMERIC
        found = calculate(node, partial(self._read, formula, cases), nearest=nearest)
        found = np.broadcast_to(found, cases.shape)
        fits: NDArray[np.bool_] = found == (np.rint(found) if kind is Kind.INTEGER else found)
        distinct, codes = np.unique(found[fits], return_inverse=True)
        readings = [(bool(n),) for n in distinct] if truth else Coded.numbers(distinct)
        column.put(cases[fits], codes, readings)
        return cases[~fits]

    def _fill_affix(
        self, column: Coded, formula: Formula, attribute: Attribute, cases: Positions
    ) -> Positions:
        """Fill in whether a given text starts or ends with a literal, and return the other cases."""
        match formula.expression.tree:
            case Call(
                Name("starts with" | "ends with" as function), (Name(name), Literal(str(affix))), ()
            ) if (
                attribute.kind is Kind.BOOLEAN
                and self._is_one(formula, name)
                and name not in self._network.decision
                and self._network.base.attributes[name].kind is Kind.SYMBOLIC
            ):
                numbers, own = self._affixes(name, function == "ends with", len(affix))
                texts = cases[own[cases] >= 0]
                column.put(texts, (own[texts] == numbers.get(affix, -1)).astype(np.intp), [(False,), (True,)])
                return cases[own[cases] < 0]
        return cases

    def _affixes_of(self, name: str, at_end: bool, length: int) -> tuple[dict[str, int], Positions]:
        """Number the starts or ends of one length, and give each case its own, or -1 if it has no plain text."""
        codes, readings = self._columns[name]
        numbers: dict[str, int] = {}
        own = np.full(len(readings) + 1, -1)
        for code, values in enumerate(readings):
            if len(values) == 1 and type(text := values[0]) is str:
                affix = text[max(0, len(text) - length) :] if at_end else text[:length]
                own[code] = numbers.setdefault(affix, len(numbers))
        return numbers, own[codes]

    def _is_one(self, formula: Formula, name: str) -> bool:
        """Say whether a name in an expression reads one value from a column."""
        attribute, source = self._network.base.attributes.get(name), self._plan.sources[formula].get(name)
        if attribute is None or source != ((name,), False) or name not in self._columns:
            return False
        return not (attribute.many or attribute.policy.collects)

    def _read(self, formula: Formula, cases: Positions, name: str) -> Floats:
        return self._numbers(name)[cases] if self._is_one(formula, name) else np.array([np.nan])

    def _numbers_of(self, name: str) -> Floats:
        codes, readings = self._columns[name]
        return np.array([*map(_number, readings), np.nan], float)[codes]


def _number(values: Values) -> float:
    """Return the one number, if a float says all about it."""
    value = values[0] if len(values) == 1 else None
    if type(value) is float or (type(value) is int and abs(value) < 2**53):
        return value
    return value if isinstance(value, Spelt) and len(value.text) <= _SHORT_SPELLING else np.nan
