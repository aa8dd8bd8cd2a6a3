"""This module knows the shapes of term that translation can see through."""

from math import inf

from kbstore.feel.syntax.tree import (
    INPUT,
    Between,
    Binary,
    Call,
    Comparison,
    In,
    InstanceOf,
    Interval,
    List,
    Literal,
    Logic,
    Name,
    Negation,
    Node,
    Temporal,
    mentions,
)  # fmt: skip
from kbstore.regions.solving.names import literal
from kbstore.rules import Condition

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_STRICT_FUNCTIONS = (
    "starts with",
    "ends with",
    "contains",
    "upper case",
    "lower case",
    "string length",
    "not",
)


def strict(node: Node) -> tuple[Node, ...]:
    """Return the operands of an operation that gives null as soon as one of them is null."""
    match node:
        case Binary(operator, left, right) if operator not in ("=", "!="):
            return left, right
        case Negation(operand):
            return (operand,)
        case Call(Name(name), arguments) if name in _STRICT_FUNCTIONS:
            return arguments
    return ()


def is_truth(node: Node) -> bool:
    return isinstance(node, Logic | Between | In | InstanceOf) or (
        isinstance(node, Binary) and node.operator in OPPOSITE
    )


def ranges(term: Node, test: Condition) -> list[Node]:
    def end(operator: str, place: float) -> list[Node]:
        return [] if abs(place) == inf else [Binary(operator, term, literal(test.kind.value_at(place)))]

    return [
        Logic("and", (*end(">" + "=" * low_closed, low), *end("<" + "=" * high_closed, high)))
        for low, high, low_closed, high_closed in test.intervals
    ]


def passing(value: Node, test: Node) -> Node | None:
    """Write a unary test as comparisons, unless it may stand for a list or a range."""
    match test:
        case _ if mentions(test, INPUT):
            return None
        case Comparison(operator, operand):
            return Binary(operator, value, operand)
        case Interval(start, end, low, high):
            return Logic("and", (Binary(">" + "=" * low, value, start), Binary("<" + "=" * high, value, end)))
        case Literal() | Temporal():
            return Binary("=", value, test)
        case List(items) if all(isinstance(item, Literal) for item in items):
            return Logic("or", tuple(Binary("=", value, item) for item in items))
    return None
