"""This module asks for a verdict with a note."""

from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList

from kbstore import VERDICTS, QueueItem, limits
from kbstore_tui.widgets.dialogs import Dialog, LineInput
from kbstore_tui.wording import MUTED, key_of


class NoteDialog(Dialog[tuple[str, str]]):
    """This dialog returns the verdict and the note."""

    BINDINGS = [Binding("up", "move(-1)"), Binding("down", "move(1)")]
    HINTS = {"↑↓": "Verdict", "Enter": "Save", "Esc": "Cancel"}

    def __init__(self, item: QueueItem, draft: str) -> None:
        placeholder = "What should the next reader know?"
        self._note = LineInput(draft, placeholder, max_length=limits.VALUE_CHARACTERS, select_on_focus=False)
        self._verdicts = OptionList(
            *(Content.assemble(f"{name.capitalize():<9}", (text, MUTED)) for name, text in VERDICTS.items())
        )
        self._verdicts.can_focus = False
        self._verdicts.highlighted = list(VERDICTS).index(item.status) if item.status in VERDICTS else 0
        super().__init__(f"Verdict on {key_of(item.rule)}, with a note", self._note, self._verdicts)

    @property
    def has_unsaved_text(self) -> bool:
        return bool(self._note.value.strip())

    def action_move(self, step: int) -> None:
        self._verdicts.highlighted = (self._verdicts.highlighted or 0) + step

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.close((list(VERDICTS)[self._verdicts.highlighted or 0], event.value.strip()))
