"""This module holds what all screens share. They depend on it, and never on the app that puts them together."""

import time

from textual.app import App
from textual.content import Content

from kbstore import BaseStatus, KnowledgeBase, Store
from kbstore_tui.jobs import Jobs
from kbstore_tui.undo import UndoStack
from kbstore_tui.wording import plain


class Workspace(App[None]):
    """A workspace is the store, the open base, the work under way, and the ways to move between pages."""

    def __init__(self, store: Store, kb: KnowledgeBase | None) -> None:
        super().__init__()
        self.store, self.kb = store, kb
        self.status: BaseStatus | None = None
        self.jobs = Jobs(self, self.after_write)
        self.undo = UndoStack(self.jobs, self.say)
        self.news = Content(), 0.0

    def say(self, news: str | Content) -> None:
        self.news = plain(news) if isinstance(news, str) else news, time.monotonic()

    def go(self, place: str, key: str | None = None) -> None:
        """Shows a page, at a rule if a key is given. It acts at once, so the next key reaches the new page."""
        raise NotImplementedError

    def show_row(self, key: str) -> None:
        """Shows a rule's row in the table, above the present screen, to which Escape goes back."""
        raise NotImplementedError

    @property
    def is_visiting(self) -> bool:
        """Tells whether a screen lies above the page. Below the page is only Textual's own blank screen."""
        return len(self.screen_stack) > 2

    def open_base(self, kb: KnowledgeBase | None) -> None:
        raise NotImplementedError

    def after_write(self, saved: bool) -> None:
        raise NotImplementedError
