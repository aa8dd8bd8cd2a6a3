"""Writes RSES rules."""

import re
from collections.abc import Iterator
from decimal import Decimal
from math import inf

from kbstore.errors import InputError
from kbstore.rules import Computed, Condition, Formula, Policy, Rule, RuleBase, Value, quote
from kbstore.rules.values import canonical, spell

_BARE = re.compile(r"[\w.+/<%-]+")
_RESERVED = frozenset({"MISSING", "RULE_SET", "ATTRIBUTES", "DECISION_VALUES", "RULES"})


def write(base: RuleBase) -> bytes:
    rules = [_rule(rule) for rule in base]
    concluded = [name for name in base.attributes if name in base.usage.concluded]
    names = [name for name in base.attributes if name not in concluded] + concluded  # The decision is last.
    decisions = _decision_values(base, concluded[-1]) if concluded else []
    decimals = _decimals(base)
    lines = [
        f"RULE_SET {_word(_title(base))}",
        f"ATTRIBUTES {len(names)}",
        *(f" {_word(n)} {f'numeric {decimals[n]}' if n in decimals else 'symbolic'}" for n in names),
        f"DECISION_VALUES {len(decisions)}",
        *map(_word, decisions),
        f"RULES {len(rules)}",
        *rules,
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def _title(base: RuleBase) -> str:
    """The name of the rule set is the only free text in the format, so the origin goes there."""
    if origin := base.origin:
        return f"{origin.base}.revision-{origin.revision}.{origin.stamp}"
    return base.name or "rules"


def losses(base: RuleBase) -> Iterator[str]:
    attributes = base.attributes.values()
    found = {
        "keys": any(rule.key != f"r{number}" for number, rule in enumerate(base, start=1)),
        "notes": any(rule.note for rule in base),
        "priorities": any(rule.priority is not None for rule in base),
        "figures other than support": any(rule.figures or rule.confidence is not None for rule in base),
        "policies": any(a.policy is not Policy.CONFLICT for a in attributes),
        "defaults": any(a.default is not None for a in attributes),
        "output groups": any(a.group for a in attributes),
        "questions": any(a.question for a in attributes),
        "declared values and ranges": any(
            a.range or (a.values and a.name in base.inputs) for a in attributes
        ),
        "which attributes are boolean": any(a.kind.all_values for a in attributes),
        "which attributes are dates or whole numbers": any(a.kind.is_discrete for a in attributes),
        "which facts are required": bool(base.required),
        "owners, sources and tags": any(rule.labels for rule in base),
        "which attributes are many-valued": any(a.many for a in attributes),
    }
    if lost := [what for what, present in found.items() if present]:
        yield f"RSES does not keep {', '.join(lost)}."
    if any(rule.support is None for rule in base):
        yield "RSES needs a support for each rule, so those without one got 1."


def _decision_values(base: RuleBase, name: str) -> list[Value]:
    used = [c.value for rule in base for c in rule.conclusions if c.attribute == name]
    return list(dict.fromkeys([*base.attributes[name].values, *used]))


def _decimals(base: RuleBase) -> dict[str, int]:
    """RSES rounds each numeric attribute to its declared number of places."""
    places = {name: 0 for name, attribute in base.attributes.items() if attribute.kind.is_number}
    numbers = {(c.attribute, c.value) for rule in base for c in rule.conclusions}
    for condition in {condition for rule in base for condition in rule.conditions}:
        if condition.is_finite:
            numbers.update((condition.attribute, value) for value in condition.values)
        elif condition.intervals:
            numbers.update((condition.attribute, end) for end in condition.intervals[0][:2] if abs(end) < inf)
    for name, number in numbers:
        if name in places:
            places[name] = max(places[name], -int(Decimal(canonical(number)).as_tuple().exponent))
    return places


def _rule(rule: Rule) -> str:
    try:
        if not rule.conditions:
            raise InputError("it has no condition")
        if len({conclusion.attribute for conclusion in rule.conclusions}) > 1:
            raise InputError("it concludes several attributes")
        for part in (*(c.attribute for c in rule.conditions), *(c.value for c in rule.conclusions)):
            if isinstance(part, Computed | Formula):
                raise InputError(f"it has the expression {part[:80]}")
        premise = "&".join(f"({_word(c.attribute)}={_test(c)})" for c in rule.conditions)
        votes = [f"{_word(c.value)}[{canonical(rule.weight_of(c))}]" for c in rule.conclusions]
        decision = votes[0] if len(votes) == 1 else f"{{{','.join(votes)}}}"
        support = 1 if rule.support is None else rule.support
        return f"{premise}=>({_word(rule.conclusions[0].attribute)}={decision}) {canonical(support)}"
    except InputError as error:
        cause = f"RSES cannot hold rule {quote(rule.key)}: {error.cause}; export to .rules or .json instead"
        raise InputError(cause) from error


def _test(condition: Condition) -> str:
    if condition.only_missing:
        return "MISSING"
    if condition.missing:
        raise InputError(f"{condition} accepts both values and their absence")
    if condition.intervals and not condition.kind.is_number:
        raise InputError(f"{condition} is a range of something other than numbers")
    if condition.is_finite and len(condition.values) == 1:
        return _word(*condition.values)
    if len(condition.intervals) == 1:
        low, high, low_closed, high_closed = condition.intervals[0]
        ends = f"{canonical(low)},{canonical(high)}".replace("inf", "Inf")
        return f'"{"[" if low_closed else "("}{ends}{"]" if high_closed else ")"}"'
    raise InputError(f"{condition} is not one value or one interval")


def _word(value: Value) -> str:
    text = spell(value)
    if _BARE.fullmatch(text) and text.upper() not in _RESERVED:
        return text
    if re.search(r'["\r\n]', text):
        raise InputError(f"RSES has no way to write the quotation mark or line break in {quote(text)}")
    return f'"{text}"'
