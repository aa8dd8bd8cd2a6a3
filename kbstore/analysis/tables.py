"""This module holds results as plain rows, to print, or to save as JSON or CSV."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    """Rows hold text, numbers, and None where a figure is undefined."""

    def to_json(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class Report:
    tables: Mapping[str, Table]

    def to_json(self) -> dict[str, list[dict[str, Any]]]:
        return {name: table.to_json() for name, table in self.tables.items()}
