"""This line narrows a list to the rows that hold some words."""

from collections.abc import Callable

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from kbstore_tui.widgets.line import LineInput

SEARCH = Binding("slash", "search", "Search", tooltip="Show only the rows that hold some words")


class SearchLine(LineInput, can_focus=False):
    """It is hidden until it is opened. Enter goes back to the list, and Escape also shows every row again."""

    DEFAULT_CSS = "SearchLine { display: none; background: $panel; }"
    BINDINGS = [Binding("enter,down", "leave", "To the list"), Binding("escape", "clear", "Show all")]

    def __init__(self, rows: Widget, changed: Callable[[], None]) -> None:
        super().__init__(placeholder="Type some words to look for", compact=True, select_on_focus=False)
        self._rows, self._changed = rows, changed

    def matches(self, text: str) -> bool:
        return all(word in text.casefold() for word in self.value.casefold().split())

    def open(self) -> None:
        self.display = self.can_focus = True
        self.screen.set_focus(self)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._changed()

    def action_leave(self) -> None:
        self.screen.set_focus(self._rows)
        self.display = self.can_focus = bool(self.value)

    def action_clear(self) -> None:
        self.value = ""
        self.action_leave()
