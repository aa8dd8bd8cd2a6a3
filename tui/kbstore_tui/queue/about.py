"""These notices tell more about a rule: what its findings mean, and who has judged it."""

from collections.abc import Iterator

from textual.content import Content

from kbstore import QueueItem, Verdict
from kbstore.findings import FINDINGS
from kbstore_tui.findings import verdict_line
from kbstore_tui.widgets.paragraphs import GAP, Paragraph, remark
from kbstore_tui.wording import MUTED, SEVERITIES, kind_name, plain, when

_INDENT = Content("  ")


def reasons_explained(item: QueueItem) -> Iterator[Paragraph]:
    """Yields the registry's explanation of each kind of finding, with its examples."""
    for kind, reason in {reason.kind: reason for reason in item.reasons}.items():
        symbol, style = SEVERITIES[reason.severity]
        yield plain(f"{symbol} ", style), plain(kind_name(kind), "bold") + plain(f"  --kind {kind}", MUTED)
        finding = FINDINGS.get(kind)
        text = (
            finding.explanation if finding else "The detector that this base is set to use found it unusual."
        )
        for paragraph in text.split("\n\n"):
            rows = paragraph.split("\n")
            yield _INDENT, plain(" ".join(row for row in rows if not row.startswith(" ")))
            yield from ((Content("    "), plain(row.strip(), MUTED)) for row in rows if row.startswith(" "))
            yield GAP


def verdicts_listed(item: QueueItem, verdicts: list[Verdict]) -> Iterator[Paragraph]:
    for verdict in verdicts:
        yield verdict_line(verdict)
        if verdict.undone_at:
            yield _INDENT, plain(f"Taken back by {verdict.undone_by}, {when(verdict.undone_at)}.", "italic")
        if verdict.reasons:
            yield _INDENT, plain(f"The findings then: {', '.join(map(kind_name, verdict.reasons))}", MUTED)
        if verdict.rule_text != item.rule.text:
            yield _INDENT, plain(f"The rule then: {verdict.rule_text}", MUTED)
    if not verdicts:
        yield remark("This rule has had no verdict.")
