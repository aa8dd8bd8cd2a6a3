"""Rule text and tables leave `true` and `false` as words. Other engines are given booleans for them.

An attribute whose only values are `true` and `false`, in any one letter case, is exported as a boolean, to DMN too.
To keep it as text, declare it `SYMBOLIC`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from kbstore.rules import Attribute, Condition, Kind, Policy, Rule, RuleBase, Value

Spellings = dict[str, dict[Value, Value]]
"""For some attributes, what stands in the place of each value."""


def truths(base: RuleBase) -> Spellings:
    """The attributes of no declared kind whose only values are true and false, each spelt in one way."""
    used: dict[str, set[Value]] = defaultdict(set)
    for rule in base:
        for condition in rule.conditions:
            used[condition.attribute] |= condition.values
        for conclusion in rule.conclusions:
            used[conclusion.attribute].add(conclusion.value)
    found = {}
    for name, attribute in base.attributes.items():
        if attribute.inferred and attribute.kind.is_text and attribute.policy is not Policy.COUNT:
            words = used[name] | {v for v in (*attribute.values, attribute.default) if v is not None}
            meanings = meanings_of(map(str, words))
            if words and len(set(meanings.values())) == len(words):
                found[name] = meanings
    return found


def meanings_of(words: Iterable[str]) -> dict[Value, Value]:
    """The boolean for each word that spells one."""
    return {word: word.lower() == "true" for word in words if word.lower() in ("true", "false")}


def reversed_spellings(spellings: Spellings) -> Spellings:
    return {name: {new: old for old, new in each.items()} for name, each in spellings.items()}


def with_booleans(base: RuleBase, spellings: Spellings) -> RuleBase:
    """The base as it is exported. `!= true` stays a negation, so that it can be read back as it was."""
    if not spellings:
        return base
    attributes = [
        replace(respelt_attribute(a, spellings[a.name]), kind=Kind.BOOLEAN, inferred=False)
        if a.name in spellings
        else a
        for a in base.attributes.values()
    ]
    typed = RuleBase.of_canonical([respelt(rule, spellings) for rule in base], attributes)
    return replace(
        base, rules=typed.rules, attributes=typed.attributes, by_key=typed.by_key, usage=typed.usage
    )


def respelt_attribute(attribute: Attribute, spelling: Mapping[Value, Value]) -> Attribute:
    default = None if attribute.default is None else spelling.get(attribute.default, attribute.default)
    return replace(attribute, values=tuple(spelling.get(v, v) for v in attribute.values), default=default)


def respelt(rule: Rule, spellings: Spellings) -> Rule:
    def spelt(name: str, value: Value) -> Value:
        return spellings.get(name, {}).get(value, value)

    def test(condition: Condition) -> Condition:
        if not condition.values or condition.attribute not in spellings:
            return condition
        return replace(condition, values=frozenset(spelt(condition.attribute, v) for v in condition.values))

    if not any(part.attribute in spellings for part in rule.parts):
        return rule
    conclusions = tuple(replace(c, value=spelt(c.attribute, c.value)) for c in rule.conclusions)
    return replace(rule, conditions=tuple(map(test, rule.conditions)), conclusions=conclusions)
