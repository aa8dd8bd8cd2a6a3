"""Reads JSON, and refuses any member that it does not know rather than drop it.

`expression` holds what rule text has between braces. It replaces an attribute's `name`, a condition's `attribute` or
a conclusion's `value`, and a condition with no other member must be true. The string `"3"` is text and `3` is a
number, unless the attribute is inferred. An unknown or repeated member is refused.
"""

import pickle
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, repeat
from sys import intern
from typing import Any, TypeVar

from kbstore import limits
from kbstore.errors import InputError, not_found
from kbstore.formats.files import decode
from kbstore.formats.format import ReadOptions
from kbstore.formats.json.parsing import parse, unique_members
from kbstore.formats.json.shapes import NUMBER, TEXT, VALUE, checked, members_of
from kbstore.formats.json.writing import VERSION
from kbstore.progress import tracked
from kbstore.rules import Attribute, Conclusion, Condition, Interval, Kind, Policy, Rule, RuleBase, Value
from kbstore.rules.conditions import in_range
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.origin import Origin
from kbstore.rules.tokens import Range, empty_range, place_of, sole_kind
from kbstore.rules.values import Quoted, Spelt, canonical

_THEN = re.compile(r'"then"\s*+:')
_Choice = TypeVar("_Choice", Kind, Policy)
_Part = TypeVar("_Part")
_NUMBERS = (int, float, Spelt)
_NO_VALUES = frozenset[Value]()
_CLOSED_ENDS = {(low, high): (low == ">=", high == "<=") for low in (">", ">=") for high in ("<", "<=")}


def read(data: bytes, options: ReadOptions) -> RuleBase:
    text, note = decode(data, options.encoding)
    document = members_of(parse(text, _sharing()), "the document", "rules")
    if document.get("version", VERSION) not in range(1, VERSION + 1):
        raise InputError(
            f"it is in version {document['version']} of the format, and this kbstore reads 1 to {VERSION}; "
            "upgrade kbstore"
        )
    limits.require(len(document["rules"]), limits.RULES, "rules in one base")
    attributes = []
    for number, item in enumerate(document.get("attributes", ()), start=1):
        try:
            attributes.append(_attribute(item))
        except InputError as error:
            error.cause = f"attribute {number}: {error.cause}"
            raise
    reader = _RuleReader({attribute.name for attribute in attributes if attribute.inferred})
    rules = []
    lines: Sequence[int | None] = _lines(text)
    items = document["rules"]
    places: Sequence[int | None] = lines if len(lines) == len(items) else [None] * len(items)
    for number, line in enumerate(tracked(places, "Reading the rules"), start=1):
        item, items[number - 1] = items[number - 1], None  # Its memory then serves the next rule.
        try:
            rules.append(reader.rule(item, line))
        except InputError as error:
            error.cause, error.line = f"rule {number}: {error.cause}", line
            raise
    origin = _origin(document["origin"]) if "origin" in document else None
    return RuleBase.of(rules, attributes, name=document.get("name", ""), notes=[note], origin=origin)


def _sharing() -> Callable[[list[tuple[str, object]]], object]:
    """Keep one object for equal conditions and conclusions, as a large document would fill the memory."""
    shared = _once_each(lambda members: members)

    def build(pairs: list[tuple[str, object]]) -> object:
        members = unique_members(pairs)
        return shared(members) if "attribute" in members and "ranges" not in members else members

    return build


def _origin(item: object) -> Origin:
    members = members_of(item, "the origin", "base", "revision", "stamp")
    return Origin.of(members["base"], canonical(members["revision"]), members["stamp"])


def _lines(text: str) -> list[int]:
    """The json module keeps no positions, so a rule's line is that of its "then"."""
    starts = list(map(re.Match.start, _THEN.finditer(text)))
    return list(accumulate(map(text.count, repeat("\n"), [0, *starts], starts), initial=1))[1:]


def _value(item: object, inferred: bool) -> Value:
    """A string is text, unless its attribute asks for its kind to be inferred from the spellings."""
    if isinstance(item, Formula):
        return item
    value: Value = checked(item, VALUE, "a value")
    return Quoted(value) if isinstance(value, str) and not inferred else value


def _choice(choices: type[_Choice], name: str) -> _Choice:
    if name.lower() not in list(choices):
        raise not_found(choices.__name__.lower(), name[:60], [choice.value for choice in choices])
    return choices(name.lower())


def _attribute(item: object) -> Attribute:
    members = members_of(item, "an attribute", "name")
    inferred = members.get("inferred", False)
    members["inferred"] = inferred or "kind" not in members
    members["kind"] = _choice(Kind, members.get("kind", Kind.SYMBOLIC))
    members["policy"] = _choice(Policy, members.get("policy", Policy.CONFLICT))
    members["values"] = tuple(_value(value, inferred) for value in members.get("values", ()))
    if "default" in members:
        members["default"] = _value(members["default"], inferred)
    members["bands"] = tuple(_range(band)[0] for band in members.get("bands", ()))
    span = members.pop("range", None)
    return Attribute(**members) if span is None else Attribute(**members).ranged(*_range(span))


def _end(item: str | float) -> tuple[float, Kind]:
    if not isinstance(item, str):
        return item, Kind.NUMERIC
    if (found := place_of(item)) is None or found[1].is_number:
        raise InputError(
            f"the end of a range must be a number or a date such as 2026-01-31, not {item[:60]!r}"
        )
    return found


def _range(item: object) -> Range:
    given = {sign: _end(end) for sign, end in members_of(item, "a range").items()}
    ends, kind = (
        {sign: end for sign, (end, _) in given.items()},
        sole_kind((k for _, k in given.values()), "a range"),
    )
    if len({sign[0] for sign in ends}) < len(ends):
        raise InputError("a range has one lower and one upper end at most")
    if item and not ends:
        raise InputError("a range's ends are all null")
    whole = Interval()
    low, high = ends.get(">", ends.get(">=", whole.low)), ends.get("<", ends.get("<=", whole.high))
    interval = Interval(low, high, ">=" in ends, "<=" in ends)
    if interval.is_empty:
        raise empty_range(interval.text((kind or Kind.NUMERIC).spell_place), kind)
    return interval, kind


def _once_each(read: Callable[[object], _Part]) -> Callable[[object], _Part]:
    """Large bases repeat their conditions and conclusions, so each distinct one is read once."""
    known: dict[bytes, _Part] = {}

    def shared(item: object) -> _Part:
        try:
            spelling = pickle.dumps(item)  # Unlike the item, it is hashable and tells 1 from true and 1.0.
        except RecursionError:
            return read(item)
        return known.get(spelling) or known.setdefault(spelling, read(item))

    return shared


class _RuleReader:
    def __init__(self, inferred: set[str]) -> None:
        self._inferred = inferred
        self._known_condition = _once_each(self._condition)
        self._known_ending = _once_each(self._ending)

    def rule(self, item: object, line: int | None) -> Rule:
        members = members_of(item, "a rule", "if", "then")
        key, tests, conclusions = (
            members.pop("key", ""),
            members.pop("if"),
            self._known_ending(members.pop("then")),
        )
        limits.require(len(tests), limits.CONDITIONS, "conditions in one rule")
        if "tags" in members:
            members["tags"] = tuple(checked(tag, TEXT, "a tag") for tag in members["tags"])
        if "figures" in members:
            members["figures"] = tuple(_figures(members["figures"]))
        conditions = tuple([_between(test) or self._known_condition(test) for test in tests])
        return Rule(key, conditions, conclusions, line=line, **members)

    def _ending(self, items: Any) -> tuple[Conclusion, ...]:
        return tuple(map(self._conclusion, items))

    def _condition(self, item: object) -> Condition:
        tests = members_of(item, "a condition", "attribute")
        name = tests.pop("attribute")
        if isinstance(name, Computed) and not tests:
            tests["in"] = [True]
        missing = len(tests) > 1 and tests.pop("missing", False)
        if len(tests) != 1:
            raise InputError("a condition needs exactly one of in, not_in and ranges, or missing, or both")
        [(test, members)] = tests.items()
        if test == "missing":
            return Condition(name, negated=not members, missing=bool(members))
        if test == "ranges":
            ranges = list(map(_range, members))
            kind = sole_kind((kind for _, kind in ranges), "a condition") or Kind.NUMERIC
            return in_range(name, (span for span, _ in ranges), missing, kind)
        values = frozenset(_value(member, name in self._inferred) for member in members)
        return Condition(name, values, negated=test != "in", missing=missing)

    def _conclusion(self, item: object) -> Conclusion:
        members = members_of(item, "a conclusion", "attribute", "value")
        name = members["attribute"]
        return Conclusion(name, _value(members["value"], name in self._inferred), members.get("support"))


def _between(item: Any) -> Condition | None:
    """Read a condition that only puts an attribute between two numbers. Few such are equal."""
    if type(item) is not dict or len(item) != 2 or type(spans := item.get("ranges")) is not list:
        return None
    name = item.get("attribute")
    if type(name) is not str or len(spans) != 1 or type(ends := spans[0]) is not dict:
        return None
    if closed := _CLOSED_ENDS.get(tuple(ends)):
        low, high = ends.values()
        if type(low) in _NUMBERS and type(high) in _NUMBERS and low < high:
            return Condition(intern(name), _NO_VALUES, False, False, (Interval(low, high, *closed),))
    return None


def _figures(members: dict[str, object]) -> Iterator[tuple[str, float]]:
    for name, item in members.items():
        yield name, float(str(item)) if item in ("inf", "-inf") else checked(item, NUMBER, name[:60])
