"""This page lists the bases of the store."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content

from kbstore import BaseStatus, KnowledgeBase, load_demo
from kbstore_tui.bases.exporting import export
from kbstore_tui.bases.importing import ImportDialog, Imported
from kbstore_tui.frame.screens import Page
from kbstore_tui.widgets.dialogs import Notice
from kbstore_tui.widgets.table import RecordTable
from kbstore_tui.wording import MUTED, key_hint, lines, one_line, plain

POLL_SECONDS = 2.0
_COLUMNS = "Rules", "To review", "Reviewed", "Revision"
_WELCOME = lines(
    [
        plain("Welcome to kbstore", "bold"),
        plain("It shows you which of your rules deserve a second look, and why.", MUTED),
        plain("There is no rule base here yet.\n", MUTED),
        key_hint("i", " Import your rules from a file"),
        key_hint("d", " Look around in the demo, a parcel shop's rules"),
    ]
)


class BasesPage(Page):
    PLACE = "Bases"
    HELP = """
        A base is one set of rules, with its own history, verdicts and sessions. “To review” counts the rules
        in its queue. “Analysis” says whether the findings reflect the newest rules.
    """
    BINDINGS = [
        Binding("i", "import", "Import", tooltip="Make a new base from a file"),
        Binding("x", "export", "Export", tooltip="Write this base's rules to a file"),
        Binding("d", "demo", "Demo", tooltip="Open the bundled example, and add it if it is not here"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.table = RecordTable[BaseStatus](_WELCOME, lambda base: base.name)

    def body(self) -> ComposeResult:
        with Vertical(classes="pane") as pane:
            pane.border_title = Content.assemble(
                ("Bases", "bold"), plain(f" in {one_line(self.app.store.location, 60)}", MUTED)
            )
            yield self.table
            yield self.table.welcome

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, lambda: self.reload() if self.is_active else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "export" or bool(self.table.records)

    def reload(self) -> None:
        if not self.app.jobs.is_reading(self, "Reading the bases"):
            self.app.jobs.read(self, "Reading the bases", self.app.store.bases, self._loaded)

    def _loaded(self, bases: list[BaseStatus]) -> None:
        columns: list[str | Text] = ["Name", *(Text(name, justify="right") for name in _COLUMNS), "Analysis"]
        self.table.show(columns, self._row, self.app.status and self.app.status.name, bases)

    def _row(self, base: BaseStatus) -> list[Text]:
        numbers = base.rules, base.open, base.flagged - base.open, base.revision
        name = Text(one_line(base.name, max(self.size.width - 60, 20)), "bold")
        return [name, *(Text(f"{number:,}", justify="right") for number in numbers), Text(_analysis(base))]

    def on_data_table_row_selected(self) -> None:
        if base := self.table.chosen:
            self.app.jobs.read(self, "Opening the base", partial(self.app.store.kb, base.name), self._open)

    def _open(self, kb: KnowledgeBase) -> None:
        if self.app.screen is self:
            self.app.open_base(kb)

    def action_import(self) -> None:
        def imported(found: Imported) -> None:
            kb, notes = found
            self.app.open_base(kb)
            self.app.push_screen(Notice.listing("Imported", notes))

        self.ask(ImportDialog(), imported)

    def action_export(self) -> None:
        if base := self.table.chosen:
            export(self, base.name)

    def action_demo(self) -> None:
        store, jobs = self.app.store, self.app.jobs
        jobs.write(self, "Loading the demo", lambda: load_demo(store, jobs.progress), self._open)


def _analysis(base: BaseStatus) -> str:
    if not base.analysed:
        return "▲ none yet"
    return f"▲ {base.lag:,} behind" if base.lag else "✓ up to date"
