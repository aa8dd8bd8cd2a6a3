"""The source of the operators. Numbers and short texts, the common cases, skip the general tables."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from kbstore.feel.compiler.source import Source, Term
from kbstore.feel.runtime.arithmetic import OPERATIONS
from kbstore.feel.runtime.run import CHARACTERS_A_STEP

_TESTS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "=": "==", "!=": "!="}
SHORT = 10 * CHARACTERS_A_STEP  # Comparing, joining or searching a text shorter than this costs no steps.


def is_simple(term: Term) -> bool:
    """Say whether a term is a constant that Python compares as FEEL does, and in no time."""
    kind = type(term.value)
    return kind in (Decimal, bool) or (kind is str and len(term.value) < SHORT)


def binary(source: Source, symbol: str, left: Term, right: Term) -> Term:
    return (_comparison if symbol in _TESTS else _arithmetic)(source, symbol, left, right)


def _comparison(source: Source, symbol: str, left: Term, right: Term) -> Term:
    (first, a), (second, b) = source.twice(left), source.twice(right)
    is_equality = symbol in ("=", "!=")
    if is_equality and right.value is None:
        is_null = f"({first} is None or type({a}) in SIZED and compare('=', {a}, None, run))"
        return Term(is_null if symbol == "=" else f"(not {is_null})", likely=bool)
    if is_simple(right) and (is_equality or type(right.value) is not bool):
        alike = f"type({first}) is {source.constant(type(right.value))}"
    else:
        is_quick = f"type({a}) is Decimal or type({a}) is str and len({a}) < {SHORT}"
        alike = f"type({first}) is type({second}) and ({is_quick})"
    general = f"compare({source.constant(symbol)}, {a}, {b}, run)"
    return Term(f"({a} {_TESTS[symbol]} {b} if {alike} else {general})", likely=bool)


def _arithmetic(source: Source, symbol: str, left: Term, right: Term) -> Term:
    operation = OPERATIONS[symbol][Decimal, Decimal]
    is_fixed = type(left.value) is type(right.value) is Decimal
    if is_fixed and symbol != "**":
        with suppress(ArithmeticError):  # A fault is for the evaluation to report, if it gets this far.
            return source.constant(operation(left.value, right.value))
    if is_fixed or symbol == "**":
        return Term(f"calculate({source.constant(symbol)}, {left}, {right}, run)")
    (first, a), (second, b) = source.twice(left), source.twice(right)
    general = f"calculate({source.constant(symbol)}, {a}, {b}, run)"
    if symbol == "+" and str in (left.likely, right.likely):
        fit = f"type({first}) is type({second}) is str and len({a}) + len({b}) < {SHORT}"
        return Term(f"({a} + {b} if {fit} else {general})", likely=str)
    unsure = [f"type({each})" for each in (first, second) if type(each.value) is not Decimal]
    fit = " is ".join([*unsure, "Decimal"]) + f" and {b}" * (symbol == "/")
    return Term(f"({source.constant(operation)}({a}, {b}) if {fit} else {general})", likely=Decimal)


def logic(source: Source, symbol: str, operands: Sequence[Term]) -> Term:
    """Write `and` or `or`, which stops at the first operand that decides it."""
    decisive = symbol == "or"
    pairs = [source.twice(operand) for operand in operands]
    decided = " or ".join(f"{first} is {decisive}" for first, _ in pairs)
    known = " and ".join(f"{again} is {not decisive}" for _, again in pairs)
    return Term(f"({decisive} if {decided} else {not decisive} if {known} else None)", likely=bool)


def both_known(source: Source, left: Term, right: Term) -> Term:
    """Write what is like `and`, but null if either side is, as the two ends of a range are."""
    (first, a), (second, b) = source.twice(left), source.twice(right)
    return Term(f"(None if ({first} is None) | ({second} is None) else {a} and {b})")


def member(source: Source, owner: Term, name: str) -> Term:
    (first, again), key = source.twice(owner), source.constant(name)
    return Term(f"({again}.get({key}) if type({first}) is dict else member({again}, {key}, run))")
