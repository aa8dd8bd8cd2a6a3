"""Functions of numbers, and statistics.

`scale` is the number of decimal places. `decimal` rounds a half to the even digit, `round up` goes away from zero,
and `round down` towards it. `log` is the natural logarithm, and `stddev` is that of a sample.
"""

import decimal
import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import partial, reduce

from kbstore.feel.functions.registry import builtin, declare
from kbstore.feel.runtime.arithmetic import SLOW_STEPS
from kbstore.feel.runtime.members import clamped
from kbstore.feel.runtime.values import DECIMAL, Months, Value, number_text

ZERO, _ONE = Decimal(0), Decimal(1)
_WIDE = DECIMAL.copy()
_WIDE.prec = 12_400  # Enough digits for the whole quotient of any two numbers.
_ROUNDINGS = {
    "decimal": decimal.ROUND_HALF_EVEN,
    "floor": decimal.ROUND_FLOOR,
    "ceiling": decimal.ROUND_CEILING,
    "round up": decimal.ROUND_UP,
    "round down": decimal.ROUND_DOWN,
    "round half up": decimal.ROUND_HALF_UP,
    "round half down": decimal.ROUND_HALF_DOWN,
}


def _round(rounding: str, number: Decimal, scale: Decimal = ZERO) -> Decimal | None:
    if not scale:
        return DECIMAL.plus(number.to_integral_value(rounding, DECIMAL))
    places = clamped(scale)
    if not -6111 <= places <= 6176:
        return None
    if number.adjusted() + places >= DECIMAL.prec - 1:  # It has no digits beyond that place.
        return number
    return DECIMAL.plus(number.quantize(_ONE.scaleb(-places, DECIMAL), rounding, DECIMAL))


for _name, _rounding in _ROUNDINGS.items():
    builtin(f"{_name}(n: number, scale?: number) -> number", total=True)(partial(_round, _rounding))


@builtin("modulo(dividend: number, divisor: number) -> number", steps=10)
def _modulo(dividend: Decimal, divisor: Decimal) -> Decimal:
    rest = _WIDE.remainder(dividend, divisor)
    return DECIMAL.add(rest, divisor if rest and (rest < 0) != (divisor < 0) else ZERO)


@builtin("number(from: string, grouping separator?: string?, decimal separator?: string?) -> number", steps=5)
def _number(text: str, grouping: str | None = None, point: str | None = None) -> Decimal | None:
    if (
        grouping not in (None, " ", ",", ".")
        or point not in (None, ",", ".")
        or (point and point == grouping)
    ):
        return None
    text = text.replace(grouping or "", "").replace(point or ".", ".")
    written = re.fullmatch(r"[+-]?(\d++(\.\d*+)?|\.\d++)([eE][+-]?\d{1,9})?", text, re.ASCII)
    return DECIMAL.create_decimal(text) if written else None


def _parity(wanted: int, number: Decimal) -> bool | None:
    rest = _WIDE.remainder(number, 2).copy_abs()
    return rest == wanted if rest in (0, 1) else None


def _sum(numbers: list[Decimal]) -> Decimal:
    return reduce(DECIMAL.add, numbers)


def _mean(numbers: list[Decimal]) -> Decimal:
    return DECIMAL.divide(_sum(numbers), len(numbers))


def _median(numbers: list[Decimal]) -> Decimal:
    return _mean(sorted(numbers)[(len(numbers) - 1) // 2 : len(numbers) // 2 + 1])


def _stddev(numbers: list[Decimal]) -> Decimal:
    mean = _mean(numbers)
    gaps = [DECIMAL.subtract(number, mean) for number in numbers]
    return DECIMAL.sqrt(DECIMAL.divide(_sum([DECIMAL.multiply(gap, gap) for gap in gaps]), len(numbers) - 1))


def _mode(numbers: list[Decimal]) -> list[Decimal]:
    counts = Counter(map(number_text, numbers))
    most = max(counts.values(), default=0)
    return sorted(Decimal(text) for text, count in counts.items() if count == most)


def _statistic(compute: Callable[[list[Decimal]], Value], items: list[Value]) -> Value:
    usable = (items or compute is _mode) and all(type(item) is Decimal for item in items)
    return compute(items) if usable else None


declare(
    {
        "abs(n: number) -> number": DECIMAL.abs,
        "abs(n: days and time duration) -> days and time duration": abs,
        "abs(n: years and months duration) -> years and months duration": lambda span: Months(
            abs(span.months)
        ),
        "number(from: number) -> number": lambda number: number,
        "sum(*list: list) -> number": partial(_statistic, _sum),
        "product(*list: list) -> number": partial(_statistic, partial(reduce, DECIMAL.multiply)),
        "mean(*list: list) -> number": partial(_statistic, _mean),
        "median(*list: list) -> number": partial(_statistic, _median),
        "mode(*list: list) -> list": partial(_statistic, _mode),
    }
)
declare(
    {
        "odd(number: number) -> boolean": partial(_parity, 1),
        "even(number: number) -> boolean": partial(_parity, 0),
    },
    steps=5,
)
declare(
    {
        "sqrt(number: number) -> number": DECIMAL.sqrt,
        "log(number: number) -> number": lambda number: DECIMAL.ln(number) if number > 0 else None,
        "exp(number: number) -> number": DECIMAL.exp,
        "stddev(*list: list) -> number": partial(_statistic, _stddev),
    },
    steps=SLOW_STEPS,
)
