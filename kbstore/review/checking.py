"""A check adds to a queue, so that it passes no base that can contradict itself."""

from collections.abc import Iterable
from dataclasses import replace

from kbstore.errors import RULES, InputError, require_type
from kbstore.findings.acceptances import KIND, accepted_kinds
from kbstore.findings.reasons import Reason, Severity
from kbstore.progress import Progress, silent
from kbstore.review import unstored
from kbstore.review.items import QueueItem
from kbstore.rules import Rule, RuleBase

Found = tuple[Rule, Reason]

RIGHT = ("accept", "explore")
"""These verdicts excuse a rule's findings. No verdict or note excuses a contradiction, as `infer` still meets it."""


def check(
    base: RuleBase, progress: Progress = silent, *, effort: int = 1, fixes: bool = True
) -> list[QueueItem]:
    """List every rule with a finding, most suspicious first, with no database.

    If no item is an error, no facts about inputs lead to a conflict. `effort` multiplies the bound of that search.
    Trying the `fixes` takes most of the time on a small base.
    """
    require_type(base, RuleBase, RULES)
    return with_contradictions(base, unstored.of_rules(base, progress, fixes), effort)


def with_contradictions(base: RuleBase, queued: Iterable[QueueItem], effort: int) -> list[QueueItem]:
    """Return the items, with an open error for each attribute that has a conflict or is not proved to have none."""
    from kbstore.findings.contradictions import STEPS, contradictions, with_finding
    from kbstore.findings.ranking.scores import combined, ordered

    if effort < 1:
        raise InputError(f"the effort is {effort}; give 1 for the usual search, or more for a longer one")
    items = {item.rule.key: _reopened(item) for item in queued}
    known = [(key, r) for key, item in items.items() if item.status not in RIGHT for r in item.reasons]
    for key, finding in contradictions(base, base.usage.concluded, known, STEPS * effort):
        item = items.get(key) or QueueItem(base.by_key[key], 0.0, (), (), "clear")
        reasons = ordered(with_finding(() if is_judged_right(item) else item.reasons, finding))
        items[key] = replace(
            item, score=combined(item.score, finding.strength), reasons=reasons, status="open"
        )
    return sorted(map(_with_unmatched, items.values()), key=lambda item: -item.score)


def is_contradiction(reason: Reason) -> bool:
    """Say whether a reason shows that `infer` can give a conflict, or stands where that was not ruled out."""
    is_error = reason.severity is Severity.ERROR
    return reason.kind == "conflict" or (is_error and reason.kind in ("many-values", "unproved"))


def is_judged_right(item: QueueItem) -> bool:
    return item.status in RIGHT and item.verdict is not None


def _reopened(item: QueueItem) -> QueueItem:
    """A note, like a verdict, takes a contradiction out of the queue and not out of a check."""
    is_noted = item.status in RIGHT and not is_judged_right(item)
    return replace(item, status="open") if is_noted and any(map(is_contradiction, item.reasons)) else item


def _with_unmatched(item: QueueItem) -> QueueItem:
    from kbstore.findings.checks.acceptance import Acceptance

    unmatched = sorted(accepted_kinds(item.reasons).keys() - {reason.kind for reason in item.reasons})
    # What it accepts may lie between this file and one that is not being checked.
    unmatched = [kind for kind in unmatched if kind != "spelt-otherwise"]
    if not unmatched or is_judged_right(item):
        return item
    return replace(item, reasons=(*map(Acceptance().unmatched, unmatched), *item.reasons), status="open")


def searched_reasons(base: RuleBase, keys: Iterable[str]) -> list[tuple[str, Reason]]:
    """Return what the search for conflicts holds against some rules, which the queue need not show."""
    from kbstore.findings.contradictions import STEPS, clashes, contradictions, in_conflict
    from kbstore.regions.cases import ConflictSearch

    rules = {key: base.by_key[key] for key in keys if key in base.by_key}
    names = {conclusion.attribute for rule in rules.values() for conclusion in rule.conclusions}
    first = list(contradictions(base, names, (), STEPS))
    found = [(key, reason) for key, reason in first if key in rules]
    waiting = rules.keys() - dict(found).keys()
    if waiting and (torn := in_conflict(reason for _, reason in first)):
        search = ConflictSearch(base)
        for name in torn:
            for key, reason in clashes(search, name, lambda rule, _: rule.key in waiting, STEPS):
                found += [(key, reason)] * (key in waiting)
                waiting.discard(key)
    return found


def parted(items: list[QueueItem]) -> tuple[list[Found], list[Found]]:
    """Return the findings that count, and those that a note accepts. What a verdict excuses is in neither."""
    counting: list[Found] = []
    noted: list[Found] = []
    for item in items:
        accepted = accepted_kinds(item.reasons)
        for reason in () if is_judged_right(item) else item.reasons:
            if reason.kind in accepted and is_contradiction(reason):
                message = f"{reason.message} Its note accepts that, but nothing excuses a contradiction."
                counting.append((item.rule, replace(reason, message=message)))
            elif not (reason.kind == KIND and reason.severity is Severity.INFO):
                (noted if reason.kind in accepted else counting).append((item.rule, reason))
    return counting, noted
