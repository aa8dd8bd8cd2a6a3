"""This menu writes the change report or the review report to a file."""

from collections.abc import Callable

from kbstore_tui.frame.files import write_file
from kbstore_tui.rule_screens import RuleScreen
from kbstore_tui.wording import plain

_REPORTS = {"change": "what this revision changes, as a page to sign", "review": "every finding and verdict"}


def write_report(screen: RuleScreen, name: str, write_change: Callable[[str], object]) -> None:
    def chosen(kind: str) -> None:
        def write(path: str) -> list[str]:
            (write_change if kind == "change" else screen.kb.export_review)(path)
            return []

        endings = ".html" if kind == "change" else ".html, .xlsx or .csv"
        write_file(screen, f"The {kind} report", f"To which {endings} file?", f"{name}-{kind}.html", write)

    choices = [
        (plain(f"The {kind} report", "bold") + plain(f": {about}"), kind) for kind, about in _REPORTS.items()
    ]
    screen.choose("Write which report?", choices, chosen)
