"""This module holds results as plain rows, to print, or to save as JSON or CSV."""

from typing import Any, NamedTuple


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    """Cells hold text, numbers, and None where a figure is undefined."""

    def to_json(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]
