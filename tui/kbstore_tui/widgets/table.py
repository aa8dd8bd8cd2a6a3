"""This module holds the table from which a base is opened."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from rich.text import Text
from textual.binding import Binding
from textual.content import Content
from textual.widgets import DataTable, Static

T = TypeVar("T")


class RecordTable(DataTable[Text], Generic[T]):
    """Each row is one record. The cells are Text, since a str would be read as markup."""

    BINDINGS = [Binding("enter", "select_cursor", "Open")]
    records: list[T] | None = None

    def __init__(self, welcome: Content, identify: Callable[[T], object]) -> None:
        """Mount `welcome` beside the table. It shows while there are no rows."""
        super().__init__(cursor_type="row")
        self._identify = identify
        self.welcome = Static(welcome, id="welcome")
        self.welcome.display = False

    @property
    def chosen(self) -> T | None:
        return self.records[self.cursor_row] if self.records else None

    def show(
        self, columns: Iterable[str | Text], row: Callable[[T], list[Text]], first: object, records: list[T]
    ) -> None:
        """The cursor stays on its record, and starts on the one that `first` identifies."""
        if records == self.records:
            return
        wanted = self._identify(self.chosen) if self.chosen else first
        self.records, cells = records, list(map(row, records))
        self.clear(columns=True)
        for index, column in enumerate(columns):
            # Textual measures only when idle, and keeps whatever it drew too narrow before that.
            self.add_column(column, width=max([len(column), *(each[index].cell_len for each in cells)]))
        self.add_rows(cells)
        self.move_cursor(row=next((n for n, each in enumerate(records) if self._identify(each) == wanted), 0))
        self.display, self.welcome.display = bool(records), not records
        self.screen.set_focus(self if records else None)
        self.screen.refresh_bindings()
