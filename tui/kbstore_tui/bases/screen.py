"""This page lists the bases of the store."""

from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content

from kbstore import BaseStatus, InputError, KnowledgeBase, load_demo
from kbstore.formats import extensions
from kbstore.wording import counted
from kbstore_tui.attributes.screen import AttributesScreen
from kbstore_tui.bases.importing import ImportScreen
from kbstore_tui.bases.updating import UpdateScreen
from kbstore_tui.frame.files import FileDialog, write_file
from kbstore_tui.frame.forms import Answers, Field, Form
from kbstore_tui.frame.screens import Page
from kbstore_tui.widgets.search import SEARCH, SearchLine
from kbstore_tui.widgets.table import RecordTable
from kbstore_tui.wording import DEMO_TIP, GOOD, MUTED, key_hint, lines, one_line, plain

POLL_SECONDS = 2.0
_COLUMNS = "Rules", "To review", "Reviewed", "Revision"
_ABOUT_ONE = "export", "update", "attributes", "rename", "delete"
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
        A base is one set of rules, with its own history, verdicts and sessions. Enter opens one. “To review”
        counts the rules in its queue. “Analysis” says whether the findings reflect the newest rules.

        An export takes its format from the ending of the file's name. If you stop an import while its rules are
        being analysed, the base is kept, and its queue stays empty until Ctrl+R analyses it.
    """
    BINDINGS = [
        Binding("i", "import", "Import", tooltip="Make a new base from a file"),
        Binding("U", "update", "Update", tooltip="Apply an edited file to this base, after seeing the merge"),
        Binding("x", "export", "Export", tooltip="Write this base's rules to a file"),
        Binding("A", "attributes", "Attributes", tooltip="See and describe this base's attributes"),
        Binding("r", "rename", "Rename", tooltip="Give this base another name"),
        Binding("D", "delete", "Delete", tooltip="Delete this base and its history for good"),
        SEARCH,
        Binding("d", "demo", "Demo", tooltip="Open the bundled example, and add it if it is not here"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.table = RecordTable[BaseStatus](_WELCOME, lambda base: base.name)
        self.search = SearchLine(self.table, self._list)
        self._bases: list[BaseStatus] = []

    def body(self) -> ComposeResult:
        with Vertical(classes="pane") as pane:
            pane.border_title = Content.assemble(
                ("Bases", "bold"), plain(f" in {one_line(self.app.store.location, 60)}", MUTED)
            )
            yield self.search
            yield self.table
            yield self.table.welcome

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, lambda: self.reload() if self.is_active else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in _ABOUT_ONE or bool(self.table.records)

    def reload(self) -> None:
        if not self.app.jobs.is_reading(self, "Reading the bases"):
            self.app.jobs.read(self, "Reading the bases", self.app.store.bases, self._loaded)

    def _loaded(self, bases: list[BaseStatus]) -> None:
        self._bases = bases
        self._list()

    def _list(self) -> None:
        bases = [base for base in self._bases if self.search.matches(base.name)]
        is_searching = self.focused is self.search
        columns: list[str | Text] = ["Name", *(Text(name, justify="right") for name in _COLUMNS), "Analysis"]
        self.table.show(columns, self._row, self.app.status and self.app.status.name, bases)
        self.table.display, self.table.welcome.display = bool(self._bases), not self._bases
        if is_searching:
            self.set_focus(self.search)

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

    def _with_open(self, then: Callable[[KnowledgeBase], object]) -> None:
        """Opens the marked base unless it is open, so that a change to it can be undone, and stays here."""

        def found(name: str, kb: KnowledgeBase) -> None:
            if self.app.screen is self:
                if not self._is_open(name):
                    self.app.open_base(kb)
                    self.app.go(self.PLACE)
                then(kb)

        if base := self.table.chosen:
            opening = partial(self.app.store.kb, base.name)
            self.app.jobs.read(self, "Opening the base", opening, partial(found, base.name))

    def _is_open(self, name: str) -> bool:
        return bool(self.app.status and self.app.status.name == name)

    def action_search(self) -> None:
        self.search.open()

    def action_import(self) -> None:
        wanted = (
            "A decision table in CSV or Excel, rule text, DMN, JSON or RSES. You see how it is read first."
        )
        self.ask(
            FileDialog("Import a rule base", wanted), lambda path: self.app.push_screen(ImportScreen(path))
        )

    def action_update(self) -> None:
        def chosen(path: str) -> None:
            self._with_open(lambda kb: self.app.push_screen(UpdateScreen(kb, path)))

        if base := self.table.chosen:
            wanted = (
                "An export (x) that you edited is merged with later edits. Any other file replaces the rules."
            )
            self.ask(FileDialog(f"Update {base.name} from", wanted), chosen)

    def action_attributes(self) -> None:
        self._with_open(lambda kb: self.app.push_screen(AttributesScreen(kb)))

    def action_export(self) -> None:
        def export(name: str, path: str) -> tuple[str, ...]:
            return self.app.store.kb(name).export(path)

        if base := self.table.chosen:
            which = f"To which file? Its ending chooses the format: {', '.join(extensions())}."
            # The bare name is most likely that of the workbook from which the base came.
            suggested = f"{base.name}-revision-{base.revision}.xlsx"
            write_file(self, f"Export {base.name}", which, suggested, partial(export, base.name))

    def action_rename(self) -> None:
        def rename(name: str, answers: Answers) -> str:
            self.app.store.rename(name, answers["name"])
            return f"✓ {name} is now called {answers['name']}."

        if base := self.table.chosen:
            field = Field(
                "name", "New name", "Programs that ask for the old name will not find it.", base.name
            )
            form = Form(f"Rename {base.name}", "", [field], partial(rename, base.name))
            self.ask(form, lambda news: self.app.say(plain(news, GOOD)))

    def action_delete(self) -> None:
        def delete(name: str, answers: Answers) -> str:
            if answers["name"] != name:
                raise InputError(f"to delete it, type its name: {name}")
            self.app.store.delete(name, confirm=True)
            return name

        def deleted(was_open: bool, name: str) -> None:
            if was_open:
                self.app.open_base(None)
            self.app.say(f"Deleted {name}.")

        if base := self.table.chosen:
            warning = (
                f"This deletes its {counted(base.rules, 'rule')}, with all history, releases, verdicts, "
                "sessions and cases. It cannot be undone."
            )
            field = Field("name", "Its name", "Type the name of the base, to show that you mean it.")
            form = Form(f"Delete {base.name}?", warning, [field], partial(delete, base.name), "Delete")
            self.ask(form, partial(deleted, self._is_open(base.name)))

    def action_demo(self) -> None:
        store, jobs = self.app.store, self.app.jobs
        jobs.write(self, "Loading the demo", lambda: load_demo(store, jobs.progress), self._open_demo)

    def _open_demo(self, kb: KnowledgeBase) -> None:
        self._open(kb)
        self.app.say(DEMO_TIP)


def _analysis(base: BaseStatus) -> str:
    if not base.analysed:
        return "▲ none yet"
    return f"▲ {base.lag:,} behind" if base.lag else "✓ up to date"
