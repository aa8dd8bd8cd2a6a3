"""What an expression needs from outside itself."""

from collections.abc import Iterator
from dataclasses import dataclass

from kbstore.feel.functions import BUILT_IN
from kbstore.feel.functions.dates import CLOCK_FUNCTIONS
from kbstore.feel.runtime.types import CLASSES, Type
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.tree import Node, Scope


@dataclass(frozen=True, slots=True)
class Reads:
    """What an expression reads. Each tuple is in the order of the text, without repeats."""

    names: tuple[str, ...]
    """The facts that it reads, and the known functions that it calls."""
    paths: tuple[tuple[str, ...], ...]  # The same with their members: `a.b + c` reads (a, b) and (c,).
    filter_names: tuple[
        str, ...
    ]  # Unknown names inside filters: each is an entry of the items, or else a fact.
    unknown_functions: tuple[str, ...]
    unknown_types: tuple[str, ...]
    clock: bool

    @property
    def opaque(self) -> bool:
        """Whether it needs a function or a type that kbstore lacks."""
        return bool(self.unknown_functions or self.unknown_types)


def path_of(node: Node) -> tuple[str, ...]:
    """The names of `a` or `a.b.c`; for any other node, none."""
    if isinstance(node, tree.Path):
        start = path_of(node.target)
        return start and (*start, node.name)
    return (node.name,) if isinstance(node, tree.Name) else ()


def is_free(name: str, scope: Scope) -> bool:
    return name != "?" and name not in scope and not (name == "item" and None in scope)


def unknown_types(kind: Type) -> Iterator[str]:
    if kind.name != "Any" and kind.name not in CLASSES:
        yield kind.name
    for part in filter(None, (kind.item, *kind.parameters, *dict(kind.fields).values())):
        yield from unknown_types(part)


def reads(root: Node, known: frozenset[str]) -> Reads:
    paths: list[tuple[str, ...]] = []
    in_filters: list[tuple[str, ...]] = []
    functions: list[str] = []
    kinds: list[str] = []
    called: set[str] = set()

    def visit(node: Node, scope: Scope) -> None:
        if path := path_of(node):
            if is_free(path[0], scope):
                (in_filters if None in scope and path[0] not in known else paths).append(path)
            return
        parts = list(tree.children(node, scope))
        match node:
            case tree.Call(tree.Name(name)) if name in BUILT_IN or (name not in known and name not in scope):
                del parts[0]
                called.add(name)
                functions.extend([] if name in BUILT_IN else [name])
            case tree.Lambda(external=True):
                functions.append("external")
            case tree.InstanceOf(_, kind):
                kinds.extend(unknown_types(kind))
        for part in parts:
            visit(*part)

    visit(root, ())
    return Reads(
        tuple(dict.fromkeys(path[0] for path in paths)),
        tuple(dict.fromkeys(paths)),
        tuple(dict.fromkeys(path[0] for path in in_filters)),
        tuple(dict.fromkeys(functions)),
        tuple(dict.fromkeys(kinds)),
        not called.isdisjoint(CLOCK_FUNCTIONS),
    )
