"""These dialogs ask small questions. Escape always leaves things as they were."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList, Static

from kbstore_tui.widgets.line import LineInput
from kbstore_tui.widgets.paragraphs import BULLET, Paragraph, Paragraphs
from kbstore_tui.widgets.search import SEARCH, SearchLine
from kbstore_tui.wording import key_hint, one_line, plain, sentence

T = TypeVar("T")


class Dialog(ModalScreen[T | None], Generic[T]):
    """A dialog shows some widgets in a box, with a heading above them and its keys below."""

    BINDINGS = [Binding("escape", "cancel", "Cancel")]
    HINTS: ClassVar[dict[str, str]] = {"Enter": "Choose", "Esc": "Cancel"}

    def __init__(self, heading: str, *body: Widget) -> None:
        super().__init__(classes="dialog")
        self._box = Vertical(*body, id="box")
        self._box.border_title = plain(one_line(heading))
        self._box.border_subtitle = Content("  ").join(key_hint(*hint) for hint in self.HINTS.items())
        self._on_return: Callable[[], None] | None = None

    @property
    def has_unsaved_text(self) -> bool:
        return False

    def compose(self) -> ComposeResult:
        yield self._box

    def close(self, result: T | None) -> None:
        """Closes only once, though a repeated key may ask twice, and waits for any dialog above to go."""
        if self.app.screen is self:
            self.dismiss(result)
        else:
            self._on_return = partial(self.close, result)

    def on_screen_resume(self) -> None:
        if self._on_return:
            self._on_return()

    def action_cancel(self) -> None:
        if self.has_unsaved_text:
            self.app.push_screen(Confirm.discarding(), lambda sure: self.close(None) if sure else None)
        else:
            self.close(None)


class Confirm(Dialog[bool]):
    """Enter alone agrees only to what is `safe`."""

    BINDINGS = [
        Binding("left", "app.focus_previous"),
        Binding("right", "app.focus_next"),
    ]
    HINTS = {"←→": "Move", "Enter": "Choose"}

    def __init__(
        self, heading: str, message: str | Content, yes: str, no: str, *, safe: bool = False
    ) -> None:
        text = Static(plain(message) if isinstance(message, str) else message)
        buttons = Button(yes, id="yes", compact=True), Button(no, compact=True)
        super().__init__(
            heading,
            VerticalScroll(text, id="message", can_focus=False),
            HorizontalGroup(*buttons, id="buttons"),
        )
        self._default = buttons[0 if safe else 1]

    @classmethod
    def discarding(cls) -> "Confirm":
        return cls("Not saved", "What you typed has not been saved.", "Discard it", "Keep writing")

    def on_mount(self) -> None:
        self.set_focus(self._default)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.close(event.button.id == "yes")


class Menu(Dialog[T]):
    AUTO_FOCUS = "OptionList"
    BINDINGS = [SEARCH]
    HINTS = {"/": "Search", **Dialog.HINTS}

    def __init__(self, heading: str, choices: Sequence[tuple[Content, T]], current: T | None = None) -> None:
        self._choices = self._shown = choices
        self._options = OptionList(*(label for label, _ in choices))
        self._options.highlighted = next((n for n, (_, value) in enumerate(choices) if value == current), 0)
        self._search = SearchLine(self._options, self._narrow)
        super().__init__(heading, self._search, self._options)

    def action_search(self) -> None:
        self._search.open()

    def _narrow(self) -> None:
        shown = [choice for choice in self._choices if self._search.matches(choice[0].plain)]
        if shown != list(self._shown):
            self._shown = shown
            self._options.set_options(label for label, _ in shown).highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(self._shown[event.option_index][1])


class Prompt(Dialog[str]):
    HINTS = {"Enter": "Done", "Esc": "Cancel"}

    def __init__(self, heading: str, message: str, value: str = "") -> None:
        super().__init__(heading, Static(plain(message)), LineInput(value))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.close(event.value.strip())


class Notice(Dialog[None]):
    BINDINGS = [Binding("enter", "cancel")]
    HINTS = {"Esc": "Close"}

    def __init__(self, heading: str, paragraphs: Iterable[Paragraph]) -> None:
        super().__init__(heading, VerticalScroll(Paragraphs(paragraphs), id="message"))

    @classmethod
    def listing(cls, heading: str, notes: Iterable[str]) -> "Notice":
        return cls(heading, [(BULLET, plain(sentence(note))) for note in notes])
