"""This page adds the changing of cells and rows to the view of a table."""

from collections.abc import Callable

from textual.binding import Binding

from kbstore import Edit, Rule, TableCell
from kbstore_tui.editor.effects import summary
from kbstore_tui.editor.forecast import Consequences, drafted
from kbstore_tui.frame.screens import UNDO
from kbstore_tui.table.row_editor import RowEditor
from kbstore_tui.table.view import READING, TableBrowser
from kbstore_tui.undo import Step
from kbstore_tui.widgets.search import SEARCH
from kbstore_tui.wording import GOOD, key_of, plain, rule_text

_ON_A_ROW = ("edit_cell", "copy", "remove", "move", "edit", "review", "history")


class TablePage(TableBrowser):
    PLACE = "Table"
    HELP = """
        Each row is a rule: IF its inputs hold, THEN its outputs follow. A dash accepts any value. The top line
        says what happens when several rows match a case. ✖, ▲ or ◆ marks a row that has a finding, and the
        cells that the finding is about. The panel below gives the finding, and the whole of the cursor's cell.

        The arrows move, Home and End go to the first and the last row, and Ctrl+← and Ctrl+→ to the first and the
        last column. A search, a filter or a sort changes only what you see. The first of them, or the first
        edit, loads the whole base. Where room is short, columns that the rows in view do not use are hidden.

        Type a cell as in a spreadsheet: north, or north, south, or >= 18, [5..8] or not(north). Tab goes on to
        the row's next cell, and Enter saves the row. Before that, you see what saving would do.
        While you type, ↓ lists the column's values. Each saved row, move and removal is one revision.
    """
    BINDINGS = [
        Binding("escape", "back", "Back", tooltip="Go back to where you came from"),
        Binding("escape", "clear", "Show all", tooltip="Drop the search, the filters and the sort"),
        Binding("enter,f2", "edit_cell", "Edit", tooltip="Change this cell"),
        SEARCH,
        Binding("f", "filter", "Filter", tooltip="Show only the rows with one value in this column"),
        Binding(
            "s",
            "sort",
            "Sort",
            tooltip="Sort by this column: up, down, or not at all. The rules keep their order",
        ),
        Binding("a", "add", "Add", tooltip="Add a row below this one"),
        Binding("c", "copy", "Copy", tooltip="Add a row that starts as a copy of this one"),
        Binding("r,delete", "remove", "Remove", tooltip="Remove this row"),
        UNDO,
        Binding("left_square_bracket,shift+up", "move(-1)", "Move up", tooltip="Move this row up"),
        Binding("right_square_bracket,shift+down", "move(1)", "Move down", tooltip="Move this row down"),
        Binding("v", "review", "Review", tooltip="See this rule in the queue, to give a verdict or fix it"),
        Binding("e", "edit", "As text", tooltip="Change this rule as text"),
        Binding("h", "history", "Rule history", show=False, tooltip="See how this rule has changed"),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_narrowed = bool(self.view and not self.view.is_whole)
        if action == "clear":
            return is_narrowed
        if action == "back":
            return self.is_active and self.app.is_visiting and not is_narrowed
        if action == "search":
            return self.grid.has_focus
        return action not in _ON_A_ROW or (self.grid.row is not None and not self.is_jumping)

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_edit_cell(self) -> None:
        if row := self.grid.row:
            self._type(row.rule, new=False)

    def action_copy(self) -> None:
        if row := self.grid.row:
            self._type(row.rule, new=True)

    def action_add(self) -> None:
        self._type(None, new=True)

    def _type(self, old: Rule | None, *, new: bool) -> None:
        grid, after, jobs = self.grid, self.marked_key, self.app.jobs
        page, total, cursor = grid.page, grid.total, grid.cursor
        if page is None or (total and not after):
            return
        if not old:
            wanted = (c for c in page.unused if c.role == "output" or (c.role == "input" and not page.rows))
            grid.show(page, total, cursor, self.also(page) or tuple(wanted))
            if not any(column.role == "output" for column in grid.columns):
                self.edit(None)
                return
            grid.begin_row(
                {column: TableCell(text, text) for column, text in page.view.where.items() if text}
            )
            grid.go(grid.cursor, grid.columns[0])
        elif new and grid.row:
            grid.begin_row(grid.row.cells)

        def closed(key: str | None) -> None:
            grid.show(page, grid.total - new, cursor, self.also(page))
            self.follow(key)

        jobs.forget(self, READING)  # It would draw over the row that is being typed.
        self.app.push_screen(RowEditor(self.kb, grid, old, new=new, after=after), closed)

    def action_remove(self) -> None:
        if row := self.grid.row:
            rule, key = row.rule, key_of(row.rule)

            def remove(edit: Edit) -> None:
                edit.remove(rule)

            dialog = Consequences(self.kb, f"Remove {key}?", rule_text(rule), remove)
            self.ask(dialog, lambda _: self._save(f"the removal of {key}", f"Removed {key}", remove))

    def action_move(self, step: int) -> None:
        view, row, tables = self.view, self.grid.row, self.kb.tables
        if not (view and row):
            return
        if not view.is_whole:
            self.app.say("Rows can be moved only while all are shown in their own order. Press Esc first.")
            return
        key = row.rule.key

        def move(edit: Edit) -> None:
            """The neighbour is found only now, since earlier moves may have been waiting to be saved."""
            index = tables.index(view, key)
            for other in () if index is None or index + step < 0 else tables.page(view, 1, index + step).rows:
                edit.message = (
                    f"Move {key_of(row.rule)} {'above' if step < 0 else 'below'} {key_of(other.rule)}"
                )
                edit.move(key, **{"before" if step < 0 else "after": other.rule.key})

        self._save(f"the move of {key_of(row.rule)}", f"Moved {key_of(row.rule)}", move)

    def _save(self, name: str, done: str, change: Callable[[Edit], None]) -> None:
        kb, progress = self.kb, self.app.jobs.progress
        self.app.undo.change(
            self,
            Step(name),
            lambda accept: drafted(kb, change, accept).commit(progress),
            lambda report: plain(f"✓ {done}. {summary(report)}", GOOD),
        )

    def action_edit(self) -> None:
        self.edit_key(self.marked_key)

    def action_review(self) -> None:
        self.app.go("Queue", self.marked_key)

    def action_history(self) -> None:
        self.app.go("History", self.marked_key)
