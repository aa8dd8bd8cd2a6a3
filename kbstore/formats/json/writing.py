"""Writes JSON with one attribute or rule on a line, so that a diff of two exports reads well.

Versions 1 and 2 are read. Version 2 is written only for a base with an origin, dates, integers, required facts,
labels, `OR MISSING`, expressions or the kind `any`.
"""

import json
from collections.abc import Iterable
from math import isinf

from kbstore.progress import tracked
from kbstore.rules import (
    Attribute,
    Computed,
    Conclusion,
    Condition,
    Formula,
    Interval,
    Kind,
    Policy,
    Rule,
    RuleBase,
    Value,
)
from kbstore.rules.origin import Origin
from kbstore.rules.values import Spelt, composed, in_order, jsonable

VERSION = 2
"""A document that needs nothing of version 2 is written as version 1, which every release reads."""

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def write(base: RuleBase) -> bytes:
    members = {
        "version": _dump(1 if _fits_version_1(base) else VERSION),
        "name": _dump(base.name),
        **({"origin": _dump(_origin(base.origin))} if base.origin else {}),
        "attributes": _lines(map(_attribute, base.attributes.values())),
        "rules": _lines(map(_rule, tracked(base.rules, "Writing the rules"))),
    }
    body = ",\n".join(f'  "{name}": {text}' for name, text in members.items())
    return f"{{\n{body}\n}}\n".encode()


def _fits_version_1(base: RuleBase) -> bool:
    return not (
        base.origin
        or base.reads
        or any(attribute.exact or attribute.bands or attribute.path for attribute in base.attributes.values())
        or any(attribute.kind is Kind.ANY for attribute in base.attributes.values())
        or any(attribute.required or attribute.kind.is_discrete for attribute in base.attributes.values())
        or any(rule.labels or any(c.missing and not c.only_missing for c in rule.conditions) for rule in base)
    )


def _dump(item: object) -> str:
    """Reading joins accents to their letters, unless they are escaped."""
    text = _encode(item)
    return text if composed(text) == text else json.dumps(item)


def _lines(items: Iterable[object]) -> str:
    return "[" + ",".join(f"\n    {_dump(item)}" for item in items) + "\n  ]"


def _given(**members: object) -> dict[str, object]:
    return {name: value for name, value in members.items() if value is not None}


def _value(value: Value | None) -> object:
    """JSON's numbers have no spelling."""
    return value.text if isinstance(value, Spelt) else jsonable(value)


def _named(member: str, name: str) -> dict[str, str]:
    return {"expression": name.formula.source} if isinstance(name, Computed) else {member: name}


def _origin(origin: Origin) -> object:
    return {"base": origin.base, "revision": origin.revision, "stamp": origin.stamp}


def _attribute(attribute: Attribute) -> object:
    return _given(
        **_named("name", attribute.name),
        kind=attribute.kind,
        inferred=attribute.inferred or None,
        values=[_value(value) for value in attribute.values] or None,
        range=attribute.range and _range(attribute.range, attribute.kind),
        bands=[_range(band, attribute.kind) for band in attribute.bands] or None,
        exact=attribute.exact or None,
        path=attribute.path or None,
        required=attribute.required or None,
        many=attribute.many or None,
        policy=None if attribute.policy is Policy.CONFLICT else attribute.policy,
        default=_value(attribute.default),
        group=attribute.group or None,
        question=attribute.question or None,
    )


def _range(interval: Interval, kind: Kind) -> object:
    ends = {
        ">=" if interval.low_closed else ">": interval.low,
        "<=" if interval.high_closed else "<": interval.high,
    }
    return {sign: jsonable(kind.value_at(end)) for sign, end in ends.items() if not isinf(end)}


def _condition(condition: Condition) -> object:
    test: dict[str, object] = {}
    if condition.intervals:
        test = {"ranges": [_range(interval, condition.kind) for interval in condition.intervals]}
    elif not condition.only_missing:
        test = {"in" if condition.is_finite else "not_in": [*map(_value, in_order(condition.values))]}
    return {**_named("attribute", condition.attribute), **test, **_given(missing=condition.missing or None)}


def _conclusion(conclusion: Conclusion) -> object:
    value = conclusion.value
    gives = {"expression": value.source} if isinstance(value, Formula) else {"value": _value(value)}
    return _given(attribute=conclusion.attribute, **gives, support=conclusion.support)


def _rule(rule: Rule) -> object:
    return {
        "key": rule.key,
        "if": [_condition(condition) for condition in rule.conditions],
        "then": [_conclusion(conclusion) for conclusion in rule.conclusions],
        **_given(
            support=rule.support,
            confidence=rule.confidence,
            priority=rule.priority,
            figures={name: str(n) if isinf(n) else n for name, n in rule.figures} or None,
            owner=rule.owner or None,
            source=rule.source or None,
            tags=list(rule.tags) or None,
            note=rule.note or None,
        ),
    }
