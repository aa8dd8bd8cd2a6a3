"""This module reads predicates. In PMML one is true, false or, for lack of a fact, unknown."""

import re
from functools import reduce
from math import inf
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.pmml.elements import choice, number, refusal, required
from kbstore.formats.pmml.fields import Field
from kbstore.formats.pmml.logic import ALWAYS, NEVER, Formula, all_of, any_of, negation
from kbstore.formats.pmml.schema import Schema
from kbstore.formats.xml import Element
from kbstore.rules import Condition, Interval, Kind, Value, in_range
from kbstore.rules.values import composed

_TAGS = ("SimplePredicate", "SimpleSetPredicate", "CompoundPredicate", "True", "False", "Predicate")
_SIGNS = {"lessThan": "<", "lessOrEqual": "<=", "greaterThan": ">", "greaterOrEqual": ">="}
_ITEM = re.compile(r'"((?:\\"|[^"])*+)"|(\S+)')


class Predicate(NamedTuple):
    """It has the cases for which it is true, and those for which it is false."""

    true: Formula
    false: Formula
    tests: tuple[Condition, ...] = ()
    """It is true only if these all hold. They are not merged, so they can show a contradiction."""


def predicate_of(owner: Element, schema: Schema) -> Predicate:
    """Read the one predicate of a rule or a node."""
    found = [child for child in owner if child.tag in _TAGS]
    if len(found) != 1:
        raise InputError(f"<{owner.tag}> needs one predicate, and has {len(found)}", line=owner.line)
    return _predicate(found[0], schema)


def _predicate(element: Element, schema: Schema) -> Predicate:
    match element.tag:
        case "True":
            return Predicate(ALWAYS, NEVER)
        case "False":
            return Predicate(NEVER, ALWAYS)
        case "CompoundPredicate":
            return _compound(element, [_predicate(child, schema) for child in element])
        case "SimplePredicate" | "SimpleSetPredicate" | "Predicate":
            return _simple(element, schema)
    raise refusal(element, f"the predicate <{element.tag[:60]}>")


def _compound(element: Element, parts: list[Predicate]) -> Predicate:
    operator = choice(element, "booleanOperator", ("and", "or", "xor", "surrogate"), optional=False)
    limits.require(len(parts), limits.CONDITIONS, "predicates in one <CompoundPredicate>")
    if not parts:
        raise InputError("<CompoundPredicate> has no predicates", line=element.line)
    true, false, tests = zip(*parts, strict=True)
    if operator == "and":
        return Predicate(all_of(*true), any_of(*false), sum(tests, ()))
    if operator == "or":
        return Predicate(any_of(*true), all_of(*false))
    return reduce(_xor if operator == "xor" else _surrogate, reversed(parts))


def _xor(a: Predicate, b: Predicate) -> Predicate:
    differ = any_of(all_of(b.true, a.false), all_of(b.false, a.true))
    return Predicate(differ, any_of(all_of(b.true, a.true), all_of(b.false, a.false)))


def _surrogate(stand_in: Predicate, first: Predicate) -> Predicate:
    true = all_of(negation(first.false), any_of(first.true, stand_in.true))
    return Predicate(true, all_of(negation(first.true), any_of(first.false, stand_in.false)))


def _simple(element: Element, schema: Schema) -> Predicate:
    field, is_single, rounds_threshold = schema.field(element)
    if element.tag == "SimpleSetPredicate":
        operator = choice(element, "booleanOperator", ("isIn", "isNotIn"), optional=False)
        written = _items(element)
    else:
        operators = ("equal", "notEqual", *_SIGNS, "isMissing", "isNotMissing")
        operator = choice(element, "operator", operators, optional=False)
        if operator.endswith("Missing"):
            sides = field.unknown, negation(field.unknown)
            return _with_tests(*(sides if operator == "isMissing" else sides[::-1]))
        written = [required(element, "value")]
    values = [field.value(one, element) for one in written]
    sign = _SIGNS.get(operator, "")
    if is_single:
        numbers = [float(str(value)) for value in values]
        if not (sign or rounds_threshold):  # No fact equals a number that 32 bits cannot hold.
            numbers = [one for one in numbers if _single(one, "<") == _single(one, ">")]
        values = [_single(one, "" if rounds_threshold else sign) for one in numbers]
    if sign:
        test = _compared(field, sign, values[0], element)
    else:
        test = Condition(field.name, frozenset(values), negated=operator in ("notEqual", "isNotIn"))
    true = field.passing(test)
    return _with_tests(true, all_of(negation(true), negation(field.unknown)))


def _with_tests(true: Formula, false: Formula) -> Predicate:
    return Predicate(true, false, (true,) if isinstance(true, Condition) else ())


def _compared(field: Field, sign: str, value: Value, element: Element) -> Condition:
    if (place := field.kind.place(value)) is not None:
        kind = Kind.NUMERIC if field.kind.is_number else field.kind
        return in_range(field.name, [Interval.compared(sign, place)], kind=kind)
    if field.optype != "ordinal" or value not in field.values:
        raise refusal(
            element, f"{sign} on {field.name[:60]!r}, as it is no number and lists no such ordinal value"
        )
    span = Interval.compared(sign, field.values.index(value))
    return Condition(field.name, frozenset(one for at, one in enumerate(field.values) if span.holds(at)))


def _single(threshold: float, sign: str) -> float:
    """Return the threshold that treats a fact, as it is written, as this one treats it in 32 bits."""
    import numpy as np

    if abs(threshold) > float(np.finfo(np.float32).max):
        return threshold
    near = np.float32(threshold)
    if sign in ("<=", ">") and float(near) > threshold:
        near = np.nextafter(near, np.float32(-inf))
    elif sign in ("<", ">=") and float(near) < threshold:
        near = np.nextafter(near, np.float32(inf))
    return float(str(near))


def _items(element: Element) -> list[str]:
    array = element.child("Array")
    if not array.tag:
        raise InputError("<SimpleSetPredicate> has no <Array>", line=element.line)
    items = [bare or quoted.replace('\\"', '"') for quoted, bare in _ITEM.findall(composed(array.text))]
    if (stated := number(array, "n")) not in (None, len(items)):
        raise InputError(f"<Array> states {stated} values, and has {len(items)}", line=array.line)
    return items
