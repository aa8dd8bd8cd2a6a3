"""This module keeps each branch's representative exact."""

from collections.abc import Iterable

from kbstore.clusters.branch import Branch
from kbstore.clusters.representatives import Representer, Tally

_KEPT_FROM = 32  # Smaller branches are counted afresh, which saves most of the memory.
MOST_CONDITIONS = 20
MOST_CHARACTERS = 2_000


def describe(branches: Iterable[Branch], representer: Representer) -> None:
    for branch in smallest_first(branches):
        parts: list[str] = []
        if branch.children or branch.is_cluster:
            conditions = representer.conditions(tally(branch, representer), MOST_CONDITIONS)
            parts = [condition.signature for condition in conditions]
            while len(" AND ".join(parts)) > MOST_CHARACTERS:
                parts.remove(max(parts, key=len))
        branch.representative = " AND ".join(parts)


def smallest_first(branches: Iterable[Branch]) -> list[Branch]:
    """Sort branches by size, so that each tally can be merged from those below it."""
    return sorted(branches, key=lambda branch: branch.size)


def tally(branch: Branch, representer: Representer) -> Tally:
    if branch.tally is None and branch.height and any(child.tally for child in branch.children):
        branch.tally = Tally()
        for child in reversed(smallest_first(branch.children)):
            branch.tally.merge(_counted(child, representer))
    return _counted(branch, representer)


def _counted(branch: Branch, representer: Representer) -> Tally:
    if branch.tally:
        return branch.tally
    rules = representer.base.by_key
    counts = representer.tally([rules[key] for key in branch.members()])
    if branch.size >= _KEPT_FROM:
        branch.tally = counts
    return counts
