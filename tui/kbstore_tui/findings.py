"""This module words a rule's findings for the queue, the clusters and the editor."""

from collections.abc import Iterator

from textual.content import Content

from kbstore import Fix, QueueItem, Reason, Rule, Verdict, parse_rule
from kbstore.findings.shortening import shortened
from kbstore_tui.widgets.paragraphs import GAP, Paragraph, remark
from kbstore_tui.wording import (
    GOOD,
    JUDGED,
    MUTED,
    SEVERITIES,
    Spell,
    changed_text,
    key_hint,
    kind_name,
    plain,
    rule_text,
    sentence,
    when,
)

_INDENT = Content("  ")


def suspect_attributes(item: QueueItem) -> set[str]:
    return {name for reason in item.reasons for name in reason.attributes}


def fixes(item: QueueItem) -> list[Fix]:
    return [*dict.fromkeys(reason.fix for reason in item.reasons if reason.fix)]


def examples(item: QueueItem) -> list[Reason]:
    return [reason for reason in item.reasons if reason.example]


def describe_item(
    item: QueueItem, *, roomy: bool, keys: bool = True, spell: Spell = shortened
) -> Iterator[Paragraph]:
    """Yields the rule, its last verdict and its findings."""
    gap, marked = [GAP] * roomy, suspect_attributes(item)
    parts = [part for part in item.rule.parts if part.attribute in marked]
    yield Content(), rule_text(item.rule, parts, "\n" if roomy else " ", spell)
    if keys and spell(item.rule.text) != item.rule.text:
        yield _INDENT + key_hint("z", ""), plain("Show the expressions in full", MUTED)
    yield from gap
    if item.verdict:
        yield verdict_line(item.verdict)
        if item.status == "open":
            cause = "there is a new kind of finding"
            if item.verdict.rule_text != item.rule.text:
                cause = "the rule has changed since"
            yield _INDENT, plain(f"It is back because {cause}.", "italic")
        yield from gap
    yield from reasons_of(item, roomy=roomy, keys=keys, spell=spell)


def verdict_line(verdict: Verdict) -> Paragraph:
    symbol, done, style = JUDGED[verdict.verdict]
    words = plain(f"{done} by {verdict.reviewer}, {when(verdict.time)}", style)
    return plain(f"{symbol} ", style), words + plain(f": {verdict.note}" if verdict.note else ".")


def reasons_of(
    item: QueueItem, *, roomy: bool = False, keys: bool, spell: Spell = shortened
) -> Iterator[Paragraph]:
    """Yields each finding and, with `keys`, what the queue can do about it."""
    gap, offered = [GAP] * roomy, set()
    for reason in item.reasons:
        symbol, style = SEVERITIES[reason.severity]
        kind = plain(f"{kind_name(reason.kind)}. ", f"bold {style}")
        yield plain(f"{symbol} ", style), kind + plain(sentence(spell(reason.message)))
        if keys and reason.fix and reason.fix not in offered:
            offered.add(reason.fix)
            yield _INDENT + key_hint("f", ""), fix_text(item.rule, reason.fix, whole=roomy, spell=spell)
        if keys and reason.example:
            yield _INDENT + key_hint("t", ""), plain("Try the example case", MUTED)
        yield from gap
    if not item.reasons:
        yield remark("Nothing about this rule stands out.")
        yield from gap


def fix_text(rule: Rule, fix: Fix, *, whole: bool, spell: Spell = str) -> Content:
    text = plain(f"Fix: {spell(fix.description)}", GOOD)
    if whole and fix.replacement:
        text += Content("\n") + changed_text(parse_rule(fix.replacement), rule, spell)
    if whole and fix.declaration:
        text += plain(f"\n{fix.declaration}", MUTED)
    return text
