"""This dialog picks one of many things, such as a column's values, by typing some of it."""

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList

from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.widgets.line import LineInput
from kbstore_tui.widgets.lists import ChangingList

T = TypeVar("T")
_MOST_SHOWN = 200


class Picker(Dialog[T]):
    AUTO_FOCUS = "LineInput"
    BINDINGS = [Binding("up", "step(-1)"), Binding("down", "step(1)")]
    HINTS = {"↑↓": "Move", "Enter": "Choose", "Esc": "Cancel"}

    def __init__(self, heading: str, choices: Sequence[tuple[Content, T]]) -> None:
        self._choices = choices
        self._shown: list[tuple[Content, T]] = []
        self._list = ChangingList()
        self._list.can_focus = False
        super().__init__(heading, LineInput(placeholder="Type to find one"), self._list)
        self._narrow("")

    def _narrow(self, typed: str) -> None:
        words = typed.casefold().split()
        found = (each for each in self._choices if all(word in each[0].plain.casefold() for word in words))
        self._shown = list(islice(found, _MOST_SHOWN))
        self._list.set_options(label for label, _ in self._shown)
        self._list.highlighted = 0 if self._shown else None

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def action_step(self, step: int) -> None:
        if self._shown:
            self._list.highlighted = ((self._list.highlighted or 0) + step) % len(self._shown)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(self._shown[event.option_index][1])
