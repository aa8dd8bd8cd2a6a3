"""This module tells which items share a cause, and which of their fixes can be made together."""

from collections.abc import Iterable

from kbstore.findings import FINDINGS
from kbstore.findings.reasons import Fix, Reason
from kbstore.review.items import QueueItem
from kbstore.rules import Rule, parse_attribute


def shares_cause(item: QueueItem, reason: Reason, other: QueueItem) -> bool:
    """Say whether another item has a reason of the same kind, about the same rules or the same values."""

    def is_same(theirs: Reason) -> bool:
        if (theirs.kind, set(theirs.attributes)) != (reason.kind, set(reason.attributes)):
            return False
        if theirs.message == reason.message:
            return True
        if reason.others and _is_about_others(reason):
            return not {item.rule.key, *reason.others}.isdisjoint({other.rule.key, *theirs.others})
        return bool(reason.attributes) and _marked(item.rule, reason) == _marked(other.rule, theirs)

    return any(map(is_same, other.reasons))


def compatible_fixes(items: Iterable[QueueItem], kind: str | None) -> list[tuple[QueueItem, Fix]]:
    """Choose each item's first fix, or its first for a kind of reason.

    Each fix was tried alone, so one that rests on what an earlier one changes is left out. Of two equal rules,
    for example, only one is removed.
    """
    chosen = []
    changed: set[str] = set()
    relied_on: set[str] = set()
    declared: dict[str, str] = {}
    for item in items:
        reason = next((each for each in item.reasons if each.fix and kind in (None, each.kind)), None)
        if reason is None or (fix := reason.fix) is None:
            continue
        others = reason.others if fix.remove or _is_about_others(reason) else ()
        if reason.kind == "duplicate":  # One equal rule that stays is enough.
            others = tuple(sorted(others, key=lambda key: (key in changed, key not in relied_on))[:1])
        touched = [item.rule.key] if fix.remove or fix.replacement else []
        lines = {parse_attribute(line).name: line for line in (fix.declaration or "").split("\n") if line}
        if (
            changed.isdisjoint([*others, *touched])
            and relied_on.isdisjoint(touched)
            and all(declared.get(name, line) == line for name, line in lines.items())
        ):
            chosen.append((item, fix))
            changed.update(touched)
            relied_on.update(others)
            declared.update(lines)
    return chosen


def _is_about_others(reason: Reason) -> bool:
    """A finding of logic names the rules that make it so. Any other names them only as examples."""
    finding = FINDINGS.get(reason.kind)
    return bool(finding and finding.exact)


def _marked(rule: Rule, reason: Reason) -> set[str]:
    return {str(part) for part in rule.parts if part.attribute in reason.attributes}
