"""This module holds the input for one line of text."""

from textual.widgets import Input

from kbstore.rules import printable


class LineInput(Input):
    """This input takes one line of text, into which no terminal escape can be pasted."""

    def on_mount(self) -> None:
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(printable(text.replace("\t", " ")), start, end)
