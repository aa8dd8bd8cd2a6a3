"""The TUI's screens, each with the help and the keys that `?` shows there."""

import re
from inspect import cleandoc
from pathlib import Path
from tempfile import TemporaryDirectory

import kbstore
from docs.generate.markdown import table
from kbstore_tui import KBStoreApp
from kbstore_tui.app import PAGES
from kbstore_tui.attributes.screen import AttributesScreen
from kbstore_tui.bases.preview import PreviewScreen
from kbstore_tui.bases.screen import BasesPage
from kbstore_tui.editor.screen import Editor
from kbstore_tui.frame.bars import PLACES
from kbstore_tui.frame.screens import Page
from kbstore_tui.sessions.session import SessionScreen
from kbstore_tui.widgets.help import explained_keys, first_key

SCREENS = {place: PAGES.get(place, BasesPage) for place in PLACES} | {
    "A file's preview": PreviewScreen,
    "A session": SessionScreen,
    "Attributes": AttributesScreen,
    "The editor": Editor,
}


def page():
    with TemporaryDirectory() as folder, kbstore.open(Path(folder, "empty.db")) as store:
        app = KBStoreApp(store)
    shared = explained_keys(Page, app)

    def listed(keys):
        return table(["Key", "What it does"], ((f"`{first_key(app, key)}`", key.tooltip) for key in keys))

    yield "# The TUI's screens and keys"
    yield "`?` shows the same on each screen. [Reviewing a base](../reviewing.md) is the guide by task."
    yield "## On every page"
    yield listed(shared)
    for heading, screen in SCREENS.items():
        yield f"## {heading}"
        yield re.sub(
            r"(?m)^(?=[>+])", r"\\", cleandoc(screen.HELP)
        )  # Such a line would be a quote or a list.
        yield listed(key for key in explained_keys(screen, app) if key not in shared)
