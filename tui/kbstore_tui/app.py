"""The app puts the pages together, follows the store, and leaves only when everything is saved."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from rich.traceback import Traceback
from textual import events
from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from kbstore import BaseStatus, KBStoreError, KnowledgeBase, Store
from kbstore_tui import themes
from kbstore_tui.attributes.screen import AttributesScreen
from kbstore_tui.bases.screen import BasesPage
from kbstore_tui.cases.screen import CasesPage
from kbstore_tui.clusters.screen import ClustersPage
from kbstore_tui.editor.area import RuleArea
from kbstore_tui.frame.screens import FramedScreen, Page
from kbstore_tui.history.screen import HistoryPage
from kbstore_tui.queue.screen import QueuePage
from kbstore_tui.releases.screen import ReleasesPage
from kbstore_tui.sessions.screen import SessionsPage
from kbstore_tui.table.screen import TablePage
from kbstore_tui.undo import UndoStack
from kbstore_tui.widgets.dialogs import Confirm, Dialog
from kbstore_tui.widgets.help import explained_keys, first_key
from kbstore_tui.widgets.line import LineInput
from kbstore_tui.workspace import Workspace

POLL_SECONDS = 1.0
PAGES = {
    page.PLACE: page
    for page in (QueuePage, ClustersPage, SessionsPage, HistoryPage, TablePage, CasesPage, ReleasesPage)
}


class KBStoreApp(Workspace):
    TITLE = "kbstore"
    CSS_PATH = ["app.tcss", "frame/shared.tcss", "bases/bases.tcss"]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]
    BINDINGS = [
        # Textual gives this key priority, with which it would overtake a verdict typed just before.
        Binding("ctrl+q,ctrl+c", "quit", "Quit", show=False),
        Binding("escape", "stop", "Stop", show=False, priority=True, tooltip="Stop long work"),
        Binding("A", "attributes", "Attributes", show=False, tooltip="See and describe the attributes"),
        Binding("ctrl+r", "analyse", "Analyse now", show=False, tooltip="Bring the findings up to date"),
        Binding(
            "ctrl+t", "switch_theme", "Light or dark", show=False, tooltip="Switch between light and dark"
        ),
        Binding("ctrl+p", "command_palette", "Commands", show=False, tooltip="Find any command by its name"),
    ]

    def __init__(self, store: Store, name: str | None = None) -> None:
        """A name that the store lacks is refused here, before the terminal is taken over."""
        super().__init__(store, None if name is None else store.kb(name))
        self._pages: dict[str, Page] = {}
        self._leaving = False
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = themes.DARK.name

    def on_mount(self) -> None:
        self.push_screen(self.page("Queue" if self.kb else "Bases"))
        self._poll()
        self.set_interval(POLL_SECONDS, self._poll)

    def on_unmount(self) -> None:
        self.jobs.close()

    # Moving about

    def page(self, place: str) -> Page:
        """Returns a page. Each is made when first wanted, and keeps its place while the user is elsewhere."""
        if place not in self._pages:
            self._pages[place] = PAGES[place](self.kb) if self.kb and place in PAGES else BasesPage()
            self.install_screen(self._pages[place], place)
        return self._pages[place]

    def go(self, place: str, key: str | None = None) -> None:
        if self.kb is None and place in PAGES:
            self.say("Open a base first.")
            return
        self.say("")  # It may name a key that means something else there.
        while self.is_visiting:
            self.pop_screen()
        self.switch_screen(self.page(place))
        self.page(place).show_rule(key)

    def show_row(self, key: str) -> None:
        self.say("")
        table = self.page("Table")
        if table not in self.screen_stack:
            self.push_screen(table)
        while self.screen is not table:
            self.pop_screen()
        table.show_rule(key)

    def open_base(self, kb: KnowledgeBase | None) -> None:
        self.go("Bases")
        self.kb, self.status, self.undo = kb, None, UndoStack(self.jobs, self.say)
        for place in self._pages.keys() & PAGES.keys():
            page = self._pages.pop(place)
            self.uninstall_screen(page)
            page.remove()
        self.jobs.forget(self, "")
        if kb:
            self._poll()
            self.go("Queue")

    # Following the store

    def _poll(self) -> None:
        self.jobs.retry()
        if self.kb and not self.jobs.is_reading(self, ""):
            self.jobs.read(self, "", self.kb.status, self._polled, self._lost_base)

    def _polled(self, status: BaseStatus) -> None:
        changed, self.status = self.status not in (None, status), status
        if changed and isinstance(self.screen, FramedScreen):
            self.screen.reload()

    def _lost_base(self, error: KBStoreError) -> None:
        # A dialog stays, since it may hold the user's text.
        if isinstance(self.screen, FramedScreen):
            self.jobs.show_error(error)
            self.open_base(None)

    def after_write(self, saved: bool) -> None:
        self._leaving &= saved  # Stay, so that the user sees what was refused.
        if self._leaving:
            self._leave()
        elif not self.jobs.writes:
            self._poll()
            if isinstance(self.screen, FramedScreen):
                self.screen.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Escape stops work while the screen says that it does, and otherwise means what the screen makes of it."""
        return action != "stop" or (isinstance(self.screen, FramedScreen) and self.jobs.can_be_stopped)

    def action_stop(self) -> None:
        self.jobs.stop()

    def action_attributes(self) -> None:
        if self.kb is None:
            self.say("Open a base first.")
        elif isinstance(self.screen, Page):
            self.push_screen(AttributesScreen(self.kb))

    def action_analyse(self) -> None:
        if self.kb:
            analyse = partial(self.kb.catch_up, self.jobs.progress)
            self.jobs.write(self, "Analysing", analyse, lambda _: self.say("The findings are up to date."))

    # The rest

    def get_key_display(self, binding: Binding) -> str:
        """Names a key as the keyboard does, since ^s and ⏎ mean nothing to most people."""
        shown = super().get_key_display(binding).replace("^", "ctrl+").replace("⏎", "enter")
        return shown.title().replace("Pgdn", "PgDn") if len(shown) > 1 else shown

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.simulate_key(key)

    def on_key(self, event: events.Key) -> None:
        """A letter that was on its way to a list when a line of typing took the focus belongs in that line."""
        field, letter = self.focused, event.character if event.is_printable else None
        if letter and isinstance(field, LineInput):
            field.insert_text_at_cursor(letter)
        elif letter and isinstance(field, RuleArea) and not field.read_only:
            field.insert(letter)

    def action_switch_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key in explained_keys(type(screen), self) if isinstance(screen, FramedScreen) else ():
            node = self if key in self.BINDINGS else screen
            if key.action != "command_palette" and node.check_action(key.action, ()):
                meaning = key.tooltip.removeprefix(f"{key.description}. ")
                run = partial(self.run_action, key.action, node)
                yield SystemCommand(key.description, f"{meaning} ({first_key(self, key)})", run)
        yield SystemCommand("Theme", "Choose among more colour schemes", self.action_change_theme)

    async def action_quit(self) -> None:
        if any(isinstance(screen, Dialog) and screen.has_unsaved_text for screen in self.screen_stack):
            self.push_screen(Confirm.discarding(), lambda sure: self._leave() if sure else None)
        else:
            self._leave()

    def _leave(self) -> None:
        self._leaving = True
        if self.jobs.writes:
            self.notify("Leaving as soon as everything is saved.")
        else:
            self.exit()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, among which may be the database's password."""
        self.panic(Traceback(show_locals=False))
