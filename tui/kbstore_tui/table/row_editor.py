"""This editor lies over the grid, and types into the cells of one row. All of them are saved as one revision."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList

from kbstore import Edit, EditReport, KBStoreError, KnowledgeBase, Rule, StaleError, TableColumn
from kbstore_tui.editor.effects import summary
from kbstore_tui.editor.forecast import READ_ON, Forecast
from kbstore_tui.frame.bars import DatabaseWarning
from kbstore_tui.table.grid import Grid
from kbstore_tui.table.wording import heading
from kbstore_tui.undo import Step
from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.widgets.line import LineInput
from kbstore_tui.widgets.lists import ChangingList
from kbstore_tui.wording import GOOD, key_of, one_line, plain
from kbstore_tui.workspace import Workspace

_MOST_CHOICES = 200
_LIST_LINES = 5
_NARROWEST = 24
_ADVICE = {
    "input": "Type a value, a list such as a, b, a test such as >= 18, [5..8] or not(a), or - for any value.",
    "output": "Type a value, or an expression such as {price * 2}.",
    "about": "Type it as it is, or leave it empty.",
}


class RowEditor(Dialog[str]):
    """It closes with the key of the rule that it saved."""

    AUTO_FOCUS = "LineInput"
    BINDINGS = [
        Binding("tab", "onward", priority=True),
        Binding("shift+tab", "step(-1)", priority=True),
        Binding("down", "choose(1)"),
        Binding("up", "choose(-1)"),
        Binding("ctrl+s", "save"),
        *READ_ON,
    ]
    HINTS = {"Enter": "Save", "Tab": "Complete, next cell", "↓": "Values", "Esc": "Cancel"}
    app: Workspace

    def __init__(
        self, kb: KnowledgeBase, grid: Grid, old: Rule | None, *, new: bool, after: str | None = None
    ) -> None:
        """The grid's cursor is on the row. A `new` row starts from `old`, and goes `after` a rule."""
        self._kb, self._grid, self._old, self._new, self._after = kb, grid, old, new, after
        self._first: Mapping[TableColumn, str] = (
            {c: cell.text for c, cell in grid.row.cells.items()} if grid.row else {}
        )
        self._texts = dict(self._first)
        self._column = grid.columns[0]
        self._values: list[str] = []
        self._offered: list[str] = []
        self._saving = False
        self._input, self._list, self._forecast = LineInput(), ChangingList(), Forecast(kb)
        self._list.can_focus = False
        self._heading = f"{'Copy of' if new else 'Edit'} {key_of(old)}" if old else "New row"
        super().__init__(self._heading, DatabaseWarning(), self._forecast)

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._input
        yield self._list

    @property
    def _changed(self) -> dict[TableColumn, str]:
        return {column: text for column, text in self._texts.items() if text != self._first.get(column, "")}

    @property
    def has_unsaved_text(self) -> bool:
        """As in a spreadsheet, Escape drops what was typed into one cell without asking."""
        return bool(self._changed.keys() - {self._column}) and not self._saving

    def on_mount(self) -> None:
        self._enter()

    def on_resize(self) -> None:
        self.call_after_refresh(self._place)

    # Typing

    def _enter(self) -> None:
        column = self._column = self._grid.column or self._column
        self._box.border_title = plain(one_line(f"{self._heading} · {heading(column)}"))
        with self.prevent(Input.Changed):
            self._input.value = self._texts.get(column, "")
        self._input.select_all()
        self._values = []
        self._offer([])
        self.app.jobs.read(self, "Listing the values", partial(self._kb.tables.choices, column), self._learnt)
        self._check()

    def _learnt(self, values: tuple[str, ...]) -> None:
        self._values = list(values)
        if self._column in self._changed:
            self._typed()

    @on(Input.Changed)
    def _typed(self) -> None:
        """A value that the grid shows without its quotes may be typed without them."""
        if self._saving:
            return
        typed = self._input.value.strip()
        is_label = typed.strip("-") and typed not in self._values and f'"{typed}"' in self._values
        self._texts[self._column] = f'"{typed}"' if is_label else typed
        self._grid.sketch(self._column, typed)
        self._complete()
        self._check()

    def _complete(self) -> None:
        """Only a word is completed, since 4 is not short for 40."""
        typed = self._input.value.strip()
        word = typed.lstrip('"').casefold()
        wanted = word[:1].isalpha() and not any(typed in (value, value.strip('"')) for value in self._values)
        found = [value for value in self._values if word in value.casefold()] if wanted else []
        self._offer(sorted(found, key=lambda value: not value.lstrip('"').casefold().startswith(word)))

    def _offer(self, values: list[str]) -> None:
        self._offered = list(islice(values, _MOST_CHOICES))
        self._list.set_options(Content(one_line(value)) for value in self._offered)
        self._list.highlighted = None
        self._list.display = bool(values)
        self._place()

    def _place(self) -> None:
        """The line lies on its cell, and grows with its text. The list hangs below it, or above if it must."""
        cell, screen = self._grid.cell_region, self.app.size
        longest = max(map(len, (self._input.value, *self._offered))) + 2
        width = min(max(cell.width, longest, _NARROWEST * bool(self._offered)), screen.width - 4)
        x, lines = min(cell.x, screen.width - 2 - width), min(len(self._offered), _LIST_LINES)
        below = cell.y + lines < self._grid.region.bottom or cell.y < lines
        for widget, y, height in (
            (self._input, cell.y, 1),
            (self._list, cell.y + 1 if below else cell.y - lines, lines),
        ):
            widget.styles.offset, widget.styles.width, widget.styles.height = (x, y), width, height

    def action_choose(self, step: int) -> None:
        if not self._offered:
            self._offer(self._values)
        if self._offered:
            now = self._list.highlighted
            self._list.highlighted = (min(step, 0) if now is None else now + step) % len(self._offered)

    @on(OptionList.OptionSelected)
    def _take(self) -> None:
        if not self._saving:
            self._input.value = self._texts[self._column] = self._offered[self._list.highlighted or 0]
            self._input.action_end()
            self._offer([])

    def action_onward(self) -> None:
        if self._offered:
            self._take()
        else:
            self.action_step(1)

    def action_step(self, step: int) -> None:
        if not self._saving:
            columns = self._grid.columns
            self._grid.go(self._grid.cursor, columns[(columns.index(self._column) + step) % len(columns)])
            self._enter()

    def action_read_on(self, direction: int) -> None:
        self._forecast.read_on(direction)

    # Saving

    def _check(self) -> None:
        is_whole = self._old or any(text for column, text in self._texts.items() if column.role == "output")
        if is_whole and (self._changed or self._new):
            self._forecast.follow(partial(self._draft, self._cells(), self._old))
        else:
            self._forecast.tell(_ADVICE[self._column.role])

    def _cells(self) -> dict[TableColumn, str]:
        return self._changed if self._old else dict(self._texts)

    def _draft(self, cells: Mapping[TableColumn, str], old: Rule | None, accept: bool = False) -> Edit:
        edit, rule = self._kb.edit(accept=accept), self._kb.tables.rule(cells, old)
        if old and not self._new:
            edit.replace(old, rule)
        else:
            edit.add(replace(rule, key=""), after=self._after)
        return edit

    @on(Input.Submitted)
    def action_save(self) -> None:
        if self._offered and self._list.highlighted is not None:
            self._take()
        elif not (self._changed or self._new):
            self.close(None)
        elif not self._saving:
            self._hold(True)
            self._forecast.tell("Saving…")
            step = Step(f"the edit of {key_of(self._old)}" if self._old and not self._new else "the new row")
            draft, progress = partial(self._draft, self._cells(), self._old), self.app.jobs.progress
            self.app.undo.change(
                self, step, lambda accept: draft(accept).commit(progress), self._saved, self._not_saved
            )

    def _hold(self, saving: bool) -> None:
        self._saving = self._input.disabled = saving
        self._offer([])
        self.set_focus(None if saving else self._input)

    def _saved(self, report: EditReport) -> Content:
        rule = next(iter(report.changes.incoming), None)
        self.close(rule.key if rule else None)
        return plain(f"✓ Saved {key_of(rule) if rule else 'the row'}. {summary(report)}", GOOD)

    def _not_saved(self, error: KBStoreError) -> None:
        def overtaken(newest: Rule | None) -> None:
            self._old, self._new, self._after = newest or self._old, not newest, None
            self._hold(False)
            self._forecast.refuse(
                error,
                f". Save again to {'change the row as they left it' if newest else 'add yours as a new row'}.",
            )

        if isinstance(error, StaleError) and (old := self._old):
            self.app.jobs.read(
                self, "Reading the rule", lambda: self._kb.base().by_key.get(old.key), overtaken
            )
        else:
            self._hold(False)
            self._forecast.refuse(error)

    def action_cancel(self) -> None:
        if self._offered:
            self._offer([])
        elif not self._saving:  # The save may yet be refused, and the text be needed.
            super().action_cancel()
