"""The semantics as a plain loop over the rules. It shares no code with the engine, and is far slower."""

from dataclasses import dataclass
from decimal import Decimal

from kbstore.rules import Kind

PICKS = ("first", "priority", "preference", "vote")
TOTALS = ("sum", "min", "max", "count")
COLLECTS = ("collect", "rule-order", "output-order")


@dataclass
class Answer:
    values: dict
    """Sets, for what rules and defaults concluded."""
    fired: list
    conflicts: set
    contested: dict


def infer(base, facts):
    """Facts are typed values, or lists of them."""
    given = {
        name: set(v) if isinstance(v, list | tuple) else {v} for name, v in facts.items() if v is not None
    }
    given = {name: values for name, values in given.items() if values}
    values, fired, conflicts = _run(base, base.rules, given, lambda name, values, clash: values)

    def firm_part(name, derived, clash):
        derived = set() if clash and name not in conflicts else derived
        return (derived | given.get(name, set())) & values.get(name, given.get(name, set()))

    firm, _, _ = _run(base, fired, given, firm_part, withheld=conflicts)
    contested = {
        name: weak for name in values if (weak := values[name] - firm.get(name, given.get(name, set())))
    }
    return Answer(values, [rule.key for rule in fired], conflicts, contested)


def _run(base, rules, given, keep, withheld=()):
    known = {name: set() if name in withheld else set(values) for name, values in given.items()}
    concluded, conflicts, fired = {}, set(), set()
    for stratum in base.strata:
        own = [rule for rule in rules if any(c.attribute in stratum for c in rule.conclusions)]
        while new := [r for r in own if r.key not in fired and all(_holds(c, known) for c in r.conditions)]:
            for rule in new:
                fired.add(rule.key)
                for c in rule.conclusions:
                    if c.attribute not in withheld:
                        known.setdefault(c.attribute, set()).add(c.value)
        for name in stratum:
            values, clash = _settle(base, name, [rule for rule in own if rule.key in fired], given.get(name))
            if values:
                values = concluded[name] = keep(name, values, clash)
            conflicts |= {name} if clash else set()
            known[name] = set() if name in withheld else values or given.get(name, set())
    return concluded, [rule for rule in rules if rule.key in fired], conflicts


def _holds(condition, known):
    values = known.get(condition.attribute, set())
    if not values:
        return condition.missing
    if condition.intervals:
        return any(
            (low < v or (low_closed and low == v)) and (v < high or (high_closed and v == high))
            for v in values
            for low, high, low_closed, high_closed in condition.intervals
        )
    named = any(v in condition.values for v in values)
    return named != condition.negated


def winning_rows(base, name, fired):
    """The rows of the rules that fired, and those that the attribute's policy does not overrule."""
    attribute = base.attributes[name]
    table = [
        a for a in base.attributes.values() if a is attribute or (a.group and a.group == attribute.group)
    ]
    rows = [(rule, row, weight) for rule in fired for row, weight in _rows(rule, [a.name for a in table])]
    policy = attribute.policy

    def merit(rule, row):
        if policy == "first":
            return -fired.index(rule)
        if policy == "priority":
            return rule.priority or 0
        if policy == "vote":
            return sum(Decimal(str(weight)) for _, other, weight in rows if other == row)
        if policy == "preference":
            return [-_place(a, row) for a in table if a.values]
        return 0

    best = max((merit(rule, row) for rule, row, _ in rows), default=None)
    return rows, [(rule, row) for rule, row, _ in rows if name in row and merit(rule, row) == best]


def _settle(base, name, fired, given):
    attribute = base.attributes[name]
    policy, (rows, winners) = attribute.policy, winning_rows(base, name, fired)
    offered = [row[name] for _, row in winners]
    if not offered and (given or (attribute.default is None and policy != "count")):
        return set(), False
    if not offered and attribute.default is not None:
        return {attribute.default}, False
    if given and policy in PICKS + TOTALS:
        return given, False
    if policy == "count":
        return {len(offered) if attribute.kind is Kind.NUMERIC else str(len(offered))}, False
    if policy == "sum":
        return {float(sum(Decimal(str(number)) for number in offered))}, False
    if policy in ("min", "max"):
        return {min(offered) if policy == "min" else max(offered)}, False
    values = set(offered) | (given or set())
    overlap = policy == "unique" and len({rule.key for rule, _, _ in rows}) > 1
    return values, overlap or (len(values) > 1 and policy not in COLLECTS)


def _place(attribute, row):
    if attribute.name not in row:
        return len(attribute.values) + 1
    return [*attribute.values, row[attribute.name]].index(row[attribute.name])


def _rows(rule, names):
    columns = [found for name in names if (found := [c for c in rule.conclusions if c.attribute == name])]
    for number in range(max(map(len, columns), default=0)):
        cells = [column[min(number, len(column) - 1)] for column in columns]
        yield {c.attribute: c.value for c in cells}, min(rule.weight_of(c) for c in cells)
