"""Closures for the operators. Numbers, the common case, skip the general tables."""

import operator
from collections.abc import Sequence
from decimal import Decimal

from kbstore.feel.compiler.lookups import Code, Frame
from kbstore.feel.runtime.arithmetic import OPERATIONS, calculate
from kbstore.feel.runtime.comparing import ORDERS, compare
from kbstore.feel.runtime.run import CHARACTERS_A_STEP, Run
from kbstore.feel.runtime.values import Range, Value

_TESTS = ORDERS | {"=": operator.eq, "!=": operator.ne}


def binary(symbol: str, left: Code, right: Code) -> Code:
    if symbol in _TESTS:
        test = _TESTS[symbol]

        def comparison(frame: Frame, run: Run) -> Value:
            a, b = left(frame, run), right(frame, run)
            kind = type(a)
            if kind is type(b) and (kind is Decimal or (kind is str and len(a) < 10 * CHARACTERS_A_STEP)):
                return test(a, b)
            return compare(symbol, a, b, run)

        return comparison
    quick = OPERATIONS[symbol][Decimal, Decimal] if symbol != "**" else None

    def arithmetic(frame: Frame, run: Run) -> Value:
        a, b = left(frame, run), right(frame, run)
        if type(a) is Decimal and type(b) is Decimal and b and quick:
            return quick(a, b)
        return calculate(symbol, a, b, run)

    return arithmetic


def logic(symbol: str, operands: Sequence[Code]) -> Code:
    """`and` or `or`, which stops at the first operand that decides it."""
    decisive = symbol == "or"
    other = not decisive

    def decide(frame: Frame, run: Run) -> Value:
        result: bool | None = other
        for operand in operands:
            value = operand(frame, run)
            if value is decisive:
                return decisive
            if value is not other:
                result = None
        return result

    return decide


def interval(start: Code, end: Code, start_included: bool, end_included: bool) -> Code:
    return lambda frame, run: Range(start(frame, run), end(frame, run), start_included, end_included)


def with_variable(slot: int, value: Code, body: Code) -> Code:
    def bind(frame: Frame, run: Run) -> Value:
        frame[slot] = value(frame, run)
        return body(frame, run)

    return bind


def both_known(left: Code, right: Code) -> Code:
    """Like `and`, but null if either side is, as the two ends of a range are."""

    def decide(frame: Frame, run: Run) -> Value:
        a, b = left(frame, run), right(frame, run)
        return None if a is None or b is None else a and b

    return decide
