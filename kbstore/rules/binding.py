"""Turns rules as a reader found them into the canonical rules of one base."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.conditions import Condition, both, by_attribute, in_range
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.guessing import guess_kinds
from kbstore.rules.intervals import Interval
from kbstore.rules.kinds import Kind
from kbstore.rules.labels import checked
from kbstore.rules.rule import Conclusion, Rule
from kbstore.rules.sources import further_inputs
from kbstore.rules.usage import Usage, form_of
from kbstore.rules.values import check_name, check_text, quote, spell

_OWN_FIELDS = ("support", "confidence", "priority", "note")


def resolve_attributes(declared: Iterable[Attribute], usage: Usage) -> dict[str, Attribute]:
    """Every declared or used attribute, with its kind."""
    attributes: dict[str, Attribute] = {}
    for attribute in declared:
        if attributes.setdefault(attribute.name, attribute) != attribute:
            raise InputError(f"the attribute {quote(attribute.name)} is declared twice, in different ways")
    for name in (*usage.tested, *usage.concluded):
        if name not in attributes:
            attributes[name] = Attribute(name, inferred=True)
    policies: dict[str, Policy] = {}
    for attribute in attributes.values():
        if attribute.group and policies.setdefault(attribute.group, attribute.policy) != attribute.policy:
            raise InputError(
                f"the outputs in the group {quote(attribute.group)} must share one policy; declare it for each"
            )
    used = {n: a for n, a in attributes.items() if n in usage.tested or n in usage.concluded or a.is_declared}
    if usage.formulas:
        used |= {name: Attribute(name, inferred=True) for name in further_inputs(used, usage)}
    typed = {name: _with_kind(attribute, usage) for name, attribute in used.items()}
    if usage.formulas:
        typed |= {
            # Only a declaration keeps "5" from being read back as a number.
            name: replace(used[name], kind=kind, inferred=not usage.forms[name, "quoted number"])
            for name, kind in guess_kinds(used, typed, usage).items()
        }
    return {name: _checked(attribute, usage) for name, attribute in typed.items()}


def with_kinds_kept(attributes: Mapping[str, Attribute], usage: Usage) -> dict[str, Attribute]:
    """Declare each kind that only comparisons can imply, where those were merged into a single value."""

    def is_implied(name: str) -> bool:
        return bool(usage.forms[name, "range"] or (usage.formulas and not usage.forms[name, "word"]))

    return {
        name: replace(a, inferred=False) if a.inferred and a.kind.is_discrete and not is_implied(name) else a
        for name, a in attributes.items()
    }


def _with_kind(attribute: Attribute, usage: Usage) -> Attribute:
    if not attribute.inferred:
        return attribute
    forms = {
        f for f in ("range", "bool", "word", "quoted number", "number") if usage.forms[attribute.name, f]
    }
    forms |= {form_of(value) for value in (*attribute.values, attribute.default) if value is not None}
    if compared := [
        kind for kind in Kind if "range" in forms and usage.forms[attribute.name, f"{kind} range"]
    ]:
        return replace(attribute, kind=compared[-1])
    if attribute.range or attribute.policy in (Policy.SUM, Policy.MIN, Policy.MAX):
        return replace(attribute, kind=Kind.NUMERIC)
    # Rule text writes these two bare, so only a declaration can keep their kind.
    if forms == {"bool"}:
        return replace(attribute, kind=Kind.BOOLEAN, inferred=False)
    if "quoted number" in forms and "word" not in forms:
        return replace(attribute, kind=Kind.SYMBOLIC, inferred=False)
    return replace(attribute, kind=Kind.NUMERIC if forms == {"number"} else Kind.SYMBOLIC)


def _checked(attribute: Attribute, usage: Usage) -> Attribute:
    if isinstance(attribute.name, Computed):
        _check_computed(attribute)
    else:
        check_name(attribute.name, "attribute name")
    name = quote(attribute.name)
    check_text(attribute.question, "question")
    if check_text(attribute.path, "path", limits.NAME_CHARACTERS) and attribute.name in usage.concluded:
        raise InputError(f"{name} takes its fact FROM a path, so no rule may conclude it")
    check_text(attribute.group, "group name", limits.NAME_CHARACTERS)
    if (attribute.range or attribute.bands) and not attribute.kind.is_ordered:
        raise InputError(f"{name} is {attribute.kind}, so it cannot have a range")
    able = {Policy.SUM: attribute.kind.is_number} | dict.fromkeys(
        (Policy.MIN, Policy.MAX), attribute.kind.is_ordered
    )
    if not able.get(attribute.policy, True):
        raise InputError(f"{name} is {attribute.kind}, so it cannot have the policy {attribute.policy}")
    for span in filter(None, (attribute.range, *attribute.bands)):
        attribute.check_ends(span)
    if attribute.required and (attribute.default is not None or attribute.name in usage.concluded):
        raise InputError(f"{name} is required, so a case must give it; no rule or default may conclude it")
    default = None if attribute.default is None else attribute.typed(attribute.default)
    values = tuple(dict.fromkeys(map(attribute.typed, attribute.values)))
    return replace(attribute, values=values, default=default)


def _check_computed(attribute: Attribute) -> None:
    allowed = Attribute(attribute.name, attribute.kind, attribute.inferred, attribute.values, attribute.range)
    if attribute != replace(allowed, bands=attribute.bands):
        raise InputError(f"{attribute.name[:80]} is computed, so it can have only a kind, VALUES and a RANGE")


class Binder:
    """Types values, merges tests, and shares equal conditions between rules to save memory."""

    def __init__(self, attributes: Mapping[str, Attribute], concluded: Container[str]) -> None:
        self._attributes = attributes
        self._plural = {name for name, a in attributes.items() if a.many or name in concluded}
        self._conditions: dict[str, tuple[Condition, ...]] = {}
        self._conclusions: dict[tuple[object, ...], Conclusion] = {}

    def bind(self, rule: Rule) -> Rule:
        try:
            _check(rule)
            known = self._conditions
            conditions = [c for raw in rule.conditions for c in known.get(raw.text) or self._condition(raw)]
            if len({condition.attribute for condition in conditions}) < len(conditions):
                conditions = self.merged(conditions)
            conclusions = tuple([self._conclusion(raw, rule) for raw in rule.conclusions])
        except InputError as error:
            error.line = rule.line
            error.cause = f"rule {quote(rule.key[:60])}: {error.cause}"
            raise
        if len(conclusions) > 1:
            conclusions = tuple(dict.fromkeys(conclusions))
        if rule.tags:
            rule = replace(rule, tags=tuple(text for field, text in rule.labels if field == "tag"))
        return rule.reworked(rule.key, tuple(conditions), conclusions, rule.line)

    def _condition(self, raw: Condition) -> tuple[Condition, ...]:
        typed = self.typed(raw)
        parts: tuple[Condition, ...] = (typed,)
        if typed.attribute in self._plural and len(typed.intervals) == 1 and not typed.missing:
            # Its text is two comparisons, which different values may satisfy.
            low, high, low_closed, high_closed = typed.intervals[0]
            if -math.inf < low and high < math.inf:
                ends = Interval(low, low_closed=low_closed), Interval(high=high, high_closed=high_closed)
                parts = tuple(replace(typed, intervals=(end,)) for end in ends)
        # Until they are typed, true and "true" have one text, and the kind ANY tells them apart.
        key = f"\0{typed.text}" if self._attributes[raw.attribute].kind is Kind.ANY else raw.text
        return self._conditions.setdefault(key, parts)

    def typed(self, raw: Condition) -> Condition:
        attribute = self._attributes[raw.attribute]
        name = attribute.name
        if raw.intervals:
            if not attribute.kind.is_ordered:
                raise InputError(f"{quote(name)} is {attribute.kind}, so it cannot be compared: {raw}")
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
        for name, tests in by_attribute(dict.fromkeys(conditions)).items():
            merged: Condition | None = None if name in self._plural else tests[0]
            for test in tests[1:]:
                merged = merged and both(merged, test)
            # Tests that contradict each other stay as written, for an expert to see.
            result += [merged] if merged else _without_idle_missing(tests)
        return result

    def _conclusion(self, raw: Conclusion, rule: Rule) -> Conclusion:
        support = None if raw.support == rule.support else raw.support
        spelling = raw.attribute, spell(raw.value), type(raw.value), support
        if spelling not in self._conclusions:
            attribute = self._attributes[raw.attribute]
            _check_figure("support", support, 0)
            value = raw.value if isinstance(raw.value, Formula) else attribute.typed(raw.value)
            self._conclusions[spelling] = Conclusion(attribute.name, value, support)
        return self._conclusions[spelling]


def _without_idle_missing(tests: tuple[Condition, ...]) -> Iterable[Condition]:
    """OR MISSING counts only if all tests on the attribute have it, which is how rule text reads it too."""
    if all(test.missing for test in tests) or not any(test.missing for test in tests):
        return tests
    return dict.fromkeys(replace(test, missing=test.only_missing) for test in tests)


def _check(rule: Rule) -> None:
    check_name(rule.key, "key")
    limits.require(len(rule.conditions), limits.CONDITIONS, "conditions in one rule")
    limits.require(len(rule.conclusions), limits.CONDITIONS, "conclusions in one rule")
    if not rule.conclusions:
        raise InputError("it concludes nothing")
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
        raise InputError(f"its {name} cannot be {number}")
