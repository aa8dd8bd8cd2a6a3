"""These lists have rows that may change under the mouse, wrap beside a label, and stand for a value."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from textual import events
from textual.widgets import OptionList

from kbstore_tui.widgets.paragraphs import Paragraph, wrap_paragraphs

T = TypeVar("T")
Row = tuple[list[Paragraph], T | None]


class ChangingList(OptionList):
    def on_click(self, event: events.Click) -> None:
        """A click names the row that was drawn, which may have gone since."""
        if event.style.meta.get("option", -1) >= self.option_count:
            event.prevent_default()


class WrappedList(ChangingList, Generic[T]):
    _rows: tuple[Row[T], ...] = ()
    _wrapped_at = 0

    @property
    def value(self) -> T | None:
        return None if self.highlighted is None else self._rows[self.highlighted][1]

    @property
    def values(self) -> list[T | None]:
        return [value for _, value in self._rows]

    def show(self, rows: Iterable[Row[T]], index: int | None = 0) -> None:
        self._rows = tuple(rows)
        self._wrapped_at = self.size.width
        width = self._wrapped_at - self.styles.scrollbar_size_vertical if self._wrapped_at else 80
        with self.prevent(OptionList.OptionHighlighted):
            self.set_options(wrap_paragraphs(paragraphs, width) for paragraphs, _ in self._rows)
            self.highlighted = index if self._rows else None

    def on_resize(self) -> None:
        if self.size.width != self._wrapped_at:
            self.show(self._rows, self.highlighted)
