"""Writes a base as DMN 1.3, the version that most modellers and engines open."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from xml.sax.saxutils import escape, quoteattr

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decisions import exporting
from kbstore.formats.dmn import feel
from kbstore.formats.dmn.layout import Column, Layout, Sheet
from kbstore.formats.dmn.vocabulary import HIT_POLICIES, LONGEST_KEY, TYPES
from kbstore.formats.truths import truths, with_booleans
from kbstore.formats.xml import EXTENSION
from kbstore.inference.policies import Hit
from kbstore.rules import Attribute, Condition, RuleBase, attribute_text, quote
from kbstore.rules.values import canonical

_NAMESPACES = {
    "xmlns": "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "xmlns:dmndi": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "xmlns:dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "xmlns:di": "http://www.omg.org/spec/DMN/20180521/DI/",
    "xmlns:kb": EXTENSION,
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ID = re.compile(rf"[A-Za-z][A-Za-z0-9_.-]{{0,{LONGEST_KEY - 1}}}")
"""The ids that the writer makes up start with an underscore, so no key or name can take one."""
_WIDTH, _HEIGHT, _GAP = 180, 80, 60


def write(base: RuleBase) -> bytes:
    data = "\n".join(_Writer(base).lines()).encode() + b"\n"
    limits.require(len(data), limits.FILE_BYTES, "bytes in one file")
    return data


def losses(base: RuleBase) -> Iterator[str]:
    for name in base.attributes:
        if feel.name_for(name) != name:
            yield f"Other engines know {quote(name)} as {feel.name_for(name)}, since DMN restricts names."


def _tag(name: str, attributes: dict[str, str] | None = None, inside: str | None = "") -> str:
    """An element around XML that is already escaped. With None inside, it is left open."""
    given = "".join(
        f" {key}={quoteattr(_checked(value))}" for key, value in (attributes or {}).items() if value
    )
    if inside is None:
        return f"<{name}{given}>"
    return f"<{name}{given}>{inside}</{name}>" if inside else f"<{name}{given}/>"


def _checked(text: str) -> str:
    if found := _NOT_IN_XML.search(text):
        raise InputError(f"XML cannot hold the character {found[0]!r} in {text[:60]!r}")
    return text


def _cell(name: str, expression: str, attributes: dict[str, str] | None = None) -> str:
    return _tag(name, attributes, f"<text>{escape(expression)}</text>") if expression else ""


class _Writer:
    def __init__(self, base: RuleBase) -> None:
        self._declared = base.attributes
        self._truths = truths(base)
        self._base = base = with_booleans(base, self._truths)
        self._layout = layout = Layout(base)
        self._rows_written: Counter[str] = Counter()
        self._entry = cache(lambda test: _cell("inputEntry", feel.condition_text(test) if test else "-"))
        nodes = [*(layout.names[name] for name in base.inputs), *(sheet.name for sheet in layout.sheets)]
        # Camunda refers to a decision by its id, so that is its name where it can be.
        self._ids = {
            name: name if _ID.fullmatch(name) and name not in base.by_key else f"_node{number}"
            for number, name in enumerate(nodes)
        }
        self._links: list[tuple[str, str]] = []
        self._undeclared = _with_undeclared_values(base)

    def lines(self) -> Iterator[str]:
        base = self._base
        about = {"id": "_model", "name": base.name or "rules", "namespace": f"{EXTENSION}:model"}
        yield '<?xml version="1.0" encoding="UTF-8"?>'
        own = {"exporter": "kbstore", "kb:name": base.name, "kb:origin": str(base.origin or "")}
        yield _tag("definitions", _NAMESPACES | about | own, None)
        for attribute in map(base.attribute, base.inputs):
            name = self._layout.names[attribute.name]
            variable = _tag("variable", {"name": name, "typeRef": TYPES[attribute.kind]})
            about = {"id": self._ids[name], "name": name} | self._declaration(attribute.name)
            yield "  " + _tag("inputData", about, variable)
        for sheet in self._layout.sheets:
            yield from self._decision(sheet)
        yield from self._diagram()
        yield "</definitions>"

    def _decision(self, sheet: Sheet) -> Iterator[str]:
        layout = self._layout
        yield "  " + _tag("decision", {"id": self._ids[sheet.name], "name": sheet.name}, None)
        yield "    " + _tag("variable", {"name": sheet.name})
        needed = {
            layout.source[name].name if name in layout.source else layout.names[name]: name in layout.source
            for name, _ in sheet.columns
        }
        for node, is_decision in needed.items():
            link = _tag(
                "requiredDecision" if is_decision else "requiredInput", {"href": f"#{self._ids[node]}"}
            )
            yield "    " + _tag("informationRequirement", {"id": f"_link{len(self._links)}"}, link)
            self._links.append((node, sheet.name))
        hit, aggregation = HIT_POLICIES[sheet.table.policy]
        yield "    " + _tag("decisionTable", {"hitPolicy": hit, "aggregation": aggregation}, None)
        yield from ("      " + self._input(self._base.attributes[name]) for name, _ in sheet.columns)
        yield from ("      " + self._output(output) for output in sheet.table.outputs)
        for row, cells in sheet.rows:
            with exporting(row.rule):
                yield "      " + self._row(sheet, row, cells)
        yield "    </decisionTable>\n  </decision>"

    def _input(self, attribute: Attribute) -> str:
        name = attribute.name
        expression = _cell(
            "inputExpression", self._layout.reference(name), {"typeRef": TYPES[attribute.kind]}
        )
        allowed = "" if name in self._layout.source else self._allowed(attribute)
        return _tag("input", {"label": self._layout.names[name]}, expression + _cell("inputValues", allowed))

    def _output(self, attribute: Attribute) -> str:
        default = "" if attribute.default is None else feel.literal_text(attribute.default)
        about = {"name": self._layout.names[attribute.name], "typeRef": TYPES[attribute.kind]}
        inside = _cell("outputValues", self._allowed(attribute)) + _cell("defaultOutputEntry", default)
        return _tag("output", about | self._declaration(attribute.name), inside)

    def _declaration(self, name: str) -> dict[str, str]:
        """What lets an attribute be read back as it was, with the words for which its booleans stand."""
        words = " ".join(sorted(map(str, self._truths.get(name, ()))))
        return {"kb:declaration": attribute_text(self._declared[name]), "kb:words": words}

    def _allowed(self, attribute: Attribute) -> str:
        """A DMN engine rejects what is not listed, so a list that the rules overstep is left out."""
        if attribute.name in self._undeclared:
            return ""
        listed = ", ".join(map(feel.literal_text, attribute.values))
        return listed or (feel.interval_text(attribute.range) if attribute.range else "")

    def _row(self, sheet: Sheet, hit: Hit, cells: dict[Column, Condition]) -> str:
        rule = hit.rule
        self._rows_written[rule.key] += 1
        repeat = self._rows_written[rule.key]
        keyed = repeat == 1 and _ID.fullmatch(rule.key)
        about = {
            "id": rule.key if keyed else f"_rule{hit.slot}-{repeat}",
            "kb:key": "" if keyed else rule.key,
            "kb:position": str(hit.slot) if self._layout.sheets[1:] else "",
            "kb:figures": replace(rule, conditions=(), conclusions=(), note="").text.partition(" WITH ")[2],
        }
        parts = [_tag("description", None, escape(_checked(rule.note), {"\r": "&#13;"}))] if rule.note else []
        parts += [self._entry(cells.get(column)) for column in sheet.columns]
        supports = {(c.attribute, c.value): c.support for c in rule.conclusions}
        for output in sheet.table.outputs:
            value = hit.row.get(output.name)
            support = None if value is None else supports[output.name, value]
            text = "null" if value is None else feel.literal_text(value)
            parts.append(
                _cell("outputEntry", text, {"kb:support": "" if support is None else canonical(support)})
            )
        return _tag("rule", about, "".join(parts))

    def _diagram(self) -> Iterator[str]:
        """Inputs along the bottom, and each decision above all that it requires."""
        level = dict.fromkeys(self._ids, 0)
        for source, target in self._links:
            level[target] = max(level[target], level[source] + 1)
        top, placed, corner = max(level.values(), default=0), Counter[int](), {}
        yield '  <dmndi:DMNDI><dmndi:DMNDiagram id="_diagram">'
        for node, height in level.items():
            x, y = corner[node] = placed[height] * (_WIDTH + _GAP), (top - height) * (_HEIGHT + _GAP)
            placed[height] += 1
            bounds = f'<dc:Bounds x="{x}" y="{y}" width="{_WIDTH}" height="{_HEIGHT}"/>'
            yield "    " + _tag("dmndi:DMNShape", {"dmnElementRef": self._ids[node]}, bounds)
        for number, (source, target) in enumerate(self._links):
            ends = corner[source], (corner[target][0], corner[target][1] + _HEIGHT)
            points = "".join(f'<di:waypoint x="{x + _WIDTH // 2}" y="{y}"/>' for x, y in ends)
            yield "    " + _tag("dmndi:DMNEdge", {"dmnElementRef": f"_link{number}"}, points)
        yield "  </dmndi:DMNDiagram></dmndi:DMNDI>"


def _with_undeclared_values(base: RuleBase) -> set[str]:
    """The attributes to which a rule or a default gives a value outside their declared values or range."""
    used = {(c.attribute, c.value) for rule in base for c in rule.conclusions}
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
