"""FEEL for a ZEN value, with the tests that tell whether zen would fail on it.

Where FEEL gives null, zen mostly fails, and a failure in a cell makes it skip the row. So the two must be told apart.
"""

from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import NamedTuple

from kbstore import feel
from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.zen.syntax import Untranslatable

_NODES = 10_000
"""A GoRules expression whose translation has more than this many parts is kept as opaque."""
NULL, TRUE = tree.Literal(None), tree.Literal(True)
SCALARS = ("number", "string", "boolean", "null")
_TYPES = {Decimal: "number", str: "string", bool: "boolean", type(None): "null"}


class Digits(IntEnum):
    """This says how zen writes a number. It keeps trailing zeros, so that 1.5 * 2 is "3.0", and FEEL does not."""

    UNKNOWN = 0
    SHORTEST = 1
    WHOLE = 2


class Term(NamedTuple):
    node: Node
    type: str = ""
    """The value is of this FEEL type, or null. It is empty if that is not known."""
    guards: tuple[Node, ...] = ()
    """Zen fails unless all these are true."""
    implied: tuple[Node, ...] = ()
    """Zen needs these too, but they are true whenever the value is not null."""
    digits: Digits = Digits.UNKNOWN

    @property
    def needs(self) -> tuple[Node, ...]:
        return self.guards + self.implied

    @property
    def is_sure(self) -> bool:
        """Whether it is never null, unless zen fails."""
        built = isinstance(self.node, tree.Literal | tree.List | tree.Context) and self.node != NULL
        return built or known(self.node) in self.implied


NOTHING = Term(NULL, "null", digits=Digits.WHOLE)


def constant(value: Decimal | str | bool | None) -> Term:
    digits = Digits.WHOLE
    if isinstance(value, Decimal) and "." in f"{value:f}":
        digits = Digits.UNKNOWN if f"{value:f}".endswith("0") else Digits.SHORTEST
    return Term(tree.Literal(value), _TYPES[type(value)], digits=digits)


@cache
def _pattern(text: str) -> Node:
    return feel.parse(text).tree


def fill(pattern: str, *parts: Node) -> Node:
    """Put trees into FEEL text, in the places of the names a, b and c."""
    given = dict(zip("abc", parts, strict=False))

    def filled(node: Node) -> Node:
        return given.get(node.name, node) if isinstance(node, tree.Name) else tree.rebuild(node, filled)

    return bounded(filled(_pattern(pattern)))


def bounded(node: Node) -> Node:
    """Patterns repeat their parts, so that a tree may double with each level."""
    if next(islice(tree.walk(node), _NODES, None), None):
        raise Untranslatable
    return node


def known(node: Node) -> Node:
    return tree.Binary("!=", node, NULL)


def all_of(tests: Iterable[Node], word: str = "and") -> Node:
    distinct = tuple(dict.fromkeys(tests))
    return bounded(tree.Logic(word, distinct)) if distinct[1:] else distinct[0] if distinct else TRUE


def is_a(term: Term, type_: str) -> tuple[Node, ...]:
    """Return the tests that a value is of a type."""
    if term.type != type_:
        return (fill(f"a instance of {type_}", term.node),)
    return () if term.is_sure else (known(term.node),)


def common_type(terms: Iterable[Term]) -> str:
    types = {term.type for term in terms} - {"null"}
    return types.pop() if len(types) == 1 else "" if types else "null"


def least_digits(terms: Iterable[Term]) -> Digits:
    return min((term.digits for term in terms), default=Digits.WHOLE)


def strict(node: Node, type_: str, *operands: Term, guards: tuple[Node, ...] = ()) -> Term:
    """Make the result of an operation that is null if an operand is, and just where zen fails."""
    guards = (*(guard for operand in operands for guard in operand.guards), *guards)
    digits = Digits.WHOLE if type_ in ("string", "boolean") else Digits.UNKNOWN
    return Term(bounded(node), type_, tuple(dict.fromkeys(guards)), (known(node),), digits)


def lenient(node: Node, type_: str, *operands: Term) -> Term:
    """Make the result of an operation that takes null, and fails only if an operand does."""
    guards = dict.fromkeys(need for operand in operands for need in operand.needs)
    digits = Digits.WHOLE if type_ in ("string", "boolean") else least_digits(operands)
    return Term(bounded(node), type_, tuple(guards), digits=digits)


def only_if(test: Node, needs: tuple[Node, ...]) -> tuple[Node, ...]:
    """Return what a branch needs, for the cases that take it."""
    return (tree.If(test, all_of(needs), TRUE),) if needs else ()


def patched(lower: Term, upper: Term) -> Term:
    """Lay one value over another as zen does: objects merge, and anything else replaces."""
    if upper.type not in ("", "context") or lower.type not in ("", "context") or lower.node == upper.node:
        return upper
    node = fill("context patch(a, b)", lower.node, upper.node)
    if not upper.type:  # The lower value is then asked for only if it matters.
        node = fill("if a instance of context then b else a", upper.node, node)
    return upper._replace(node=node, digits=least_digits((lower, upper)))
