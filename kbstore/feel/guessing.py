"""A guess at the type of an expression, and of the facts that it reads, from how it uses them."""

from collections.abc import Mapping
from typing import NamedTuple

from kbstore.feel.functions import BUILT_IN
from kbstore.feel.reads import is_free, path_of
from kbstore.feel.runtime import temporal
from kbstore.feel.runtime.members import PROPERTIES
from kbstore.feel.runtime.types import CLASSES, NAMES
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.tree import Node, Scope

_DAYS, _MONTHS = _DURATIONS = "days and time duration", "years and months duration"
_MOMENTS = ("date", "time", "date and time")
_PLAIN: dict[type, str] = {
    **dict.fromkeys((tree.Logic, tree.Between, tree.In, tree.InstanceOf, tree.UnaryTests), "boolean"),
    **dict.fromkeys((tree.Interval, tree.Comparison), "range"),
    tree.List: "list",
    tree.Context: "context",
    tree.Lambda: "function",
}


class Guess(NamedTuple):
    """Types by their FEEL names, such as "number" and "string". What nothing settles is None, or left out."""

    result: str | None
    names: dict[str, str]  # By name, or by dotted path.


def guess_types(node: Node, declared: Mapping[str, str] | None = None) -> Guess:
    """Guess from the operators and functions that are used, and from the types already `declared`."""
    guesser = _Guesser(declared or {})
    guesser.type(node, ())  # A later use of a name may settle an earlier one.
    return Guess(guesser.type(node, ()), guesser.found)


def _arithmetic(symbol: str, a: str | None, b: str | None) -> str | None:
    if symbol in ("*", "/", "**"):
        spans = [kind for kind in (a, b) if kind in _DURATIONS]
        return spans[0] if len(spans) == 1 and b not in (spans if symbol == "/" else ()) else "number"
    if symbol == "-" and b in _MOMENTS:
        return _DAYS
    if a in _MOMENTS or b in _MOMENTS:
        return None if symbol == "-" and b is None else a if a in _MOMENTS else b
    return a if a == b else next((kind for kind in (a, b) if kind in ("number", "string")), None)


class _Guesser:
    def __init__(self, declared: Mapping[str, str]) -> None:
        self.declared = declared
        self.found: dict[str, str] = {}

    def expect(self, node: Node, scope: Scope, kind: str | None) -> None:
        """Note that a node is used as a value of some type."""
        if kind is None:
            return
        if (path := path_of(node)) and is_free(path[0], scope) and None not in scope:
            self.found.setdefault(".".join(path), self.declared.get(".".join(path), kind))
        match node:
            case tree.Binary("+" | "-") | tree.Negation() if kind in ("number", "string"):
                for part, _ in tree.children(node):
                    self.expect(part, scope, kind)
            case tree.If(_, then, otherwise):
                self.expect(then, scope, kind)
                self.expect(otherwise, scope, kind)

    def alike(self, nodes: list[Node], scope: Scope) -> str | None:
        """The one type of some nodes, which is then expected of them all."""
        kinds = {self.type(node, scope) for node in nodes} - {None}
        kind = kinds.pop() if len(kinds) == 1 else None
        for node in nodes:
            self.expect(node, scope, kind)
        return kind

    def type(self, node: Node, scope: Scope) -> str | None:
        dotted = ".".join(path := path_of(node))
        if path and is_free(path[0], scope) and (kind := self.declared.get(dotted) or self.found.get(dotted)):
            return self.found.setdefault(dotted, kind)
        match node:
            case tree.Literal(value):
                return None if value is None else NAMES[type(value)]
            case tree.Temporal(text):
                return _temporal(text)
            case tree.Path(target, name):
                has = name in PROPERTIES.get(CLASSES.get(self.type(target, scope) or "", object), ())
                return (
                    "number" if has and name.split()[0] not in ("time", "timezone", "start", "end") else None
                )
            case tree.Negation(operand):
                self.expect(operand, scope, kind := self.type(operand, scope) or "number")
                return kind
            case tree.Binary("+" | "-" | "*" | "/" | "**" as symbol, left, right):
                kind = _arithmetic(symbol, a := self.type(left, scope), b := self.type(right, scope))
                if kind in ("number", "string") and a not in _DURATIONS and b not in _DURATIONS:
                    self.expect(left, scope, kind)
                    self.expect(right, scope, kind)
                return kind
            case tree.Binary() | tree.Between():
                self.alike([part for part, _ in tree.children(node)], scope)
                return "boolean"
            case tree.In(value, tests):
                self.alike([value, *(end for test in tests for end in self.endpoints(test, scope))], scope)
                return "boolean"
            case tree.If(condition, then, otherwise):
                self.type(condition, scope)
                self.expect(condition, scope, "boolean")
                kinds = {self.type(part, scope) for part in (then, otherwise) if part != tree.Literal(None)}
                return kinds.pop() if len(kinds) == 1 else None
            case tree.Call(tree.Name(name)) if name in BUILT_IN and name not in scope:
                return self.call(name, node, scope)
        parts = list(tree.children(node, scope))
        kinds_of_parts = [self.type(*part) for part in parts]
        match node:
            case tree.Logic():
                for part in parts:
                    self.expect(*part, "boolean")
            case tree.Filter(target):
                self.expect(target, scope, "list")
                return "list" if kinds_of_parts[1] == "boolean" else None
            case tree.Loop(keyword, ((_, start, end), *_)):
                self.expect(start, scope, None if end else "list")
                return "list" if keyword == "for" else "boolean"
        return _PLAIN.get(type(node))

    def endpoints(self, test: Node, scope: Scope) -> list[Node]:
        """The values that a test compares with. A name may hold a list or a range, so it tells nothing."""
        if isinstance(test, tree.List):
            return [end for item in test.items for end in self.endpoints(item, scope)]
        if isinstance(test, tree.Interval | tree.Comparison):
            return [part for part, _ in tree.children(test)]
        if isinstance(test, tree.Literal | tree.Temporal):
            return [test]
        self.type(test, scope)
        return []

    def call(self, name: str, node: tree.Call, scope: Scope) -> str | None:
        count = len(node.arguments)
        if name in ("min", "max") and count > 1:
            return self.alike(list(node.arguments), scope)
        kinds = [self.type(argument, scope) for argument in node.arguments]
        forms = [form for form in BUILT_IN[name] if form.bind(count, node.names)]
        if name == "abs":
            forms = [form for form in forms if form.result == (kinds[0] or "number")]
        if name == "duration" and count == 1 and isinstance(text := node.arguments[0], tree.Literal):
            return _temporal(str(text.value))
        for place, argument in enumerate(node.arguments):
            wanted = set()
            for form in forms:
                if node.names:
                    wanted |= {one.type_name for one in form.parameters if one.name == node.names[place]}
                elif form.gathers and count > 1 and place >= len(form.parameters) - 1:
                    wanted.add(form.result if form.result in ("number", "boolean") else "Any")
                else:
                    wanted.add(form.parameters[min(place, len(form.parameters) - 1)].type_name)
            # Where a date-time is taken, so is a date.
            self.expect(argument, scope, _only(wanted - {"date and time"} if len(wanted) == 1 else wanted))
        return _only({form.result for form in forms})


def _only(kinds: set[str]) -> str | None:
    return next(iter(kinds)) if len(kinds) == 1 and "Any" not in kinds else None


def _temporal(text: str) -> str | None:
    try:
        value = temporal.read(text)
    except OverflowError:
        return None
    return None if value is None else NAMES[type(value)]
