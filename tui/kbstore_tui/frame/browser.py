"""This screen sets a list that can be searched beside an account of its marked record."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any, ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList

from kbstore import KBStoreError
from kbstore_tui.frame.screens import FramedScreen
from kbstore_tui.jobs import StoppedError
from kbstore_tui.widgets.lists import Row, WrappedList
from kbstore_tui.widgets.paragraphs import Paragraph, remark
from kbstore_tui.widgets.search import SEARCH, SearchLine
from kbstore_tui.wording import BAD, key_hint, plain, sentence

T = TypeVar("T")
MOST_ROWS = 300


class Browser(FramedScreen, Generic[T]):
    """`load` and `explain` run in threads. A row of the account may stand for a rule, by its key."""

    LOADING: ClassVar[str]
    ABOUT_ONE: ClassVar[frozenset[str]] = frozenset()
    """These actions need a marked record."""
    AUTO_FOCUS = "#records"
    BINDINGS = [
        SEARCH,
        Binding("escape", "show_all", "Show all", tooltip="End the search"),
        Binding("space", "read_on", "Read on", show=False, tooltip="Page through the details"),
    ]

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.records: Sequence[T] | None = None
        self.rows = WrappedList[T](id="records", classes="pane")
        self.details = WrappedList[str](id="details", classes="pane")
        self.search = SearchLine(self.rows, self._list)
        self._explained: object = None

    def load(self) -> Sequence[T]:
        raise NotImplementedError

    def identify(self, record: T) -> object:
        """The cursor stays on the record that gives the same."""
        raise NotImplementedError

    def row(self, record: T) -> list[Paragraph]:
        raise NotImplementedError

    def words(self, record: T) -> str:
        """A search looks through this text."""
        return " ".join(text.plain for _, text in self.row(record))

    def heading(self, records: Sequence[T]) -> Content:
        raise NotImplementedError

    def explain(self, record: T | None) -> Iterable[Row[str]]:
        """It gets None if there are no records."""
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield Vertical(self.search, self.rows, id="listing")
        yield self.details

    @property
    def marked_key(self) -> str | None:
        return self.details.value

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "show_all":
            return bool(self.search.value)
        return action not in self.ABOUT_ONE or self.rows.value is not None

    def reload(self) -> None:
        self.app.jobs.read(self, self.LOADING, self.load, self._loaded, self._failed)

    def _loaded(self, records: Sequence[T]) -> None:
        if records is not self.records:
            self.records = records
            self.rows.border_title = self.heading(records)
            self.details.border_title = None if records else self.rows.border_title
            if self.has_class("empty") == bool(records):
                self.set_class(not records, "empty")
                self.set_focus(self.rows if records else self.details)
            self._list()
        self._explain()

    def _failed(self, error: KBStoreError) -> None:
        self._explained = None
        stopped = remark("Stopped. Come back to this page to start again.")
        cause = stopped if isinstance(error, StoppedError) else (plain("✖ ", BAD), plain(sentence(error)))
        self.details.show([([cause], None)])

    def _list(self) -> None:
        found, marked = self.records or (), self.rows.value
        if self.search.value:
            found = [record for record in found if self.search.matches(self.words(record))]
        shown = found[:MOST_ROWS]
        wanted = None if marked is None else self.identify(marked)
        index = next((n for n, record in enumerate(shown) if self.identify(record) == wanted), 0)
        rows: list[Row[T]] = [(self.row(record), record) for record in shown]
        if len(found) > MOST_ROWS:
            rows.append(([remark(f"There are {len(found) - MOST_ROWS:,} more, which / can find.")], None))
        elif self.records and not found:
            rows.append(([remark("Nothing holds these words.")], None))
        self.rows.show(rows, index)
        self._explain()

    @on(OptionList.OptionHighlighted, "#records")
    def _explain(self) -> None:
        record, jobs = self.rows.value, self.app.jobs
        self.refresh_bindings()
        if record is None and (self.records is None or self.records):
            self._explained = None
            jobs.forget(self, "Looking closer")
            self.details.show([])
        elif self._explained != (subject := (id(self.records), id(record))):
            self._explained = subject
            self.details.show([])
            explain = partial(self._account, record)
            jobs.read(self, "Looking closer", explain, self._show_details, self._failed)

    def _show_details(self, rows: list[Row[str]]) -> None:
        self.details.show(rows)
        self.refresh_bindings()
        self.call_after_refresh(self._offer_more)

    def _offer_more(self) -> None:
        self.details.border_subtitle = key_hint("Space", "Read on") if self.details.max_scroll_y else None

    def _account(self, record: T | None) -> list[Row[str]]:
        rows = list(islice(self.explain(record), MOST_ROWS + 1))
        return rows[:MOST_ROWS] + [line(remark("The rest is left out."))] * (len(rows) > MOST_ROWS)

    def action_search(self) -> None:
        self.search.open()

    def action_show_all(self) -> None:
        self.search.action_clear()

    def action_back(self) -> None:
        """A browser that is no page binds Escape to this."""
        if self.search.value:
            self.action_show_all()
        else:
            self.app.pop_screen()

    def action_read_on(self) -> None:
        if self.details.scroll_y < self.details.max_scroll_y:
            self.details.scroll_page_down(animate=False)
        else:
            self.details.scroll_home(animate=False)


def line(paragraph: Paragraph, key: str | None = None) -> Row[str]:
    return [paragraph], key


def signed(sign: str, text: object, style: str = "", key: str | None = None) -> Row[str]:
    """Returns a row whose sign says as much as its colour."""
    return line((plain(f"{sign} ", style), text if isinstance(text, Content) else plain(text)), key)


def title(text: str) -> Row[str]:
    return line((Content(), plain(text, "bold")))
