"""A rule's text with one value or name put right."""

from dataclasses import replace

from kbstore.rules import Condition, InRange, Missing, Rule, Value


def with_value(rule: Rule, name: str, wrong: Value, right: Value) -> str:
    conditions = [_revalued(c, wrong, right) if c.attribute == name else c for c in rule.conditions]
    conclusions = [
        replace(c, value=right) if (c.attribute, c.value) == (name, wrong) else c for c in rule.conclusions
    ]
    return replace(rule, conditions=tuple(conditions), conclusions=tuple(conclusions)).text


def with_name(rule: Rule, wrong: str, right: str) -> str:
    conditions = [replace(c, attribute=right) if c.attribute == wrong else c for c in rule.conditions]
    conclusions = [replace(c, attribute=right) if c.attribute == wrong else c for c in rule.conclusions]
    return replace(rule, conditions=tuple(conditions), conclusions=tuple(conclusions)).text


def _revalued(condition: Condition, wrong: Value, right: Value) -> Condition:
    if isinstance(condition, Missing):
        return condition
    if not isinstance(condition, InRange):
        return replace(condition, values=frozenset(right if v == wrong else v for v in condition.values))
    assert not isinstance(right, str)
    intervals = (
        each._replace(
            low=right if each.low == wrong else each.low, high=right if each.high == wrong else each.high
        )
        for each in condition.intervals
    )
    return replace(condition, intervals=tuple(intervals))
