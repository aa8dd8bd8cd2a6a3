"""This form changes what is declared about one attribute, and keeps all that it was not asked to change."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from textual.content import Content

from kbstore import Attribute, EditReport, InputError, KnowledgeBase, Policy
from kbstore.rules import attribute_text, parse_attribute, quote
from kbstore_tui.attributes.words import KINDS, POLICIES
from kbstore_tui.editor.effects import summary
from kbstore_tui.frame.forms import Answers, Field, Form
from kbstore_tui.undo import Step
from kbstore_tui.wording import GOOD, one_line, plain

_UNDECLARED: dict[str, dict[str, Any]] = {
    "kind": {"inferred": True},
    "values": {"values": (), "bands": ()},
    "range": {"range": None},
    "required": {"required": False},
    "policy": {"policy": Policy.CONFLICT},
    "default": {"default": None},
    "question": {"question": ""},
}
_ITEM = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|[^,])+')
_WRITTEN = re.compile(r'".*"|[\[(].*\.\..*[\])]')
_ENDS = re.compile(r"([^\s\[(]+?)\s*(?:\.\.|\sto\s)\s*(\S+)")


class AttributeForm(Form[EditReport]):
    def __init__(self, kb: KnowledgeBase, attribute: Attribute, *, is_concluded: bool) -> None:
        self._kb, self._attribute_name = kb, attribute.name
        fields = fields_of(attribute, is_concluded)
        super().__init__(f"Describe {one_line(attribute.name, 56)}", "", fields, self._declare)

    def _declare(self, answers: Answers, accept: bool = False) -> EditReport:
        """The changes go onto the newest declaration, so a colleague's other changes stay."""
        changed = {f.name: answers[f.name] for f in self._fields if answers[f.name] != f.value.strip()}
        attribute = self._kb.base().attribute(self._attribute_name)
        edit = self._kb.edit(f"Describe {one_line(attribute.name)}", accept=accept)
        edit.declare(_with(attribute, changed))
        return edit.commit(self.app.jobs.progress)

    def submit(self, answers: Answers) -> None:
        def saved(report: EditReport) -> Content:
            self.close(report)
            return plain(f"✓ Saved. {summary(report)}", GOOD)

        step = Step(f"the description of {one_line(self._attribute_name, 40)}")
        self.app.undo.change(self, step, partial(self._declare, answers), saved, self.refused)


def fields_of(attribute: Attribute, is_concluded: bool) -> list[Field]:
    a, found = attribute, f" ({KINDS[attribute.kind]})" * attribute.inferred
    shared = " It holds for all the outputs of this table." * bool(a.group)
    fields = [
        Field(
            "kind",
            "Kind",
            "A rule or a fact with a value of another kind is refused.",
            "" if a.inferred else a.kind,
            {"": f"as the rules suggest{found}", **KINDS},
        ),
        Field(
            "values",
            "Values",
            "The values to expect, with commas between. A rule with another is flagged.",
            a.values_text,
        ),
        Field(
            "range",
            "Range",
            "The numbers or dates to expect, as in 0 to 120, or 0 to inf. [0..120) leaves out 120.",
            a.range_text if a.range else "",
        ),
        Field(
            "required",
            "Required",
            "Without a required fact, there is no decision that could depend on it.",
            "yes" * a.required,
            {"": "no", "yes": "yes"},
        ),
        Field("policy", "Policy", f"What happens when several rules apply.{shared}", a.policy, POLICIES),
        Field(
            "default",
            "Default",
            "Its value when no rule or fact gives one.",
            "" if a.default is None else quote(a.default),
        ),
        Field("question", "Question", "What a session asks, in your own words.", a.question),
    ]
    unused = "required" if is_concluded else "policy"
    return [each for each in fields if each.name != unused]


def _with(attribute: Attribute, changed: Mapping[str, str]) -> Attribute:
    for name in changed:
        attribute = replace(attribute, **_UNDECLARED[name])
    clauses = {name: _clause(name, text) for name, text in changed.items() if text}
    for name, clause in clauses.items():
        try:
            parse_attribute(f"ATTRIBUTE x {clause}")
        except InputError as error:
            raise InputError(f"{name.capitalize()}: {error.cause}") from error
    return parse_attribute(" ".join([attribute_text(attribute), *clauses.values()]))


def _clause(name: str, text: str) -> str:
    """Puts what was typed into rule text, so that nobody has to know where quotes and brackets go."""
    match name:
        case "kind":
            return text.upper()
        case "values":
            return f"VALUES ({', '.join(_value(item.strip()) for item in _ITEM.findall(text))})"
        case "range":
            ends = _ENDS.fullmatch(text)
            return f"RANGE [{ends[1]}..{ends[2]}]" if ends else f"RANGE {text}"
        case "required":
            return "REQUIRED"
        case "question":
            return f"ASK {quote(text)}"
    return f"{name.upper()} {_value(text)}"


def _value(text: str) -> str:
    return text if _WRITTEN.fullmatch(text) else quote(text)
