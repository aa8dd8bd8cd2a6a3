"""These are the package's names. Type checkers read them here, and __init__.py loads each on first use."""

from kbstore.formats.format import Format as Format
from kbstore.formats.format import ReadOptions as ReadOptions
from kbstore.formats.registry import FORMATS as FORMATS
from kbstore.formats.registry import extensions as extensions
from kbstore.formats.registry import format_of as format_of
from kbstore.formats.registry import read as read
from kbstore.formats.registry import read_with_format as read_with_format
from kbstore.formats.registry import require_table_file as require_table_file
from kbstore.formats.registry import table_writers as table_writers
from kbstore.formats.registry import write as write
from kbstore.formats.registry import write_table as write_table
from kbstore.formats.sheets.layout import LAYOUT_OPTIONS as LAYOUT_OPTIONS
from kbstore.formats.sheets.writing import csv_text as csv_text
from kbstore.formats.streams.opening import read_table as read_table
