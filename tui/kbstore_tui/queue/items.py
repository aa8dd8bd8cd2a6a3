"""This module holds the list of items, which knows which one the reviewer is looking at."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from kbstore import QueueItem
from kbstore.findings.shortening import shortened
from kbstore_tui.queue.window import Window
from kbstore_tui.widgets.lists import ChangingList
from kbstore_tui.wording import MUTED, key_of, kind_name, one_line, padded, sign_of

GLANCE_SECONDS = 0.8
"""A key pressed this soon after an item changed by itself was meant for the one shown before."""


class ItemList(ChangingList):
    BINDINGS = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]

    @dataclass
    class Jumped(Message):
        """The cursor is wanted at a position that may be outside the window."""

        position: int

    window: Window | None = None
    selected: Mapping[str, QueueItem] = {}
    _displaced: tuple[QueueItem, float] | None = None

    @property
    def item(self) -> QueueItem | None:
        return (
            None if self.window is None or self.highlighted is None else self.window.items[self.highlighted]
        )

    @property
    def position(self) -> int:
        """This is the cursor's position in the whole queue."""
        return (self.window.offset if self.window else 0) + (self.highlighted or 0)

    def seen(self) -> QueueItem | None:
        """Returns the item that a key pressed now is meant for."""
        displaced, self._displaced = self._displaced, None
        return displaced[0] if displaced and time.monotonic() - displaced[1] < GLANCE_SECONDS else self.item

    def show(self, window: Window, position: int | None = None) -> None:
        """Without a position, the cursor stays on its rule, or in its place if the rule has gone."""
        before, displaced = self.item, self._displaced
        index = window.index(before.rule.key) if before and position is None else None
        if index is None:
            index = (self.position if position is None else position) - window.offset
        shift = window.offset - self.window.offset if self.window else 0
        self.window = window
        self._draw(index, self.scroll_y - shift)
        if before and position is None:
            unchanged = self.item and self.item.rule == before.rule
            self._displaced = displaced if unchanged else (before, time.monotonic())

    def settle(self, item: QueueItem, verdict: str) -> None:
        """Moves on from an item at once, so that the next key finds the next one however slow the store is."""
        if self.window is None or self.highlighted is None or item.rule != (self.item and self.item.rule):
            return
        index = self.highlighted
        if self.window.filter.keeps(verdict):
            self.window.items[index] = replace(item, status=verdict)
            index += 1
        else:
            del self.window.items[index]
            self.window.total -= 1
        self._draw(index, self.scroll_y)

    def restore(self, item: QueueItem, position: int) -> None:
        """Puts back an item that `settle` moved on from."""
        if self.window is None:
            return
        index = self.window.index(item.rule.key)
        if index is None:
            index = min(max(position - self.window.offset, 0), len(self.window.items))
            self.window.items.insert(index, item)
            self.window.total += 1
        self.window.items[index] = item
        self._draw(index, self.scroll_y)

    def watch_highlighted(self, highlighted: int | None) -> None:
        self._displaced = None
        super().watch_highlighted(highlighted)

    def action_cursor_down(self) -> None:
        self.highlighted = (self.highlighted or 0) + 1  # Textual's would wrap round within the window.

    def action_cursor_up(self) -> None:
        self.highlighted = (self.highlighted or 0) - 1

    def action_first(self) -> None:
        super().action_first()
        if self.position:
            self.post_message(self.Jumped(0))

    def action_last(self) -> None:
        super().action_last()
        if self.window and self.position < self.window.total - 1:
            self.post_message(self.Jumped(self.window.total - 1))

    def redraw(self) -> None:
        self._draw(self.highlighted or 0, self.scroll_y)

    def _draw(self, index: int, scroll: float) -> None:
        items = self.window.items if self.window else []
        key_cells = min(max((cell_len(key_of(item.rule)) for item in items), default=0), 28)
        kind_cells = min(max((cell_len(_kinds(item)) for item in items), default=0), 26)
        between = "\n  " + "    " * bool(self.selected) if self.screen.has_class("-wide") else "  "
        self.set_options(self._box(item) + _row(item, key_cells, kind_cells, between) for item in items)
        self.scroll_to(y=scroll, animate=False, immediate=True)
        self.highlighted = index if items else None

    def _box(self, item: QueueItem) -> Content:
        if item.rule.key in self.selected:
            return Content.styled("[x] ", "bold")
        return Content.styled("[ ] " * bool(self.selected), MUTED)


def _kinds(item: QueueItem) -> str:
    first, *others = [*dict.fromkeys(reason.kind for reason in item.reasons)] or [""]
    return (first and kind_name(first)) + (f" +{len(others)}" if others else "")


def _row(item: QueueItem, key_cells: int, kind_cells: int, between: str) -> Content:
    symbol, _, style = sign_of(item)
    return Content.assemble(
        (f"{symbol} ", style),
        padded(key_of(item.rule), key_cells),
        between,
        (f"{padded(_kinds(item), max(kind_cells, 1))}  ", style),
        (one_line(shortened(item.rule.text), 100), MUTED),
    )
