"""This screen applies an edited file to the open base, once the user has seen what that would do."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content

from kbstore import EditReport, FileColumn, KBStoreError, KnowledgeBase, RuleBase, StaleError
from kbstore_tui.bases.choices import as_in
from kbstore_tui.bases.preview import PreviewScreen
from kbstore_tui.editor.effects import on_findings, on_tests, summary
from kbstore_tui.frame.messages import reworded
from kbstore_tui.history.changes import rows, tally_of
from kbstore_tui.undo import Step
from kbstore_tui.widgets.dialogs import Confirm, Dialog, Notice
from kbstore_tui.widgets.paragraphs import GAP, Paragraph, Paragraphs
from kbstore_tui.wording import BAD, GOOD, plain


@dataclass(frozen=True)
class Plan:
    """A plan is what a file would do to one revision, with the file's side taken in any clash."""

    revision: int
    file_time: float
    report: EditReport
    clash: StaleError | None


class PlanDialog(Dialog[bool]):
    BINDINGS = [Binding("ctrl+s", "apply")]
    HINTS = {"↑↓": "Scroll", "Ctrl+S": "Apply", "Esc": "Cancel"}

    def __init__(self, plan: Plan) -> None:
        super().__init__("What the update would do", VerticalScroll(Paragraphs(_told(plan)), id="message"))

    def action_apply(self) -> None:
        self.close(True)


class UpdateScreen(PreviewScreen):
    def __init__(self, kb: KnowledgeBase, path: str) -> None:
        super().__init__(path)
        self.kb = kb
        self._has_begun = False

    def load(self) -> Sequence[FileColumn]:
        if not self._has_begun:
            self.options, self._has_begun = as_in(self.kb.base(), self.preview({})), True
        return super().load()

    def take(self, base: RuleBase) -> None:
        self.app.jobs.read(self, "Merging", self._plan, self._offer, self._refused)

    def _plan(self) -> Plan:
        plan = partial(Plan, self.kb.revision, _changed_at(self.path))
        update = partial(self.kb.update, self.path, dry_run=True, **self.options)
        try:
            return plan(update(), None)
        except StaleError as clash:
            return plan(update(prefer_file=True), clash)

    def _offer(self, plan: Plan) -> None:
        if not plan.report.changes:
            self.app.say("The file changes nothing.")
            return
        self.ask(PlanDialog(plan), lambda _: self._apply(plan, prefer_file=plan.clash is not None))

    def _apply(self, plan: Plan, **how: Any) -> None:
        kb, jobs = self.kb, self.app.jobs

        def update() -> EditReport:
            if (kb.revision, _changed_at(self.path)) != (plan.revision, plan.file_time):
                raise KBStoreError(
                    "the rules or the file changed just now; press Enter to see the merge anew"
                )
            accept = bool(plan.report.broken)
            return kb.update(self.path, accept=accept, progress=jobs.progress, **how, **self.options)

        def updated(report: EditReport) -> Content:
            self.app.go("History")
            return plain(f"✓ Updated. {summary(report)}", GOOD)

        def refused(error: KBStoreError) -> None:
            # A file that is no export cannot be merged, so it would undo what others have done.
            if isinstance(error, StaleError) and "since" not in how:
                question = Confirm("Replace others' edits?", _without_advice(error), "Replace them", "Cancel")
                self.ask(question, lambda _: self._apply(plan, since=plan.revision))
            else:
                self._refused(error)

        self.app.undo.do(self, Step("the update"), update, updated, refused)

    def _refused(self, error: KBStoreError) -> None:
        self.ask(Notice("Not updated", [(plain("✖ ", BAD), plain(reworded(error)))]))


def _changed_at(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _without_advice(error: StaleError) -> str:
    """The last line of the message says which options of the command would help."""
    text = str(error).rpartition("\n")[0] or str(error)
    return text[:1].upper() + text[1:]


def _told(plan: Plan) -> Iterator[Paragraph]:
    report = plan.report
    if plan.clash:
        first, *others = _without_advice(plan.clash).splitlines()
        yield plain("✖ ", BAD), plain(f"{first}. Applying it takes the file's side.", f"bold {BAD}")
        yield from ((Content("  "), plain(text)) for text in others)
        yield GAP
    elif report.merged_from:
        merged = f"The file's edits merge with those made since revision {report.merged_from}, with no clash."
        yield plain("✓ ", GOOD), plain(merged)
    yield from on_tests(report.broken)
    yield Content(), tally_of(report.changes).stylize("bold")
    for paragraphs, _ in rows(report.changes, None):
        yield from paragraphs
    yield GAP
    yield from on_findings(report)
