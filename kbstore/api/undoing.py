"""Takes back one revision, and keeps all that was done after it."""

from collections import defaultdict

from kbstore.api.handle import changes_between
from kbstore.errors import StaleError
from kbstore.rules import Attribute, Rule, RuleBase, attribute_text, quote


def without_change(before: RuleBase, after: RuleBase, now: RuleBase) -> RuleBase:
    """Returns `now` without the change from `before` to `after`, unless a later change touched the same thing."""
    changes = changes_between(before, after)
    for key in (rule.key for rule in (*changes.incoming, *changes.removed)):
        _require_same(key, _rule_text(after.by_key.get(key)), _rule_text(now.by_key.get(key)))
    declare = []
    for name in {**before.attributes, **after.attributes}:
        if _declaration(before, name) != _declaration(after, name):
            _require_same(name, _declaration(after, name), _declaration(now, name))
            declare.append(before.attributes.get(name, Attribute(name, inferred=True)))
    base = now.edited(changes.outgoing, [rule.key for rule in changes.added], declare)
    return base.arranged(_order(before, after, now))


def _rule_text(rule: Rule | None) -> str | None:
    return rule.text if rule else None


def _declaration(base: RuleBase, name: str) -> str | None:
    attribute = base.attributes.get(name)
    return attribute_text(attribute) if attribute and attribute.is_declared else None


def _require_same(name: str, left: str | None, now: str | None) -> None:
    if now is None and left is not None:
        raise StaleError(f"someone has removed {quote(name)} since")
    if now != left:
        raise StaleError(f"someone has changed {quote(name)} since, to: {now}")


def _order(before: RuleBase, after: RuleBase, now: RuleBase) -> list[str]:
    """Moved rules go back, and each removed rule follows the rule that it once followed."""
    common = before.by_key.keys() & after.by_key.keys() & now.by_key.keys()
    old, left, current = ([key for key in base.by_key if key in common] for base in (before, after, now))
    if old != left != current:
        raise StaleError("someone has changed the order of the rules since")
    moved = dict(zip(left, old, strict=True))
    followers: dict[str | None, list[str]] = defaultdict(list)
    leader = None
    for key in before.by_key:
        if key in common:
            leader = key
        elif key not in after.by_key:
            followers[leader].append(key)
    kept = (moved.get(key, key) for key in now.by_key if key in before.by_key or key not in after.by_key)
    return followers[None] + [key for first in kept for key in (first, *followers[first])]
