"""This module remembers what the user did to the open base, so that it can be taken back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from textual.content import Content
from textual.dom import DOMNode

from kbstore import BrokenTestsError, EditReport, KBStoreError, KnowledgeBase, StaleError, StoreError, Verdict
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.jobs import Failed, Jobs
from kbstore_tui.widgets.dialogs import Confirm
from kbstore_tui.wording import BAD, key_hint, one_line, plain


@dataclass(frozen=True)
class Reopened:
    """This is the result of taking back a verdict, which may have been anyone's."""

    verdict: Verdict


Result = EditReport | Verdict | list[Verdict] | Reopened
T = TypeVar("T", bound=Result)
_TESTS_SHOWN = 6


@dataclass(eq=False)
class Step:
    """A step is one thing that the user did. Its name is a phrase such as "the edit of r7"."""

    name: str
    before_undo: Callable[[], None] = lambda: None
    """A screen can use this to show the undo at once, ahead of the store."""
    result: Result | None = None


class UndoStack:
    """A step is listed as soon as it is asked for. Writes happen in order, so its undo always finds it done."""

    def __init__(self, jobs: Jobs, say: Callable[[str | Content], None]) -> None:
        self.steps: list[Step] = []
        self._jobs = jobs
        self._say = say
        self._given_again: dict[int, Verdict] = {}

    def do(
        self,
        owner: DOMNode,
        step: Step,
        action: Callable[[], T],
        done: Callable[[T], Content],
        failed: Failed | None = None,
    ) -> None:
        """Saves a change in the background. `done` returns the news, beside which the undo is offered."""

        def save() -> T:
            step.result = result = action()
            return result

        def saved(result: T) -> None:
            news = done(result)
            if isinstance(result, EditReport) and result.revision is None:
                self._drop(step)
                self._say("Nothing changed.")
            else:
                self._say(Content.assemble(news, "  ", key_hint("u", "Undo")))

        def refused(error: KBStoreError) -> None:
            self._drop(step)
            (failed or self._jobs.show_error)(error)

        self.steps.append(step)
        self._jobs.write(owner, f"Saving {step.name}", save, saved, refused)

    def change(
        self,
        owner: DOMNode,
        step: Step,
        action: Callable[[bool], T],
        done: Callable[[T], Content],
        failed: Failed | None = None,
    ) -> None:
        """Saves as `do` does, and asks before it breaks tests. The action is told whether the user accepts that."""
        insist = partial(self.do, owner, step, partial(action, True), done, failed)
        refused = partial(_ask_if_broken, owner, insist, failed or self._jobs.show_error)
        self.do(owner, step, partial(action, False), done, refused)

    def undo(self, owner: DOMNode, kb: KnowledgeBase) -> None:
        """Takes back the last step. One that a colleague has overtaken is dropped, so earlier ones stay in reach."""
        if not self.steps:
            self._say("There is nothing to undo.")
            return
        step, steps = self.steps.pop(), self.steps
        place = len(steps)

        def undone(_: None) -> None:
            self._say(f"Undid {step.name}." if step.result else f"There was no need to undo {step.name}.")

        def refused(error: KBStoreError) -> None:
            if isinstance(error, StoreError | _KeptTestsError):
                steps.insert(place, step)
            self._jobs.show_error(error)
            self._say(plain(f"✖ Could not undo {step.name}.", BAD))

        step.before_undo()
        write, take_back = partial(self._jobs.write, owner, "Undoing"), partial(self._take_back, kb, step)
        insist = partial(write, partial(take_back, True), undone, refused)
        write(partial(take_back, False), undone, partial(_ask_if_broken, owner, insist, refused))

    def _drop(self, step: Step) -> None:
        if step in self.steps:
            self.steps.remove(step)

    def _latest(self, verdict: Verdict) -> Verdict:
        while verdict.number in self._given_again:
            verdict = self._given_again[verdict.number]
        return verdict

    def _take_back(self, kb: KnowledgeBase, step: Step, accept: bool) -> None:
        match step.result:
            case EditReport(revision=int(revision)):
                kb.undo_revision(revision, f"Undo {step.name}", accept=accept, progress=self._jobs.progress)
            case Verdict() as verdict:
                kb.undo(self._latest(verdict), accept=accept)
            case list() as verdicts:
                kb.undo_many(map(self._latest, verdicts), accept=accept, progress=self._jobs.progress)
            case Reopened(verdict):
                self._given_again[verdict.number] = _give_again(kb, verdict)


class _KeptTestsError(KBStoreError):
    """The user chose not to break tests."""


def _ask_if_broken(owner: DOMNode, insist: Callable[[], None], failed: Failed, error: KBStoreError) -> None:
    if not isinstance(error, BrokenTestsError):
        failed(error)
        return
    tests = counted(len({failure.case.number for failure in error.failures}), "passing test")
    listed = [f"• {one_line(each.case.label, 40)}: {each.message}" for each in error.failures[:_TESTS_SHOWN]]
    listed += [f"and {len(error.failures) - _TESTS_SHOWN:,} more"] * (len(error.failures) > _TESTS_SHOWN)
    question = Confirm(f"This change breaks {tests}", "\n".join(listed), "Save all the same", "Do not save")
    kept = _KeptTestsError(f"this change was not saved, since it breaks {tests}")

    def answered(sure: bool | None) -> None:
        (insist if sure else partial(failed, kept))()

    owner.app.push_screen(question, answered)


def _give_again(kb: KnowledgeBase, verdict: Verdict) -> Verdict:
    """A verdict that was taken back stays so in the history, so the same one is given anew."""
    item = kb.item(verdict.key)
    others = (other for other in kb.verdicts(verdict.key) if other.reviewer != verdict.undone_by)
    if item.rule.text != verdict.rule_text or any(
        other.number > verdict.number and not other.undone_at for other in others
    ):
        raise StaleError(
            f"someone has since changed {quote(verdict.key)} or its verdict; v in the queue says who"
        )
    return kb.review(item, verdict.verdict, verdict.note)
