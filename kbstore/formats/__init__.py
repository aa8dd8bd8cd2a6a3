"""Rule bases and tables in files. docs/formats.md lists the formats."""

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
from kbstore.formats.streams.opening import read_table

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
