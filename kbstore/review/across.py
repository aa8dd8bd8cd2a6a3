"""Files that are checked together can show each other's misspellings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from kbstore.review.checking import Found
from kbstore.review.items import QueueItem
from kbstore.rules import RuleBase


def across_files(bases: Mapping[str, RuleBase]) -> Mapping[str, list[Found]]:
    """Give any file's name the findings that the other files show in it."""
    from kbstore.findings.checks.spelt_otherwise import SpeltOtherwise

    found = defaultdict(list)
    for file, rule, reason in SpeltOtherwise().across(bases) if len(bases) > 1 else ():
        found[file].append((rule, reason))
    return found


def with_reasons(items: list[QueueItem], found: Iterable[Found]) -> list[QueueItem]:
    """Add each reason to its rule's item, unless that already offers the same fix."""
    by_key = {item.rule.key: item for item in items}
    for rule, reason in found:
        item = by_key.get(rule.key) or QueueItem(rule, reason.strength, (), (), "open")
        if not (
            reason.fix and any(r.fix and r.fix.replacement == reason.fix.replacement for r in item.reasons)
        ):
            by_key[rule.key] = replace(item, reasons=(*item.reasons, reason), status="open")
    return list(by_key.values())
