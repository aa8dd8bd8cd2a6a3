"""Values and conditions in zen-engine's expression language."""

import re
from collections.abc import Sequence
from decimal import Decimal
from math import inf

from kbstore.errors import InputError
from kbstore.rules import Condition, Interval, Value
from kbstore.rules.values import canonical, in_order

_DIGITS = 28
_JOINT = """ + '"' + """
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_KEYWORDS = frozenset({"and", "or", "not", "in", "as", "true", "false", "null"})


def literal(value: Value) -> str:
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
    return _JOINT.join(f'"{piece}"' for piece in value.split('"'))


def field(name: str) -> str:
    return name if _IDENTIFIER.fullmatch(name) and name not in _KEYWORDS else f"$root[{literal(name)}]"


def cell(conditions: Sequence[Condition], *, is_list: bool) -> str:
    """The tests on one column, whose value is `$`."""
    if is_list:
        return " and ".join(map(_on_list, conditions))
    only, *others = conditions
    if others:
        return "$ == null and $ != null"  # Tests on one value stay apart only if nothing passes them all.
    if only.is_finite and only.values and _JOINT not in (listed := _listed(only.values)):
        return listed[1:-1]
    return _on_value(only)


def _on_value(condition: Condition) -> str:
    if condition.only_missing:
        return "$ == null"
    if not condition.negated:
        return _accepts("$", condition)
    return f"$ != null and $ not in {_listed(condition.values)}" if condition.values else "$ != null"


def _on_list(condition: Condition) -> str:
    if condition.only_missing:
        return "len($) == 0"
    if not condition.negated:
        return f"some($, {_accepts('#', condition)})"
    return f"len($) > 0 and none($, # in {_listed(condition.values)})"


def _accepts(subject: str, condition: Condition) -> str:
    if condition.is_finite:
        return f"{subject} in {_listed(condition.values)}"
    # A cell cannot hold parentheses, except around a range or a function's arguments.
    return " or ".join(_within(subject, interval) for interval in condition.intervals)


def _within(subject: str, interval: Interval) -> str:
    low, high, low_closed, high_closed = interval
    if low == -inf:
        return f"{subject} <{'=' * high_closed} {literal(high)}"
    if high == inf:
        return f"{subject} >{'=' * low_closed} {literal(low)}"
    return f"{subject} in {'(['[low_closed]}{literal(low)}..{literal(high)}{')]'[high_closed]}"


def _listed(values: frozenset[Value]) -> str:
    return f"[{', '.join(map(literal, in_order(values)))}]"
