"""These dialogs ask which file to read, and to which file to write."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from textual import on
from textual.binding import Binding
from textual.widgets import Input, OptionList, Static

from kbstore_tui.frame.screens import FramedScreen
from kbstore_tui.widgets.dialogs import Confirm, Dialog, Notice, Prompt
from kbstore_tui.widgets.line import LineInput
from kbstore_tui.widgets.lists import ChangingList
from kbstore_tui.wording import MUTED, one_line, plain

MOST_FILES = 500


def typed_path(text: str) -> str:
    """A file that is dropped on a terminal arrives in quotes, or with a backslash before each space."""
    return os.path.expanduser(text.strip().strip("'\"").replace("\\ ", " "))


def matching(path: str) -> list[str]:
    """Lists the names in the path's folder that hold its last part, best first. Folders end in a slash."""
    folder, start = os.path.split(path)
    wanted, names = start.casefold(), ["../"]
    with suppress(OSError), os.scandir(folder or ".") as entries:
        visible = (entry for entry in entries if entry.name == start or not entry.name.startswith("."))
        names += [entry.name + "/" * os.path.isdir(entry) for entry in visible if entry.name.isprintable()]
    names = [name for name in names if wanted in name.casefold()]
    names.sort(key=lambda name: (name != start, not name.casefold().startswith(wanted), name.casefold()))
    return names[:MOST_FILES]


class Files(ChangingList, can_focus=False):
    pass


class PathLine(LineInput):
    """This input takes a path. Mount `files` after it."""

    BINDINGS = [Binding("up", "move(-1)"), Binding("down", "move(1)")]

    def __init__(self) -> None:
        self.files = Files()
        self._names: list[str] = []
        super().__init__(placeholder="Type a path, or choose below with ↓", id="path", select_on_focus=False)

    @property
    def path(self) -> str:
        return typed_path(self.value)

    def on_mount(self) -> None:
        self.watch(self, "value", self._list)

    def _list(self) -> None:
        self._names = matching(self.path)
        self.files.set_options(plain(one_line(name)) for name in self._names)
        self.files.highlighted = 0 if self._names and os.path.basename(self.path) else None

    def action_move(self, step: int) -> None:
        self.files.highlighted = 0 if self.files.highlighted is None else self.files.highlighted + step

    def take_marked(self) -> None:
        if self.files.highlighted is not None:
            self.value = os.path.join(os.path.dirname(self.path), self._names[self.files.highlighted])
            self.cursor_position = len(self.value)


class FileDialog(Dialog[str]):
    def __init__(self, heading: str, wanted: str) -> None:
        self._line = PathLine()
        super().__init__(heading, self._line, self._line.files, Static(plain(wanted, MUTED), id="state"))

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _choose(self) -> None:
        self._line.take_marked()
        if os.path.basename(self._line.path):
            self.close(self._line.path)


def write_file(
    screen: FramedScreen, heading: str, question: str, suggested: str, write: Callable[[str], Iterable[str]]
) -> None:
    """Asks for a path, and before replacing a file. `write` runs in a thread, and returns remarks to show."""

    def named(text: str) -> None:
        path = typed_path(text)
        if os.path.exists(path):
            sure = Confirm("Replace the file?", f"There is already a file {path}.", "Replace it", "Cancel")
            screen.ask(sure, lambda _: start(path))
        elif path:
            start(path)

    def start(path: str) -> None:
        def written(remarks: Iterable[str]) -> None:
            screen.app.push_screen(Notice.listing("Written", [f"It is in {os.path.abspath(path)}", *remarks]))

        screen.app.jobs.write(screen, "Writing the file", lambda: write(path), written)

    screen.ask(Prompt(heading, question, suggested.replace(os.sep, "-")), named)
