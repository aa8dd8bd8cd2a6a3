"""Finds rows that are no rules: units under the header, the header of a second table, totals and footnotes.

A row of units under the header is skipped, or refused if it may be a rule. A second table is refused unless an empty
row stands above it. A decision table that ends in a row of totals is refused. Footnotes are skipped if they stand in
the first column, below an empty row at the table's end, and begin with a word such as `Note:` or are sentences.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import isclose

from kbstore.formats.decision_table import wording
from kbstore.formats.decision_table.cells import ANY
from kbstore.formats.decision_table.layout import Layout, Role, likeness, unmarked
from kbstore.formats.decision_table.titles import said
from kbstore.formats.decision_table.units import is_unit
from kbstore.formats.format import ReadOptions
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import is_written_number
from kbstore.formats.sheets.sheet import Row
from kbstore.formats.sheets.table import Column, Table, folded
from kbstore.rules.values import parse_number

_NEAR = 100
"""So many rows are enough to show what a column holds."""
_ABOUT = lazy_regex(r"[(\[][^0-9]+[)\]]|text|string|number|integer|code|y(?:es)?/no?", re.IGNORECASE)
_NUMERIC = lazy_regex(
    r"[^A-Za-z]*[0-9].*|(?:[A-Z]{3}|under|over|up to|between|from) ?\W?[0-9].*", re.IGNORECASE
)
_NO_NUMBER = lazy_regex(r"unknown|missing|n/?a|none|null|others?|default|is .+", re.IGNORECASE)
_NAME = lazy_regex(r"[^\W\d][^,;<>=*]{0,59}")
_YES_OR_NO = lazy_regex(r"y|n|yes|no|true|false", re.IGNORECASE)
_MARKED = lazy_regex(r"(?:in|out|note|input|output|if|then)\s*:.+", re.IGNORECASE)
_FOOTNOTE = lazy_regex(
    r"(?:notes?|sources?|n\.?b\.?)(?::.*)?|[*†‡]+ ?[^\W\d]\S* .+|[^<>=]*(?: [^\W\d]{2}[^\s<>=]*+){3}(?<=\.)",
    re.IGNORECASE | re.DOTALL,
)
_FOOTNOTES = 20
"""So many rows of them may close a table."""


HEADINGS = {
    **dict.fromkeys(("if", "when", "condition", "conditions", "input", "inputs"), Role.INPUT),
    **dict.fromkeys(
        ("then", "action", "actions", "conclusion", "conclusions", "output", "outputs"), Role.OUTPUT
    ),
    **dict.fromkeys(("annotation", "annotations", "notes", "comments"), Role.NOTE),
}


def are_headings(rows: Sequence[Row]) -> bool:
    """Say whether the first row has headings such as Conditions and Actions, over a header."""
    first, second = ([text for text in row.cells if text] for row in rows)
    return all(folded(text) in HEADINGS for text in first) and all(map(is_name, second))


def without_units(table: Table) -> Table:
    """The table without a row of units under its header. One that may also be a rule is refused."""
    filled = [column for column in table.columns if not _is_blank(column.cells[0])]
    measured = [c for c in filled if not _NUMERIC.fullmatch(c.cells[0]) and _holds_numbers(c)]
    units = [column for column in measured if is_unit(column.cells[0])]
    if units and all(is_unit(c.cells[0]) or _ABOUT.fullmatch(c.cells[0]) for c in filled):
        notes = (*table.notes, f"Row {table.rows[0]} gives units, and is no rule.")
        return replace(table.without_first_row(), notes=notes)
    words = [c for c in measured if _NAME.fullmatch(c.cells[0]) and not _NO_NUMBER.fullmatch(c.cells[0])]
    has_number = any(_NUMERIC.fullmatch(column.cells[0]) for column in filled)
    is_keyed = folded(table.columns[0].name) == "key" and table.columns[0].cells[0]
    if not has_number and not is_keyed and (units or len(words) == len(filled) > 1):
        column = (units or words)[0]
        cause = f'{column.cells[0][:60]!r} looks like a unit; delete the row, or put it in "quotes" if it is a value'
        raise table.error(column, cause, table.rows[0])
    return table


def without_footnotes(layout: Layout, options: ReadOptions) -> Table:
    """The table without the remarks below it. Where the first column is an output, a sentence may be a rule."""
    table, first = layout.table, layout.table.columns[0]
    is_named = likeness(first.name) in {likeness(unmarked(name)) for name in options.outputs}
    if len(table.columns) < 2 or is_named or first in layout.columns(Role.OUTPUT):
        return table
    rows, start = table.sheet.rows, len(table.rows)
    for back in range(1, min(_FOOTNOTES, len(table.rows) - 1) + 1):
        row = rows[-back]
        is_alone = sum(map(bool, row.cells)) == 1 or row.number in table.sheet.merged_across
        if not (row.number == table.rows[-back] and is_alone and said(row) == [first.cells[-back]]):
            break
        if table.sheet.has_gap(rows[-back - 1], row) and _FOOTNOTE.fullmatch(first.cells[-back][:1000]):
            start = len(table.rows) - back
    if start == len(table.rows):
        return table
    note = f"What stands from row {table.rows[start]} down is a footnote, and was not read."
    columns = [replace(column, cells=column.cells[:start]) for column in table.columns]
    return replace(table, columns=columns, rows=table.rows[:start], notes=(*table.notes, note))


def _is_blank(text: str) -> bool:
    return text in ANY or wording.is_any(text)


def _holds_numbers(column: Column) -> bool:
    """Whether most cells below the first do."""
    below = [text for text in column.cells[1:_NEAR] if not _is_blank(text)]
    return 2 * sum(bool(_NUMERIC.fullmatch(text)) for text in below) > len(below)


def refuse_second_table(table: Table) -> None:
    """A header is a row of names that its columns do not hold elsewhere, with more rows straight below."""
    taken = {row.number for row in table.sheet.rows}.union(table.sheet.struck)
    last = table.columns[-1]
    uses: dict[int, Counter[str]] = {}
    if len(table.rows) < 3:
        return
    figured = [c for c in table.columns if _NUMERIC.fullmatch(c.cells[0]) or _NUMERIC.fullmatch(c.cells[-1])]
    lone = {text for text, count in Counter(last.cells).items() if count == 1 and _NAME.fullmatch(text)}
    for index, row in enumerate(table.rows[1:-1], start=1):
        apart = row - 1 not in taken and row + 1 in taken
        is_word = len(figured) > 1 and last.cells[index] in lone and _parts_numbers(figured, index)
        if not (apart or is_word or last.cells[index] == last.name or ":" in last.cells[index]):
            continue
        uses = uses or {column.position: Counter(column.cells) for column in table.columns}
        filled = [column for column in table.columns if column.cells[index]]
        is_new = all(is_name(c.cells[index]) and uses[c.position][c.cells[index]] == 1 for c in filled)
        marked = all(_MARKED.fullmatch(column.cells[index]) for column in filled)
        names = is_new and (
            is_word or last.cells[index] == last.name or (apart and not goes_on(table, index))
        )
        is_whole = len(filled) > 1 or (apart and sum(any(c.texts) for c in table.columns) == 1)
        if is_whole and (marked or names):
            fix = "delete the empty row above it" if apart else 'put this cell in "quotes"'
            cause = "a second table seems to begin here; put an empty row and a title above it"
            raise table.error(filled[0], f"{cause}, or {fix} if the row is a rule", row)


def _parts_numbers(columns: list[Column], index: int) -> bool:
    """Whether a row has words in two columns that hold only numbers above it, or below it."""
    worded = [c for c in columns if is_name(c.cells[index]) and not _NO_NUMBER.fullmatch(c.cells[index])]
    sides = ((c.cells[max(0, index - _NEAR) : index], c.cells[index + 1 : index + _NEAR]) for c in worded)
    return sum(any(all(map(_NUMERIC.fullmatch, side)) for side in pair) for pair in sides) > 1


def goes_on(table: Table, index: int) -> bool:
    """Whether the rows around a row of new words show it to be one more rule."""
    header = {folded(column.name.rpartition(":")[2]) for column in table.columns}
    top, end = max(0, index - _NEAR), index + _NEAR
    near = [(c.cells[top:index], c.cells[index], c.cells[index + 1 : end]) for c in table.columns]
    if any(text and (folded(text) in header or _NUMERIC.fullmatch(below[0])) for _, text, below in near):
        return False
    shared = (text for above, _, below in near for text in set(above).intersection(below))
    lacks_capitals = all(c.name[:1].isupper() and c.cells[index][:1].islower() for c in table.columns)
    return lacks_capitals or any(map(is_name, shared))


def refuse_totals(table: Table, inputs: list[Column]) -> None:
    """A spreadsheet's closing sums would become a rule."""
    first, label = table.columns[0], table.columns[0].cells[-1]
    if label.lower().rstrip(":") not in ("total", "totals", "grand total") or first.cells.count(label) > 1:
        return
    others = [column.cells[-1] for column in inputs if column.position != first.position]
    *above, last = (parse_number(cell) or 0 for cell in table.columns[-1].cells)
    adds_up = sum(map(bool, above)) > 1 and isclose(sum(above), last)
    if (others or adds_up) and all(cell in ("", "-") or is_written_number(cell) for cell in others):
        cause = f"this looks like a row of totals; delete it, or put {label} in quotes if it is a rule"
        raise table.error(first, cause, table.rows[-1])


def is_name(text: str) -> bool:
    is_code = re.fullmatch(r"[A-Za-z]{1,3}-?[0-9]+", text)
    return bool(_NAME.fullmatch(text)) and not (_is_blank(text) or is_code or _YES_OR_NO.fullmatch(text))
