"""This module shows the tables of a study, or of detectors compared."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kbstore.cli.output.lines import say
from kbstore.cli.output.tables import table
from kbstore.cli.output.words import share

if TYPE_CHECKING:
    from kbstore.analysis.tables import Table

_LABELS = ("base", "detector", "share", "linkage", "representative", "facts", "first", "second", "removed")


def show_tables(tables: Iterable["Table"]) -> None:
    for number, (title, header, rows) in enumerate(tables):
        shares = ["share" in name or name in ("at random", "facts") for name in header]
        cells = [
            [share(cell) if is_share else cell for cell, is_share in zip(row, shares, strict=True)]
            for row in rows
        ]
        if number:
            say()
        say((title, "bold underline"))
        labels = next((n for n, name in enumerate(header) if name not in _LABELS), 1)
        table(header, cells, labels=max(labels, 1))
