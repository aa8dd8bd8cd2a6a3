"""Damages a share of a base's rules, as a slip of the hand or the mind would."""

import random
from dataclasses import replace
from math import isfinite

from kbstore.rules import Conclusion, Kind, RuleBase, in_range
from kbstore.rules.values import in_order

SHARE = 0.02
LEAST = 4


def other_conclusion(rule, base, rng):
    known = {(c.attribute, c.value): None for other in base for c in other.conclusions}
    own = {(c.attribute, c.value) for c in rule.conclusions}
    place = rng.randrange(len(rule.conclusions))
    # A row of a table keeps its columns.
    column = rule.conclusions[place].attribute if len(own) > 1 else None
    options = [pair for pair in known if pair not in own and column in (None, pair[0])]
    return options and replace(
        rule, conclusions=_put(rule.conclusions, place, Conclusion(*rng.choice(options)))
    )


def dropped_character(rule, base, rng):
    def shortened(value):
        place = rng.randrange(len(value))
        return value[:place] + value[place + 1 :]

    return _with_value(rule, rng, lambda name, value: isinstance(value, str) and len(value) >= 4, shortened)


def times_ten(rule, base, rng):
    def fits(name, value):
        return base.attributes[name].kind is Kind.NUMERIC and value != 0 and isfinite(value)

    return _with_value(rule, rng, fits, lambda number: round(number * 10, 10))


def dropped_conditions(rule, base, rng):
    count = len(rule.conditions)
    return count >= 3 and replace(rule, conditions=tuple(rng.sample(rule.conditions, count - count // 2)))


def random_conditions(rule, base, rng):
    tests = {}
    for other in base:
        for condition in other.conditions:
            tests.setdefault(condition.attribute, {})[condition] = None
    names = rng.sample(list(tests), min(len(tests), len(rule.conditions)))
    return replace(rule, conditions=tuple(rng.choice(list(tests[name])) for name in names))


KINDS = {
    "conclusion": other_conclusion,
    "spelling": dropped_character,
    "number": times_ten,
    "dropped": dropped_conditions,
    "random": random_conditions,
}


def plant(base, seed):
    """The shuffled base with faults, and the kind of fault for each damaged key."""
    rng = random.Random(seed)
    rules = {rule.key: rule for rule in rng.sample(base.rules, len(base))}
    planted = {}
    while len(planted) < max(LEAST, round(SHARE * len(base))):
        for kind, damage in KINDS.items():
            sound = [rule for key, rule in rules.items() if key not in planted]
            attempts = (damage(rule, base, rng) for rule in rng.sample(sound, len(sound)))
            damaged = next((rule for rule in attempts if rule and rule != rules[rule.key]), None)
            if damaged and len(planted) < max(LEAST, round(SHARE * len(base))):
                rules[damaged.key], planted[damaged.key] = damaged, kind
    # Declared values and ranges would give the faults away.
    attributes = [replace(attribute, values=(), range=None) for attribute in base.attributes.values()]
    return RuleBase.of(rules.values(), attributes), planted


def _put(parts, place, part):
    return (*parts[:place], part, *parts[place + 1 :])


def _with_value(rule, rng, fits, change):
    """The rule with one value of one condition changed, or None if none fits."""
    options = [
        (place, value)
        for place, condition in enumerate(rule.conditions)
        for value in _values(condition)
        if fits(condition.attribute, value)
    ]
    if not options:
        return None
    place, value = rng.choice(options)
    condition, new = rule.conditions[place], change(value)
    if condition.intervals:
        ends = [
            interval._replace(**{end: new for end in ("low", "high") if getattr(interval, end) == value})
            for interval in condition.intervals
        ]
        changed = in_range(condition.attribute, ends)
    else:
        changed = replace(condition, values=condition.values - {value} | {new})
    return replace(rule, conditions=_put(rule.conditions, place, changed))


def _values(condition):
    if condition.intervals:
        return [end for interval in condition.intervals for end in interval[:2]]
    return [] if condition.only_missing else in_order(condition.values)
