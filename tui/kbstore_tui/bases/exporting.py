"""This module asks for a path, and writes a base to it."""

import os
from functools import partial

from kbstore.formats import extensions
from kbstore_tui.bases.files import typed_path
from kbstore_tui.frame.screens import Page
from kbstore_tui.widgets.dialogs import Confirm, Notice, Prompt


def export(page: Page, name: str) -> None:
    def named(text: str) -> None:
        path = typed_path(text)
        if os.path.exists(path):
            question = Confirm(
                "Replace the file?", f"There is already a file {path}.", "Replace it", "Cancel"
            )
            page.ask(question, lambda _: write(path))
        elif path:
            write(path)

    def write(path: str) -> None:
        app = page.app
        app.jobs.write(page, "Exporting", lambda: app.store.kb(name).export(path), partial(written, path))

    def written(path: str, losses: tuple[str, ...]) -> None:
        notes = f"The rules are in {os.path.abspath(path)}", *losses
        page.app.push_screen(Notice.listing("Exported", notes))

    which = f"To which file? Its ending chooses the format: {', '.join(extensions())}."
    page.ask(Prompt(f"Export {name}", which, f"{name}.xlsx"), named)
