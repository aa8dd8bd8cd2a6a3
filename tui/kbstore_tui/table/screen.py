"""This page shows the rules as a decision table."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from kbstore_tui.rule_screens import RulePage


class TablePage(RulePage):
    PLACE = "Table"
    HELP = "Each row is a rule."
    BINDINGS = [Binding("escape", "app.back", "Back")]

    def body(self) -> ComposeResult:
        yield Static()
