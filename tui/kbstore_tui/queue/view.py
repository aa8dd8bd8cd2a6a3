"""This view shows and finds the items of the queue. `screen` adds what changes them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList

from kbstore import KnowledgeBase, NotFoundError, QueueItem
from kbstore.wording import counted
from kbstore_tui.findings import describe_item, suspect_attributes
from kbstore_tui.frame.bars import meter
from kbstore_tui.queue.comparison import Comparison, related_to
from kbstore_tui.queue.items import ItemList
from kbstore_tui.queue.window import STATUSES, Filter, Window
from kbstore_tui.rule_screens import RulePage
from kbstore_tui.widgets.dialogs import Menu
from kbstore_tui.widgets.paragraphs import GAP, Paragraph, Paragraphs, remark
from kbstore_tui.widgets.search import SearchLine
from kbstore_tui.wording import GOOD, MUTED, WARNING, key_hint, key_of, kind_name, one_line, plain, sign_of

READING = "Reading the queue"


class QueueView(RulePage):
    AUTO_FOCUS = "ItemList"
    BINDINGS = [
        Binding(
            "s",
            "choose_status",
            "Status",
            tooltip="Show deferred or accepted rules, accepted errors, or every rule",
        ),
        Binding("w", "choose_kind", "Kind", tooltip="Show only the rules with one kind of finding"),
        Binding(
            "escape",
            "clear",
            "Clear",
            show=False,
            tooltip="Drop the selection, or else the search and the filters",
        ),
        Binding("space", "read_on", "Read on", show=False, tooltip="Scroll through this rule's findings"),
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.filter = Filter()
        self.items = ItemList()
        self.comparison = Comparison()
        self._search = SearchLine(self.items, self._searched)
        self._list_pane = Vertical(self._search, self.items, id="items", classes="pane")
        self._details = Paragraphs()
        self._item_pane = VerticalScroll(self._details, self.comparison, id="item", classes="pane")
        self._shown: QueueItem | None = None
        self._jump: int | None = 0
        self._sought = ""

    def body(self) -> ComposeResult:
        yield self._list_pane
        yield self._item_pane

    # Reading

    def reload(self) -> None:
        # While verdicts are on their way, the store would bring their items back. The app reloads after them.
        if not self.app.jobs.writes:
            around = self.items.position if self._jump is None else self._jump
            self.app.jobs.read(
                self, READING, partial(Window.read, self.kb, self.filter, around), self._loaded
            )

    def _loaded(self, window: Window) -> None:
        # A search for one key also finds the keys that end in it.
        self.items.show(window, window.index(self._sought) or self._jump)
        self._jump, self._sought = None, ""
        self.show_item(again=True)

    def narrow(self, chosen: Filter) -> None:
        self.filter, self._jump = chosen, 0
        self.reload()

    @on(ItemList.Jumped)
    def _jumped(self, event: ItemList.Jumped) -> None:
        self._jump = event.position
        self.reload()

    @on(OptionList.OptionHighlighted)
    def _moved(self) -> None:
        window, moved = self.items.window, self.items.item is not self._shown
        self.show_item()
        near_edge = window and window.is_near_edge(self.items.highlighted or 0)
        if moved and near_edge and not self.app.jobs.is_reading(self, READING):
            self.reload()

    # Showing

    def show_item(self, *, again: bool = False) -> None:
        window, item, before = self.items.window, self.items.item, self._shown
        if window is None or (item is before and not again):
            return
        self._shown = item
        self._show_progress(window)
        self.refresh_bindings()
        if not (item and before and item.rule == before.rule):
            self._item_pane.scroll_home(animate=False)
            self.comparison.show(None, (), ())
        if item is None:
            self.app.jobs.forget(self, "Finding the nearest rules")
            self._item_pane.border_title = self._item_pane.border_subtitle = None
            self._details.show(_nothing_here(window))
            return
        self._item_pane.border_title = plain(key_of(item.rule), "bold")
        self._show_standing()
        self._details.show(describe_item(item, roomy=self.has_class("-tall")))
        show = partial(self.comparison.show, item.rule, suspect_attributes(item))
        self.app.jobs.read(self, "Finding the nearest rules", partial(related_to, self.kb, item), show)
        if not item.fix:
            self.app.jobs.read(self, "Trying fixes", partial(_with_fixes, self.kb, item), self._show_fixes)

    def _show_fixes(self, tried: QueueItem) -> None:
        """A page of a large base comes without fixes."""
        window, item = self.items.window, self.items.item
        if window and item and tried.fix and tried.without_fixes() == item:
            window.items[self.items.highlighted or 0] = tried
            self.show_item()

    def on_resize(self) -> None:
        self.call_after_refresh(self.items.redraw)
        self.call_after_refresh(self.show_item, again=True)

    def on_mount(self) -> None:
        self.watch(self._item_pane, "show_vertical_scrollbar", self._show_standing)

    def _show_standing(self) -> None:
        pane = self._item_pane
        if self._shown:
            symbol, standing, style = sign_of(self._shown)
            more = key_hint("Space", "Read on · ") if pane.show_vertical_scrollbar else ""
            score = f" · score {self._shown.score:.2f}"
            pane.border_subtitle = Content.assemble(more, (f"{symbol} {standing}", style), (score, MUTED))

    def _show_progress(self, window: Window) -> None:
        chosen, status = window.filter, window.status
        filters = [
            STATUSES[chosen.status],
            chosen.kind and kind_name(chosen.kind),
            chosen.search and f"“{chosen.search}”",
        ]
        place = f"{self.items.position + 1:,} of {window.total:,}" if window.items else "none"
        selected = f" · {len(self.items.selected):,} selected" * bool(self.items.selected)
        title = one_line(" · ".join(filter(None, filters)), 40)
        self._list_pane.border_title = Content.assemble(
            (title, "bold"), (f" · {place}", MUTED), (selected, "bold")
        )
        done = status.flagged - status.open
        progress = meter(done, status.flagged, 8) + plain(f" {done:,} of {status.flagged:,} reviewed", MUTED)
        if errors := window.totals["errors"]:
            progress = plain(f"! {counted(errors, 'accepted error')} ", WARNING) + progress
        self._list_pane.border_subtitle = progress if status.flagged else None

    def select(self, items: list[QueueItem]) -> None:
        self.items.selected = {item.rule.key: item for item in items}
        self.items.redraw()
        self.refresh_bindings()
        if self.items.window:
            self._show_progress(self.items.window)

    def action_read_on(self) -> None:
        pane = self._item_pane
        (pane.scroll_home if pane.scroll_y >= pane.max_scroll_y else pane.scroll_page_down)(animate=False)

    # Finding

    def action_search(self) -> None:
        self._search.open()

    def show_rule(self, key: str | None) -> None:
        if key:
            self._search.display, self._search.value, self._sought = True, f"{key}:", key
            self.narrow(Filter("all", search=self._search.value))

    def _searched(self) -> None:
        if (words := self._search.value.strip()) != self.filter.search:
            self.narrow(replace(self.filter, search=words))

    def action_clear(self) -> None:
        if self.items.selected:
            self.select([])
            self.app.say("Nothing is selected now.")
        elif self.filter != Filter():
            self._search.action_clear()
            self.narrow(Filter())

    def action_choose_status(self) -> None:
        if self.items.window:
            counts = self.items.window.totals
            choices = [(_counted_choice(label, counts[name]), name) for name, label in STATUSES.items()]
            self.ask(Menu("Show", choices, self.filter.status), partial(self._chose, "status"))

    def action_choose_kind(self) -> None:
        def offer(kinds: dict[str, int]) -> None:
            choices = [(_counted_choice(kind_name(k), n), k) for k, n in kinds.items()]
            menu = Menu("Only this kind of finding", [(Content("Any kind"), ""), *choices], self.filter.kind)
            self.ask(menu, partial(self._chose, "kind"))

        self.app.jobs.read(self, "Counting the findings", self.kb.reason_kinds, offer)

    def _chose(self, field: str, value: str) -> None:
        self.narrow(replace(self.filter, **{field: value}))


def _counted_choice(label: str, count: int) -> Content:
    return Content.assemble(f"{label:<36}", (f"{count:>8,}", MUTED))


def _nothing_here(window: Window) -> list[Paragraph]:
    status = window.status
    hints = [("s", "See the rules that have a verdict, or every rule"), ("3", "Try a case")]
    if window.total:
        return [remark("Fetching more…")]
    if not status.rules:
        heading, hints = plain("This base has no rules yet.", "bold"), [("N", "Write the first")]
    elif not status.analysed:
        heading = plain("These rules have not been analysed yet.", "bold")
        hints = [("Ctrl+R", "Analyse them now")]
    elif window.filter != Filter():
        heading = plain("No rule matches.", "bold")
        hints = [("s", "Look among other rules, or all"), ("Esc", "Back to the queue")]
    else:
        done = "Nothing is left to review." if status.flagged else "No rule needs a second look."
        heading = plain(f"✓ {done}", f"bold {GOOD}")
        if deferred := status.reviewed.get("defer"):
            heading += plain(f" {counted(deferred, 'deferred rule')} can wait.")
        if errors := window.totals["errors"]:
            heading += plain(f" The base still holds {counted(errors, 'accepted error')}.", WARNING)
    return [(Content(), heading), GAP, *((key_hint(f"{key:>3}", " "), plain(text)) for key, text in hints)]


def _with_fixes(kb: KnowledgeBase, item: QueueItem) -> QueueItem:
    with suppress(NotFoundError):  # It may have been removed since the queue was read.
        return kb.item(item.rule.key)
    return item
