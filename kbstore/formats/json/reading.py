"""Reads JSON, and refuses any member that it does not know rather than drop it."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import NoReturn, TypeVar

from kbstore import limits
from kbstore.errors import InputError, LimitError, not_found
from kbstore.formats.files import decode
from kbstore.formats.format import ReadOptions
from kbstore.formats.json.shapes import NUMBER, TEXT, VALUE, checked, members_of
from kbstore.formats.json.writing import VERSION
from kbstore.rules import Attribute, Conclusion, Condition, Interval, Kind, Policy, Rule, RuleBase, Value
from kbstore.rules.conditions import in_range
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.origin import Origin
from kbstore.rules.tokens import Range, empty_range, place_of, sole_kind
from kbstore.rules.values import Quoted, canonical, parse_number

ITEMS = 15_000_000
"""Values, lists and objects in one document: enough for the most rules that a base may have."""

_THEN = re.compile(r'"then"\s*+:')
_Choice = TypeVar("_Choice", Kind, Policy)
_Part = TypeVar("_Part", Condition, Conclusion)


def read(data: bytes, options: ReadOptions) -> RuleBase:
    text, note = decode(data, options.encoding)
    document = members_of(parse(text), "the document", "rules")
    if document.get("version", VERSION) not in range(1, VERSION + 1):
        raise InputError(
            f"it is in version {document['version']} of the format, and this kbstore reads 1 to {VERSION}"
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
    lines = _lines(text)
    for number, item in enumerate(document["rules"], start=1):
        line = lines[number - 1] if len(lines) == len(document["rules"]) else None
        try:
            rules.append(reader.rule(item, line))
        except InputError as error:
            error.cause, error.line = f"rule {number}: {error.cause}", line
            raise
    origin = _origin(document["origin"]) if "origin" in document else None
    return RuleBase.of(rules, attributes, name=document.get("name", ""), notes=[note], origin=origin)


def _origin(item: object) -> Origin:
    members = members_of(item, "the origin", "base", "revision", "stamp")
    return Origin.of(members["base"], canonical(members["revision"]), members["stamp"])


def _lines(text: str) -> list[int]:
    """The json module keeps no positions, so a rule's line is that of its "then"."""
    starts = [0, *(match.start() for match in _THEN.finditer(text))]
    return list(accumulate((text.count("\n", *span) for span in pairwise(starts)), initial=1))[1:]


def parse(text: str) -> object:
    """Read any JSON document, within the limits."""
    limits.require(sum(map(text.count, ",[{")), ITEMS, "items in one JSON document")
    try:
        return json.loads(
            text,
            object_pairs_hook=_members,
            parse_int=_number,
            parse_float=_number,
            parse_constant=_no_number,
        )
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON: {error.msg}", line=error.lineno, column=error.colno) from error
    except RecursionError as error:
        raise LimitError(f"too many levels of nesting: the limit is {limits.NESTING}") from error


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"the member {name[:60]!r} is given twice in one object")
    return members


def _number(text: str) -> float:
    number = parse_number(text)
    return _no_number(text) if number is None else number


def _no_number(text: str) -> NoReturn:
    raise InputError(f"{text[:60]} is not a finite number")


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
    known: dict[str, _Part] = {}

    def shared(item: object) -> _Part:
        try:
            spelling = repr(item)
        except RecursionError:
            return read(item)
        return known.get(spelling) or known.setdefault(spelling, read(item))

    return shared


class _RuleReader:
    def __init__(self, inferred: set[str]) -> None:
        self._inferred = inferred
        self._known_condition = _once_each(self._condition)
        self._known_conclusion = _once_each(self._conclusion)

    def rule(self, item: object, line: int | None) -> Rule:
        members = members_of(item, "a rule", "if", "then")
        tests, conclusions = members.pop("if"), tuple(map(self._known_conclusion, members.pop("then")))
        limits.require(len(tests), limits.CONDITIONS, "conditions in one rule")
        members["tags"] = tuple(checked(tag, TEXT, "a tag") for tag in members.get("tags", ()))
        members["figures"] = tuple(_figures(members.get("figures", {})))
        return Rule(
            members.pop("key", ""),
            tuple(map(self._known_condition, tests)),
            conclusions,
            line=line,
            **members,
        )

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


def _figures(members: dict[str, object]) -> Iterator[tuple[str, float]]:
    for name, item in members.items():
        yield name, float(str(item)) if item in ("inf", "-inf") else checked(item, NUMBER, name[:60])
