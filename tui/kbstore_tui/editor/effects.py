"""This module words what an edit does to the tests, the decisions and the findings."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from kbstore import Comparison, EditReport, Failure
from kbstore.findings.shortening import shortened
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.widgets.paragraphs import Paragraph, remark
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, one_line, plain, sentence

MOST_LISTED = 20
_ITEM = Content("  • ")


def summary(report: EditReport) -> str:
    moved = {"closed": report.closed, "opened": report.opened}
    parts = [f"{counted(len(findings), 'finding')} {verb}" for verb, findings in moved.items() if findings]
    parts += [f"{counted(_tests(report.broken), 'test')} broken"] * bool(report.broken)
    return f"Revision {report.revision}: {', '.join(parts)}." if parts else f"Revision {report.revision}."


def _tests(failures: Sequence[Failure]) -> int:
    return len({failure.case.number for failure in failures})


def _listing(symbol: str, heading: str, style: str, items: Sequence[tuple[str, str]]) -> Iterator[Paragraph]:
    yield plain(f"{symbol} ", style), plain(heading, f"bold {style}")
    for subject, text in items[:MOST_LISTED]:
        yield _ITEM, plain(f"{subject}: ", "bold") + plain(text)
    if len(items) > MOST_LISTED:
        yield Content("  "), plain(f"and {len(items) - MOST_LISTED:,} more", MUTED)


def on_tests(failures: Sequence[Failure]) -> list[Paragraph]:
    items = [(one_line(failure.case.label, 60), failure.message) for failure in failures]
    heading = f"Saving would break {counted(_tests(failures), 'passing test')}"
    return [*_listing("✖", heading, BAD, items)] if failures else []


def on_decisions(comparison: Comparison) -> list[Paragraph]:
    if comparison.same:
        return [(plain("✓ ", GOOD), plain("No decision would change, in any case."))]
    regions: dict[str, list[str]] = {}
    for change in comparison.changes:
        regions.setdefault(change.region, []).append(change.summary)
    items = [
        (f"For {region}" if region == "every case" else f"When {region}", "; ".join(summaries))
        for region, summaries in regions.items()
    ]
    kinds = f"{counted(len(items), 'kind')} of case"
    heading = f"Saving would change decisions in {'more than ' * bool(comparison.more)}{kinds}"
    doubts = [(quote(doubt.attribute), doubt.reason) for doubt in comparison.unproved]
    unproved = f"{'Other decisions' if items else 'Decisions'} may change; it could not be proved"
    return [
        *(_listing("≠", heading, WARNING, items) if items else ()),
        *(_listing("?", unproved, WARNING, doubts) if doubts else ()),
    ]


def on_findings(report: EditReport) -> list[Paragraph]:
    if not report.changes:
        return [remark("No change so far.")]
    paragraphs: list[Paragraph] = []
    for symbol, verb, style, findings in (
        ("▲", "open", WARNING, report.opened),
        ("✓", "close", GOOD, report.closed),
    ):
        if items := [
            (one_line(quote(key), 60), sentence(shortened(reason.message))) for key, reason in findings
        ]:
            paragraphs += _listing(
                symbol, f"Saving would {verb} {counted(len(items), 'finding')}", style, items
            )
    return paragraphs or [(plain("✓ ", GOOD), plain("Saving this would neither open nor close a finding."))]
