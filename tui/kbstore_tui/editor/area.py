"""This module holds the text area for rules, which lists the words that may come next."""

import re
from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList, TextArea
from textual.widgets.text_area import Edit, EditResult

from kbstore import InputError, KBStoreError, RuleBase
from kbstore.findings.shortening import braced
from kbstore.rules import printable
from kbstore_tui.editor.completion import DECLARING, LABELS, Completions, Vocabulary
from kbstore_tui.editor.drafts import DECLARATION
from kbstore_tui.widgets.lists import ChangingList
from kbstore_tui.wording import one_line
from kbstore_tui.workspace import Workspace

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_IN_RULES = re.compile(
    rf"{_QUOTED}|(?<![^\s,])((?:IF|AND|THEN|WITH|WITHOUT|IN|NOT|(?:IS|OR)(?: +MISSING| +KNOWN)?)(?!\S))",
    re.IGNORECASE,
)
_LABELS = re.compile(rf"{_QUOTED}|(?:\bWITH|,) +({'|'.join(LABELS)})(?= *=)", re.IGNORECASE)
_IN_DECLARATIONS = re.compile(rf"{_QUOTED}|(?<!\S)(ATTRIBUTE|{'|'.join(DECLARING)})(?!\S)")
_NUMBER = re.compile(r"[-+.\d]+")


class Choices(ChangingList, can_focus=False):
    def __init__(self, area: "RuleArea") -> None:
        super().__init__()
        self._area = area

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._area.accept()


class RuleArea(TextArea):
    """This area holds a rule or, with `facts`, `attribute = value` pairs. Mount `choices` after it."""

    COMPONENT_CLASSES = {"keyword", "expression", "mistake"}
    app: Workspace

    def __init__(self, text: str, *, facts: bool = False, rewriting: bool = False) -> None:
        self._offered = Completions("", [])
        self._mistake: int | None = None
        self._facts, self._rewriting = facts, rewriting
        self._vocabulary: Vocabulary | None = None
        super().__init__(text, highlight_cursor_line=False)
        self.choices = Choices(self)
        self.choices.display = False

    def on_mount(self) -> None:
        self.cursor_blink = False
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " "))
        result = super().edit(edit)
        self.offer()
        return result

    def learn_words(self, base: Callable[[], RuleBase], *, offer: bool) -> None:
        def learnt(vocabulary: Vocabulary) -> None:
            self._vocabulary = vocabulary
            if offer:
                self.offer()

        self.app.jobs.read(self, "Reading the rules", lambda: Vocabulary.of(base()), learnt)

    def mark_mistake(self, error: KBStoreError | None) -> None:
        """The error's column counts from 1 through all lines."""
        self._mistake = error.column if isinstance(error, InputError) else None
        self.notify_style_update()
        self.refresh()

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        for start, end in braced(line.plain):
            line.stylize(self.get_component_rich_style("expression", partial=True), start, end)
        for words in (_IN_DECLARATIONS,) if DECLARATION.match(line.plain) else (_IN_RULES, _LABELS):
            for match in words.finditer(line.plain):
                if match[1]:
                    line.stylize(self.get_component_rich_style("keyword", partial=True), *match.span(1))
        start = (self._mistake or 0) - 1 - sum(len(above) + 1 for above in self.document.lines[:line_index])
        if start >= 0 and (word := re.match(r"\S+", line.plain[start:])):
            line.stylize(self.get_component_rich_style("mistake", partial=True), start, start + word.end())
        return line

    def offer(self) -> None:
        if self._vocabulary:
            before = self.get_text_range((0, 0), self.cursor_location)
            self._list(self._vocabulary.complete(before, facts=self._facts, rewriting=self._rewriting))

    def accept(self) -> None:
        choice = self._offered.choices[self.choices.highlighted or 0]
        row, column = self.cursor_location
        before, after = self.document[row][: column - len(self._offered.typed)], self.document[row][column:]
        lead = "" if not before or before[-1] in " ({" or choice in ",)" else " "
        tail = "" if choice.endswith("(") or after.startswith((" ", ",", ")", "}")) else " "
        self.replace(lead + choice + tail, (row, len(before)), (row, column), maintain_selection_offset=False)

    def _list(self, offered: Completions) -> None:
        self._offered = offered
        self.choices.set_options(Content(one_line(choice)) for choice in offered.choices)
        self.choices.highlighted = 0 if offered.choices else None
        self.choices.display = bool(offered.choices)

    def on_key(self, event: events.Key) -> None:
        listing = bool(self._offered.choices) and not self.read_only
        if listing and (event.key == "tab" or (event.key == "enter" and self._means_choice())):
            self.accept()
        elif listing and event.key in ("up", "down"):
            self.choices.highlighted = (self.choices.highlighted or 0) + (1 if event.key == "down" else -1)
        elif event.key == "ctrl+@":  # What terminals send for Ctrl+Space.
            self.offer()
        elif listing and event.key == "escape" and not self._facts:
            self._list(Completions("", []))
        elif event.key == "enter":
            self.post_message(self.Entered())
        else:
            return
        event.stop()
        event.prevent_default()

    def _means_choice(self) -> bool:
        """Tells whether Enter picks from the list, which is also shown after text that is complete."""
        unfinished = self._facts and (not self.text.strip() or self.text.rstrip().endswith("="))
        number = self._facts and _NUMBER.fullmatch(self._offered.typed)  # 4 is not short for 40.
        return bool(unfinished or self.choices.highlighted or (self._offered.typed and not number))

    def watch_selection(self) -> None:
        """The list was for the place that the cursor has left. An edit lists anew after this."""
        if self._offered.choices:
            self._list(Completions("", []))

    class Entered(Message):
        """Enter was pressed, and not to pick a word."""
