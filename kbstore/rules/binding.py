"""Turns rules as a reader found them into the canonical rules of one base."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import is_

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules.attributes import Attribute
from kbstore.rules.conditions import Condition, both, by_attribute, in_range
from kbstore.rules.formulas import Formula
from kbstore.rules.intervals import Interval, Intervals
from kbstore.rules.kinds import Kind
from kbstore.rules.labels import checked
from kbstore.rules.rule import Conclusion, Rule
from kbstore.rules.values import check_name, check_text, quote, spell

_OWN_FIELDS = ("support", "confidence", "priority", "note")


class Binder:
    """Types values, merges tests, and shares equal parts between rules. A rule that needs none of it is kept."""

    def __init__(self, attributes: Mapping[str, Attribute], concluded: Container[str]) -> None:
        self._attributes = attributes
        self._plural = {name for name, a in attributes.items() if a.many or name in concluded}
        self._conditions: dict[tuple[object, ...], tuple[Condition, ...]] = {}
        self._conclusions: dict[tuple[object, ...], Conclusion] = {}
        self._ranges: dict[str, dict[Intervals, Condition]] = {
            name: {} for name, a in attributes.items() if a.kind is Kind.NUMERIC and name not in self._plural
        }

    def bind(self, rule: Rule) -> Rule:
        return self.bind_all([rule])[0]

    def bind_all(self, rules: Sequence[Rule]) -> list[Rule]:
        """Work on all the rules at once. If that fails, halve them to find the first that is at fault."""
        try:
            return self._bound(rules)
        except InputError as error:
            if len(rules) == 1:
                error.line = rules[0].line
                error.cause = f"rule {quote(rules[0].key[:60])}: {error.cause}"
                raise
        half = len(rules) // 2
        return self.bind_all(rules[:half]) + self.bind_all(rules[half:])

    def _bound(self, rules: Sequence[Rule]) -> list[Rule]:
        _check(rules)
        premises = self._premises([rule.conditions for rule in rules])
        endings: dict[tuple[int, float | None], tuple[Conclusion, ...]] = {}
        bound = []
        for rule, conditions in zip(rules, premises, strict=True):
            given = id(rule.conclusions), rule.support
            conclusions = endings.get(given) or endings.setdefault(given, self._ending(rule))
            if rule.tags:
                rule = replace(rule, tags=tuple(text for field, text in rule.labels if field == "tag"))
            if conditions is not rule.conditions or conclusions is not rule.conclusions:
                rule = rule.reworked(rule.key, conditions, conclusions, rule.line)
            bound.append(rule)
        return bound

    def _premises(self, premises: list[tuple[Condition, ...]]) -> Iterator[tuple[Condition, ...]]:
        changed: dict[int, tuple[Condition, ...]] = {}
        for identity, raw in {id(c): c for conditions in premises for c in conditions}.items():
            known = self._ranges.get(raw.attribute)
            if known is not None and _is_plain_range(raw):
                if (shared := known.setdefault(raw.intervals, raw)) is not raw:
                    changed[identity] = (shared,)
            elif (parts := self._condition(raw))[0] is not raw:
                changed[identity] = parts
        for conditions in premises:
            if changed and not changed.keys().isdisjoint(map(id, conditions)):
                conditions = tuple([c for raw in conditions for c in changed.get(id(raw)) or (raw,)])
            repeats = len({condition.attribute for condition in conditions}) < len(conditions)
            yield tuple(self.merged(conditions) if repeats else conditions)

    def _condition(self, raw: Condition) -> tuple[Condition, ...]:
        values = *raw.values, *raw.repeats
        spelling = len(raw.values), *map(type, values), *map(spell, values)
        key = raw.attribute, raw.negated, raw.missing, raw.intervals, raw.kind, *spelling
        if key in self._conditions:
            return self._conditions[key]
        typed = self.typed(raw)
        is_same = type(typed.attribute) is type(raw.attribute) and typed == raw and not raw.intervals
        if is_same and all(map(is_, (*typed.values, *typed.repeats), values)):
            typed = raw
        parts: tuple[Condition, ...] = (typed,)
        if typed.attribute in self._plural and len(typed.intervals) == 1 and not typed.missing:
            # Its text is two comparisons, which different values may satisfy.
            low, high, low_closed, high_closed = typed.intervals[0]
            if -math.inf < low and high < math.inf:
                ends = Interval(low, low_closed=low_closed), Interval(high=high, high_closed=high_closed)
                parts = tuple(replace(typed, intervals=(end,)) for end in ends)
        self._conditions[key] = parts
        return parts

    def typed(self, raw: Condition) -> Condition:
        attribute = self._attributes[raw.attribute]
        name = attribute.name
        if raw.intervals:
            if not attribute.kind.is_ordered:
                raise InputError(
                    f"{quote(name)} is {attribute.kind}, so it cannot be compared: {raw}; "
                    "list its values with IN, or declare it NUMERIC or DATE"
                )
            if raw.kind.undeclared is not attribute.kind.undeclared:
                raise InputError(
                    f"{quote(name)} is {attribute.kind}, so compare it with {attribute.kind.noun}: {raw}"
                )
            for span in raw.intervals:
                attribute.check_ends(span)
            return in_range(name, raw.intervals, raw.missing, attribute.kind)
        values = frozenset(map(attribute.typed, raw.values))
        if raw.negated and attribute.kind.all_values and values and name not in self._plural:
            return Condition(name, frozenset(attribute.kind.all_values) - values, missing=raw.missing)
        return Condition(
            name, values, raw.negated, raw.missing, repeats=tuple(map(attribute.typed, raw.repeats))
        )

    def merged(self, conditions: Iterable[Condition]) -> list[Condition]:
        result: list[Condition] = []
        for name, tests in by_attribute(conditions).items():
            if len(tests) == 1:
                result += tests
                continue
            if len(tests) > 2 or tests[0].intervals == tests[1].intervals:
                tests = tuple(dict.fromkeys(tests))
            merged: Condition | None = None if name in self._plural else tests[0]
            for test in tests[1:]:
                merged = merged and both(merged, test)
            # Tests that contradict each other stay as written, for an expert to see.
            result += [merged] if merged else _without_idle_missing(tests)
        return result

    def _ending(self, rule: Rule) -> tuple[Conclusion, ...]:
        conclusions = tuple([self._conclusion(raw, rule) for raw in rule.conclusions])
        if len(conclusions) > 1:
            conclusions = tuple(dict.fromkeys(conclusions))
        is_same = len(conclusions) == len(rule.conclusions) and all(map(is_, conclusions, rule.conclusions))
        return tuple(rule.conclusions) if is_same else conclusions

    def _conclusion(self, raw: Conclusion, rule: Rule) -> Conclusion:
        support = None if raw.support == rule.support else raw.support
        spelling = raw.attribute, spell(raw.value), type(raw.value), support
        if spelling not in self._conclusions:
            attribute = self._attributes[raw.attribute]
            _check_figure("support", support, 0)
            value = raw.value if isinstance(raw.value, Formula) else attribute.typed(raw.value)
            is_same = value is raw.value and support is raw.support and type(raw.attribute) is str
            self._conclusions[spelling] = raw if is_same else Conclusion(attribute.name, value, support)
        return self._conclusions[spelling]


def _is_plain_range(raw: Condition) -> bool:
    """Say whether a test is one range of numbers in normal form, with nothing beside it."""
    if len(raw.intervals) != 1 or raw.missing or raw.negated or raw.values or raw.kind is not Kind.NUMERIC:
        return False
    return raw.intervals[0].is_plain


def _without_idle_missing(tests: tuple[Condition, ...]) -> Iterable[Condition]:
    """OR MISSING counts only if all tests on the attribute have it, which is how rule text reads it too."""
    if all(test.missing for test in tests) or not any(test.missing for test in tests):
        return tests
    return dict.fromkeys(replace(test, missing=test.only_missing) for test in tests)


def _check(rules: Sequence[Rule]) -> None:
    keys = [rule.key for rule in rules]
    is_plain = all(type(key) is str and len(key) <= limits.NAME_CHARACTERS and key.strip() for key in keys)
    for key in () if is_plain and "".join(keys).isprintable() else keys:
        check_name(key, "key")
    for size in {len(rule.conditions) for rule in rules}:
        limits.require(size, limits.CONDITIONS, "conditions in one rule")
    for size in {len(rule.conclusions) for rule in rules}:
        limits.require(size, limits.CONDITIONS, "conclusions in one rule")
        if not size:
            raise InputError("it concludes nothing")
    for r in rules:
        if r.support or r.confidence or r.priority or r.note or r.figures or r.owner or r.source or r.tags:
            _check_extras(r)


def _check_extras(rule: Rule) -> None:
    if rule.note:
        check_text(rule.note, "note")
    if rule.labels:
        limits.require(
            len(checked(rule.owner, rule.source, rule.tags)), limits.CONDITIONS, "labels on one rule"
        )
    _check_figure("support", rule.support, 0)
    _check_figure("confidence", rule.confidence, 0)
    _check_figure("priority", rule.priority, -math.inf)
    for name, number in rule.figures:
        if check_name(name, "name of a figure").lower() in _OWN_FIELDS or math.isnan(number):
            raise InputError(f"{quote(name)} = {number} cannot be kept as a figure")


def _check_figure(name: str, number: float | None, least: float) -> None:
    if number is not None and not (math.isfinite(number) and number >= least):
        floor = f" of at least {least:g}" if math.isfinite(least) else ""
        raise InputError(f"its {name} cannot be {number}; give a finite number{floor}")
