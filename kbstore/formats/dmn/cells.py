"""Finds the cells that a rule can hold as they are: values, sets and ranges.

The cell `not("a", "b")` becomes `NOT IN (a, b) OR MISSING`, since null passes it. `null` is `IS MISSING`, `not(null)`
is `IS KNOWN`, and `"a", null` is `= a OR MISSING`. A blank output is `{null}`.
"""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from math import isfinite
from typing import NamedTuple

from kbstore import feel
from kbstore.feel import tree
from kbstore.rules import Condition, Interval, Kind, Value, in_range
from kbstore.rules.conditions import among
from kbstore.rules.intervals import complement, union
from kbstore.rules.values import Quoted, composed

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NULL = tree.Literal(None)


class Choices(NamedTuple):
    """These are values and ranges, of which one must pass, or none if they are negated."""

    members: tuple[Value | Interval, ...]
    kinds: frozenset[Kind]
    null: bool
    negated: bool

    @property
    def values(self) -> tuple[Value, ...]:
        return tuple(member for member in self.members if not isinstance(member, Interval))

    @property
    def has_ranges(self) -> bool:
        return any(isinstance(member, Interval) for member in self.members)

    def spans(self, kind: Kind) -> list[Interval]:
        """Give each member as a range of places of an ordered kind."""
        return [m if isinstance(m, Interval) else Interval.point(kind.place(m) or 0) for m in self.members]

    def condition(self, name: str, kind: Kind) -> Condition:
        """Null differs from every value, so it passes `not("a")`. It is neither inside a range nor outside."""
        if not self.has_ranges:
            return among(name, self.values, self.negated, self.null != self.negated)
        spans = union(self.spans(kind))
        return in_range(name, complement(spans) if self.negated else spans, self.null > self.negated, kind)


def value_of(node: tree.Node) -> Value | None:
    """Give the text, number, truth or date that an expression spells, if it is no more than that."""
    match node:
        case tree.Literal(str() as text):
            return Quoted(text)
        case tree.Literal(bool() as truth):
            return truth
        case tree.Literal(Decimal() as number) if isfinite(near := float(number)):
            is_float = Decimal(repr(near)) == number
            if number == int(number) and not (is_float and abs(near) >= 1e16):
                return int(number)
            return near if is_float else None
        case tree.Temporal(text) | tree.Call(tree.Name("date"), (tree.Literal(str() as text),), ()):
            with suppress(ValueError):
                return date.fromisoformat(text) if _DAY.fullmatch(text) else None
    return None


def choices_of(tests: tree.UnaryTests) -> Choices | None:
    """Read unary tests that name only values, and ranges of numbers or of dates."""
    nodes, negated = tests.tests, tests.negated
    match nodes:
        case (tree.Comparison("!=", operand),):
            nodes, negated = (operand,), not negated
        case (tree.List(items),) if all(value_of(item) is not None for item in items):
            nodes = items
    members: list[Value | Interval] = []
    kinds: set[Kind] = set()
    null = False
    for node in (n.operand if isinstance(n, tree.Comparison) and n.operator == "=" else n for n in nodes):
        if node == _NULL:
            null = True
        elif (value := value_of(node)) is not None:
            members.append(value)
            kinds.add(Kind.of(value))
        elif found := _range(node):
            members.append(found[0])
            kinds.add(found[1])
        else:
            return None
    return Choices(tuple(members), frozenset(kinds), null, negated)


def listed(text: str) -> Choices | None:
    """Read the allowed values of a column or a type, if they are plain values and ranges."""
    with suppress(feel.ExpressionError):
        found = choices_of(feel.parse_tests(composed(text)).tree)
        if found and found.members and not found.negated:
            return found._replace(null=False)
    return None


def _range(node: tree.Node) -> tuple[Interval, Kind] | None:
    match node:
        case tree.Comparison(sign, operand) if sign != "!=" and (end := _place(operand)):
            return Interval.compared(sign, end[0]), end[1]
        case tree.Interval(start, stop) if (low := _place(start)) and (high := _place(stop)):
            span = Interval(low[0], high[0], node.start_included, node.end_included)
            return None if low[1] is not high[1] or low[1].is_empty(span) else (span, low[1])
    return None


def _place(node: tree.Node) -> tuple[float, Kind] | None:
    value = value_of(node)
    place = None if value is None else Kind.of(value).place(value)
    return None if value is None or place is None else (place, Kind.of(value))
