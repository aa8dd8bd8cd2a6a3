"""Plain arithmetic is done a column at a time, on the cases for which that gives just what decimals give.

A number is held as a whole count of tenths, hundredths and so on. NaN marks each case that does not fit, and
the caller evaluates those one by one.
"""

import operator
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.feel import tree

Floats = NDArray[np.float64]
Numbers = Callable[[str], Floats]
"""A name has a number in each case, which means the decimal that it prints as, or NaN."""

_MOST_UNITS = 1e15
"""A float holds every smaller whole number, and prints every decimal of fewer digits as it is."""
_MOST_PLACES = 22
"""Greater powers of ten are not floats."""
_PLACES_TRIED = 9
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


class _Scaled(NamedTuple):
    units: Floats
    places: int

    @classmethod
    def checked(cls, units: Floats, places: int) -> "_Scaled":
        fits = (np.abs(units) < _MOST_UNITS) & (places <= _MOST_PLACES)
        return cls(np.where(fits, units, np.nan), min(places, _MOST_PLACES))

    @classmethod
    def of(cls, numbers: Floats) -> "_Scaled":
        """Take the fewest places that serve the most cases."""
        scales = 10.0 ** np.arange(_PLACES_TRIED)[:, None]
        units = np.rint(numbers * scales)
        fits = (units / scales == numbers) & (np.abs(units) < _MOST_UNITS)
        places = int(fits.sum(axis=1).argmax())
        return cls(np.where(fits[places], units[places], np.nan), places)

    def beside(self, other: "_Scaled") -> tuple[Floats, Floats, int]:
        """Return both counts in the same unit, and its places."""
        places = max(self.places, other.places)
        mine, theirs = (
            _Scaled.checked(x.units * 10 ** float(places - x.places), places) for x in (self, other)
        )
        return mine.units, theirs.units, places


_UNFIT = _Scaled(np.array([np.nan]), 0)


def is_comparison(node: tree.Node) -> bool:
    return isinstance(node, tree.Binary) and node.operator in _COMPARISONS


@np.errstate(all="ignore")
def calculate(node: tree.Node, numbers: Numbers, *, nearest: bool) -> Floats:
    """Return each case's value, with 1 and 0 for true and false, or a single one that stands for all cases.

    With `nearest`, the float nearest to a quotient will do. Otherwise every digit must be right.
    """
    match node:
        case tree.Binary(sign, left, right) if sign in _COMPARISONS:
            if is_comparison(left) or is_comparison(right):
                return _UNFIT.units
            a, b = (calculate(side, numbers, nearest=True) for side in (left, right))
            # Rounding keeps the order of two numbers, unless it makes them equal.
            tied = (a == b) & (_is_quotient(left) or _is_quotient(right))
            return np.where(np.isnan(a + b) | tied, np.nan, _COMPARISONS[sign](a, b))
        case tree.Binary("/", left, right) if nearest:
            # Such a quotient is never so near halfway between two floats that 34 digits would tip it over.
            a, b, _ = _scaled(left, numbers).beside(_scaled(right, numbers))
            return np.where(b == 0, np.nan, a / b)
    units, places = _scaled(node, numbers)
    return units / float(10**places)


def _is_quotient(node: tree.Node) -> bool:
    return isinstance(node, tree.Binary) and node.operator == "/"


def _scaled(node: tree.Node, numbers: Numbers) -> _Scaled:
    match node:
        case tree.Literal(Decimal() as number) if Decimal(repr(float(number))) == number:
            return _Scaled.of(np.array([float(number)]))
        case tree.Name(name):
            return _Scaled.of(numbers(name))
        case tree.Negation(operand):
            units, places = _scaled(operand, numbers)
            return _Scaled(-units, places)
        case tree.Binary("+" | "-" as sign, left, right):
            a, b, places = _scaled(left, numbers).beside(_scaled(right, numbers))
            return _Scaled.checked(a + b if sign == "+" else a - b, places)
        case tree.Binary("*", left, right):
            first, second = _scaled(left, numbers), _scaled(right, numbers)
            return _Scaled.checked(first.units * second.units, first.places + second.places)
    return _UNFIT
