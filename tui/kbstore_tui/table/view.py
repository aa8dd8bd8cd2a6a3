"""This view shows, searches, filters and sorts a table. `screen` adds what changes it."""

from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from kbstore import DecisionTable, KnowledgeBase, RowPage, TableCell, TableColumn, TableView
from kbstore.wording import counted
from kbstore_tui.rule_screens import RulePage
from kbstore_tui.table import wording
from kbstore_tui.table.choosing import Picker
from kbstore_tui.table.grid import Grid
from kbstore_tui.table.window import Window, is_near_edge
from kbstore_tui.widgets.paragraphs import Paragraphs
from kbstore_tui.widgets.search import SearchLine
from kbstore_tui.wording import MUTED, key_hint, key_of, one_line, plain, sign_of

READING = "Reading the table"


class TableBrowser(RulePage):
    AUTO_FOCUS = "Grid"
    CSS_PATH = "table.tcss"
    SCOPED_CSS = False
    BINDINGS = [
        Binding("t", "choose_table", "Tables", tooltip="Choose another table, or all rules"),
        Binding(
            "w", "only_open", "To review", tooltip="Show only the rows that wait for a review, or all again"
        ),
        Binding(
            "i", "unused", "Unused columns", tooltip="Show the columns that no row here uses, or hide them"
        ),
        Binding("space", "read_on", "Read on", show=False, tooltip="Scroll through the row's findings"),
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.grid = Grid()
        self.view: TableView | None = None
        """It is None until the first table is known."""
        self.shows_unused = False
        self._sought: str | None = None
        self.is_jumping = False
        """Until a jump to a rule arrives, the cursor is still on some other row."""
        self._tables: list[DecisionTable] = []
        self._search = SearchLine(self.grid, self._searched)
        self._narrowing = Static(id="narrowing")
        self._table_pane = Vertical(self._search, self._narrowing, self.grid, id="table", classes="pane")
        self._details = Paragraphs()
        self._row_pane = VerticalScroll(self._details, id="row", classes="pane", can_focus=False)

    def body(self) -> ComposeResult:
        self._narrowing.display = False
        yield self._table_pane
        yield self._row_pane

    @property
    def marked_key(self) -> str | None:
        return self.grid.row.rule.key if self.grid.row else None

    # Reading

    def reload(self) -> None:
        page = self.grid.page
        around = self.grid.cursor if page and page.view == self.view else 0
        self.app.jobs.read(
            self, READING, partial(Window.read, self.kb, self.view, around, self._sought), self._loaded
        )

    def _loaded(self, window: Window) -> None:
        page, grid, jobs = window.page, self.grid, self.app.jobs
        before, key = grid.page, self._sought or self.marked_key
        stays = before is not None and before.view == page.view
        cursor = window.index(key) if stays or self._sought else None
        if self._sought and cursor is None:
            self.app.say("That rule is no longer in the base.")
        if self._search.value.strip() != page.view.search and not self._search.has_focus:
            self._search.value, self._search.display = page.view.search, bool(page.view.search)
        self.view, self._sought = page.view, None
        total = window.total or max(grid.total * stays, page.offset + len(page.rows))
        grid.show(page, total, grid.cursor * stays if cursor is None else cursor, self.also(page))
        if self.is_jumping:
            self.is_jumping = False
            grid.go_to_finding()
        # These take longer as the base grows, so the rows do not wait for them.
        is_new = before is None or before.revision != page.revision
        if window.total is None and (is_new or not stays or page.view.open_only):
            jobs.read(
                self,
                "Counting the rows",
                partial(self.kb.tables.count, page.view),
                partial(self._counted, page.view),
            )
        if is_new:
            jobs.read(self, "Listing the tables", self.kb.tables.list, self._listed)

    def also(self, page: RowPage) -> tuple[TableColumn, ...] | None:
        return page.unused if self.shows_unused else None

    def _counted(self, view: TableView, total: int) -> None:
        if self.grid.page and self.grid.page.view == view:
            self.grid.total = total
            self.grid.go(self.grid.cursor)

    def _listed(self, tables: list[DecisionTable]) -> None:
        self._tables = tables
        self._show_frame()

    def show_rule(self, key: str | None) -> None:
        self.is_jumping = bool(key)
        self.follow(key)

    def follow(self, key: str | None) -> None:
        """Brings the cursor to a rule, in another view if this one lacks it."""
        if key:
            self._sought = key
            self.reload()

    def narrow(self, view: TableView, keep: str | None = None) -> None:
        self.view, self._sought = view, keep
        self.reload()

    # Showing

    @on(Grid.Moved)
    def _moved(self) -> None:
        grid, pane = self.grid, self._row_pane
        if grid.page is None:
            return
        if (
            self.is_active
            and is_near_edge(grid.page, grid.cursor, grid.total)
            and not self.app.jobs.is_reading(self, READING)
        ):
            self.reload()
        self._show_frame()
        self.refresh_bindings()
        pane.scroll_home(animate=False)
        pane.border_title = None
        if row := grid.row:
            symbol, standing, style = sign_of(row.item)
            pane.border_title = plain(key_of(row.rule), "bold") + plain(f" {symbol} {standing}", style)
            self._details.show(wording.details(row, grid.page.columns, grid.column))
        else:
            self._details.show([] if grid.total else wording.nothing_here(grid.page.view))

    def on_mount(self) -> None:
        def hint(long: bool) -> None:
            self._row_pane.border_subtitle = key_hint("Space", "Read on") if long else None

        self.watch(self._row_pane, "show_vertical_scrollbar", hint)

    def _show_frame(self) -> None:
        grid = self.grid
        if grid.page is None:
            return
        title = wording.title(grid.page.view.table, self.size.width // 3)
        if len(self._tables) > 1:
            title += plain(" · ") + key_hint("t", counted(len(self._tables), "table"))
        left, right = grid.out_of_view
        parts = [f"← {counted(left, 'column')}"] * bool(left) + [f"{counted(right, 'column')} →"] * bool(
            right
        )
        parts += [f"{grid.hidden} unused (i)"] * bool(grid.hidden)
        more = "+" * self.app.jobs.is_reading(self, "Counting the rows")
        parts.append(f"row {grid.cursor + 1:,} of {grid.total:,}{more}" if grid.total else "no rows")
        self._table_pane.border_title, self._table_pane.border_subtitle = title, plain(" · ".join(parts))
        narrowing = wording.narrowing(grid.page.view)
        self._narrowing.display = bool(narrowing)
        self._narrowing.update(narrowing, layout=False)

    def action_read_on(self) -> None:
        pane = self._row_pane
        (pane.scroll_home if pane.scroll_y >= pane.max_scroll_y else pane.scroll_page_down)(animate=False)

    def action_unused(self) -> None:
        self.shows_unused = not self.shows_unused
        if page := self.grid.page:
            self.grid.show(page, self.grid.total, self.grid.cursor, self.also(page))

    # Finding

    def action_search(self) -> None:
        self._search.open()

    def _searched(self) -> None:
        words = self._search.value.strip()
        if self.view and words != self.view.search:
            self.narrow(replace(self.view, search=words), None if words else self.marked_key)

    def action_clear(self) -> None:
        if view := self.view:
            self.narrow(TableView(view.table), self.marked_key)
        self._search.action_clear()

    def action_filter(self) -> None:
        view, column, row = self.view, self.grid.column, self.grid.row
        if not (view and column):
            return
        others = {each: text for each, text in view.where.items() if each != column}
        own = row.cells.get(column, TableCell("", "")) if row else None

        def offer(counts: dict[TableCell, int]) -> None:
            choices = [(plain("Every value", "italic"), others)] * (column in view.where)
            for cell in sorted(counts, key=lambda cell: cell != own):
                label = plain(one_line(cell.label, 56) or "(blank)") + plain(f"  {counts[cell]:,}", MUTED)
                choices.append((label, {**others, column: cell.text}))
            self.ask(
                Picker(f"Filter by {wording.heading(column)}", choices),
                lambda where: self.narrow(replace(view, where=where)),
            )

        self.app.jobs.read(
            self,
            "Listing the values",
            partial(self.kb.tables.values, replace(view, where=others), column),
            offer,
        )

    def action_sort(self) -> None:
        if (view := self.view) and (column := self.grid.column):
            again = view.sort == column
            ends = again and view.descending
            self.narrow(replace(view, sort=None if ends else column, descending=again and not ends))

    def action_only_open(self) -> None:
        if view := self.view:
            self.narrow(replace(view, open_only=not view.open_only))

    def action_choose_table(self) -> None:
        def offer(tables: list[DecisionTable]) -> None:
            search = self.view.search if self.view else ""
            choices = [(wording.title(table, 36), TableView(table, search)) for table in (*tables, None)]
            self.ask(Picker("Which table?", choices), self.narrow)

        self.app.jobs.read(self, "Finding the tables", self.kb.tables.list, offer)
