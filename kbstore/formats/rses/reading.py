"""Reads RSES rules, with or without their header.

In `(sky=MISSING)&(celsius="(12.5,Inf)")=>(walk={yes[1],no[3]}) 4`, `MISSING` is `IS MISSING`. The interval is a range
if its attribute is numeric or undeclared, and a square or angle bracket includes its end. The braces hold two
conclusions with their supports, which are a conflict, or a vote under `--policy vote`. The last number is the rule's
support, for which an export writes 1 if there is none.

The header may be left out. Its `DECISION_VALUES` are the decision's declared values. A file is refused if a count in
its header is wrong, since it may have been cut short, or if a rule uses an attribute that the header leaves out.
"""

import re
from dataclasses import dataclass, field, replace

from kbstore import limits
from kbstore.errors import InputError, not_found
from kbstore.formats.files import decode, lines_of
from kbstore.formats.format import ReadOptions
from kbstore.rules import Attribute, Conclusion, Condition, Interval, Kind, Rule, RuleBase
from kbstore.rules.conditions import equals, in_range
from kbstore.rules.origin import Origin
from kbstore.rules.values import NUMBER, Quoted, parse_number

_QUOTED = r'"[^"]*+"'
_NAME = rf'\(\s*+(?P<name>{_QUOTED}|[^="]++)\s*+=\s*+'
# A bare value may hold brackets of its own, as an interval does.
_CONDITION = re.compile(rf'{_NAME}(?P<value>{_QUOTED}|[^"]+?)\s*+\)\s*+(?P<next>&\s*+(?=\()|=>\s*+)')
_DECISION = re.compile(rf"{_NAME}(?P<values>.+)\)\s*+(?P<support>{NUMBER})?")
_VOTE = re.compile(rf'\s*+(?P<value>{_QUOTED}|[^"\[]++)\s*+(?:\[\s*+(?P<support>{NUMBER})\s*+\])?\s*+(?:,|$)')
_END = rf"\s*+({NUMBER}|[+-]?inf(?:inity)?)\s*+"
_INTERVAL = re.compile(rf"([(\[<]){_END}[,;]{_END}([)\]>])", re.IGNORECASE)
_SECTION = re.compile(r"(RULE_SET|ATTRIBUTES|DECISION_VALUES|RULES)(?:\s+(.*))?", re.IGNORECASE)
_DECLARATION = re.compile(rf"({_QUOTED}|.*?\S)\s++(symbolic|numeric)(?:\s++[0-9]+)?", re.IGNORECASE)
_ORIGIN = re.compile(r"(.+)\.revision-([0-9]+)\.(\w+)")
_EXAMPLE = "(a=x)&(b=y)=>(d=z[3]) 3"
_Ending = tuple[tuple[Conclusion, ...], float | None]


@dataclass
class _File:
    name: str = ""
    origin: Origin | None = None
    attributes: dict[str, Attribute] = field(default_factory=dict)
    decisions: list[str] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    section: str = "RULES"
    promised: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The count that each section's heading gives, and its line."""
    conditions: dict[tuple[str, str], Condition] = field(default_factory=dict)
    endings: dict[str, _Ending] = field(default_factory=dict)

    def take(self, line: str, number: int) -> None:
        limits.require(len(line), limits.LINE_CHARACTERS, "characters in one line")
        if heading := _SECTION.fullmatch(line):
            self._start(heading[1].upper(), heading[2] or "", number)
        elif self.section == "ATTRIBUTES":
            self._declare(line)
        elif self.section == "DECISION_VALUES":
            self.decisions.append(_text(line))
            limits.require(len(self.decisions), limits.RULES, "decision values")
        else:
            self.rules.append(self._rule(line, number))

    def _start(self, section: str, rest: str, number: int) -> None:
        if section in self.promised:
            raise InputError(f"{section} appears twice, and a file holds one rule set")
        if section == "RULE_SET":
            self.name = str(_text(rest))
            if exported := _ORIGIN.fullmatch(self.name):
                self.name, self.origin = exported[1], Origin.of(*exported.groups())
        elif re.fullmatch("[0-9]{1,12}", rest):
            self.section, self.promised[section] = section, (int(rest), number)
        else:
            raise InputError(f"expected a count after {section}, found {rest[:60]!r}")

    def _declare(self, line: str) -> None:
        match = _DECLARATION.fullmatch(line)
        if not match:
            raise InputError(f"expected an attribute's name and symbolic or numeric, found {line[:60]!r}")
        name = str(_text(match[1]))
        if name in self.attributes:
            raise InputError(f"the attribute {name[:60]!r} is declared twice")
        self.attributes[name] = Attribute(name, Kind(match[2].lower()))
        limits.require(len(self.attributes), limits.RULES, "attributes")

    def _rule(self, line: str, number: int) -> Rule:
        conditions, at, more = [], 0, True
        while more:
            match = _CONDITION.match(line, at)
            if not match:
                raise InputError(f"expected a rule such as {_EXAMPLE}, found {line[at : at + 60]!r}")
            parts = match["name"], match["value"]
            conditions.append(self.conditions.get(parts) or self._condition(*parts))
            limits.require(len(conditions), limits.CONDITIONS, "conditions in one rule")
            at, more = match.end(), match["next"][0] == "&"
        ending = line[at:]
        conclusions, support = self.endings.get(ending) or self.endings.setdefault(
            ending, self._ending(ending)
        )
        return Rule("", tuple(conditions), conclusions, support, line=number)

    def _ending(self, text: str) -> _Ending:
        decision = _DECISION.fullmatch(text)
        if not decision:
            raise InputError(f"expected a decision such as (d=z[3]) 3, found {text[:60]!r}")
        conclusions = _conclusions(self._attribute(decision["name"]).name, decision["values"].strip())
        supports = [conclusion.support for conclusion in conclusions if conclusion.support is not None]
        return conclusions, _support(decision["support"] or (str(sum(supports)) if supports else None))

    def _attribute(self, spelling: str) -> Attribute:
        name = str(_text(spelling))
        if self.attributes and name not in self.attributes:
            raise not_found("declared attribute", name[:60], self.attributes)
        return self.attributes.get(name) or Attribute(name, inferred=True)

    def _condition(self, name: str, value: str) -> Condition:
        attribute = self._attribute(name)
        interval = (attribute.inferred or attribute.kind.is_number) and _interval(_text(value))
        condition: Condition
        if value.strip() == "MISSING":
            condition = Condition(attribute.name, missing=True)
        elif interval:
            condition = in_range(attribute.name, [interval])
        else:
            condition = equals(attribute.name, _value(value))
        return self.conditions.setdefault((name, value), condition)

    def check_counts(self) -> None:
        found = {"ATTRIBUTES": self.attributes, "DECISION_VALUES": self.decisions, "RULES": self.rules}
        for section, (count, line) in self.promised.items():
            if len(found[section]) != count:
                what = section.lower().replace("_", " ")
                cause = f"the header says {count} {what}, but the file has {len(found[section])}"
                raise InputError(cause, line=line)

    def declarations(self) -> list[Attribute]:
        concluded = {rule.conclusions[0].attribute for rule in self.rules}
        decision = next((name for name in reversed(self.attributes) if name in concluded), None)
        values = tuple(self.decisions)
        return [replace(a, values=values) if a.name == decision else a for a in self.attributes.values()]


def read(data: bytes, options: ReadOptions) -> RuleBase:
    text, note = decode(data, options.encoding)
    lines = lines_of(text)
    limits.require(sum(line.startswith("(") for line in lines), limits.RULES, "rules in one base")
    file = _File()
    for number, line in enumerate(lines, start=1):
        try:
            if line and not (file.section == "RULES" and line.startswith(("#", "%"))):
                file.take(line, number)
        except InputError as error:
            error.line = number
            raise
    file.check_counts()
    return RuleBase.of(file.rules, file.declarations(), name=file.name, notes=[note], origin=file.origin)


def _text(spelling: str) -> str:
    text = spelling.strip()
    return Quoted(text[1:-1]) if len(text) > 1 and text[0] == text[-1] == '"' else text


def _value(spelling: str) -> str:
    """Refuses what a lost bracket or & would otherwise turn into one long value."""
    text = _text(spelling)
    if not isinstance(text, Quoted) and (not text or re.search(r"[&)]\s*+\(|=>|\)\s*+&", text)):
        raise InputError(f"a value, a bracket or an & is missing at {text[:60]!r}")
    return text


def _interval(text: str) -> Interval | None:
    match = _INTERVAL.fullmatch(text)
    if not match:
        return None
    interval = Interval(float(match[2]), float(match[3]), match[1] != "(", match[4] != ")")
    if interval.is_empty:
        raise InputError(f"the interval {text[:60]} holds no number")
    return interval


def _conclusions(name: str, text: str) -> tuple[Conclusion, ...]:
    listed = text[1:-1] if text.startswith("{") and text.endswith("}") else text
    conclusions: list[Conclusion] = []
    at = 0
    while at < len(listed) or not conclusions:
        vote = _VOTE.match(listed, at)
        if not vote:
            raise InputError(f"expected a decision such as z[3] or {{y[1],z[3]}}, found {text[:60]!r}")
        conclusions.append(Conclusion(name, _value(vote["value"]), _support(vote["support"])))
        at = vote.end()
    return tuple(conclusions)


def _support(text: str | None) -> float | None:
    number = None if text is None else parse_number(text)
    if text and number is None:
        raise InputError(f"the support {text[:60]} is too large")
    return number
