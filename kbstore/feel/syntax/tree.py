"""The syntax tree. Nodes are immutable, compare by content, and suit `match` statements."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, TypeAlias

from kbstore import limits
from kbstore.feel.runtime.types import Type


class Node:
    """Any part of an expression."""

    __slots__ = ("_hash",)
    _hash: int

    def __init_subclass__(cls) -> None:
        # A dataclass would otherwise hash its whole subtree each time.
        if "__hash__" not in vars(cls):
            cls.__hash__ = Node.__hash__  # type: ignore[method-assign]

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            object.__setattr__(self, "_hash", hash(_contents(self)))
            return self._hash


@dataclass(frozen=True, slots=True, eq=False)
class Literal(Node):
    """A number (negative ones too), a text, true, false or null."""

    value: Decimal | str | bool | None

    def __eq__(self, other: object) -> bool:
        # To Python, true equals 1.
        return (
            isinstance(other, Literal) and type(self.value) is type(other.value) and self.value == other.value
        )

    def __hash__(self) -> int:
        return hash(self.value)


@dataclass(frozen=True, slots=True)
class Temporal(Node):
    """`@"2027-03-01"`: a date, time or duration."""

    text: str


@dataclass(frozen=True, slots=True)
class Name(Node):
    """A fact, a variable or a function; `?` is the value under test."""

    name: str


@dataclass(frozen=True, slots=True)
class Path(Node):
    """`target.name`"""

    target: Node
    name: str


@dataclass(frozen=True, slots=True)
class Filter(Node):
    """`target[condition]`, where a number picks one item."""

    target: Node
    condition: Node


@dataclass(frozen=True, slots=True)
class Call(Node):
    """`function(arguments)`. If the arguments are named, `names` has one name for each."""

    function: Node
    arguments: tuple[Node, ...]
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Negation(Node):
    """`-operand`"""

    operand: Node


@dataclass(frozen=True, slots=True)
class Binary(Node):
    """One of `+ - * / **` or `= != < <= > >=`."""

    operator: str
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Logic(Node):
    """Two or more operands joined by `and`, or by `or`."""

    operator: str
    operands: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Between(Node):
    """`value between low and high`"""

    value: Node
    low: Node
    high: Node


@dataclass(frozen=True, slots=True)
class In(Node):
    """`value in (test, test)`"""

    value: Node
    tests: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class InstanceOf(Node):
    """`value instance of type`"""

    value: Node
    type: Type


@dataclass(frozen=True, slots=True)
class Interval(Node):
    """`[start..end)`"""

    start: Node
    end: Node
    start_included: bool = True
    end_included: bool = True


@dataclass(frozen=True, slots=True)
class Comparison(Node):
    """`< operand`: a comparison that lacks its left side."""

    operator: str
    operand: Node


@dataclass(frozen=True, slots=True)
class List(Node):
    """`[item, item]`"""

    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Context(Node):
    """`{key: value, key: value}`. A value sees the entries before it, and a function also sees itself."""

    entries: tuple[tuple[str, Node], ...]


@dataclass(frozen=True, slots=True)
class If(Node):
    """`if condition then then else otherwise`"""

    condition: Node
    then: Node
    otherwise: Node


@dataclass(frozen=True, slots=True)
class Loop(Node):
    """`for`, `some` or `every`. Each variable is a name, its list, and None; or a name, a start and an end."""

    keyword: str
    variables: tuple[tuple[str, Node, Node | None], ...]
    body: Node


@dataclass(frozen=True, slots=True)
class Lambda(Node):
    """`function(name: type, name) body`. An external one describes code in another language, and cannot run."""

    parameters: tuple[tuple[str, Type | None], ...]
    body: Node
    external: bool = False


@dataclass(frozen=True, slots=True)
class UnaryTests(Node):
    """An input entry: `test, test`, or `not(test, test)`. With no tests it is `-`, which anything passes."""

    tests: tuple[Node, ...]
    negated: bool = False


INPUT = Name("?")

# The variables in sight, outermost first. None stands for a filter's item, whose entries are in sight as well.
Scope: TypeAlias = tuple[str | None, ...]


def _nodes(value: object) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from _nodes(part)


def _contents(node: Any) -> tuple[Any, ...]:
    return tuple(getattr(node, field.name) for field in fields(node))


def _seeing(scope: Scope, *names: str) -> Scope:
    limits.require(
        len(scope) + len(names), limits.EXPRESSION_VARIABLES, "variables and context entries in sight"
    )
    return (*scope, *names)


def children(node: Node, scope: Scope = ()) -> Iterator[tuple[Node, Scope]]:
    """The parts of a node in the order of its text, each with the variables that it sees."""
    match node:
        case Literal() | Name():
            pass
        case Filter(target, condition):
            yield from ((target, scope), (condition, (*scope, None)))
        case Lambda(parameters, body):
            yield body, _seeing(scope, *(name for name, _ in parameters))
        case Context(entries):
            for key, value in entries:
                yield value, (*scope, key) if isinstance(value, Lambda) else scope
                scope = _seeing(scope, key)
        case Loop(keyword, variables, body):
            for name, *ends in variables:
                yield from ((end, scope) for end in ends if end)
                scope = _seeing(scope, name)
            yield body, (*scope, "partial") if keyword == "for" else scope
        case _:
            yield from ((child, scope) for child in _nodes(_contents(node)))


def walk(node: Node) -> Iterator[tuple[Node, Scope]]:
    """A node and all below it in the order of the text, each with the variables that it sees."""
    pending: list[tuple[Node, Scope]] = [(node, ())]
    while pending:
        yield (next_one := pending.pop())
        pending.extend(reversed(list(children(*next_one))))


def mentions(node: Node, part: Node) -> bool:
    return any(one == part for one, _ in walk(node))


def rebuild(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to each of its direct parts."""

    def changed(value: Any) -> Any:
        return (
            change(value)
            if isinstance(value, Node)
            else tuple(map(changed, value))
            if type(value) is tuple
            else value
        )

    return type(node)(*map(changed, _contents(node)))
