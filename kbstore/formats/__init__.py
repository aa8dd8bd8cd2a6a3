"""This package reads and writes rule bases and tables. `registry` lists the formats."""

from importlib import import_module
from typing import TYPE_CHECKING

from kbstore.formats.format import Format, ReadOptions
from kbstore.formats.registry import (
    FORMATS,
    extensions,
    format_of,
    read,
    require_table_file,
    table_writers,
    write,
    write_table,
)
from kbstore.formats.sheets.writing import csv_text

if TYPE_CHECKING:
    from kbstore.formats.streams.opening import read_table
else:

    def __getattr__(name):
        """Load the readers of cases on first use, as most commands read none."""
        if name != "read_table":
            raise AttributeError(f"module 'kbstore.formats' has no attribute {name!r}")
        return import_module("kbstore.formats.streams.opening").read_table


__all__ = [
    "FORMATS",
    "Format",
    "ReadOptions",
    "csv_text",
    "extensions",
    "format_of",
    "read",
    "read_table",
    "require_table_file",
    "table_writers",
    "write",
    "write_table",
]
