"""The tests of a cell or a switch, as sets and ranges of values wherever they are that."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from kbstore import feel
from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.zen.functions import is_scalar
from kbstore.formats.gorules.zen.syntax import Zen
from kbstore.formats.gorules.zen.terms import NULL, Term, fill
from kbstore.formats.gorules.zen.translation import Scope
from kbstore.rules import Condition, Interval, Opaque, Value
from kbstore.rules.boxes import held
from kbstore.rules.conditions import both, either, equals, in_range, opposite
from kbstore.rules.values import in_order

_OTHER = "\0"
"""This stands for any value that is neither a number nor named."""


class Test(NamedTuple):
    """This is a FEEL test that must be true. If it has a subject, a condition on that says the same."""

    node: Node | Opaque
    subject: Term | None = None
    condition: Condition = Condition("")


def check(node: Node) -> Test:
    if isinstance(node, tree.Binary) and node.operator == "!=" and node.right == NULL:
        return Test(node, Term(node.left), Condition("", negated=True))
    return Test(node)


def tests_of(node: Zen, scope: Scope) -> Iterator[Test]:
    """Yield tests that all hold just when an expression is true and does not fail."""
    match node:
        case Zen("call", (inner,), "bool") if scope.term(inner).type == "boolean":
            node = inner
    if plain := _plain(node):
        subject, condition = scope.term(plain.subject), plain.condition
        yield Test(spelt(subject.node, condition), subject, condition)
        yield from map(check, subject.needs if condition.missing else subject.guards)
        if condition.negated and any(part.operator == "not in" for part in (node, *node.parts)):
            yield from map(check, is_scalar(subject))
    elif node.operator == "and":
        for part in node.parts:
            yield from tests_of(part, scope)
    elif (term := scope.term(node)).type == "boolean":
        yield from map(check, (term.node, *term.guards))
    else:
        yield Test(fill("is(a, true)", term.node), term, equals("", True))
        yield from map(check, term.guards)


def spelt(subject: Node, condition: Condition) -> Node:
    """Write a condition as a FEEL test that is never null."""
    values = [tree.Literal(feel.from_python(value)) for value in in_order(condition.values)]
    spans = [_span(*interval) for interval in condition.intervals]
    if spans:
        return fill(
            "a = null or is(b, true)" if condition.missing else "is(b, true)",
            subject,
            tree.In(subject, tuple(spans)),
        )
    values += [NULL] * (condition.missing != condition.negated)
    named = (
        fill("is(a, b)", subject, *values)
        if len(values) == 1
        else fill("list contains(b, a)", subject, tree.List(tuple(values)))
    )
    return fill("not(a)", named) if condition.negated else named


def _span(low: float, high: float, low_closed: bool, high_closed: bool) -> Node:
    start, end = (tree.Literal(feel.from_python(each)) for each in (low, high))
    if start == NULL:  # It is infinite.
        return tree.Comparison("<" + "=" * high_closed, end)
    return (
        tree.Comparison(">" + "=" * low_closed, start)
        if end == NULL
        else tree.Interval(start, end, low_closed, high_closed)
    )


class _Plain(NamedTuple):
    subject: Zen
    condition: Condition
    on_null: bool | None
    on_other: bool | None
    """These are the outcomes for values that are no numbers. None is a failure."""


def _plain(node: Zen) -> _Plain | None:
    found = _read(node)
    if not found or found.condition.holds((_OTHER,)) != bool(found.on_other):
        return None
    condition = replace(found.condition, missing=bool(found.on_null))
    return found._replace(condition=condition) if condition != Condition("") else None


def _read(node: Zen) -> _Plain | None:
    match node:
        case Zen("and" | "or" as word, parts):
            read = [each for part in parts if (each := _read(part))]
            if len(read) == len(parts) and all(each.subject == read[0].subject for each in read):
                return _joined(word == "or", read)
        case Zen("!=" | "not in" as sign, parts):
            if found := _read(Zen("==" if sign == "!=" else "in", parts)):
                flipped = (None if outcome is None else not outcome for outcome in found[2:])
                return _Plain(found.subject, opposite(found.condition), *flipped)
        case Zen("==", (subject, Zen("literal") as value)):
            return _read(Zen("in", (subject, Zen("list", (value,)))))
        case Zen("in", (subject, Zen("list", items))) if all(item.operator == "literal" for item in items):
            values = [held(item.value) for item in items if item.value is not None]
            if len({isinstance(value, bool) for value in values}) < 2:
                missing = len(values) < len(items)
                return _Plain(subject, Condition("", frozenset(values), missing=missing), missing, False)
        case Zen(
            "in", (subject, Zen("range", (Zen(_, _, Decimal() as low), Zen(_, _, Decimal() as high)), ends))
        ):
            return _ranged(subject, Interval(_number(low), _number(high), *ends)) if low < high else None
        case Zen("<" | "<=" as sign, (subject, Zen(_, _, Decimal() as end))):
            return _ranged(subject, Interval(high=_number(end), high_closed=sign == "<="))
        case Zen(">" | ">=" as sign, (subject, Zen(_, _, Decimal() as end))):
            return _ranged(subject, Interval(_number(end), low_closed=sign == ">="))
    return None


def _number(value: Decimal) -> float:
    return int(value) if value == int(value) else float(value)


def _ranged(subject: Zen, span: Interval) -> _Plain:
    return _Plain(subject, in_range("", [span]), None, None)


def type_of(value: Value) -> str:
    return "boolean" if isinstance(value, bool) else "string" if isinstance(value, str) else "number"


def _joined(is_or: bool, parts: list[_Plain]) -> _Plain | None:
    types = {type_of(value) for part in parts for value in part.condition.values}
    types |= {"number" for part in parts if part.on_other is None}
    if len(types) > 1:
        return None
    conditions = [part.condition for part in parts]
    condition = reduce(either if is_or else lambda a, b: both(a, b) or Condition(""), conditions)
    # The first part that decides or fails ends it.
    usual = not is_or
    on_null = next((part.on_null for part in parts if part.on_null is not usual), usual)
    on_other = next((part.on_other for part in parts if part.on_other is not usual), usual)
    return _Plain(parts[0].subject, condition, on_null, on_other)
