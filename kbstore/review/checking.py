"""A check adds to a queue, so that it passes no base that can contradict itself."""

from collections.abc import Iterable
from dataclasses import replace

from kbstore.errors import InputError
from kbstore.findings.reasons import Reason
from kbstore.progress import Progress, silent
from kbstore.review import queue
from kbstore.review.items import QueueItem
from kbstore.rules import RuleBase

RIGHT = ("accept", "explore")
"""These verdicts excuse a rule's findings. None excuses a contradiction, as `infer` still meets it."""


def check(base: RuleBase, progress: Progress = silent, *, effort: int = 1) -> list[QueueItem]:
    """List every rule with a finding, most suspicious first, with no database.

    If no item is an error, no facts about inputs lead to a conflict. `effort` multiplies the bound of that search.
    """
    return with_contradictions(base, queue.of_rules(base, progress), effort)


def with_contradictions(base: RuleBase, queued: Iterable[QueueItem], effort: int) -> list[QueueItem]:
    """Return the items, with an open error for each attribute that has a conflict or is not proved to have none."""
    from kbstore.findings.contradictions import STEPS, contradictions, with_finding
    from kbstore.findings.ranking.scores import combined, ordered

    if effort < 1:
        raise InputError("the effort must be at least 1")
    items = {item.rule.key: item for item in queued}
    known = [(key, r) for key, item in items.items() if item.status not in RIGHT for r in item.reasons]
    for key, finding in contradictions(base, base.usage.concluded, known, STEPS * effort):
        item = items.get(key) or QueueItem(base.by_key[key], 0.0, (), (), "clear")
        reasons = ordered(with_finding(() if item.status in RIGHT else item.reasons, finding))
        items[key] = replace(
            item, score=combined(item.score, finding.strength), reasons=reasons, status="open"
        )
    return sorted(items.values(), key=lambda item: -item.score)


def searched_reasons(base: RuleBase, key: str) -> tuple[Reason, ...]:
    """Return what the search for conflicts holds against one rule, which the queue need not show."""
    from kbstore.findings.contradictions import STEPS, contradictions

    names = [conclusion.attribute for conclusion in base.rule(key).conclusions]
    return tuple(reason for carrier, reason in contradictions(base, names, (), STEPS) if carrier == key)
