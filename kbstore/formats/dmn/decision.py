"""One decision as rules: one for each row of a table, or a single one for any other logic.

A row's description and annotations are its note, and a repeated id gets `-2`, `-3` and so on. A default that is an
expression becomes one more rule, which fires when no row does. A table that counts strings or booleans concludes `1`
in each row, and keeps what it counts in the note. A row whose cells do not match its columns is refused, and so is an
aggregator over several outputs or over text.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from kbstore.errors import InputError
from kbstore.feel import tree
from kbstore.formats.dmn.cells import listed
from kbstore.formats.dmn.columns import TRUE, Column
from kbstore.formats.dmn.entries import Result, Test, as_formula, original
from kbstore.formats.dmn.model.functions import Functions
from kbstore.formats.dmn.model.graph import Node, name_of
from kbstore.formats.dmn.model.tables import cells_of, policy_of
from kbstore.formats.dmn.model.trees import filled
from kbstore.formats.dmn.model.types import Types
from kbstore.formats.dmn.names import Names, declared
from kbstore.formats.dmn.scope import Scope
from kbstore.formats.dmn.variables import Variable
from kbstore.formats.dmn.vocabulary import RANKED
from kbstore.formats.xml import Element
from kbstore.rules import Conclusion, Condition, Kind, Opaque, Policy, Rule, Value, equals, parse_rule
from kbstore.rules.values import parse_number


class Row(NamedTuple):
    """A row has a test or None for each input column, and a result for each output."""

    element: Element
    tests: list[Test | None]
    results: list[Result]


class Decision:
    """Making one parses its cells. Once all have been announced, bound and observed, they give their rules."""

    def __init__(
        self, node: Node, box: Element, functions: Functions, types: Types, notes: list[str]
    ) -> None:
        self.node, self._types, self._notes = node, types, notes
        self._scope = scope = Scope(node, functions)
        self.table = scope.table
        self.columns: list[Column] = []
        self._results: dict[str, Result] = {}
        self._defaults: list[Result] = []
        if self.table:
            self._read_table(self.table)
            return
        # Under `first`, a case that gives the decision's value overrides its logic, as DMN has it.
        stated = types.resolve(node.model, node.type_name)
        output = Variable(node.name, stated, declared(node.element), decision=node, policy=Policy.FIRST)
        output.allowed = listed(stated.allowed)
        self.outputs = [output]
        self._results[""] = self.logic(box)
        self.rows = [Row(node.element, [], [self._results[""]])]

    def logic(self, box: Element) -> Result:
        """Parse a box as the logic of a decision that is no table."""
        output = self.outputs[0]
        converts = output.stated in (Kind.SYMBOLIC, Kind.NUMERIC, Kind.BOOLEAN) or output.own
        return Result(box, self._scope.logic(box, "" if converts else self.node.type_name))

    def column(self, element: Element, number: int) -> Column:
        """Parse the head of an input column."""
        stated = self._types.resolve(self.node.model, element.child("inputExpression").get("typeRef"))
        return Column(element, number, self._scope, stated)

    def _read_table(self, table: Element) -> None:
        policy = policy_of(table)
        self.columns = [self.column(each, n) for n, each in enumerate(table.all("input"), start=1)]
        outputs = table.all("output")
        if not outputs:
            raise InputError("its table has no output", line=table.line)
        self.outputs = [self._output(output, n, outputs) for n, output in enumerate(outputs, start=1)]
        self._defaults = [self.result(output.child("defaultOutputEntry")) for output in outputs]
        self.rows = []
        for row in table.all("rule"):
            tests, results = cells_of(row, len(self.columns), len(outputs))
            parsed = [column.test(cell) for column, cell in zip(self.columns, tests, strict=True)]
            self.rows.append(Row(row, parsed, list(map(self.result, results))))
        if policy in RANKED and not any(o.allowed or (o.own and o.own.values) for o in self.outputs):
            self._notes.append(
                f"{self.node.name!r} lists no output values to rank by, so its rows rank in order."
            )
            policy = Policy.FIRST if policy is Policy.PREFERENCE else Policy.RULE_ORDER
        if policy is Policy.CONFLICT and not self.rows and not self.outputs[0].own:
            policy = Policy.UNIQUE  # With no rules, only a policy marks an attribute as an output.
        for output in self.outputs:
            output.policy = policy

    def _output(self, column: Element, number: int, columns: list[Element]) -> Variable:
        node, is_grouped = self.node, len(columns) > 1
        entry = " ".join(column.get("name").split())
        if is_grouped and (not entry or entry in (other.get("name") for other in columns[: number - 1])):
            entry = f"{entry or 'output'} {number}"
        stated = self._types.resolve(node.model, column.get("typeRef"))
        if not (stated.name or stated.components):
            whole = self._types.resolve(node.model, node.type_name)
            stated = self._types.member(whole, entry) if is_grouped else whole
        name, group = (entry, node.name) if is_grouped else (node.name, "")
        found = Variable(name, stated, declared(column), column.own("words"), node, entry, group=group)
        found.allowed = listed(column.child("outputValues").text or stated.allowed)
        return found

    def result(self, cell: Element) -> Result:
        """Parse an output entry or a default."""
        key = "\n".join((cell.get("expressionLanguage"), cell.own("formula"), cell.text))
        if key not in self._results:
            self._results[key] = Result(cell, self._scope.expression(cell))
        return self._results[key]

    def announce(self, names: Names) -> None:
        """Say what the decision reads."""
        for column in self.columns:
            column.announce(self.node, names)
        for result in self._results.values():
            if result.value is None and not isinstance(result.parsed, Opaque):
                names.reads(self.node, result.parsed)

    def observe(self) -> None:
        """Tell the variables what the cells hold."""
        for column in self.columns:
            column.observe()
        for number, output in enumerate(self.outputs):
            for result in {*(row.results[number] for row in self.rows), *self._defaults[number : number + 1]}:
                if result.value is not None:
                    output.seen.add(Kind.NUMERIC if output.tallies(result.value) else Kind.of(result.value))
                elif not (result.is_null or isinstance(result.parsed, Opaque)):
                    output.is_computed = True
        if self._has_plain_defaults:
            for output, default in zip(self.outputs, self._defaults, strict=False):
                output.default = default.value

    @property
    def _has_plain_defaults(self) -> bool:
        return all(default.value is not None or default.is_null for default in self._defaults)

    def rules(self, names: Names) -> Iterator[tuple[Row | None, Rule]]:
        """Give each rule after its row."""
        values: dict[Result, Value] = {}
        for result in self._results.values():
            parsed = result.parsed
            if result.value is None and not isinstance(parsed, Opaque):
                parsed = names.resolved(self.node, parsed)
            value = original(result.element) or result.value
            values[result] = as_formula(parsed) if value is None else value
        for row in self.rows:
            yield row, self._rule(row, self._conditions(row, names), values)
        if not self._has_plain_defaults:
            self._notes.append(
                f"The default of {self.node.name!r} is an expression, so it is a rule of its own."
            )
            conclusions = (
                Conclusion(o.name, values[d]) for o, d in zip(self.outputs, self._defaults, strict=True)
            )
            key = f"{self.node.element.get('id') or self.node.name}-default"
            yield (
                None,
                Rule(key, self._otherwise(names), tuple(conclusions), line=self._defaults[0].element.line),
            )

    def _conditions(self, row: Row, names: Names) -> tuple[Condition, ...]:
        cells = zip(self.columns, row.tests, strict=True)
        found = [column.condition(test, self.node, names) for column, test in cells if test]
        for number, column in enumerate(
            self.columns if row is self.rows[0] and not self._scope.is_camunda else ()
        ):
            # A value outside a column's list leaves the table undecided, even if no cell looks at it.
            if column.allowed and column.variable and not any(each.tests[number] for each in self.rows):
                found.append(Condition(column.variable.name, negated=True, missing=True))
        return tuple(found)

    def _otherwise(self, names: Names) -> tuple[Condition, ...]:
        """Give the condition that no row matches."""
        if self.outputs[0].policy is Policy.FIRST:
            return ()
        rows = []
        for row in self.rows:
            parts = [column.whole(test) for column, test in zip(self.columns, row.tests, strict=True) if test]
            if opaque := [part for part in parts if isinstance(part, Opaque)]:
                return (equals(Opaque(f"no row matches, such as {opaque[0].text}").formula.attribute, True),)
            known = tuple(part for part in parts if not isinstance(part, Opaque))
            rows.append(tree.Logic("and", known) if known[1:] else next(iter(known), TRUE))
        none = filled("not(list contains(rows, true))", rows=tree.List(tuple(rows)))
        return (equals(as_formula(names.resolved(self.node, none)).attribute, True),)

    def _rule(self, row: Row, conditions: tuple[Condition, ...], values: dict[Result, Value]) -> Rule:
        element = row.element
        remarks = [part.text for part in element if part.tag in ("description", "annotationEntry")]
        conclusions = []
        cells = element.all("outputEntry") or [element]
        for output, result, cell in zip(self.outputs, row.results, cells, strict=True):
            value = values[result]
            if result.value is not None and output.tallies(value):
                value = 1
                remarks.append(f"Counts {cell.text}")
            if not (result.is_null and cell.own("omitted")):
                conclusions.append(Conclusion(output.name, value, parse_number(cell.own("support"))))
        key = element.own("key") or element.get("id") or ("" if self.table else name_of(element))
        rule = Rule(
            key, conditions, tuple(conclusions), note="; ".join(filter(None, remarks)), line=element.line
        )
        if not element.own("figures"):
            return rule
        try:
            figures = parse_rule(f"IF TRUE THEN a = b WITH {element.own('figures')}")
        except InputError as error:
            raise InputError(f"a row's figures: {error.cause}", line=element.line) from error
        note = figures.note if figures.note.strip() == rule.note else rule.note
        return replace(figures.reworked(key, conditions, rule.conclusions, element.line), note=note)
