"""The editor writes or changes one rule. It keeps the text until that is saved or the user discards it."""

from functools import partial

from textual import on
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, TextArea

from kbstore import (
    Edit,
    EditReport,
    InputError,
    KBStoreError,
    KnowledgeBase,
    QueueItem,
    Rule,
    StaleError,
)
from kbstore.findings.shortening import braced
from kbstore_tui.editor.area import RuleArea
from kbstore_tui.editor.drafts import Draft
from kbstore_tui.editor.effects import summary
from kbstore_tui.editor.forecast import READ_ON, Forecast
from kbstore_tui.findings import reasons_of
from kbstore_tui.frame.bars import DatabaseWarning
from kbstore_tui.undo import Step
from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.widgets.help import Help
from kbstore_tui.widgets.line import LineInput
from kbstore_tui.wording import GOOD, key_of, plain, sentence
from kbstore_tui.workspace import Workspace


class Editor(Dialog[Step]):
    HELP = """
        A rule reads: IF age >= 18 AND risk IN (low, medium) AND region != north THEN offer = standard. Put a
        name or a value that has spaces in "quotes", and an expression in braces: {debt / income} > 0.4. A line
        of its own, such as ATTRIBUTE start DATE REQUIRED, replaces all that is declared about an attribute.

        As you type, the words that may come next are listed: choose with the arrows and take one with Tab.
        Below the text you see any mistake, or else what saving would do: the tests that it would break, the
        decisions that would change, and the findings that would open or close. You need not wait for that.

        A refused save keeps your text. If someone else has changed the rule meanwhile, you see their edit, and
        a second Ctrl+S replaces it.
    """
    AUTO_FOCUS = "RuleArea"
    BINDINGS = [
        Binding("ctrl+s", "save", tooltip="Save, as a new revision"),
        *READ_ON,
        Binding("f1", "help"),
    ]
    HINTS = {"Ctrl+S": "Save", "Tab": "Complete", "Esc": "Cancel", "F1": "Help"}
    app: Workspace

    def __init__(self, kb: KnowledgeBase, rule: Rule | None) -> None:
        self._kb = kb
        self._rule = rule
        self._first_text = rule.text if rule else "IF "
        self._area = RuleArea(self._first_text, rewriting=rule is not None)
        self._message = LineInput(placeholder="Why, for the history (optional)")
        self._forecast = Forecast(kb)
        heading = f"Edit {key_of(rule)}" if rule else "New rule"
        super().__init__(
            heading, DatabaseWarning(), self._area, self._area.choices, self._forecast, self._message
        )

    @property
    def has_unsaved_text(self) -> bool:
        typed = self._area.text.strip() not in (self._first_text.strip(), "") or self._message.value
        return bool(typed) and not self._area.read_only

    def on_mount(self) -> None:
        def found(item: QueueItem) -> None:
            if self._area.text == self._first_text and not self._area.read_only:
                self._forecast.show(reasons_of(item, keys=False))

        if self._rule:
            read = partial(self._kb.item, self._rule.key)
            self.app.jobs.read(self, "Reading the findings", read, found, self._refuse)
        else:
            self._forecast.tell("For example: IF age >= 18 THEN offer = standard")
        self._area.learn_words(self._kb.base, offer=self._rule is None)

    @on(TextArea.Changed)
    def _typed(self) -> None:
        if self._area.read_only:
            return
        self._area.mark_mistake(None)
        try:
            Draft.of(self._area.text, self._rule)
        except InputError as error:
            if any(end is None for _, end in braced(self._area.text)):
                self._forecast.tell("Next: the rest of the expression, and then }")
            elif (error.column or 0) > len(self._area.text.rstrip()):
                self._forecast.tell(
                    sentence(error).replace("Expected", "Next:").partition(", found the end")[0]
                )
            else:
                self._refuse(error)
        else:
            self._forecast.follow(partial(self._draft, self._rule, self._area.text, ""), self._refuse)

    def _draft(self, rule: Rule | None, text: str, message: str, accept: bool = False) -> Edit:
        return Draft.of(text, rule).added_to(self._kb.edit(message, accept=accept))

    def _refuse(self, error: KBStoreError, advice: str = "") -> None:
        self._area.mark_mistake(error)
        self._forecast.refuse(error, advice)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Once the forecast has no more to show that way, the keys page through a long rule."""
        end = self._forecast.max_scroll_y if parameters == (1,) else 0
        return action != "read_on" or self._forecast.scroll_y != end

    def action_read_on(self, direction: int) -> None:
        self._forecast.read_on(direction)

    @on(RuleArea.Entered)
    def _entered(self) -> None:
        if not self._area.read_only:
            self._area.insert("\n")

    @on(Input.Submitted)
    def action_save(self) -> None:
        if self._area.read_only:
            return
        self._area.read_only = True
        self._forecast.tell("Saving…")
        draft = partial(self._draft, self._rule, self._area.text, self._message.value.strip())
        step = Step(f"the edit of {key_of(self._rule)}" if self._rule else "the new rule")
        progress = self.app.jobs.progress
        self.app.undo.change(
            self,
            step,
            lambda accept: draft(accept).commit(progress),
            partial(self._saved, step),
            self._not_saved,
        )

    def _saved(self, step: Step, report: EditReport) -> Content:
        self.close(step)
        rule = self._rule or next(iter(report.changes.added), None)
        key = key_of(rule) if rule else "the declarations"
        if not rule:
            step.name = key
        elif not self._rule:
            step.name += f" {key}"
        return plain(f"✓ Saved {key}. {summary(report)}", GOOD)

    def _not_saved(self, error: KBStoreError) -> None:
        def overtaken(newest: Rule | None) -> None:
            self._rule, self._area.read_only = newest, False
            outcome = "replace their edit" if newest else "add yours as a new rule"
            self._refuse(error, f". Save again to {outcome}.")

        if isinstance(error, StaleError) and (rule := self._rule):
            self.app.jobs.read(
                self, "Reading the rule", lambda: self._kb.base().by_key.get(rule.key), overtaken
            )
        else:
            self._area.read_only = False
            self._refuse(error)

    def action_cancel(self) -> None:
        if not self._area.read_only:  # The save may yet be refused, and the text be needed.
            super().action_cancel()

    def action_help(self) -> None:
        self.app.push_screen(Help(self, "Editor", self.HELP))
