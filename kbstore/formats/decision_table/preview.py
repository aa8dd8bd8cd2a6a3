"""This module says how the columns of a file's tables are read, as far as that can be told."""

from collections.abc import Iterator
from contextlib import suppress

from kbstore.errors import InputError
from kbstore.formats.decision_table.books.finding import Found
from kbstore.formats.decision_table.books.naming import spell_alike, table_names
from kbstore.formats.decision_table.books.options import options_for
from kbstore.formats.decision_table.layout import Layout, Role, marked_layout
from kbstore.formats.decision_table.roles import complete, first_layout
from kbstore.formats.decision_table.summary import ROLES
from kbstore.formats.format import FileColumn, ReadOptions
from kbstore.formats.sheets.sheet import COLUMNS


def columns_of(found: Found, options: ReadOptions, rows: int) -> list[FileColumn]:
    written = [layout for layout in map(marked_layout, found.tables) if layout.table.rows]
    layouts = [layout for table in found.tables if (layout := first_layout(table, options)).table.rows]
    for layout, share in zip(layouts, options_for(layouts, options), strict=True):
        with suppress(InputError):  # The roles that were settled before the doubt are still worth showing.
            complete(layout, share)
    spell_alike(layouts)
    names = table_names(layouts) if len(layouts) > 1 else [""]
    return [column for table in zip(names, written, layouts, strict=False) for column in _of(*table, rows)]


def _of(table: str, written: Layout, read: Layout, rows: int) -> Iterator[FileColumn]:
    for column in written.table.columns:
        # A column of conditions has become several, which all remember where they came from.
        made = [each for each in read.table.columns if each.position % COLUMNS == column.position]
        role = read.roles.get(made[0].position) if made else None
        attributes = dict.fromkeys(each.name for each in made if role in (Role.INPUT, Role.OUTPUT))
        words = role and ROLES.get(role, role.value)
        cells, numbers = tuple(map(str, column.cells[:rows])), tuple(written.table.rows[:rows])
        yield FileColumn(table, column.position, column.name, words, tuple(attributes), cells, numbers)
