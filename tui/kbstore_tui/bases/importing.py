"""This dialog imports a file as a new base."""

import os
import re
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Label, OptionList, Static

import kbstore
from kbstore import ImportReport, InputError, KBStoreError, KnowledgeBase
from kbstore.rules import quote
from kbstore_tui.bases.files import PathLine
from kbstore_tui.widgets.dialogs import Dialog, LineInput
from kbstore_tui.wording import BAD, MUTED, counted, one_line, plain, sentence
from kbstore_tui.workspace import Workspace

Imported = tuple[KnowledgeBase, list[str]]
"""An import gives the base, and notes on what the reader found or assumed."""

_OPTIONS = {
    "outputs": "The columns that rules conclude, with commas between",
    "policy": "If several rows apply: collect, first, priority or vote",
    "notes": "Columns to keep as notes",
    "text": "Columns where each cell is one value, as written",
    "lists": "Columns where a comma separates values",
    "sheet": "A workbook's sheet, by name or number",
    "header-row": "The number of the row that names the columns",
    "separator": "What stands between cells",
    "decimal": "The decimal mark: . or ,",
    "dates": "The order in dates: dmy, mdy or ymd; or text",
    "encoding": "The encoding of text, such as cp1250",
    "format": "If the extension does not tell: text, csv, rses, dmn…",
}
_OF_COLUMNS = "outputs", "notes", "text", "lists"
_FLAG = re.compile(f"--({'|'.join(_OPTIONS)})\\b")


class ImportDialog(Dialog[Imported]):
    AUTO_FOCUS = "#path"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+o", "options")]
    HINTS: ClassVar[dict[str, str]] = {"Enter": "Choose, then import", "Ctrl+O": "Options", "Esc": "Cancel"}
    app: Workspace

    def __init__(self) -> None:
        self._file = PathLine()
        self._name_field = LineInput(placeholder="As the file is named")
        self._options = {name: LineInput(placeholder=meaning) for name, meaning in _OPTIONS.items()}
        formats = "Rule text, RSES, JSON, DMN, or a decision table in CSV or Excel."
        self._state = Static(plain(formats, MUTED), id="state")
        self._importing = False
        lines = _field("File", self._file), _field("Name", self._name_field)
        fields = (_field(_label(name), line) for name, line in self._options.items())
        options = VerticalScroll(*fields, id="options", can_focus=False)
        super().__init__("Import a rule base", *lines, self._file.files, options, self._state)

    def action_options(self) -> None:
        self.toggle_class("options")
        self.set_focus(self._options["outputs"] if self.has_class("options") else self._file)

    @on(Input.Changed, "#path")
    def _show_files(self) -> None:
        self.remove_class("options")

    @on(OptionList.OptionSelected)
    def _clicked(self) -> None:
        self._file.take_marked()

    @on(Input.Submitted)
    def _import(self) -> None:
        path, store, jobs = self._file.path, self.app.store, self.app.jobs
        self._file.take_marked()
        if self._file.path != path:  # The user sees which file it is, before it is imported.
            return
        name = self._name_field.value.strip() or Path(path).stem
        typed = {option: line.value.strip() for option, line in self._options.items() if line.value.strip()}
        if self._importing or not os.path.basename(path):
            return

        def create() -> Imported:
            if name in store:
                raise InputError(f"there is already a base called {name}; give this one another name")
            report = kbstore.import_rules(store, path, name, progress=jobs.progress, **_arguments(typed))
            return store.kb(name), [_summary(report), *map(_in_our_words, report.notes)]

        self._importing = True
        jobs.forget(self, "Reading the file")
        self._state.update(plain("Importing…", MUTED))
        jobs.write(self, "Importing", create, self.close, self._refused)

    def _refused(self, error: KBStoreError) -> None:
        """If an option would settle it, the cursor goes to that option."""
        self._importing = False
        message, path = plain(f"✖ {_in_our_words(error)}", BAD), self._file.path
        sheet = self._options["sheet"].value.strip() or None

        def with_columns() -> Content:
            return message + plain(
                f"\nIts columns: {', '.join(kbstore.read_table(path, sheet=sheet, dates='text').columns)}"
            )

        self._state.update(message)
        if flag := _FLAG.search(str(error)):
            self.add_class("options")
            self.set_focus(self._options[flag[1]])
            if flag[1] in _OF_COLUMNS:
                self.app.jobs.read(self, "Reading the file", with_columns, self._state.update, lambda _: None)


def _label(option: str) -> str:
    return option.replace("-", " ").capitalize()


def _field(label: str, line: LineInput) -> HorizontalGroup:
    return HorizontalGroup(Label(label), line, classes="field")


def _in_our_words(message: object) -> str:
    """Names this dialog's fields where a reader's message names the command line's options."""
    return _FLAG.sub(lambda flag: f"the option {_label(flag[1])}", sentence(message))


def _arguments(typed: dict[str, str]) -> dict[str, Any]:
    arguments: dict[str, Any] = dict(typed)
    for option in typed.keys() & _OF_COLUMNS:
        arguments[option] = [column.strip() for column in typed[option].split(",") if column.strip()]
    if row := arguments.pop("header-row", None):
        if not (row.isdecimal() and len(row) < 10):
            raise InputError("--header-row takes a whole number")
        arguments["header_row"] = int(row)
    return arguments


def _summary(report: ImportReport) -> str:
    outputs = one_line(", ".join(map(quote, report.outputs)))
    rules, inputs = counted(report.rules, "rule"), counted(len(report.inputs), "input")
    return f"It has {rules}, and concludes {outputs} from {inputs}."
