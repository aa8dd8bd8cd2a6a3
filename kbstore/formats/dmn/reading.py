"""Turns the rows of a model's decision tables into rules."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from math import prod
from operator import itemgetter

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.dmn import document, feel
from kbstore.formats.dmn.model import Decision, decisions
from kbstore.formats.dmn.variables import Variable, Variables
from kbstore.formats.dmn.vocabulary import LONGEST_KEY
from kbstore.formats.files import decode
from kbstore.formats.format import ReadOptions
from kbstore.formats.truths import respelt
from kbstore.formats.xml import Element
from kbstore.rules import Conclusion, Condition, Kind, Rule, RuleBase, Value, parse_rule
from kbstore.rules.origin import parse_origin
from kbstore.rules.values import parse_number

_NO_FIGURES = Rule("", (), ())
_MOST_NULL_VARIANTS = 64


def read(data: bytes, options: ReadOptions) -> RuleBase:
    if options.policy:
        raise InputError("a DMN table states its own hit policy, so no other can be chosen")
    if options.encoding:
        data = decode(data, options.encoding).text.encode(errors="surrogatepass")
    root = document.parse(data, options.encoding and "utf-8")
    notes: list[str] = []
    found = list(decisions(root, options.outputs, notes))
    # Counting is far quicker than reading up to the limit. Rows that state a key may be parts of one rule.
    rows = sum(not row.own("key") for decision in found for row in decision.table.all("rule"))
    limits.require(rows, limits.RULES, "rules in one base")
    variables = Variables(root, found, notes)
    # Defaults come first, as they decide whether a table that feeds another can give null.
    tables = [_Table(d, variables, root.get("expressionLanguage"), notes) for d in found]
    # Merging restores the order of an exported base, and always keeps the order within each table.
    rules = _rejoined(rule for _, rule in heapq.merge(*(t.rows() for t in tables), key=itemgetter(0)))
    spellings = {v.name: v.spelling for v in variables.all() if v.words and v.kind and v.kind.all_values}
    rules = [respelt(rule, spellings) for rule in rules]
    attributes = [variable.attribute(notes) for variable in variables.all()]
    origin = parse_origin(root.own("origin"))
    return RuleBase.of(rules, attributes, name=root.own("name"), notes=dict.fromkeys(notes), origin=origin)


def _rejoined(rows: Iterable[Rule]) -> list[Rule]:
    """A rule that was exported as several rows becomes one again. Any other repeat of a key loses it."""
    rules: list[Rule] = []
    keys = set()
    for row in rows:
        last = rules[-1] if rules else _NO_FIGURES
        if row.key and row.key == last.key and _continues(last, row):
            rules[-1] = replace(last, conclusions=last.conclusions + row.conclusions)
        else:
            rules.append(replace(row, key="") if row.key in keys else row)
            keys.add(row.key)
            limits.require(len(rules), limits.RULES, "rules in one base")
    return rules


def _continues(rule: Rule, row: Rule) -> bool:
    limits.require(len(rule.conclusions), limits.CONDITIONS, "conclusions in one rule")
    return set(rule.conditions) == set(row.conditions) and set(rule.conclusions).isdisjoint(row.conclusions)


class _Table:
    def __init__(self, decision: Decision, variables: Variables, language: str, notes: list[str]) -> None:
        self._decision, self._language, self._notes = decision, language, notes
        self._inputs, self._outputs = variables.inputs[decision], variables.outputs[decision]
        self._columns = decision.table.all("input")
        self._parsed: dict[tuple[int, str], list[Condition]] = {}
        for output, column in zip(self._outputs, decision.table.all("output"), strict=True):
            output.default = self._literal(output, column.child("defaultOutputEntry"), "default")

    def rows(self) -> Iterator[tuple[float, Rule]]:
        """Each rule, after its place in the base that was exported."""
        for number, row in enumerate(self._decision.table.all("rule"), start=1):
            where = f"row {number}"
            tests, results = row.all("inputEntry"), row.all("outputEntry")
            if (len(tests), len(results)) != (len(self._inputs), len(self._outputs)):
                cause = f"it has {len(tests)} input and {len(results)} output cells, which the columns do not match"
                self._decision.refuse(cause, row, f", {where}")
            choices = [c for column, cell in enumerate(tests) if (c := self._tests(column, cell, where))]
            rule = self._rule(row, results, where)
            variants = prod(map(len, choices))
            if variants > _MOST_NULL_VARIANTS:
                self._decision.refuse("too many of its cells accept both null and values", row, f", {where}")
            if variants > 1:
                self._notes.append(
                    f"In {self._decision.name!r}, a row that also accepts null is several rules."
                )
            for variant, conditions in enumerate(product(*choices)):
                key = f"{rule.key}-null-{variant}" if variant and rule.key else rule.key
                yield parse_number(row.own("position")) or 0, replace(rule, key=key, conditions=conditions)

    def _rule(self, row: Element, cells: list[Element], where: str) -> Rule:
        """All but the conditions."""
        conclusions = tuple(
            Conclusion(output.name, value, parse_number(cell.own("support")))
            for output, cell in zip(self._outputs, cells, strict=True)
            if (value := self._literal(output, cell, where)) is not None
        )
        if not conclusions:
            self._decision.refuse(
                "its output is empty or null, and a rule must conclude something", row, f", {where}"
            )
        given = {conclusion.attribute for conclusion in conclusions}
        if blank := [o.name for o in self._outputs if o.default is not None and o.name not in given]:
            cause = "it is null despite the column's default, which rules cannot express"
            self._decision.refuse(cause, row, f", {where}, output {blank[0][:60]!r}")
        try:
            figures = (
                parse_rule(f"IF TRUE THEN a = b WITH {row.own('figures')}")
                if row.own("figures")
                else _NO_FIGURES
            )
        except InputError as error:
            self._decision.refuse(f"its figures: {error.cause}", row, f", {where}")
        key = row.own("key") or (row.get("id") if len(row.get("id")) <= LONGEST_KEY else "")
        remarks = [part.text for part in row if part.tag in ("description", "annotationEntry")]
        if self._outputs[0].tallies(feel.parse_literal(cells[0].text)):
            remarks.append(f"Counts {cells[0].text}")
        note = "; ".join(filter(None, remarks))
        return replace(figures, key=key, conclusions=conclusions, note=note, line=row.line)

    def _literal(self, output: Variable, cell: Element, where: str) -> Value | None:
        try:
            value = feel.parse_literal(cell.text)
            if cell.tag == "outputEntry" and output.tallies(value):
                value = 1
            output.saw([] if value is None else [Kind.of(value)])
        except InputError as error:
            self._decision.refuse(error.cause, cell, f", {where}, output {output.name[:60]!r}")
        return value

    def _tests(self, column: int, cell: Element, where: str) -> list[Condition]:
        language = cell.get("expressionLanguage") or self._language or "FEEL"
        try:
            # In a script, `true` passes every case. A literal output means the same in any language.
            if "FEEL" not in language.upper() and cell.text not in ("", "-"):
                raise InputError(f"it is written in {language[:60]!r}, and only FEEL is supported")
            if (column, cell.text) not in self._parsed:
                self._parsed[column, cell.text] = self._conditions(self._inputs[column], cell.text)
        except InputError as error:
            head = self._columns[column]
            title = (head.child("inputExpression").text or head.get("label"))[:60]
            self._decision.refuse(
                error.cause, cell, f", {where}, input {repr(title) if title else column + 1}"
            )
        return self._parsed[column, cell.text]

    def _conditions(self, variable: Variable | None, text: str) -> list[Condition]:
        tests = feel.parse_tests(text)
        if tests is None:
            return []
        if variable is None:
            raise InputError(
                "the column's input expression is empty or not a name, and other FEEL is not supported"
            )
        if variable.policy.collects or variable.type.collection:
            raise InputError(f"{variable.name[:60]!r} is a list, which a simple unary test cannot look into")
        variable.saw(tests.kinds)
        return tests.conditions(variable.name, may_be_null=variable.may_be_null)
