"""What the cells of one decision can see."""

from kbstore.feel import tree
from kbstore.feel.reads import path_of
from kbstore.formats.dmn.cells import value_of
from kbstore.formats.dmn.entries import Parsed, evaluable
from kbstore.formats.dmn.model.boxes import UnreadableError
from kbstore.formats.dmn.model.functions import Functions
from kbstore.formats.dmn.model.graph import Node, box_in, name_of
from kbstore.formats.dmn.model.trees import NULL, renamed
from kbstore.formats.dmn.spelling import is_name
from kbstore.formats.xml import Element


class Scope:
    """This parses the cells of a decision.

    If the decision only invokes a table that nothing else uses, the rows of that `table` are its own, with the
    arguments in the place of the parameters.
    """

    def __init__(self, node: Node, functions: Functions) -> None:
        self._node, self._functions = node, functions
        self._boxes = functions.boxes[node.model]
        self._names = self._boxes.names
        self._arguments: dict[tuple[str, ...], tree.Node] = {}
        self.is_camunda = node.model.is_camunda
        self.table = node.box if node.box and node.box.tag == "decisionTable" else self._invoked()

    def _invoked(self) -> Element | None:
        call, model = self._node.box, self._node.model
        callee = model.names.get(call.child("literalExpression").text) if call else None
        if not (call and callee and call.tag == "invocation" and callee.model is model):
            return None
        function = callee.element.child("encapsulatedLogic")
        table = box_in(function)
        if not table or table.tag != "decisionTable" or model.users[callee] > 1:
            return None
        parameters = [name_of(parameter) for parameter in function.all("formalParameter")]
        try:
            given = {
                name_of(b.child("parameter")): self._boxes.inside(b, self._names) for b in call.all("binding")
            }
        except UnreadableError:
            return None
        self._arguments = {(name,): given.get(name, NULL) for name in parameters}
        self._names = self._names.union(parameters)
        return table

    def may_be_condition(self, test: tree.Node) -> bool:
        """Camunda lets any test that turns out to be a truth stand alone. A constant text or number never does."""
        return self.is_camunda and isinstance(
            value_of(self._functions.constant(path_of(test)) or NULL), bool | None
        )

    def closed(self, expression: tree.Node) -> tree.Node:
        """Make an expression stand alone."""
        return self._functions.closed(expression, self._node.model)

    def expression(self, cell: Element) -> Parsed:
        """Parse an input expression, an output entry or a default."""
        try:
            found = self._boxes.expression(cell, self._names)
            if isinstance(found, tree.Literal):
                return found
            return evaluable(self.closed(self._bound(found)), cell.text)
        except UnreadableError as error:
            return error.opaque

    def tests(self, cell: Element, alias: str) -> tree.UnaryTests:
        """Parse an input entry, in which Camunda lets a name stand for the input."""
        found = self._boxes.tests(cell, self._names | {alias} if is_name(alias) else self._names)
        return tree.UnaryTests(tuple(map(self._bound, found.tests)), found.negated)

    def logic(self, box: Element, wanted: str) -> Parsed:
        """Parse a decision that is no table, as a type."""
        try:
            found = self._boxes.box(box, self._names, wanted)
            return evaluable(self.closed(found), box.text)
        except UnreadableError as error:
            return error.opaque

    def _bound(self, expression: tree.Node) -> tree.Node:
        return renamed(expression, self._arguments.get) if self._arguments else expression
