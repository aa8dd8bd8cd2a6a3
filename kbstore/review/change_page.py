"""This module writes a change report as one page to read, print and sign."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from kbstore.cases.case import spelt
from kbstore.cases.judging import Failure
from kbstore.findings.reasons import Reason
from kbstore.regions.comparison import Change
from kbstore.review.change import ChangeReport
from kbstore.review.page import code, moment, page, section, table, text
from kbstore.rules import quote
from kbstore.rules.boxes import held
from kbstore.storage.releases import APPROVE, ReleaseEvent
from kbstore.storage.revisions import Revision
from kbstore.wording import counted

T = TypeVar("T")
_MOST_ROWS = 1_000
_MOST_WORDS = 500
"""Marking the words that changed takes quadratic time."""
_SIGNING = table(("Name", "Position", "Date", "Signature"), [[""] * 4] * 2)


def html(report: ChangeReport) -> str:
    start = report.old if report.old.revision else "no rules"
    parts = [
        f"<p>From <b>{text(start)}</b> to <b>{text(report.new)}</b>. Written at {moment(report.time)}.</p>",
        section("Summary", f"<ul>{''.join(f'<li>{line}</li>' for line in _summary(report))}</ul>"),
        section("Decisions that change", *_decisions(report)),
        section("Rules", *_rules(report)),
        section("Tests", *_tests(report)),
        *(
            section(heading, _table(("Rule", "Severity", "Finding"), findings, _finding))
            for heading, findings in (
                ("Open errors", report.errors),
                ("Findings opened", report.opened),
                ("Findings closed", report.closed),
            )
        ),
        section(
            "Revisions taken back" if report.new.revision < report.old.revision else "Authors",
            _table(("Revision", "Author", "When", "Message"), report.revisions, _revision),
        ),
        section("Approval and release", _table(("What", "By", "When", "Message"), report.events, _event)),
        '<div class="sign">',
        section("Sign-off", f"<p>I accept {text(report.new)} of {text(report.new.base)}.</p>", _SIGNING),
        "</div>",
    ]
    return page(f"Change to {report.new.base}", parts)


def _summary(report: ChangeReport) -> Iterator[str]:
    decisions, rules, tests = report.decisions, report.rules, report.tests
    if changed := dict.fromkeys(change.attribute for change in decisions.changes):
        groups = "more than " * bool(decisions.more) + counted(len(decisions.changes), "group")
        yield f"The decisions on {text(', '.join(map(quote, changed)))} change, in {groups} of cases."
    if decisions.same:
        yield "No decision changes. This is proved for all possible cases."
    elif decisions.unproved or decisions.more:
        yield _alert("Decisions may change in cases that are not listed.")
    counts = f"{len(rules.added):,} added, {len(rules.changed):,} changed, {len(rules.removed):,} removed"
    yield f"Rules: {counts}." + f" Declarations: {len(rules.declarations):,} changed." * bool(
        rules.declarations
    )
    passing = f"Tests: {len(tests.cases) - len(tests.failed):,} of {len(tests.cases):,} pass."
    yield "There are no tests." if not tests.cases else passing if tests.passed else _alert(passing)
    yield f"Findings: {len(report.opened):,} opened, {len(report.closed):,} closed."
    if report.errors:
        yield _alert(f"Errors that nobody has accepted: {len(report.errors):,}.")
    if authors := dict.fromkeys(map(_by, report.revisions)):
        yield f"Written by {', '.join(authors)}."
    if approvers := dict.fromkeys(_by(event) for event in report.events if event.action == APPROVE):
        yield f"Approved by {', '.join(approvers)}."
    elif not report.lacks_approval:
        yield "Nobody has approved it."
    if report.lacks_approval:
        yield _alert("It lacks the approval that this base requires.")


def _decisions(report: ChangeReport) -> Iterator[str]:
    decisions = report.decisions
    header = "In these cases", "What changes", "For example", "Rules"
    yield _table(header + ("Records",) * (decisions.records is not None), decisions.changes, _change)
    for name in decisions.more:
        yield f"<p>{_alert(f'{quote(name)} changes in more groups of cases than are listed.')}</p>"
    for doubt in decisions.unproved:
        yield f"<p>{_alert(f'Not proved for {doubt}')}</p>"


def _change(change: Change) -> tuple[str, ...]:
    example = ", ".join(f"{quote(name)} = {_fact(value)}" for name, value in change.example.items())
    sides = ("Before", change.before_rules), ("Now", change.after_rules)
    rules = "<br>".join(f"<small>{side}:</small> {text(', '.join(keys) or 'none')}" for side, keys in sides)
    region = "<br>and ".join(map(text, change.conditions)) or text(change.region)
    cells = region, f"<b>{text(change.summary)}</b>", text(example or "no facts"), rules
    return cells if change.records is None else (*cells, f"{change.records:,}")


def _fact(value: object) -> str:
    return spelt(tuple(map(held, value)) if isinstance(value, list | tuple) else held(value))


def _rules(report: ChangeReport) -> Iterator[str]:
    rules = report.rules
    rows = [
        *((new.key, old.text, new.text) for old, new in rules.changed),
        *((rule.key, "", rule.text) for rule in rules.added),
        *((rule.key, rule.text, "") for rule in rules.removed),
        *(("(declaration)", old or "", new or "") for old, new in rules.declarations),
    ]
    yield _table(("Rule", "Before", "Now"), rows, lambda row: (text(row[0]), *_marked(row[1], row[2])))
    yield "<p>The order of the rules has changed.</p>" * rules.reordered


def _marked(before: str, after: str) -> tuple[str, str]:
    """Show both texts, with the words that differ struck out in one and marked in the other."""
    old, new = before.split(" "), after.split(" ")
    if not (before and after) or len(old) + len(new) > _MOST_WORDS:
        return code(before) if before else "<i>added</i>", code(after) if after else "<i>removed</i>"
    left: list[str] = []
    right: list[str] = []
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for side, words, tag in (left, old[a:b], "del"), (right, new[c:d], "ins"):
            if stretch := text(" ".join(words)):
                side.append(stretch if kind == "equal" else f"<{tag}>{stretch}</{tag}>")
    return f"<code>{' '.join(left)}</code>", f"<code>{' '.join(right)}</code>"


def _tests(report: ChangeReport) -> Iterator[str]:
    if not report.tests.cases:
        return
    before, now = ({case.number for case in each.failed} for each in (report.tests_before, report.tests))
    yield (
        f"<p>Both revisions were run against the {counted(len(report.tests.cases), 'test')} stored today. "
        f"Failing before: {len(before):,}. Failing now: {len(now):,}.</p>"
    )

    def cells(failure: Failure) -> tuple[str, ...]:
        number = failure.case.number
        state = "Passes now" if number not in now else "Still fails" if number in before else "Fails now"
        message = failure.message if number in now else f"Before, {failure.message}"
        return text(failure.case.label), state, text(failure.case.facts_text), text(message)

    mended = [failure for failure in report.tests_before.failures if failure.case.number not in now]
    yield _table(("Test", "Result", "Facts", "Answer"), [*report.tests.failures, *mended], cells)


def _finding(finding: tuple[str, Reason]) -> tuple[str, ...]:
    key, reason = finding
    return text(key), reason.severity, f"{text(reason.message)} <small>{text(reason.kind)}</small>"


def _revision(revision: Revision) -> tuple[str, ...]:
    broke = f"<br>{_alert('Saved although it broke ' + counted(len(revision.accepted), 'test') + '.')}"
    message = text(revision.message) + broke * bool(revision.accepted)
    return str(revision.number), _by(revision), moment(revision.time), message


def _event(event: ReleaseEvent) -> tuple[str, ...]:
    return text(event.deed), _by(event), moment(event.time), text(event.message)


def _by(entry: Revision | ReleaseEvent) -> str:
    return text(entry.author) + (f" <small>(database role {text(entry.role)})</small>" if entry.role else "")


def _table(header: Sequence[str], items: Sequence[T], cells: Callable[[T], Sequence[str]]) -> str:
    left = len(items) - _MOST_ROWS
    note = f"<p>{_alert(f'{left:,} more are not shown. The report in JSON has them all.')}</p>" * (left > 0)
    return table(header, map(cells, items[:_MOST_ROWS])) + note


def _alert(words: str) -> str:
    return f'<span class="alert">{text(words)}</span>'
