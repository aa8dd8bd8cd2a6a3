"""Gives each expression the functions that it calls, so that it stands alone in a rule."""

from collections.abc import Iterable
from functools import cache

from kbstore import feel, limits
from kbstore.errors import InputError
from kbstore.feel import tree
from kbstore.formats.dmn.model.boxes import Boxes, UnreadableError
from kbstore.formats.dmn.model.graph import Model
from kbstore.formats.dmn.model.trees import Path, free_names, renamed, within
from kbstore.formats.dmn.model.types import Types


class Functions:
    """The functions of a model and its imports. `boxes` reads the expressions of each file."""

    def __init__(self, models: Iterable[Model], types: Types) -> None:
        self.boxes = {model: Boxes(model, types) for model in models}
        self._nodes = {
            node.name: node
            for model in self.boxes
            for node in model.nodes
            if node.is_function or (node.box and node.box.tag != "decisionTable")
        }
        self._logic = cache(lambda node: _qualified(self.boxes[node.model].logic(node), node.model))

    def closed(self, expression: tree.Node, model: Model) -> tree.Node:
        """Put the definitions of the functions that an expression of some file needs in front of it."""
        expression = _qualified(expression, model)
        found: dict[str, tree.Node] = {}

        def visit(part: tree.Node, above: tuple[str, ...]) -> None:
            limits.require(len(above), limits.NESTING, "functions that call one another")
            for name in self._needed(part):
                if name in above[:-1]:
                    raise InputError(f"the functions {name[:60]!r} and {above[-1][:60]!r} call each other")
                if name not in above and name not in found:
                    visit(logic := self._logic(self._nodes[name]), (*above, name))
                    found[name] = logic

        if self._nodes:
            visit(expression, ())
        return within(found.items(), expression)

    def constant(self, path: Path) -> tree.Node | None:
        """Look a path up in a decision that is a plain context, as tables of constants are."""
        try:
            found = self._logic(self._nodes[path[0]]) if path and path[0] in self._nodes else None
        except UnreadableError:
            return None
        for step in path[1:]:
            found = dict(found.entries).get(step) if isinstance(found, tree.Context) else None
        return found

    def _needed(self, expression: tree.Node) -> list[str]:
        """A decision counts as a function where it is called."""
        names = [name for name in dict.fromkeys(free_names(expression)) if name in self._nodes]
        calls = (node for node, _ in (tree.walk(expression) if names else ()) if isinstance(node, tree.Call))
        called = {call.function.name for call in calls if isinstance(call.function, tree.Name)}
        called.difference_update(feel.FUNCTION_NAMES)
        return [name for name in names if self._nodes[name].is_function or name in called]


def _qualified(expression: tree.Node, model: Model) -> tree.Node:
    """Replace the names that a file uses with those of the base."""
    if not (model.prefix or model.imports):
        return expression
    names = {name: tree.Name(node.name) for name, node in model.names.items()}
    return renamed(expression, lambda path: names.get(".".join(path)))
