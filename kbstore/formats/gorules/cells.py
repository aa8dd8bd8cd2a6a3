"""Values and conditions in zen-engine's expression language."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from math import inf

from kbstore.errors import InputError
from kbstore.rules import Condition, Interval, Kind, Value
from kbstore.rules.values import canonical, in_order

_DIGITS = 28
_JOINT = """ + '"' + """
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_KEYWORDS = frozenset({"and", "or", "not", "in", "as", "true", "false", "null"})

PATTERNS = {
    "null": "null",
    "=": "({0} == {1})",
    "if": "({0} ? {1} : {2})",
    "either": "{0} or {1}",
    "and": "map([[{0}, {1}]], false in # ? false : (null in # ? null : true))[0]",
    "or": "map([[{0}, {1}]], true in # ? true : (null in # ? null : false))[0]",
    "not truth": "(not {0})",
    **{
        f"{sign} number number": f"({{0}} {sign} {{1}})"
        for sign in ("+", "-", "*", "/", "<", "<=", ">", ">=")
    },
    **{f"{sign} date date": f"(date({{0}}) {sign} date({{1}}))" for sign in ("<", "<=", ">", ">=")},
    "- number": "(0 - {0})",
    "abs number": "abs({0})",
    "min number number": "min([{0}, {1}])",
    "max number number": "max([{0}, {1}])",
    "floor number number": "(floor({0} * 10 ^ {1}) / 10 ^ {1})",
    "ceiling number number": "(ceil({0} * 10 ^ {1}) / 10 ^ {1})",
    "round half up number number": "round({0}, {1})",
    "round down number number": "trunc({0}, {1})",
    "decimal number number": (
        "map([{0} * 10 ^ {1}], (abs(# % 1) == 0.5 ? 2 * round(# / 2) : round(#)) / 10 ^ {1})[0]"
    ),
    "year date": "year({0})",
    "month date": "monthOfYear({0})",
    "day date": "dayOfMonth({0})",
    "+ text text": "({0} + {1})",
    "starts with text text": "startsWith({0}, {1})",
    "ends with text text": "endsWith({0}, {1})",
    "contains text text": "contains({0}, {1})",
    "upper case text": "upper({0})",
    "lower case text": "lower({0})",
}


def literal(value: Value) -> str:
    if isinstance(value, date):
        return f'"{value}"'
    if isinstance(value, bool):
        return canonical(value)
    if not isinstance(value, str):
        text = f"{Decimal(canonical(value)):f}"
        if len(text.lstrip("-0").replace(".", "")) > _DIGITS:
            raise InputError(f"zen-engine keeps {_DIGITS} digits, and {canonical(value)} needs more")
        return text
    # Its strings have no escapes, so text with both kinds of quote is joined from pieces.
    if '"' not in value:
        return f'"{value}"'
    if "'" not in value:
        return f"'{value}'"
    return "(" + _JOINT.join(f'"{piece}"' for piece in value.split('"')) + ")"


def field(name: str) -> str:
    return name if _IDENTIFIER.fullmatch(name) and name not in _KEYWORDS else f"$root[{literal(name)}]"


def cell(conditions: Sequence[Condition], *, is_list: bool) -> str:
    """The tests on one column, whose value is `$`."""
    missing = all(condition.missing for condition in conditions)
    if is_list:
        tests = [test for condition in conditions for test in _on_list(condition)]
        if missing and not any(condition.only_missing for condition in conditions):
            # In a cell, `and` binds no tighter than `or`.
            return f"len($) == 0 or all([{', '.join(tests)}], #)"
        return "len($) == 0" if missing else " and ".join(tests)
    only, *others = conditions
    if others:  # Tests on one value stay apart only if no value passes them all.
        return "$ == null" if missing else "$ == null and $ != null"
    if missing and not only.only_missing:
        return f"$ not in {_listed(only.values)}" if only.negated else f"$ == null or {_accepts('$', only)}"
    if only.is_finite and only.values and _JOINT not in (listed := _listed(only.values)):
        return listed[1:-1]
    return _on_value(only)


def _on_value(condition: Condition) -> str:
    if condition.only_missing:
        return "$ == null"
    if not condition.negated:
        return _accepts("$", condition)
    return f"$ != null and $ not in {_listed(condition.values)}" if condition.values else "$ != null"


def _on_list(condition: Condition) -> list[str]:
    if condition.only_missing:
        return ["len($) == 0"]
    if not condition.negated:
        return [f"some($, {_accepts('#', condition)})"]
    return ["len($) > 0", f"none($, # in {_listed(condition.values)})"]


def _accepts(subject: str, condition: Condition) -> str:
    if condition.is_finite:
        return f"{subject} in {_listed(condition.values)}"
    # A cell cannot hold parentheses, except around a range or a function's arguments.
    return " or ".join(_within(subject, interval, condition.kind) for interval in condition.intervals)


def _within(subject: str, interval: Interval, kind: Kind) -> str:
    def end(place: float) -> str:
        return literal(place) if kind.is_number else f"date({literal(kind.value_at(place))})"

    subject = subject if kind.is_number else f"date({subject})"
    low, high, low_closed, high_closed = interval
    if low == -inf:
        return f"{subject} <{'=' * high_closed} {end(high)}"
    if high == inf:
        return f"{subject} >{'=' * low_closed} {end(low)}"
    return f"{subject} in {'(['[low_closed]}{end(low)}..{end(high)}{')]'[high_closed]}"


def _listed(values: frozenset[Value]) -> str:
    return f"[{', '.join(map(literal, in_order(values)))}]"
