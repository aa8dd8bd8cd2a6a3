"""This module draws paragraphs that wrap beside a symbol or a label."""

import re
from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from kbstore_tui.wording import MUTED, plain

GUIDE = "$foreground 35%"
Paragraph = tuple[Content, Content]
BULLET = Content.styled("• ", GUIDE)
GAP: Paragraph = Content(), Content()
_WITHIN_CONDITION = re.compile(r" (?=(?:[<>!]?=|[<>]) )|(?:(?<=[=<>])|(?<=\bAND)|(?<=\bTHEN)) ")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"')
_CONSOLE = Console()


def remark(text: str) -> Paragraph:
    return Content(), plain(text, MUTED)


def wrap_paragraphs(paragraphs: Iterable[Paragraph], width: int) -> Content:
    rows = []
    for lead, text in paragraphs:
        # The lines of a tree run on past a row that wraps.
        guides = "".join("│" if sign in "│├" else " " * cell_len(sign) for sign in lead.plain)
        indent = Content.styled(guides, GUIDE)
        wrapped = _wrapped(text, max(width - lead.cell_length, 8))
        rows += [(indent if number else lead) + row for number, row in enumerate(wrapped)]
    return Content("\n").join(rows)


def _wrapped(text: Content, width: int) -> list[Content]:
    """Rich finds the breaks, since Content has no public way to wrap at words."""
    # A quoted value, and then a whole condition, is easier to read on one line.
    glued = _fitting(_QUOTED.sub(lambda value: value[0].replace(" ", "_"), text.plain), text.plain, width)
    glued = _fitting(_WITHIN_CONDITION.sub("_", glued), glued, width)
    rows, start = [], 0
    for line in Text(glued).wrap(_CONSOLE, width):
        words = line.plain.rstrip()
        start = glued.index(words, start)
        rows.append(text[start : start + len(words)] if words else Content())
        start += len(words)
    return rows


def _fitting(glued: str, loose: str, width: int) -> str:
    """What was glued into more than a line comes apart again."""
    return re.sub(
        r"\S+", lambda run: run[0] if cell_len(run[0]) <= width else loose[slice(*run.span())], glued
    )


class Paragraphs(Widget):
    DEFAULT_CSS = "Paragraphs { height: auto; text-wrap: nowrap; }"

    def __init__(self, paragraphs: Iterable[Paragraph] = ()) -> None:
        super().__init__()
        self._paragraphs = tuple(paragraphs)

    def show(self, paragraphs: Iterable[Paragraph]) -> None:
        self._paragraphs = tuple(paragraphs)
        self.clear_cached_dimensions()
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return wrap_paragraphs(self._paragraphs, width).plain.count("\n") + 1 if self._paragraphs else 0

    def render(self) -> Content:
        return wrap_paragraphs(self._paragraphs, self.size.width)
