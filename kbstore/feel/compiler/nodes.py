"""What each node of a tree becomes."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from decimal import Decimal

from kbstore.errors import not_found
from kbstore.feel.compiler import calls, loops, operators
from kbstore.feel.compiler.builtins import built_in, extreme
from kbstore.feel.compiler.lookups import ABSENT, Code, constant, fact_path, lookup
from kbstore.feel.compiler.source import Source, Term, listed
from kbstore.feel.functions import BUILT_IN
from kbstore.feel.reads import path_of, unknown_types
from kbstore.feel.runtime import temporal
from kbstore.feel.runtime.arithmetic import minus
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.types import CLASSES, Type, conforms
from kbstore.feel.runtime.values import DECIMAL, Value
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.tree import INPUT, Node, Scope

NULL = constant(None)
_LEVELS = 12
"""One function holds so many levels of a tree, as Python takes only 200 brackets inside one another."""


def _size(node: Node) -> int:
    return sum(1 for _ in tree.walk(node))


def _items(arguments: tuple[Node, ...]) -> tuple[Node, ...]:
    """Return the two or more items that are written out as a function's arguments, or in its one list."""
    items = arguments[0].items if len(arguments) == 1 and isinstance(arguments[0], tree.List) else arguments
    return items if items[1:] else ()


@dataclass
class Compiler:
    """A compiler writes one function. The parts of a tree that need their own get a compiler each."""

    known: frozenset[str]
    ready: Container[str] | None = None
    """If given, the facts are FEEL values under these names, in which a path is joined by dots."""
    source: Source = field(default_factory=Source)
    level: int = 0

    def code(self, node: Node, scope: Scope) -> Code:
        compiler = replace(self, source=Source(), level=0)
        return compiler.source.function(compiler.term(node, scope))

    def term(self, node: Node, scope: Scope) -> Term:
        source = self.source
        if self.level == _LEVELS:
            return source.running(self.code(node, scope))
        self.level += 1
        match node:
            case tree.Literal(value):
                term = source.constant(value)
            case tree.Temporal(text):
                term = source.constant(temporal.read(text))
            case tree.Name() | tree.Path():
                term = self.read(node, scope)
            case tree.Call():
                term = self.call(node, scope)
            case tree.Context():
                term = self.context(node, scope)
            case tree.Lambda():
                term = source.running(self.function(node, scope))
            case tree.Loop():
                term = source.running(self.loop(node, scope))
            case tree.Filter(_, test):
                target, condition = (self.code(*child) for child in tree.children(node, scope))
                term = source.running(loops.select(target, condition, len(scope), _size(test)))
            case tree.In():
                term = self.membership(node, scope)
            case tree.Between(value, low, high):
                term = self.membership(tree.In(value, (tree.Interval(low, high),)), scope)
            case _:
                term = self.combine(node, [self.term(*child) for child in tree.children(node, scope)])
        self.level -= 1
        return term

    def read(self, node: tree.Name | tree.Path, scope: Scope) -> Term:
        source, path = self.source, path_of(node)
        if path and path[0] not in scope and None not in scope:
            if self.ready is None:
                return source.running(fact_path(path) if path[1:] else lookup(path[0], scope))
            if ".".join(path) in self.ready:
                return Term(f"known.get({source.bind('.'.join(path))})")
        if isinstance(node, tree.Path):
            return operators.member(source, self.term(node.target, scope), node.name)
        slot = next((at for at in reversed(range(len(scope))) if scope[at] in (None, node.name)), None)
        if slot is not None and scope[slot] == node.name:
            return Term(f"frame[{slot}]")
        if (
            slot is not None and node.name == "item"
        ):  # It is the item's own entry of that name, or else the item.
            first, item = source.twice(Term(f"frame[{slot}]"))
            return Term(f"({item}.get('item', {item}) if type({first}) is dict else {item})")
        return source.running(lookup(node.name, scope, is_ready=self.ready is not None))

    def combine(self, node: Node, parts: list[Term]) -> Term:
        """Write a node that needs no more than the terms of its parts."""
        source = self.source
        match node, parts:
            case tree.Binary(symbol), [left, right]:
                return operators.binary(source, symbol, left, right)
            case tree.Logic(symbol), _:
                return operators.logic(source, symbol, parts)
            case tree.Negation(tree.Literal(Decimal() as number)), _ if number.adjusted() < DECIMAL.Emax:
                return source.constant(minus(number))
            case tree.Negation(), [operand]:
                return Term(f"minus({operand})")
            case tree.If(), [condition, then, otherwise]:
                likely = then.likely and otherwise.likely
                return Term(f"({then} if {condition} is True else {otherwise})", likely=likely)
            case tree.List(), _ if all(part.is_constant for part in parts):
                return source.constant([part.value for part in parts])
            case tree.List(), _:
                return Term(f"[{listed(parts)}]")
            case tree.Interval(_, _, start_included, end_included), [start, end]:
                return Term(f"Range({start}, {end}, {bool(start_included)}, {bool(end_included)})")
            case tree.Comparison(symbol), [operand]:
                return Term(f"Range.of({source.constant(symbol)}, {operand})")
            case tree.InstanceOf(_, kind), [operand]:
                return self.instance(kind, operand)
        raise TypeError(f"{node!r} is not an expression")

    def instance(self, kind: Type, operand: Term) -> Term:
        source = self.source
        if kind == Type(kind.name) and kind.name in CLASSES:
            return Term(f"(type({operand}) is {source.constant(CLASSES[kind.name])})")
        missing = next(unknown_types(kind), None)

        def check(value: Value, run: Run) -> bool:
            if missing:
                raise not_found("type", missing, CLASSES)
            run.weigh(value)
            return kind.name == "Null" if value is None else conforms(value, kind)

        return Term(f"{source.constant(check)}({operand}, run)")

    def membership(self, node: tree.In, scope: Scope) -> Term:
        # A test may call the value `?`, unless that already means the input of a cell.
        source, inner = self.source, (*scope, "" if "?" in scope else "?")
        asking = [bool(inner[-1]) and test != INPUT and tree.mentions(test, INPUT) for test in node.tests]
        first, value = source.twice(self.term(node.value, scope))

        def compared(symbol: str, other: Node) -> Term:
            return operators.binary(source, symbol, value, self.term(other, inner))

        def passes(test: Node, asks: bool) -> Term:
            match test:
                case _ if asks:
                    return self.term(test, inner)
                case tree.Comparison(symbol, operand):
                    return compared(symbol, operand)
                case tree.Literal():
                    return compared("=", test)
                case tree.Interval(start, end, start_included, end_included):
                    above = compared(">=" if start_included else ">", start)
                    return operators.both_known(source, above, compared("<=" if end_included else "<", end))
            return Term(f"satisfies({value}, {self.term(test, inner)}, run)")

        tests = operators.logic(source, "or", list(map(passes, node.tests, asking)))
        start = self.store(len(scope), first) if any(asking) or INPUT in node.tests else first
        return Term(f"({start}, {tests})[1]", likely=bool)

    def store(self, slot: int, value: Term) -> Term:
        return Term(f"stored(frame, {slot}, {value})")

    def call(self, node: tree.Call, scope: Scope) -> Term:
        source = self.source
        match node:
            case tree.Call(tree.Name("is defined"), (tree.Name(name),)):
                probe = lookup(name, scope, ABSENT, is_ready=self.ready is not None)
                return Term(f"({source.running(probe)} is not {source.constant(ABSENT)})")
            case tree.Call(tree.Name("is defined"), (tree.Path(target, name) as whole,)):
                path = path_of(whole)
                if self.ready and ".".join(path) in self.ready and path[0] not in scope:
                    return Term(f"({self.term(whole, scope)} is not None)")
                return Term(f"has_member({self.term(target, scope)}, {source.constant(name)})")
            case tree.Call(tree.Name(name)) if name in BUILT_IN and not (name in scope or name in self.known):
                if name in ("min", "max") and not node.names and (items := _items(node.arguments)):
                    return extreme(source, name, [self.term(item, scope) for item in items])
                terms = [self.term(argument, scope) for argument in node.arguments]
                return built_in(source, name, terms, node.names)
        return source.running(self.call_value(node, scope))

    def call_value(self, node: tree.Call, scope: Scope) -> Code:
        arguments = [self.code(argument, scope) for argument in node.arguments]
        if not isinstance(node.function, tree.Name):
            return calls.call(self.code(node.function, scope), arguments, node.names, NULL, NULL)
        name = node.function.name
        callee = lookup(name, scope, ABSENT, is_ready=self.ready is not None)
        if name not in BUILT_IN:
            absent = NULL if name in self.known else calls.unknown(name, self.known)
            return calls.call(callee, arguments, node.names, absent, NULL)
        # A fact called `count` or `date` hides the built-in function only if it is a function too.
        source = Source()
        standard = source.function(built_in(source, name, list(map(source.running, arguments)), node.names))
        return calls.call(callee, arguments, node.names, standard, standard)

    def function(self, node: tree.Lambda, scope: Scope, own_slot: int | None = None) -> Code:
        [(body, inner)] = tree.children(node, scope)
        code = calls.external if node.external else self.code(body, inner)
        return calls.literal(node, code, len(scope), _size(body), own_slot)

    def context(self, node: tree.Context, scope: Scope) -> Term:
        source, entries = self.source, {}
        named = {each.name for each, _ in tree.walk(node) if isinstance(each, tree.Name)}
        for slot, ((key, _), (value, seen)) in enumerate(
            zip(node.entries, tree.children(node, scope), strict=True), len(scope)
        ):
            if isinstance(value, tree.Lambda):
                term = source.running(self.function(value, seen, slot))
            else:
                term = self.term(value, seen)
            entries[key] = self.store(slot, term) if key in named else term
        if len(entries) < len(node.entries):
            return source.constant(None)
        if all(term.is_constant for term in entries.values()):
            return source.constant({key: term.value for key, term in entries.items()})
        return Term(f"{{{', '.join(f'{source.constant(key)}: {term}' for key, term in entries.items())}}}")

    def loop(self, node: tree.Loop, scope: Scope) -> Code:
        parts = iter([self.code(*child) for child in tree.children(node, scope)])
        domains = [(next(parts), next(parts) if end else None) for _, _, end in node.variables]
        partial = tree.mentions(node.body, tree.Name("partial"))
        return loops.loop(node.keyword, domains, next(parts), len(scope), _size(node), partial)
