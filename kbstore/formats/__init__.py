"""Rule bases and tables in files. docs/formats.md lists the formats."""

from kbstore.formats.format import Format, ReadOptions
from kbstore.formats.registry import FORMATS, extensions, format_of, read, write
from kbstore.formats.sheets.records import read_table
from kbstore.formats.sheets.writing import csv_text, write_table

__all__ = [
    "FORMATS",
    "Format",
    "ReadOptions",
    "csv_text",
    "extensions",
    "format_of",
    "read",
    "read_table",
    "write",
    "write_table",
]
