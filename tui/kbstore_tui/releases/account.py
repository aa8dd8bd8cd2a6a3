"""This module words what a change does, and what stands in the way of its release."""

from collections.abc import Iterator

from kbstore import ChangeReport, Comparison
from kbstore.findings.shortening import shortened
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.frame.browser import line, signed, title
from kbstore_tui.history.changes import rows, tally_of
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import remark
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, plain, sentence, when

_SHOWN = 20


def readiness(report: ChangeReport) -> Iterator[Row[str]]:
    if failed := report.tests.failed:
        yield signed("✖", f"{counted(len(failed), 'failing test')}: see page 7, Cases.", BAD)
    if report.lacks_approval:
        yield signed("✖", "It needs the approval of someone who wrote none of it.", BAD)
    if report.errors:
        yield signed("✖", f"{counted(len(report.errors), 'error')} to mend (e) or accept (x):", BAD)
    for key, reason in report.errors[:_SHOWN]:
        yield signed("  •", f"{quote(key)}: {sentence(shortened(reason.message))}", BAD, key)
    if not (failed or report.errors or report.lacks_approval):
        tests = len(report.tests.cases)
        passing = counted(tests, "passing test") if tests else "no tests yet"
        yield signed("✓", f"Ready to release: no open error, and {passing}.", GOOD)


def differences(report: ChangeReport, heading: str) -> Iterator[Row[str]]:
    for event in report.events:
        said = f": {event.message}" * bool(event.message)
        yield signed("·", f"{event.deed}, by {event.author} on {when(event.time)}{said}", MUTED)
    if not report.old.revision:
        yield line(
            remark(f"It has {counted(len(report.rules.added), 'rule')}, and no release comes before it.")
        )
        return
    yield title(heading)
    yield from _decisions(report.decisions)
    if report.rules:
        yield line((plain(""), tally_of(report.rules).stylize("bold")))
        yield from rows(report.rules, None)


def _decisions(comparison: Comparison) -> Iterator[Row[str]]:
    if comparison.same:
        yield signed("=", "Every possible case gets the same answers.", GOOD)
    for change in comparison.changes:
        yield signed("≠", change, WARNING, next(iter(change.after_rules), None))
    for name in comparison.more:
        yield signed("≠", f"{quote(name)} changes in more cases than these.", WARNING)
    for doubt in comparison.unproved:
        yield signed("?", f"Not proved for {doubt}", WARNING)
