"""This module takes back one revision, and keeps all that was done after it."""

from kbstore.errors import StaleError
from kbstore.rules import RuleBase, quote
from kbstore.rules.merge import merge


def without_change(before: RuleBase, after: RuleBase, now: RuleBase) -> RuleBase:
    """Return `now` without the change from `before` to `after`, unless a later change touched the same thing."""
    base, clashes = merge(after, now, before)
    for clash in clashes:
        if clash.what == "order":
            done = "changed the order of the rules since"
        elif clash.ours is None:
            done = f"removed {quote(clash.name)} since"
        else:
            done = f"changed {quote(clash.name)} since, to: {clash.ours}"
        raise StaleError(f"someone has {done}\nUndo that change first, or make yours as a new edit.")
    return base
