"""This module asks for a verdict with a note."""

from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from kbstore import VERDICTS, QueueItem, Severity, limits
from kbstore.wording import counted
from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.widgets.line import LineInput
from kbstore_tui.wording import MUTED, RIGHT, WARNING, key_of, plain


def needs_note(items: list[QueueItem], verdict: str) -> bool:
    return verdict in RIGHT and any(item.severity is Severity.ERROR for item in items)


class NoteDialog(Dialog[tuple[str, str]]):
    """This dialog returns the verdict and the note."""

    BINDINGS = [Binding("up", "move(-1)"), Binding("down", "move(1)")]
    HINTS = {"↑↓": "Verdict", "Enter": "Save", "Esc": "Cancel"}

    def __init__(self, items: list[QueueItem], verdict: str, draft: str) -> None:
        self._items = items
        placeholder = "What should the next reader know?"
        self._note = LineInput(draft, placeholder, max_length=limits.VALUE_CHARACTERS, select_on_focus=False)
        self._verdicts = OptionList(
            *(Content.assemble(f"{name.capitalize():<9}", (text, MUTED)) for name, text in VERDICTS.items())
        )
        self._verdicts.can_focus = False
        self._verdicts.highlighted = list(VERDICTS).index(verdict) if verdict in VERDICTS else 0
        advice = "▲ An error that you accept stays in the base. Say why that is right."
        self._advice = Static(plain(advice, WARNING))
        self._advice.display = needs_note(items, "accept")
        subject = key_of(items[0].rule) if len(items) == 1 else counted(len(items), "rule")
        super().__init__(f"Verdict on {subject}, with a note", self._advice, self._note, self._verdicts)

    @property
    def has_unsaved_text(self) -> bool:
        return bool(self._note.value.strip())

    def action_move(self, step: int) -> None:
        self._verdicts.highlighted = (self._verdicts.highlighted or 0) + step

    def on_input_submitted(self, event: Input.Submitted) -> None:
        verdict, note = list(VERDICTS)[self._verdicts.highlighted or 0], event.value.strip()
        if note or not needs_note(self._items, verdict):
            self.close((verdict, note))
        else:
            self._advice.update(
                plain("✖ An error cannot be accepted without a note. Type why.", f"bold {WARNING}")
            )
