"""What a check adds to a queue, so that it passes no base that can contradict itself."""

from collections.abc import Iterable
from dataclasses import replace

from kbstore.review.items import QueueItem
from kbstore.rules import RuleBase

RIGHT = ("accept", "explore")
"""The verdicts that excuse a rule's findings. None excuses a contradiction, as `infer` still meets it."""


def with_contradictions(base: RuleBase, queue: Iterable[QueueItem], effort: int = 1) -> list[QueueItem]:
    """The items, with an open error for each attribute that has a conflict or is not proved to have none."""
    from kbstore.analysis.checks.contradiction import STEPS, contradictions, with_finding
    from kbstore.analysis.ranking.scores import combined, ordered

    items = {item.rule.key: item for item in queue}
    known = [(key, r) for key, item in items.items() if item.status not in RIGHT for r in item.reasons]
    for key, finding in contradictions(base, base.usage.concluded, known, STEPS * effort):
        item = items.get(key) or QueueItem(base.by_key[key], 0.0, (), (), "clear")
        reasons = ordered(with_finding(() if item.status in RIGHT else item.reasons, finding))
        items[key] = replace(item, score=combined(item.score, finding.strength), reasons=reasons, status="open")
    return sorted(items.values(), key=lambda item: -item.score)
