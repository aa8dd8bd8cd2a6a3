"""This module solves linear bounds exactly, by eliminating one term after another (Fourier and Motzkin)."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import ceil, floor

from kbstore.feel.syntax.tree import Node
from kbstore.regions.solving.goals import Bound

_Row = tuple[dict[int, Fraction], Fraction, bool]
"""A row has factors by the term's number, a constant, and whether their sum is below 0 and not just at most 0."""
_Limit = tuple[Fraction, bool]
_MOST_ROWS = 60


class System:
    """Beyond some size it forgets bounds, so it may miss a contradiction but never invents one."""

    def __init__(self, bounds: Iterable[Bound]) -> None:
        self._numbers: dict[Node, int] = {}
        rows: list[_Row] = []
        for bound in bounds:
            numbers = self._numbers
            factors = {numbers.setdefault(t, len(numbers)): f for t, f in bound.sum.items() if t is not None}
            factors, constant = {n: f for n, f in factors.items() if f}, bound.sum.get(None, Fraction(0))
            rows.append((factors, constant, bound.operator == "<"))
            if bound.operator == "=":
                rows.append(({n: -f for n, f in factors.items()}, -constant, False))
        self._steps: list[list[_Row]] = []
        self.is_consistent = self._eliminate(rows)

    def _eliminate(self, rows: list[_Row]) -> bool:
        for number in range(len(self._numbers)):
            own = _tightest([row for row in rows if number in row[0]], number)
            self._steps.append(own)
            lower, upper = ([row for row in own if row[0][number] * sign > 0] for sign in (-1, 1))
            joined = [_joined(low, high) for low in lower for high in upper]
            joined.sort(key=lambda row: len(row[0]))
            rows = [row for row in rows if number not in row[0]] + joined[:_MOST_ROWS]
        return not any(constant > 0 or (strict and not constant) for _, constant, strict in rows)

    def solution(
        self, choose: Callable[[Node, _Limit | None, _Limit | None], Fraction]
    ) -> dict[Node, Fraction]:
        """Give each term a value, which `choose` takes from between its lower and upper limits."""
        values: dict[int, Fraction] = {}
        for term, number in reversed(self._numbers.items()):
            lower, upper = [], []
            for factors, constant, strict in self._steps[number]:
                rest = constant + sum(factor * values[n] for n, factor in factors.items() if n != number)
                if factors[number] > 0:
                    upper.append((-rest, strict))
                else:
                    lower.append((rest, strict))
            highest = min(upper, key=lambda limit: (limit[0], not limit[1]), default=None)
            values[number] = choose(term, max(lower, default=None), highest)
        return {term: values[number] for term, number in self._numbers.items()}


def nearest(wanted: Fraction, lower: _Limit | None, upper: _Limit | None) -> Fraction:
    """Choose the number with the fewest decimals between two limits, and among those the nearest to one."""
    for scale in (10**digits for digits in range(12)):
        first = lower and (floor(lower[0] * scale) + 1 if lower[1] else ceil(lower[0] * scale))
        last = upper and (ceil(upper[0] * scale) - 1 if upper[1] else floor(upper[0] * scale))
        if first is None or last is None or first <= last:
            steps = round(wanted * scale) if first is None else max(round(wanted * scale), first)
            return Fraction(steps if last is None else min(steps, last), scale)
    assert lower
    assert upper
    return (lower[0] + upper[0]) / 2


def _tightest(rows: list[_Row], number: int) -> list[_Row]:
    """Scale the rows so that a term has the factor 1 or -1, and keep one of those that differ only in constant."""
    best: dict[frozenset[tuple[int, int, int]], _Row] = {}
    for factors, constant, strict in rows:
        if (size := abs(factors[number])) != 1:
            factors, constant = {n: factor / size for n, factor in factors.items()}, constant / size
        key = frozenset([(n, factor.numerator, factor.denominator) for n, factor in factors.items()])
        if key not in best or (constant, strict) > best[key][1:]:
            best[key] = factors, constant, strict
    return list(best.values())


def _joined(low: _Row, high: _Row) -> _Row:
    factors = low[0] | {n: low[0].get(n, 0) + factor for n, factor in high[0].items()}
    return {n: factor for n, factor in factors.items() if factor}, low[1] + high[1], low[2] or high[2]
