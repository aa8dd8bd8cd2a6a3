"""Small operations on FEEL's syntax trees."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce

from kbstore import feel
from kbstore.feel import tree
from kbstore.feel.reads import is_free, path_of

NULL = tree.Literal(None)
Path = tuple[str, ...]


def path_tree(path: Iterable[str], start: tree.Node | None = None) -> tree.Node:
    """Build `a.b.c`, or those members of `start`."""
    steps = iter(path)
    return reduce(tree.Path, steps, start or tree.Name(next(steps)))


def free_names(node: tree.Node) -> Iterator[str]:
    """Give the names that an expression does not bind itself, those of functions included."""
    return (n.name for n, scope in tree.walk(node) if isinstance(n, tree.Name) and is_free(n.name, scope))


def renamed(
    node: tree.Node, meaning: Callable[[Path], tree.Node | None], scope: tree.Scope = ()
) -> tree.Node:
    """Replace each free name or path that has a meaning. The longest path that has one wins."""
    if path := path_of(node):
        for length in range(len(path), 0, -1) if is_free(path[0], scope) else ():
            if found := meaning(path[:length]):
                return path_tree(path[length:], found)
        return node
    if isinstance(node, tree.Literal):
        return node
    scopes = (inner for _, inner in tree.children(node, scope))

    def part(child: tree.Node) -> tree.Node:
        inner = next(scopes)
        # A column may be called `count` or `date`, and the function keeps its meaning beside it.
        is_callee = isinstance(node, tree.Call) and child is node.function
        if is_callee and isinstance(child, tree.Name) and child.name in feel.FUNCTION_NAMES:
            return child
        return renamed(child, meaning, inner)

    return tree.rebuild(node, part)


@cache
def _template(text: str) -> tree.Node:
    return feel.parse(text).tree


def filled(template: str, **parts: tree.Node) -> tree.Node:
    """Parse an expression, and put trees in the place of some of its names."""
    return renamed(_template(template), lambda path: None if path[1:] else parts.get(path[0]))


def within(entries: Iterable[tuple[str, tree.Node]], result: tree.Node) -> tree.Node:
    """Build an expression that sees some named values, each of which sees those before it."""
    named = tuple(entries)
    key = "result"
    while key in dict(named) or (isinstance(result, tree.Lambda) and key in free_names(result)):
        key += "_"
    return tree.Path(tree.Context((*named, (key, result))), key) if named else result
