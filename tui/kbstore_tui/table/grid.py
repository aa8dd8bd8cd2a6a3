"""The grid holds one page of a table, and draws only the lines that are in view."""

from collections.abc import Mapping
from dataclasses import replace

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.widget import Widget

from kbstore import QueueItem, RowPage, Rule, TableCell, TableColumn, TableRow
from kbstore_tui.table import drawing
from kbstore_tui.table.drawing import HEAD_LINES, Place
from kbstore_tui.wording import MUTED, plain

_FAR = 10**9
_WHEEL_ROWS = 3


class Grid(Widget, can_focus=True):
    """The `cursor` and the `top` line count through the whole view, and may run ahead of the page."""

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("up", "step(-1, 0)", show=False),
        Binding("down", "step(1, 0)", show=False),
        Binding("left,shift+tab", "step(0, -1)", show=False),
        Binding("right,tab", "step(0, 1)", show=False),
        Binding("pageup", "leaf(-1)", show=False),
        Binding("pagedown", "leaf(1)", show=False),
        Binding("home,ctrl+home,ctrl+up", f"step(-{_FAR}, 0)", show=False),
        Binding("end,ctrl+end,ctrl+down", f"step({_FAR}, 0)", show=False),
        Binding("ctrl+left", f"step(0, -{_FAR})", show=False),
        Binding("ctrl+right", f"step(0, {_FAR})", show=False),
    ]

    class Moved(Message):
        """The cursor has moved, or something else has come under it."""

    def __init__(self) -> None:
        super().__init__()
        self.page: RowPage | None = None
        self.columns: tuple[TableColumn, ...] = ()
        self.total = self.cursor = self.top = 0
        self._rows: list[TableRow] = []
        self._across = self._left = self._keys = 0
        self._widths: list[int] = []
        self._all: list[TableColumn] = []
        self._measured: dict[TableColumn, int] = {}
        self._hides = True

    @property
    def row(self) -> TableRow | None:
        return self._row_at(self.cursor)

    @property
    def column(self) -> TableColumn | None:
        return self.columns[self._across] if self.columns else None

    @property
    def height(self) -> int:
        return max(self.size.height - HEAD_LINES, 1)

    @property
    def out_of_view(self) -> tuple[int, int]:
        """Counts the columns to the left and to the right."""
        return self._left, len(self.columns) - self._left - len(self._whole_places())

    @property
    def hidden(self) -> int:
        return len(self._all) - len(self.columns)

    @property
    def cell_region(self) -> Region:
        """This is where the cursor's cell is on the screen."""
        _, x, width = self._places()[self._across - self._left]
        return Region(x + 2, HEAD_LINES + self.cursor - self.top, width, 1) + self.content_region.offset

    def show(self, page: RowPage, total: int, cursor: int, also: tuple[TableColumn, ...] | None) -> None:
        """With `also`, no column is hidden, and these unused ones follow the others of their role."""
        roles = ("input", "output", "about")
        self.page, self.total, self._rows, self._hides = page, total, list(page.rows), also is None
        self._all = sorted((*page.columns, *(also or ())), key=lambda each: roles.index(each.role))
        self._measure()
        self.go(cursor)

    def begin_row(self, cells: Mapping[TableColumn, TableCell]) -> None:
        """Shows a row that is not saved yet below the cursor, until the next `show`."""
        place = self.cursor + bool(self.row)
        row = TableRow(QueueItem(Rule("new", (), ()), 0.0, (), (), "clear"), cells)
        self._rows.insert(place - self._offset, row)
        self.total += 1
        self.go(place)

    def sketch(self, column: TableColumn, text: str) -> None:
        """Shows text that is not saved yet in the cursor's row, until the next `show`."""
        if row := self.row:
            cells = {**row.cells, column: TableCell(text, text)}
            filled = {column: cell for column, cell in cells.items() if cell.text}
            self._rows[self.cursor - self._offset] = replace(row, cells=filled)
            self.refresh()

    def go(self, cursor: int, column: TableColumn | None = None) -> None:
        self.cursor = max(min(cursor, self.total - 1), 0)
        if not -1 <= self.cursor - self.top <= self.height:
            self.top = self.cursor - self.height // 2
        self.top = min(max(self.top, self.cursor - self.height + 1), self.cursor)
        self.top = max(min(self.top, self.total - self.height), 0)
        self._choose_columns(column or self.column)
        self._left = min(self._left, self._across)
        while self._left and drawing.fits(self._widths[self._left - 1 :], self._room):
            self._left -= 1
        while self._left < self._across >= self._left + len(self._whole_places()):
            self._left += 1
        self.refresh()
        self.post_message(self.Moved())

    def go_to_finding(self) -> None:
        """Moves along the row to the cell of its gravest finding, if it has one."""
        if (row := self.row) and (marks := drawing.marks(row)):
            marked = [column for column in self._all if column.name in marks and column.role != "about"]
            self.go(self.cursor, max(marked, key=lambda column: marks[column.name].level, default=None))

    def action_step(self, down: int, right: int) -> None:
        self._across = max(min(self._across + right, len(self.columns) - 1), 0)
        self.go(self.cursor + down)

    def action_leaf(self, direction: int) -> None:
        self._scroll(direction * self.height)

    def _scroll(self, rows: int) -> None:
        self.top += rows
        self.go(self.cursor + rows)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        column = next((place.column for place in reversed(self._places()) if place.x <= event.x), None)
        self.go(self.top + event.y - HEAD_LINES if event.y >= HEAD_LINES else self.cursor, column)

    def on_resize(self) -> None:
        self._measure()
        self.go(self.cursor)

    def render(self) -> Content:
        if not (self.page and self.columns):
            return Content()
        view, places = self.page.view, self._places()
        signs = dict.fromkeys(view.where, "[=]")
        if view.sort:
            signs[view.sort] = signs.get(view.sort, "") + ("[↓]" if view.descending else "[↑]")
        lines = drawing.head(places, self._keys, signs, self.column)
        for index in range(self.top, min(self.top + self.height, self.total)):
            row, current = self._row_at(index), index == self.cursor
            lines.append(
                drawing.line(row, places, self._keys, self.column, current=current)
                if row
                else plain("  …", MUTED)
            )
        return Content("\n").join(lines)

    @property
    def _offset(self) -> int:
        return self.page.offset if self.page else 0

    @property
    def _room(self) -> int:
        return self.size.width - self._keys - 2

    def _row_at(self, index: int) -> TableRow | None:
        return self._rows[index - self._offset] if 0 <= index - self._offset < len(self._rows) else None

    def _measure(self) -> None:
        self._keys = drawing.key_width(self._rows)
        widths = drawing.widths(self._all, self._rows, max(self._room, 3))
        self._measured = dict(zip(self._all, widths, strict=True))
        self._keys = drawing.key_width(self._rows, self.size.width - 2 - sum(width + 2 for width in widths))

    def _choose_columns(self, wanted: TableColumn | None) -> None:
        """A table that is too wide shows only the cursor's column, and those that the lines in view use."""
        first, columns = self.columns[self._left : self._left + 1], self._all
        rows = [row for index in range(self.top, self.top + self.height) if (row := self._row_at(index))]
        if self._hides and rows and not drawing.fits([*self._measured.values()], self._room):
            used = {wanted, *(column for row in rows for column in row.cells)}
            columns = [column for column in columns if column in used]
        self.columns, self._widths = tuple(columns), [self._measured[column] for column in columns]
        across = columns.index(wanted) if wanted in columns else self._across
        self._across = max(min(across, len(columns) - 1), 0)
        self._left = next((columns.index(column) for column in first if column in columns), self._left)

    def _places(self) -> list[Place]:
        """The last column takes what room is left, even if that is not enough."""
        places: list[Place] = []
        x = self._keys + 2
        for column, width in zip(self.columns[self._left :], self._widths[self._left :], strict=True):
            if places and x + 6 > self.size.width:
                break
            left = max(self.size.width - x - 2, 1)
            stretches = self._left and column == self.columns[-1]
            places.append(Place(column, x, left if stretches else min(width, left)))
            x += width + 2
        return places

    def _whole_places(self) -> list[Place]:
        widths = self._widths[self._left :]
        return [place for place, width in zip(self._places(), widths, strict=False) if place.width >= width]
