"""The fixes that several findings propose."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from kbstore.findings.reasons import Fix
from kbstore.findings.wording import MANY, listed, shown
from kbstore.rules import Condition, Policy, Rule, RuleBase, Value, attribute_text


def value_fix(rule: Rule, name: str, wrong: Value, right: Value) -> Fix:
    conditions = [_revalued(c, wrong, right) if c.attribute == name else c for c in rule.conditions]
    conclusions = [
        replace(c, value=right) if (c.attribute, c.value) == (name, wrong) else c for c in rule.conclusions
    ]
    return _change(wrong, right, replace(rule, conditions=tuple(conditions), conclusions=tuple(conclusions)))


def name_fix(rule: Rule, wrong: str, right: str) -> Fix:
    conditions = [replace(c, attribute=right) if c.attribute == wrong else c for c in rule.conditions]
    conclusions = [replace(c, attribute=right) if c.attribute == wrong else c for c in rule.conclusions]
    return _change(wrong, right, replace(rule, conditions=tuple(conditions), conclusions=tuple(conclusions)))


def policy_fix(base: RuleBase, name: str, policy: Policy) -> Fix:
    """Declares `collect` or `first`. The outputs of one table must change their policy together."""
    attributes, group = base.attributes, base.attributes[name].group
    members = sorted(n for n, other in attributes.items() if n == name or (group and other.group == group))
    lines = [attribute_text(replace(attributes[member], policy=policy)) for member in members]
    who = listed([shown(member) for member in members[:MANY]], len(members))
    what = "collect all values" if policy.collects else "follow the first rule that fires"
    return Fix(f"Let {who} {what}", declaration="\n".join(lines))


def settling_fix(base: RuleBase, name: str, rules_for: Callable[[str], int] | None = None) -> Fix:
    """A vote or a priority can still tie. `first` cannot, unless one rule gives two values or is in a cycle.

    A caller that can quickly count the `rules_for` an attribute spares it reading them.
    """
    attribute = base.attributes[name]
    stratum = next(set(names) for names in base.strata if name in names)
    is_cycle = any(tested in stratum and concluded in stratum for tested, concluded, _ in base.usage.links)
    count = rules_for or partial(rules_concluding, base)
    is_torn = any(base.usage.concluded[each] > count(each) for each in stratum)
    return policy_fix(base, name, Policy.COLLECT if attribute.many or is_cycle or is_torn else Policy.FIRST)


def rules_concluding(base: RuleBase, name: str) -> int:
    return len(set(base.postings.concluding[name].tolist())) if base.usage.concluded[name] else 0


def _change(wrong: Value, right: Value, mended: Rule) -> Fix:
    return Fix(f"Change {shown(wrong)} to {shown(right)}", mended.text)


def _revalued(old: Condition, wrong: Value, right: Value) -> Condition:
    if not old.intervals:
        return replace(old, values=frozenset(right if v == wrong else v for v in old.values))
    start, end = old.kind.place(wrong), old.kind.place(right)
    moved = {} if end is None else {start: end}
    spans = (i._replace(low=moved.get(i.low, i.low), high=moved.get(i.high, i.high)) for i in old.intervals)
    return replace(old, intervals=tuple(spans))
