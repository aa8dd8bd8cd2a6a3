"""A form asks for a few things at once, and stays open until they have been saved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from textual import events
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Label, Static

from kbstore import KBStoreError
from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.widgets.line import LineInput
from kbstore_tui.wording import BAD, MUTED, key_hint, plain, sentence
from kbstore_tui.workspace import Workspace

T = TypeVar("T")
Answers = dict[str, str]


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    help: str
    value: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """If only some values are allowed, this gives the words for each."""


class Choice(Widget, can_focus=True):
    BINDINGS = [Binding("left", "turn(-1)"), Binding("right,space", "turn(1)")]

    def __init__(self, choices: Mapping[str, str], value: str) -> None:
        super().__init__()
        self._choices, self.value = choices, value

    def render(self) -> Content:
        return Content.assemble("‹ ", plain(self._choices[self.value]), " ›")

    def action_turn(self, step: int) -> None:
        values = list(self._choices)
        self.value = values[(values.index(self.value) + step) % len(values)]
        self.refresh()

    def on_click(self) -> None:
        self.action_turn(1)


class Form(Dialog[T]):
    """`save` gets the answers in the thread that writes. The form closes with its result, or shows its error."""

    BINDINGS = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("enter,ctrl+s", "submit"),
    ]
    app: Workspace

    def __init__(
        self,
        heading: str,
        intro: str,
        fields: Sequence[Field],
        save: Callable[[Answers], T],
        verb: str = "Save",
    ) -> None:
        self._fields, self._save, self._saving = fields, save, False
        self._inputs: list[Choice | LineInput] = [
            Choice(each.choices, each.value) if each.choices else LineInput(each.value) for each in fields
        ]
        self._state = Static(id="state")
        rows = (
            HorizontalGroup(Label(plain(each.label)), widget, classes="field")
            for each, widget in zip(fields, self._inputs, strict=True)
        )
        above = [Static(plain(intro), id="intro")] if intro else []
        super().__init__(heading, *above, VerticalScroll(*rows, id="fields", can_focus=False), self._state)
        hints = [("↑↓", "Move")] * (len(fields) > 1) + [("←→", "Change")] * any(f.choices for f in fields)
        hints += ("Enter", verb), ("Esc", "Cancel")
        self._box.border_subtitle = Content("  ").join(key_hint(*hint) for hint in hints)

    @property
    def answers(self) -> Answers:
        pairs = zip(self._fields, self._inputs, strict=True)
        return {each.name: widget.value.strip() for each, widget in pairs}

    @property
    def has_unsaved_text(self) -> bool:
        return not self._saving and self.answers != {each.name: each.value.strip() for each in self._fields}

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for each, widget in zip(self._fields, self._inputs, strict=True):
            if widget is event.widget and not self._saving:
                self._state.update(plain(each.help, MUTED))

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        if not self._saving:
            self._saving = True
            self._state.update(plain("Working… Esc stops it.", MUTED))
            self.submit(self.answers)

    def submit(self, answers: Answers) -> None:
        self.app.jobs.write(self, "Saving", partial(self._save, answers), self.close, self.refused)

    def refused(self, error: KBStoreError) -> None:
        self._saving = False
        self._state.update(plain(f"✖ {sentence(error)}", BAD))

    def action_cancel(self) -> None:
        """While it saves, the form stays, so that the user learns whether the work was stopped in time."""
        if self._saving:
            self.app.jobs.stop(self)
        else:
            super().action_cancel()
