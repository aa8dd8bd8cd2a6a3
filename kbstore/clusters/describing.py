"""This module keeps each branch's representative exact."""

from collections.abc import Iterable

import numpy as np

from kbstore.clusters.branch import Branch
from kbstore.clusters.representatives import Representer, Tally
from kbstore.progress import Progress, counting, silent

_KEPT_FROM = 64  # Smaller branches are counted afresh, which saves most of the memory.
MOST_CONDITIONS = 20
MOST_CHARACTERS = 2_000


def describe(branches: Iterable[Branch], representer: Representer, progress: Progress = silent) -> None:
    spare: dict[Branch, Tally] = {}  # The tally of a small branch grows into its parent's.
    described = []
    for branch in branches:
        branch.representative = ""
        if branch.children or branch.is_cluster:
            described.append(branch)
    advance = counting(progress, "Finding representatives", len(described))
    for branch in _children_first(described):
        advance(1)
        counts = _grown(branch, spare, representer)
        parts = [condition.signature for condition in representer.conditions(counts, MOST_CONDITIONS)]
        while len(text := " AND ".join(parts)) > MOST_CHARACTERS:
            parts.remove(max(parts, key=len))
        branch.representative = text


def _children_first(branches: Iterable[Branch]) -> list[Branch]:
    """Order branches so that each comes soon after its children."""
    given, order = set(branches), []
    pending = [branch for branch in given if branch.parent not in given]
    while pending:
        order.append(branch := pending.pop())
        pending += filter(given.__contains__, branch.children)
    return order[::-1]


def _grown(branch: Branch, spare: dict[Branch, Tally], representer: Representer) -> Tally:
    """Return a branch's tally, using up the `spare` ones of its children."""
    if branch.tally or not branch.children:
        return tally(branch, representer)
    counts: Tally | None = None
    loose, rules = [], representer.base.by_key
    for child in branch.children:
        if child.rule is not None:
            loose.append(rules[child.rule])
        elif counts is None and child in spare:
            counts = spare.pop(child)
        else:
            counts = counts or Tally()
            counts.merge(spare.pop(child) if child in spare else _counted(child, representer))
    counts = representer.tally(loose, counts)
    if branch.size >= _KEPT_FROM:
        branch.tally = counts
    else:
        spare[branch] = counts
    return counts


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
    rules, below = representer.base.by_key, [branch]
    folded = []
    for each in below:
        if each.size >= _KEPT_FROM and (stored := each.folded()):
            folded.append(stored)
        else:
            below += each.children
    counts = representer.tally([rules[each.rule] for each in below if each.rule is not None])
    if folded:
        counts.merge(
            representer.tally_among(folded[0][0], np.concatenate([numbers for _, numbers in folded]))
        )
    if branch.size >= _KEPT_FROM:
        branch.tally = counts
    return counts
