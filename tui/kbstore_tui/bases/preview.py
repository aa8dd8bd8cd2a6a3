"""This screen shows how a file is read before anything is stored, and lets the user correct that."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from kbstore import FileColumn, ImportPreview, RuleBase, preview_import
from kbstore.wording import counted
from kbstore_tui.attributes.words import KINDS, POLICIES
from kbstore_tui.bases import choices
from kbstore_tui.bases.choices import READINGS, ROLES, Options
from kbstore_tui.frame.browser import Browser, line, signed, title
from kbstore_tui.frame.forms import Form
from kbstore_tui.frame.messages import reworded
from kbstore_tui.widgets.dialogs import Menu
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import Paragraph
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, one_line, padded, plain, rule_text

_ROWS = 5
_NAME_CELLS = 30


class PreviewScreen(Browser[FileColumn]):
    PLACE = "Bases"
    HELP = """
        Nothing has been stored yet. Each column of a table is listed with its role, its kind and its first
        cells. The details show what those cells mean, all that had to be assumed, and the rules that the first
        rows became; Space reads on. If a column was misread, change its role or its kind. That holds for every
        column of that name in the file.

        In an update, your own table gets the outputs and notes that the base has. Enter then shows what would
        change, and Ctrl+S applies it. That takes the file's side of each clash; to keep the other side, press
        Esc and make the file agree.
    """
    LOADING = "Reading the file"
    ABOUT_ONE: ClassVar[frozenset[str]] = frozenset({"role", "kind"})
    BINDINGS = [
        # The lists take Enter themselves, and pass it on as a selection.
        Binding("ctrl+s", "go_on", "Go on", key_display="Enter", tooltip="Take the file as it is shown"),
        Binding("r", "role", "Role", tooltip="Make this column an input, an output or a note"),
        Binding("k", "kind", "Kind", tooltip="Read this column as text, numbers, dates and so on"),
        Binding("o", "options", "Options", tooltip="Choose the policy, sheet, header row, encoding and more"),
        Binding("l", "read_again", "Read again", tooltip="Read the file again, after you have changed it"),
        Binding("escape,q", "back", "Cancel", tooltip="End the search, or leave with nothing stored"),
    ]

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path
        self.options: Options = {}
        self._read: tuple[Options, ImportPreview] | None = None
        self._columns: list[FileColumn] = []

    def take(self, base: RuleBase) -> None:
        """This is called when the user agrees with how the file was read."""
        raise NotImplementedError

    def preview(self, options: Options) -> ImportPreview:
        return preview_import(self.path, rows=_ROWS, **options)

    def load(self) -> Sequence[FileColumn]:
        options = self.options
        if not (self._read and self._read[0] is options):
            preview = self.preview(options)
            self._read, self._columns = (options, preview), list(preview.columns)
        return self._columns

    def identify(self, record: FileColumn) -> object:
        return record.table, record.position

    def heading(self, records: Sequence[FileColumn]) -> Content:
        return plain(f"How {one_line(Path(self.path).name, 40)} is read", "bold")

    def row(self, record: FileColumn) -> list[Paragraph]:
        def name(column: FileColumn) -> str:
            return f"{column.table}: {column.name}" if column.table else column.name

        width = min(max(len(name(each)) for each in self._columns), _NAME_CELLS)
        role = plain(padded(record.role or "? unset", 8), "" if record.role else WARNING)
        kind = choices.reading_of(self.options, record) or record.kind
        words = padded(READINGS[kind].partition(":")[0] if kind else "", max(map(len, KINDS.values())) + 1)
        cells = plain(one_line(" | ".join(dict.fromkeys(cell or "–" for cell in record.cells))), MUTED)
        text = Content.assemble(plain(padded(name(record), width), "bold"), "  ", role, plain(words), cells)
        return [(Content(), text.truncate(max(self.rows.size.width - 1, 60), ellipsis=True))]

    def explain(self, record: FileColumn | None) -> Iterator[Row[str]]:
        if self._read is None:
            return
        base, error = self._read[1].base, self._read[1].error
        if base is None:
            yield signed("✖", reworded(error).removeprefix(self.path).lstrip(",: "), BAD)
            return
        outputs, inputs = one_line(", ".join(base.outputs), 120), counted(len(base.inputs), "input")
        yield signed("✓", f"{counted(len(base), 'rule')}, concluding {outputs} from {inputs}.", GOOD)
        for policy in dict.fromkeys(base.attributes[name].policy for name in base.outputs):
            yield signed("·", f"If several apply, {POLICIES[policy].partition(': ')[2]}.", MUTED)
        if record and record.meanings:
            yield title(f"The first cells of {one_line(record.name, 50)}")
            read = dict(zip(record.cells, record.meanings, strict=True))
            width = min(max(map(len, read)), _NAME_CELLS)
            for cell, meaning in read.items():
                means = one_line(meaning) or ("(no test)" if record.role == "input" else "(nothing)")
                yield line((plain(f"  {padded(cell, width)}  → ", MUTED), plain(means)))
        if notes := [note for note in base.notes if not (record and "Columns: " in note)]:
            yield title("What was assumed")
            yield from (signed("•", reworded(note), MUTED) for note in notes)
        yield title("The first rules")
        names, tag = (record.attributes, f"table:{record.table}") if record else ((), "")
        for rule in ([rule for rule in base if tag in rule.tags] or base.rules)[:_ROWS]:
            marked = [part for part in rule.parts if part.attribute in names]
            yield line((plain(f"{rule.line or '':>3}  ", MUTED), rule_text(rule, marked)))

    def _reread(self, options: Options) -> None:
        self.options = options
        self.reload()

    @on(OptionList.OptionSelected)
    def action_go_on(self) -> None:
        if not (self._read and self._read[0] is self.options):
            self.app.say("The file is still being read.")
        elif (base := self._read[1].base) is None:
            self.app.say(
                "The file cannot be read like this. Change a role (r), a kind (k) or the options (o)."
            )
        else:
            self.take(base)

    def action_read_again(self) -> None:
        self._reread(dict(self.options))

    def action_role(self) -> None:
        def chosen(column: FileColumn, role: str) -> None:
            if role != column.role:
                self._reread(choices.with_role(self.options, self._columns, column, role))

        if column := self.rows.value:
            roles = [(plain(words), role) for role, words in ROLES.items()]
            self.ask(Menu(f"The role of {column.name}", roles, column.role), partial(chosen, column))

    def action_kind(self) -> None:
        def chosen(column: FileColumn, reading: str) -> None:
            self._reread(choices.with_reading(self.options, column, reading))

        if column := self.rows.value:
            readings = [(plain(words), reading) for reading, words in READINGS.items()]
            menu = Menu(f"Read {column.name} as", readings, choices.reading_of(self.options, column))
            self.ask(menu, partial(chosen, column))

    def action_options(self) -> None:
        fields, save = choices.fields_of(self.options), partial(choices.with_layout, self.options)
        self.ask(
            Form("How to read the file", "What is left blank is worked out.", fields, save, "Read again"),
            self._reread,
        )
