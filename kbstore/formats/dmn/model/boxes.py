"""Turns boxed expressions, business knowledge models and decision services into FEEL.

A literal expression, context, invocation or other boxed expression becomes one rule, `IF TRUE THEN name = {...}`,
which a fact of that name overrides. A business knowledge model or a decision service becomes a function inside each
expression that calls it, and functions that call each other are refused. A table in a knowledge model that only one
decision invokes becomes that decision's rows, and any other nested table becomes part of an expression.
"""

from dataclasses import replace

from kbstore import feel, limits
from kbstore.feel import tree
from kbstore.formats.dmn.model.graph import BOXES, Model, Node, box_in, name_of
from kbstore.formats.dmn.model.tables import table_expression
from kbstore.formats.dmn.model.trees import NULL, filled, within
from kbstore.formats.dmn.model.types import ANY, Types, component_names
from kbstore.formats.dmn.spelling import is_name
from kbstore.formats.xml import Element
from kbstore.rules import Opaque
from kbstore.rules.values import composed

Names = frozenset[str]


class UnreadableError(Exception):
    """Some text is not FEEL. Its language is empty if it was meant to be."""

    def __init__(self, text: str, language: str = "") -> None:
        self.opaque = Opaque(text, language, invalid=not language)


class Boxes:
    """Reads the expressions of one file. Names in the trees that it gives are as that file spells them."""

    def __init__(self, model: Model, types: Types) -> None:
        self.model, self._types = model, types
        parts = (name for each in (model, *model.imports.values()) for name in component_names(each.root))
        outputs = (o for node in model.nodes if node.box for o in node.box.all("output"))
        names = {*model.names, *types.defined(model), *parts, *(output.get("name") for output in outputs)}
        # A box in Camunda's diagram may have any caption, such as `a and b`, which is no variable.
        self.names = frozenset(filter(is_name, names) if model.is_camunda else filter(None, names))

    def language(self, element: Element) -> str:
        """Name the language of a cell, unless it is FEEL."""
        stated = element.get("expressionLanguage") or self.model.root.get("expressionLanguage")
        if not stated and element.text.startswith(("${", "#{")):
            return "juel"
        return "" if "feel" in stated.lower() else stated

    def expression(self, element: Element, names: Names) -> tree.Node:
        """Read the text of a cell. A blank is null."""
        if not element.text:
            return NULL
        language = self.language(element)
        try:
            found = feel.parse(composed(element.text), names).tree
        except feel.ExpressionError:
            raise UnreadableError(element.text, language) from None
        if language and not isinstance(found, tree.Literal):  # A literal means the same in any language.
            raise UnreadableError(element.text, language)
        return self._with_types(found, element.text)

    def tests(self, element: Element, names: Names) -> tree.UnaryTests:
        """Read the text of an input entry, or a list of allowed values."""
        if element.text in ("", "-"):
            return tree.UnaryTests(())
        if language := self.language(element):
            raise UnreadableError(element.text, language)
        try:
            found = feel.parse_tests(composed(element.text), names).tree
        except feel.ExpressionError:
            raise UnreadableError(element.text) from None
        return replace(found, tests=tuple(self._with_types(test, element.text) for test in found.tests))

    def _with_types(self, node: tree.Node, text: str) -> tree.Node:
        """Spell out the item definitions that an expression names."""
        if not (self._types.defined(self.model) and ("instance" in text or "function" in text)):
            return node
        node = tree.rebuild(node, lambda part: self._with_types(part, text))
        if isinstance(node, tree.InstanceOf):
            return replace(node, type=self._types.spelt(self.model, node.type))
        if isinstance(node, tree.Lambda):
            typed = ((name, kind and self._types.spelt(self.model, kind)) for name, kind in node.parameters)
            return replace(node, parameters=tuple(typed))
        return node

    def _type(self, reference: str) -> feel.Type | None:
        # Camunda's modeller leaves `string` on everything new, and its engine converts nothing to null.
        kind = ANY if self.model.is_camunda else self._types.spelt(self.model, feel.Type(reference))
        return None if kind == ANY else kind

    def typed(self, value: tree.Node, reference: str) -> tree.Node:
        """Convert a value to a stated type, as passing it to a function does. What does not fit is null."""
        kind = self._type(reference) if reference else None
        if kind is None or kind.name == "function" or kind == feel.Type(feel.guess_types(value).result or ""):
            return value
        if isinstance(value, tree.Call) and value.function == _identity(kind):
            return value
        return tree.Call(_identity(kind), (value,))

    def inside(self, element: Element, names: Names) -> tree.Node:
        """Read the box inside an element, as the type of the element's variable."""
        box = box_in(element)
        return self.box(box, names, element.child("variable").get("typeRef")) if box else NULL

    def box(self, element: Element, names: Names, wanted: str = "") -> tree.Node:
        """Read any boxed expression, as its own type and then as the wanted one."""
        found = self._untyped(element, names)
        if element.tag not in ("decisionTable", "functionDefinition"):
            found = self.typed(found, element.get("typeRef"))
        return self.typed(found, wanted)

    def _untyped(self, element: Element, names: Names) -> tree.Node:
        def part(tag: str, *more: str) -> tree.Node:
            return self.inside(element.child(tag), names.union(more))

        variable = element.get("iteratorVariable")
        match element.tag:
            case "decisionTable":
                return table_expression(element, self, names)
            case "context":
                return self._context(element, names)
            case "invocation":
                bound = [
                    (name_of(b.child("parameter")), self.inside(b, names)) for b in element.all("binding")
                ]
                return tree.Call(self.inside(element, names), (*dict(bound).values(),), (*dict(bound),))
            case "functionDefinition":
                return self._function(element, names)
            case "list":
                return tree.List(tuple(self.box(item, names) for item in element if item.tag in BOXES))
            case "relation":
                columns = [name_of(column) for column in element.all("column")]
                rows = ((self.box(c, names) for c in row if c.tag in BOXES) for row in element.all("row"))
                return tree.List(tuple(tree.Context(tuple(zip(columns, r, strict=False))) for r in rows))
            case "conditional":
                template = "if test = true then yes else if test = false or test = null then no else null"
                return filled(template, test=part("if"), yes=part("then"), no=part("else"))
            case "filter":
                return tree.Filter(part("in"), part("match", "item"))
            case "for" | "some" | "every":
                body = part("return" if element.tag == "for" else "satisfies", variable)
                return tree.Loop(element.tag, ((variable, part("in"), None),), body)
        return self.expression(element, names)

    def _context(self, element: Element, names: Names) -> tree.Node:
        entries: list[tuple[str, tree.Node]] = []
        for entry in element.all("contextEntry"):
            if not (name := name_of(entry.child("variable"))):
                return within(entries, self.inside(entry, names))
            names |= {name}
            entries.append((name, self.inside(entry, names)))
        return tree.Context(tuple(entries))

    def _function(self, element: Element, names: Names) -> tree.Node:
        parameters = tuple((name_of(p), self._type(p.get("typeRef"))) for p in element.all("formalParameter"))
        body = self.inside(element, names.union(dict(parameters)))
        return tree.Lambda(parameters, body, element.get("kind").upper() not in ("", "FEEL", "F"))

    def logic(self, node: Node) -> tree.Node:
        """Give a node of this file as one expression."""
        if node.element.tag == "decisionService":
            return self._service(node)
        if node.element.tag == "businessKnowledgeModel":
            return self._function(node.element.child("encapsulatedLogic"), self.names)
        return self.inside(node.element, self.names)

    def _service(self, service: Node) -> tree.Node:
        """A service takes its inputs, and works out its own decisions anew from them."""
        given = service.linked("inputData") + service.linked("inputDecision")
        outputs = service.linked("outputDecision")
        order: dict[Node, None] = {}

        def visit(node: Node, depth: int) -> None:
            limits.require(depth, limits.NESTING, "decisions that require one another in a service")
            if node.box and node.model is self.model and node not in given and node not in order:
                for other in node.required:
                    visit(other, depth + 1)
                order[node] = None

        for output in outputs:
            visit(output, 0)
        values = tuple((name_of(node.element), tree.Name(name_of(node.element))) for node in outputs)
        result = values[0][1] if len(values) == 1 else tree.Context(values)
        body = within(((name_of(node.element), self.logic(node)) for node in order), result)
        return tree.Lambda(tuple((name_of(node.element), self._type(node.type_name)) for node in given), body)


def _identity(kind: feel.Type) -> tree.Node:
    return tree.Lambda((("value", kind),), tree.Name("value"))
