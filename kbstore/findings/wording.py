"""The pieces from which reasons are written."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kbstore.findings.reasons import Reason
from kbstore.rules import Computed, Conclusion, Condition, Rule, Value, quote
from kbstore.rules.values import Verbatim

NAMED = 3
"""How many other rules or values a sentence names."""
MANY = 10
"""Counts stop here, so that a sentence does not change with every edit."""
LONGEST = 60
"""A name, a value or an expression of more characters is cut short."""
_CLOSERS = '"}]'


def shown(value: Value) -> str:
    """A name or value as rule text, cut short if it is a whole paragraph."""
    text = quote(value)
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 2]}…{text[-1] * (text[-1] in _CLOSERS)}"


def column_name(name: str) -> str:
    """Name a column. One that is a long expression goes by the longest path in it, and says if it is invalid."""
    paths = re.findall(r"[^\W\d][\w.]*", name) if isinstance(name, Computed) and len(name) > LONGEST else ()
    flaw = "invalid " * name.startswith('{invalid "')
    return f"{{{flaw}… {max(paths, key=len)[-LONGEST:]} …}}" if paths else shown(name)


def cell_text(part: Condition | Conclusion) -> str:
    """Write a test or a conclusion, cut short if it is long."""
    if isinstance(part, Conclusion):
        return f"{column_name(part.attribute)} = {shown(part.value)}"
    test = part.text.replace(quote(part.attribute), column_name(part.attribute))
    return test if len(test) <= 2 * LONGEST else f"{test[: 2 * LONGEST - 1]}…"


def listed(items: Sequence[str], total: int = 0) -> str:
    """Reads "a, b and c", or "a, b and 4 more" where the total is larger."""
    more = total - len(items)
    parts = [*items, f"{more} more" if total <= MANY else "many more"] if more > 0 else items
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def named(rules: Iterable[Rule], total: int = 0) -> str:
    return listed([shown(rule.key) for rule in rules], total)


def rule_count(count: int, which: str = "") -> str:
    return f"{'many' if count > MANY else count} {which}rule{'s' * (count != 1)}"


def concluded(rule: Rule, name: str) -> str:
    """The rule's values for one attribute."""
    values = [shown(c.value) for c in rule.conclusions if c.attribute == name]
    return values[0] if len(values) == 1 else listed(sorted(values))


def facts(case: Mapping[str, Value | list[Value]]) -> str:
    """Reads "a = x, b = y"; a long case is left to the reason's example."""
    pairs = [(name, v) for name, value in case.items() for v in _several(value)]
    texts = [f"{shown(name)} = {_fact(value)}" for name, value in pairs[:5]]
    return ", ".join(texts + ["…"] * (len(pairs) > len(texts))) or "no facts are given"


def _several(value: Value | list[Value]) -> list[Any]:
    return (
        value
        if isinstance(value, list) and value[1:] and all(isinstance(v, Value) for v in value)
        else [value]
    )


def _fact(value: Any) -> str:
    """Only an expression reads a list or a context."""
    return shown(value if isinstance(value, Value) else Verbatim(json.dumps(value)))


def said_once(rules: list[Rule], reason: Reason, order: Callable[[Rule], str]) -> list[tuple[Rule, Reason]]:
    """Gives each rule the reason, unless they are many: then the first one carries it for them all.

    One doubt is settled by one look, so it weighs less after the first rule and leaves room for other doubts.
    """
    if len(rules) < 2 or not reason.message:
        return [(rule, reason) for rule in rules]
    first = min(rules, key=order)
    if len(rules) <= NAMED:
        echo = replace(reason, strength=round(reason.strength / 3, 2))
        return [(rule, reason if rule is first else echo) for rule in rules]
    message = f"{reason.message} The same goes for {rule_count(len(rules) - 1, 'other ')}."
    return [(first, replace(reason, message=message))]
