"""Which closure each node becomes."""

from dataclasses import dataclass

from kbstore.errors import not_found
from kbstore.feel.compiler import calls, loops, operators
from kbstore.feel.compiler.lookups import ABSENT, Code, Frame, constant, fact_path, lookup
from kbstore.feel.functions import BUILT_IN
from kbstore.feel.reads import path_of, unknown_types
from kbstore.feel.runtime import temporal
from kbstore.feel.runtime.arithmetic import minus
from kbstore.feel.runtime.comparing import satisfies
from kbstore.feel.runtime.members import has_member, member
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.types import CLASSES, Types, conforms
from kbstore.feel.runtime.values import Range, Value
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.tree import INPUT, Node, Scope

NULL = constant(None)


def _size(node: Node) -> int:
    return sum(1 for _ in tree.walk(node))


@dataclass(frozen=True)
class Compiler:
    """Compiles trees that share their known names and types."""

    known: frozenset[str]
    types: Types

    def code(self, node: Node, scope: Scope) -> Code:
        match node:
            case tree.Literal(value):
                return constant(value)
            case tree.Temporal(text):
                return constant(temporal.read(text))
            case tree.Name(name):
                return lookup(name, scope)
            case tree.Path(target, name):
                if (path := path_of(node)) and path[0] not in scope and None not in scope:
                    return fact_path(path)
                owner = self.code(target, scope)
                return lambda frame, run: member(owner(frame, run), name, run)
            case tree.Call():
                return self.call(node, scope)
            case tree.Context():
                return self.context(node, scope)
            case tree.Lambda():
                return self.function(node, scope)
            case tree.Loop():
                return self.loop(node, scope)
            case tree.In():
                return self.membership(node, scope)
            case tree.Between(value, low, high):
                return self.membership(tree.In(value, (tree.Interval(low, high),)), scope)
        return self.combine(node, [self.code(*child) for child in tree.children(node, scope)], len(scope))

    def combine(self, node: Node, parts: list[Code], slot: int) -> Code:
        """The closure of a node that needs no more than those of its parts."""
        match node, parts:
            case tree.Binary(symbol), [left, right]:
                return operators.binary(symbol, left, right)
            case tree.Logic(symbol), _:
                return operators.logic(symbol, parts)
            case tree.Negation(), [operand]:
                return lambda frame, run: minus(operand(frame, run))
            case tree.If(), [condition, then, otherwise]:
                return lambda frame, run: (then if condition(frame, run) is True else otherwise)(frame, run)
            case tree.List(items), _:
                if len(values := [item.value for item in items if isinstance(item, tree.Literal)]) == len(
                    items
                ):
                    return constant(values)
                return lambda frame, run: [part(frame, run) for part in parts]
            case tree.Filter(_, test), [target, condition]:
                return loops.select(target, condition, slot, _size(test))
            case tree.Interval(_, _, start_included, end_included), [start, end]:
                return operators.interval(start, end, start_included, end_included)
            case tree.Comparison(symbol), [operand]:
                return lambda frame, run: Range.of(symbol, operand(frame, run))
            case tree.InstanceOf(_, kind), [operand]:
                missing = next(unknown_types(kind, self.types), None)

                def instance(frame: Frame, run: Run) -> Value:
                    if missing:
                        raise not_found("type", missing, [*CLASSES, *self.types])
                    run.weigh(value := operand(frame, run))
                    return (
                        kind.name == "Null"
                        if value is None
                        else conforms(value, kind, self.types, allowed=False)
                    )

                return instance
        raise TypeError(f"{node!r} is not an expression")

    def membership(self, node: tree.In, scope: Scope) -> Code:
        # A test may call the value `?`, unless that already means the input of a cell.
        slot, inner = len(scope), (*scope, "" if "?" in scope else "?")

        def value(frame: Frame, run: Run) -> Value:
            return frame[slot]

        def passes(test: Node) -> Code:
            if inner[-1] and test != INPUT and tree.mentions(test, INPUT):
                return self.code(test, inner)
            match test:
                case tree.Comparison(symbol, operand):
                    return operators.binary(symbol, value, self.code(operand, inner))
                case tree.Literal():
                    return operators.binary("=", value, self.code(test, inner))
                case tree.Interval(start, end, start_included, end_included):
                    above = operators.binary(">=" if start_included else ">", value, self.code(start, inner))
                    below = operators.binary("<=" if end_included else "<", value, self.code(end, inner))
                    return operators.both_known(above, below)
            code = self.code(test, inner)
            return lambda frame, run: satisfies(frame[slot], code(frame, run), run)

        tests = operators.logic("or", [passes(test) for test in node.tests])
        return operators.with_variable(slot, self.code(node.value, scope), tests)

    def call(self, node: tree.Call, scope: Scope) -> Code:
        match node:
            case tree.Call(tree.Name("is defined"), (tree.Name(name),)):
                probe = lookup(name, scope, ABSENT)
                return lambda frame, run: probe(frame, run) is not ABSENT
            case tree.Call(tree.Name("is defined"), (tree.Path(target, name),)):
                owner = self.code(target, scope)
                return lambda frame, run: has_member(owner(frame, run), name)
        arguments = [self.code(argument, scope) for argument in node.arguments]
        if not isinstance(node.function, tree.Name):
            return calls.call(self.code(node.function, scope), arguments, node.names, NULL, NULL)
        name = node.function.name
        callee = lookup(name, scope, ABSENT)
        if name not in BUILT_IN:
            absent = NULL if name in self.known else calls.unknown(name, self.known)
            return calls.call(callee, arguments, node.names, absent, NULL)
        # A fact called `count` or `date` hides the built-in function only if it is a function too.
        standard = calls.built_in(name, arguments, node.names)
        hidden = name in scope or name in self.known
        return calls.call(callee, arguments, node.names, standard, standard) if hidden else standard

    def function(self, node: tree.Lambda, scope: Scope, own_slot: int | None = None) -> Code:
        [(body, inner)] = tree.children(node, scope)
        code = calls.external if node.external else self.code(body, inner)
        return calls.literal(node, code, len(scope), _size(body), self.types, own_slot)

    def context(self, node: tree.Context, scope: Scope) -> Code:
        entries = []
        for slot, ((key, _), (value, seen)) in enumerate(
            zip(node.entries, tree.children(node, scope), strict=True), len(scope)
        ):
            code = (
                self.function(value, seen, slot) if isinstance(value, tree.Lambda) else self.code(value, seen)
            )
            entries.append((key, slot, code))
        if len(dict(node.entries)) < len(entries):
            return NULL

        def build(frame: Frame, run: Run) -> Value:
            result = {}
            for key, slot, code in entries:
                result[key] = frame[slot] = code(frame, run)
            return result

        return build

    def loop(self, node: tree.Loop, scope: Scope) -> Code:
        parts = iter([self.code(*child) for child in tree.children(node, scope)])
        domains = [(next(parts), next(parts) if end else None) for _, _, end in node.variables]
        partial = tree.mentions(node.body, tree.Name("partial"))
        return loops.loop(node.keyword, domains, next(parts), len(scope), _size(node), partial)
