"""This module takes back one revision, and keeps all that was done after it."""

from kbstore.errors import StaleError
from kbstore.rules import RuleBase, quote
from kbstore.rules.merge import merge


def without_change(before: RuleBase, after: RuleBase, now: RuleBase) -> RuleBase:
    """Return `now` without the change from `before` to `after`, unless a later change touched the same thing."""
    base, clashes = merge(after, now, before)
    for clash in clashes:
        if clash.what == "order":
            raise StaleError("someone has changed the order of the rules since")
        if clash.ours is None:
            raise StaleError(f"someone has removed {quote(clash.name)} since")
        raise StaleError(f"someone has changed {quote(clash.name)} since, to: {clash.ours}")
    return base
