"""Writes a base as DMN 1.3, the version that most modellers and engines open.

An export has the ids, names and types that Camunda 7 and Drools look for, and each decision asks Camunda to keep its
history for 180 days. A table reads one of several outputs of another as `Offer.rate`, which Camunda 7 knows only as
`rate`. A name that FEEL does not allow is changed for other engines, and the export says how.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from kbstore import limits
from kbstore.formats.decisions import exporting
from kbstore.formats.dmn.diagram import diagram
from kbstore.formats.dmn.layout import Column, Layout, Sheet
from kbstore.formats.dmn.markup import cell, escaped, tag
from kbstore.formats.dmn.references import References
from kbstore.formats.dmn.spelling import allowed_text, condition_text, figures_text, is_id, literal_text
from kbstore.formats.dmn.vocabulary import HIT_POLICIES, TYPES
from kbstore.formats.truths import truths, with_booleans
from kbstore.formats.xml import EXTENSION
from kbstore.inference.policies import Hit
from kbstore.rules import (
    Attribute,
    Computed,
    Condition,
    Formula,
    Kind,
    RuleBase,
    Value,
    attribute_text,
    quote,
)
from kbstore.rules.formulas import NULL
from kbstore.rules.values import canonical

_NAMESPACES = {
    "xmlns": "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "xmlns:dmndi": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "xmlns:dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "xmlns:di": "http://www.omg.org/spec/DMN/20180521/DI/",
    "xmlns:camunda": "http://camunda.org/schema/1.0/dmn",
    "xmlns:kb": EXTENSION,
}
_HISTORY_DAYS = "180"
"""Camunda 7 deploys no decision that does not say how long to keep its history."""


def write(base: RuleBase) -> bytes:
    """Write a base, or refuse the first rule that DMN cannot hold."""
    data = "\n".join(_Writer(base).lines()).encode() + b"\n"
    limits.require(len(data), limits.FILE_BYTES, "bytes in one file")
    return data


def losses(base: RuleBase) -> Iterator[str]:
    """Say what other engines will see differently."""
    for name, written in References(base, Layout(base).sheets).respelt():
        yield f"Other engines know {quote(name)} as {written}, since DMN restricts names."
    for name in base.required:
        yield f"Other engines decide without {quote(name)}, since DMN has no required inputs."


class _Writer:
    def __init__(self, base: RuleBase) -> None:
        self._declared = base.attributes
        self._truths = truths(base)
        self._base = base = with_booleans(base, self._truths)
        self._sheets = Layout(base).sheets
        self._names = names = References(base, self._sheets)
        self._rows_written: Counter[str | tuple[str, str]] = Counter()
        self._entry = cache(self._input_entry)
        # Camunda refers to a decision by its id, so that is its name where it can be.
        self._ids = {
            name: name if is_id(name) and name not in base.by_key else f"_kb-node{number}"
            for number, name in enumerate([*names.data, *map(names.decision, self._sheets)])
        }
        self._links: list[tuple[str, str]] = []
        self._undeclared = set() if base.is_exact else _with_undeclared_values(base)

    def lines(self) -> Iterator[str]:
        base, data = self._base, self._names.data
        about = {"id": "_kb-model", "name": base.name or "rules", "namespace": f"{EXTENSION}:model"}
        own = {"exporter": "kbstore", "kb:name": base.name, "kb:origin": str(base.origin or "")}
        # Paths and expressions have no element of their own to carry their declarations.
        heads = {column.head for sheet in self._sheets for column in sheet.columns}
        boxed = set(data.values())
        others = [*(n for n in base.inputs if n not in boxed), *(n for n in base.computed if n in heads)]
        own["kb:declarations"] = "\n".join(attribute_text(self._declared[name]) for name in others)
        yield '<?xml version="1.0" encoding="UTF-8"?>'
        yield tag("definitions", _NAMESPACES | about | own, None)
        for written, name in data.items():
            kind = Kind.ANY if not name or base.attributes[name].many else base.attributes[name].kind
            variable = tag("variable", {"name": written, "typeRef": TYPES[kind]})
            about = {"id": self._ids[written], "name": written} | (self._declaration(name) if name else {})
            yield "  " + tag("inputData", about, variable)
        for sheet in self._sheets:
            yield from self._decision(sheet)
        yield from diagram(self._ids, self._links)
        yield "</definitions>"

    def _decision(self, sheet: Sheet) -> Iterator[str]:
        name, output = self._names.decision(sheet), sheet.table.outputs[0]
        about = {"id": self._ids[name], "name": name, "camunda:historyTimeToLive": _HISTORY_DAYS}
        if sheet.is_literal:
            hit = sheet.rows[0][0]
            about |= self._about(hit) | {"kb:key": hit.rule.key} | self._declaration(output.name)
        yield "  " + tag("decision", about, None)
        if sheet.is_literal and hit.rule.note:
            yield "    " + tag("description", None, escaped(hit.rule.note))
        is_single = not (sheet.table.outputs[1:] or sheet.table.policy.collects)
        yield "    " + tag("variable", {"name": name, "typeRef": _type(output) if is_single else "Any"})
        for node in dict.fromkeys(map(self._names.node, sheet.needs)):
            kind = "requiredInput" if node in self._names.data else "requiredDecision"
            link = tag(kind, {"href": f"#{self._ids[node]}"})
            yield "    " + tag("informationRequirement", {"id": f"_kb-link{len(self._links)}"}, link)
            self._links.append((node, name))
        if sheet.is_literal:
            with exporting(hit.rule):
                yield "    " + self._value("literalExpression", hit.row[output.name], {})
        else:
            yield from self._table(sheet, f"_kb-table{self._sheets.index(sheet)}")
        yield "  </decision>"

    def _table(self, sheet: Sheet, identity: str) -> Iterator[str]:
        hit, aggregation = HIT_POLICIES[sheet.table.policy]
        yield "    " + tag(
            "decisionTable", {"id": identity, "hitPolicy": hit, "aggregation": aggregation}, None
        )
        for number, column in enumerate(sheet.columns):
            yield "      " + self._input(column, f"{identity}-input{number}")
        for number, output in enumerate(sheet.table.outputs):
            yield "      " + self._output(output, f"{identity}-output{number}")
        for row, cells in sheet.rows:
            with exporting(row.rule):
                yield "      " + self._row(sheet, row, cells)
        yield "    </decisionTable>"

    def _input(self, column: Column, identity: str) -> str:
        head = column.head
        if column.holds_expressions:
            text = self._names.text(head) if head in self._base.attributes else head or "true"
            expression = cell("inputExpression", text, {"typeRef": "Any" if head else "boolean"})
            return tag("input", {"id": identity, "label": "" if head else "Condition"}, expression)
        attribute = self._base.attributes[head]
        about = {"typeRef": _type(attribute)}
        if isinstance(head, Computed):
            expression = self._value("inputExpression", head.formula, about)
        else:
            expression = cell("inputExpression", self._names.text(head), about)
        allowed = "" if head in self._base.outputs else self._allowed(attribute)
        label = "" if isinstance(head, Computed) else self._names.text(head)
        return tag("input", {"id": identity, "label": label}, expression + cell("inputValues", allowed))

    def _output(self, attribute: Attribute, identity: str) -> str:
        default = "" if attribute.default is None else literal_text(attribute.default)
        about = {"id": identity, "name": self._names.entry(attribute.name), "typeRef": _type(attribute)}
        inside = cell("outputValues", self._allowed(attribute)) + cell("defaultOutputEntry", default)
        return tag("output", about | self._declaration(attribute.name), inside)

    def _declaration(self, name: str) -> dict[str, str]:
        """This lets an attribute be read back as it was, with the words for which its booleans stand."""
        words = " ".join(sorted(map(str, self._truths.get(name, ()))))
        return {"kb:declaration": attribute_text(self._declared[name]), "kb:words": words}

    def _allowed(self, attribute: Attribute) -> str:
        """A DMN engine rejects what is not listed, so a list that the rules overstep is left out."""
        return "" if attribute.name in self._undeclared else allowed_text(attribute)

    def _about(self, hit: Hit) -> dict[str, str]:
        figures = figures_text(hit.rule)
        return {"kb:position": str(hit.slot) if self._sheets[1:] else "", "kb:figures": figures}

    def _row(self, sheet: Sheet, hit: Hit, cells: dict[Column, Condition]) -> str:
        rule = hit.rule
        self._rows_written[rule.key] += 1
        repeat = self._rows_written[rule.key]
        keyed = repeat == 1 and is_id(rule.key)
        about = {
            "id": rule.key if keyed else f"_kb-rule{hit.slot}-{repeat}",
            "kb:key": "" if keyed else rule.key,
        }
        parts = [tag("description", None, escaped(rule.note))] if rule.note else []
        parts += [self._entry(cells.get(column), column.holds_expressions) for column in sheet.columns]
        for output in sheet.table.outputs:
            if (value := hit.row.get(output.name)) is None:
                parts.append(cell("outputEntry", "null", {"kb:omitted": "true"}))
            else:
                self._rows_written[rule.key, output.name] += 1
                own = [each for each in rule.conclusions if each.attribute == output.name]
                support = own[: self._rows_written[rule.key, output.name]][-1].support
                weight = {"kb:support": "" if support is None else canonical(support)}
                parts.append(self._value("outputEntry", value, weight))
        return tag("rule", about | self._about(hit), "".join(parts))

    def _input_entry(self, test: Condition | None, is_expression: bool) -> str:
        if test and is_expression and isinstance(test.attribute, Computed):
            return self._value("inputEntry", test.attribute.formula, {})
        text = condition_text(test) if test else "-"
        return cell("inputEntry", text, {"kb:tested": "true" if test and text == "-" else ""})

    def _value(self, element: str, value: Value, about: dict[str, str]) -> str:
        """An expression that might be read back otherwise carries its own text along."""
        if not isinstance(value, Formula):
            return cell(element, literal_text(value), about)
        text = self._names.expression(value, is_test=element == "inputEntry")
        if value != NULL and not self._names.comes_back(value, text):
            about = about | {"kb:formula": value.source, "kb:written": text}
        return cell(
            element, text, about | {"expressionLanguage": value.opaque.language if value.opaque else ""}
        )


def _type(attribute: Attribute) -> str:
    """Camunda 7 takes `date` for a Java timestamp, and refuses FEEL's dates under that name."""
    return TYPES[Kind.ANY if attribute.kind is Kind.DATE else attribute.kind]


def _with_undeclared_values(base: RuleBase) -> set[str]:
    """The attributes to which a rule or a default gives a value outside their declared values or range."""
    used = {
        (c.attribute, c.value) for rule in base for c in rule.conclusions if not isinstance(c.value, Formula)
    }
    used |= {(a.name, a.default) for a in base.attributes.values() if a.default is not None}
    tests = {c for rule in base for c in rule.conditions if c.is_finite and c.values}
    outputs = set(base.outputs)
    used |= {(c.attribute, value) for c in tests if c.attribute not in outputs for value in c.values}
    declared = {name: set(attribute.values) for name, attribute in base.attributes.items()}
    return {
        name
        for name, value in used
        if (declared[name] and value not in declared[name]) or base.attributes[name].is_outside_range(value)
    }
