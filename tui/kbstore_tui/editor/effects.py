"""This module words what an edit does to the findings and the tests."""

from collections.abc import Iterator

from textual.content import Content

from kbstore import EditReport
from kbstore.rules import quote
from kbstore_tui.widgets.paragraphs import Paragraph, remark
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, counted, one_line, plain, sentence

MOST_FINDINGS = 20


def summary(report: EditReport) -> str:
    moved = {"closed": report.closed, "opened": report.opened}
    parts = [f"{counted(len(findings), 'finding')} {verb}" for verb, findings in moved.items() if findings]
    return f"Revision {report.revision}: {', '.join(parts)}." if parts else f"Revision {report.revision}."


def effects(report: EditReport) -> Iterator[Paragraph]:
    if report.broken:
        tests = counted(len({failure.case.number for failure in report.broken}), "passing test")
        yield plain("✖ ", BAD), plain(f"Saving would break {tests}", f"bold {BAD}")
    for failure in report.broken[:MOST_FINDINGS]:
        yield Content("  • "), plain(f"{one_line(failure.case.label, 60)}: ", "bold") + plain(failure.message)
    if not report.changes:
        yield remark("No change so far.")
    elif not (report.opened or report.closed):
        yield plain("✓ ", GOOD), plain("Saving this would neither open nor close a finding.")
    for symbol, verb, style, findings in (
        ("▲ ", "open", WARNING, report.opened),
        ("✓ ", "close", GOOD, report.closed),
    ):
        if findings:
            heading = f"Saving would {verb} {counted(len(findings), 'finding')}"
            yield plain(symbol, style), plain(heading, f"bold {style}")
        for key, reason in findings[:MOST_FINDINGS]:
            text = plain(f"{one_line(quote(key), 60)}: ", "bold") + plain(sentence(reason.message))
            yield Content("  • "), text
        if len(findings) > MOST_FINDINGS:
            yield Content("  "), plain(f"and {len(findings) - MOST_FINDINGS:,} more", MUTED)
