"""Functions that relate points and ranges, and the reading of a range from text.

These say how two points or ranges lie to one another, so `during(5, [1..10])` is true.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cmp_to_key, partial
from typing import Any

from kbstore.feel.functions.registry import builtin, resolve
from kbstore.feel.runtime import temporal
from kbstore.feel.runtime.comparing import order
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.values import Range, Value
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.parser import Parser
from kbstore.feel.syntax.tokens import ExpressionError


def _strict_order(a: Value, b: Value) -> int:
    if (sign := order(a, b)) is None:
        raise ValueError
    return sign


_KEY = cmp_to_key(_strict_order)


def _ends(value: Value) -> tuple[Any, Any]:
    """Keys for the first and last place of a range or point. An excluded end lies just inside its value."""
    if type(value) is not Range:
        return ((0, _KEY(value), 0),) * 2
    if value.operator == "!=":
        raise ValueError
    start = (
        (-1,) if value.operator in ("<", "<=") else (0, _KEY(value.start), 0 if value.start_included else 1)
    )
    end = (1,) if value.operator in (">", ">=") else (0, _KEY(value.end), 0 if value.end_included else -1)
    return start, end


# Each relation: its name, its converse, the points (p) and ranges (r) that it takes, and its test of a..b and c..d.
_RELATIONS: list[tuple[str, str, str, Callable[[Any, Any, Any, Any], bool]]] = [
    ("before", "after", "pp pr rp rr", lambda a, b, c, d: b < c),
    ("meets", "met by", "rr", lambda a, b, c, d: b == c),
    ("overlaps", "", "rr", lambda a, b, c, d: a <= d and c <= b),
    ("overlaps before", "overlaps after", "rr", lambda a, b, c, d: a < c <= b <= d),
    ("finishes", "finished by", "pr rr", lambda a, b, c, d: b == d and a >= c),
    ("during", "includes", "pr rr", lambda a, b, c, d: c <= a and b <= d),
    ("starts", "started by", "pr rr", lambda a, b, c, d: a == c and b <= d),
    ("coincides", "", "pp rr", lambda a, b, c, d: a == c and b == d),
]
_PARAMETERS = {"pp": "point1, point2", "pr": "point, range", "rp": "range, point", "rr": "range1, range2"}


def _relate(
    test: Callable[..., bool], shapes: str, converse: bool, first: Value, second: Value
) -> bool | None:
    pair = (second, first) if converse else (first, second)
    shape = "".join("r" if type(one) is Range else "p" for one in pair)
    return test(*_ends(pair[0]), *_ends(pair[1])) if shape in shapes else None


for _name, _converse, _shapes, _test in _RELATIONS:
    for _shape in _shapes.split():
        builtin(f"{_name}({_PARAMETERS[_shape]}) -> boolean", steps=5)(
            partial(_relate, _test, _shapes, False)
        )
        if _converse:
            builtin(f"{_converse}({_PARAMETERS[_shape[::-1]]}) -> boolean", steps=5)(
                partial(_relate, _test, _shapes, True)
            )


def _endpoint(node: tree.Node, run: Run) -> Value:
    match node:
        case tree.Literal(Decimal() | str() as value):
            return value
        case tree.Temporal(text):
            return temporal.read(text)
        case tree.Call(
            tree.Name("date" | "time" | "date and time" | "duration" as name), (tree.Literal(str(text)),)
        ):
            return resolve(name, 1)[0](run, text)
    return None


@builtin("range(from: string) -> range", run=True, steps=50)
def _range(run: Run, text: str) -> Range | None:
    run.spend(5 * len(text))
    parser = Parser(text, frozenset())
    try:
        node = parser.whole(parser.expression)
    except ExpressionError:
        return None
    if not isinstance(node, tree.Interval):
        return None
    start, end = _endpoint(node.start, run), _endpoint(node.end, run)
    ordered = type(start) is type(end) and order(start, end) in (-1, 0)
    return Range(start, end, node.start_included, node.end_included) if ordered else None
