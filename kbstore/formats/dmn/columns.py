"""An input column: what it tests, and the condition that each of its cells makes.

Camunda's habits are understood. `camunda:inputVariable` names a column that has no expression, and stands for the
input in its cells. A cell may be a whole condition, and a table may read a required decision by its id or by the name
of an output. In a file from Camunda's modeller, types convert nothing, and the input values of a computed column are
not enforced.
"""

from kbstore import feel
from kbstore.feel import tree
from kbstore.feel.reads import path_of
from kbstore.feel.rewriting import substitute
from kbstore.formats.dmn.cells import listed
from kbstore.formats.dmn.entries import Parsed, Test, as_formula, evaluable, original
from kbstore.formats.dmn.model.boxes import UnreadableError
from kbstore.formats.dmn.model.graph import Node
from kbstore.formats.dmn.model.trees import filled, path_tree, renamed
from kbstore.formats.dmn.model.types import Item
from kbstore.formats.dmn.names import Names
from kbstore.formats.dmn.scope import Scope
from kbstore.formats.dmn.spelling import name_for
from kbstore.formats.dmn.variables import Variable
from kbstore.formats.xml import Element
from kbstore.rules import Computed, Condition, Kind, Opaque, equals

TRUE = tree.Literal(True)
_ANYTHING = tree.UnaryTests((), negated=True)
_INPUT_VARIABLE = "{http://camunda.org/schema/1.0/dmn}inputVariable"


class Column:
    """It is read in three steps: its cells are parsed, it is bound to a variable, and it gives conditions."""

    def __init__(self, element: Element, number: int, scope: Scope, stated: Item) -> None:
        self.element, self._scope, self.stated = element, scope, stated
        self._head = head = element.child("inputExpression")
        self._alias = element.get(_INPUT_VARIABLE)
        if head.text:
            self.subject = scope.expression(head)
        else:
            label = name_for(" ".join(element.get("label").split()) or f"input {number}")
            self.subject = path_tree(self._alias.split(".")) if self._alias else tree.Name(label)
        self.allowed = listed(element.child("inputValues").text or stated.allowed)
        self.variable: Variable | None = None
        """Plain cells test this. A column over a list, or one of whole conditions, has none."""
        self._tests: dict[str, Test] = {}
        self._whole: dict[Test, Parsed] = {}
        self._conditions: dict[Test, Condition] = {}

    def test(self, cell: Element) -> Test | None:
        """Parse a cell. One that anything passes gives None."""
        if cell.text in ("", "-"):
            # An export marks the test that anything passes, to tell it from no test.
            return self._tests.setdefault("", Test(cell, _ANYTHING)) if cell.own("tested") else None
        key = cell.get("expressionLanguage") + cell.own("formula") + "\n" + cell.text
        if key not in self._tests:
            try:
                self._tests[key] = Test(cell, self._scope.tests(cell, self._alias))
            except UnreadableError as error:
                self._tests[key] = Test(cell, error.opaque)
        found = self._tests[key]
        return found if isinstance(found.tests, Opaque) or found.tests.tests else None

    def announce(self, reader: Node, names: Names) -> None:
        """Say what the column reads."""
        if not isinstance(self.subject, Opaque):
            names.reads(reader, self.subject)
        for test in self._tests.values():
            if not test.choices and not isinstance(whole := self.whole(test), Opaque):
                names.reads(reader, whole)

    def whole(self, test: Test) -> Parsed:
        """Give the expression that is true when a cell passes."""
        if test not in self._whole:
            self._whole[test] = self._as_condition(test)
        return self._whole[test]

    def _as_condition(self, test: Test) -> Parsed:
        tests, subject = test.tests, self.subject
        if isinstance(tests, Opaque):
            return tests
        if isinstance(subject, Opaque):
            return Opaque(test.element.text)
        if self._scope.is_camunda or self._alias:
            own = {(name,) for name in ("cellInput", self._alias)} - {path_of(subject)[:1]}
            entries = (
                renamed(each, lambda path: tree.INPUT if path in own else None) for each in tests.tests
            )
            tests = tree.UnaryTests(tuple(entries), tests.negated)
        if subject == TRUE and len(tests.tests) == 1 and not (tests.negated or test.choices):
            whole = substitute(tests.tests[0], subject)
            whole = feel.as_condition(tests, subject) if isinstance(whole, tree.Comparison) else whole
        else:
            camunda = any(map(self._scope.may_be_condition, tests.tests))
            whole = feel.as_condition(tests, subject, self.stated.name or None, camunda=camunda)
        return evaluable(self._scope.closed(whole), test.element.text)

    def bind(self, reader: Node, names: Names) -> None:
        """Find the variable that the column tests."""
        subject = self.subject
        if not isinstance(subject, Opaque):
            self.variable = names.variable(reader, subject)
        if not self.variable and subject != TRUE:
            resolved = subject if isinstance(subject, Opaque) else names.resolved(reader, subject)
            self.variable = names.computed(original(self._head) or as_formula(resolved), self.stated)
        if self._scope.is_camunda and self.variable and isinstance(self.variable.name, Computed):
            self.allowed = (
                None  # There the list only fills a menu, and `else ""` would leave no answer at all.
            )
        if self.variable and self.variable.is_list:
            self.variable = None
        elif self.variable and not self.variable.decision and not self.variable.stated:
            self.variable.type = self.stated

    def set_apart(self, reader: Node, names: Names, times: int) -> None:
        """Test a copy of the variable, since other columns allow it other values."""
        if not isinstance(self.subject, Opaque):
            copy = names.resolved(reader, self.subject)
            for _ in range(times):
                copy = filled("get or else(value, null)", value=copy)
            self.variable = names.computed(as_formula(copy), self.stated)
            self.variable.allowed = self.allowed

    def observe(self) -> None:
        """Tell the variable what the cells hold."""
        if variable := self.variable:
            variable.is_column = True
            for choices in filter(None, (test.choices for test in self._tests.values())):
                variable.seen |= choices.kinds
                variable.is_compared |= choices.has_ranges

    def condition(self, test: Test, reader: Node, names: Names) -> Condition:
        """Give a set or a range where the cell is one, and otherwise an expression that must be true."""
        if test not in self._conditions:
            choices, variable = test.choices, self.variable
            kind = (variable and variable.kind) or Kind.ANY
            if choices and variable and (kind.is_ordered or not choices.has_ranges):
                found = choices.condition(variable.name, kind)
            else:
                whole = self.whole(test)
                if isinstance(whole, Opaque):
                    whole = whole._replace(subject=self.subject_text(reader, names))
                else:
                    whole = names.resolved(reader, whole)
                found = equals((original(test.element) or as_formula(whole)).attribute, True)
            self._conditions[test] = found
        return self._conditions[test]

    def subject_text(self, reader: Node, names: Names) -> str:
        """Spell what the column tests, as an opaque cell names it."""
        if isinstance(self.subject, Opaque):
            return self.subject.text
        return "" if self.subject == TRUE else feel.to_text(names.resolved(reader, self.subject))
