"""Finds rows that are no rules: units under the header, and the header of a second table."""

import re
from collections import Counter
from dataclasses import replace

from kbstore.formats.decision_table import wording
from kbstore.formats.decision_table.cells import ANY
from kbstore.formats.sheets.table import Column, Table, folded
from kbstore.rules.amounts import Amount

_MEASURE = (
    r"[kmµc]?[gml]|mcg|lbs?|oz|t|ft|in|mi|mmol|mol|dl|iu|mmhg|bpm|mph|kwh?|hp|cc"
    r"|°\s?[cf]?|(?:1\.73 ?)?m[23²³]|sq ?(?:ft|m)"
    r"|s|h|(?:sec|second|min|minute|hr|hour|day|wk|week|mo|mth|month|yr|year|kilo|kilogram|gram|tonne|ton|mile"
    r"|metre|meter|litre|liter|dollar|euro|pound|cent|point|pt|unit|piece|pc|bp)s?|percent|pct|count|p\.?a\.?"
)
_UNIT = re.compile(_MEASURE, re.IGNORECASE)
_ABOUT = re.compile(r"[(\[][^0-9]+[)\]]|text|string|number|integer|code|y(?:es)?/no?", re.IGNORECASE)
_NUMERIC = re.compile(
    r"[^A-Za-z]*[0-9].*|(?:[A-Z]{3}|under|over|up to|between|from) ?\W?[0-9].*", re.IGNORECASE
)
_NO_NUMBER = re.compile(r"unknown|missing|n/?a|none|null|others?|default|is .+", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][^,;<>=*]{0,59}")
_MARKED = re.compile(r"(?:in|out|note|input|output|if|then)\s*:.+", re.IGNORECASE)


def without_units(table: Table) -> Table:
    """The table without a row of units under its header. One that may also be a rule is refused."""
    filled = [column for column in table.columns if not _is_blank(column.cells[0])]
    measured = [
        column for column in filled if not _NUMERIC.fullmatch(column.cells[0]) and _holds_numbers(column)
    ]
    units = [column for column in measured if _is_unit(column.cells[0])]
    if units and all(_is_unit(c.cells[0]) or _ABOUT.fullmatch(c.cells[0]) for c in filled):
        return replace(
            table,
            columns=[replace(column, cells=column.cells[1:]) for column in table.columns],
            rows=table.rows[1:],
            notes=(*table.notes, f"Row {table.rows[0]} gives units, and is no rule."),
        )
    words = [c for c in measured if _NAME.fullmatch(c.cells[0]) and not _NO_NUMBER.fullmatch(c.cells[0])]
    has_number = any(_NUMERIC.fullmatch(column.cells[0]) for column in filled)
    is_keyed = folded(table.columns[0].name) == "key" and table.columns[0].cells[0]
    if not has_number and not is_keyed and (units or len(words) == len(filled) > 1):
        column = (units or words)[0]
        cause = f'{column.cells[0][:60]!r} looks like a unit; delete the row, or put it in "quotes" if it is a value'
        raise table.error(column, cause, table.rows[0])
    return table


def _is_blank(text: str) -> bool:
    return text in ANY or wording.is_any(text)


def _holds_numbers(column: Column) -> bool:
    """Whether most cells below the first do."""
    below = [text for text in column.cells[1:100] if not _is_blank(text)]
    return 2 * sum(bool(_NUMERIC.fullmatch(text)) for text in below) > len(below)


def _is_unit(text: str) -> bool:
    """Such as $, (kg), in EUR or mg/kg per day."""
    parts = re.split(r"\s*/\s*| per |(?<=%) ", re.sub(r"^(?:in|per) ", "", text[:60].strip("()[] ")))
    return all(_UNIT.fullmatch(part) or (not part[-1:].isdigit() and Amount.of(f"{part}1")) for part in parts)


def refuse_second_table(table: Table) -> None:
    """A header is a row of names that its columns do not hold elsewhere, with more rows straight below."""
    taken = {row.number for row in table.sheet.rows}.union(table.sheet.struck)
    last = table.columns[-1]
    uses: list[Counter[str]] = []
    for index, row in enumerate(table.rows[1:-1], start=1):
        apart = row - 1 not in taken and row + 1 in taken
        if not (apart or last.cells[index] == last.name or ":" in last.cells[index]):
            continue
        uses = uses or [Counter(column.cells) for column in table.columns]
        filled = [
            (c, c.cells[index], used) for c, used in zip(table.columns, uses, strict=True) if c.cells[index]
        ]
        names = all(_is_name(text) and used[text] == 1 for _, text, used in filled)
        marked = all(_MARKED.fullmatch(text) for _, text, _ in filled)
        if len(filled) > 1 and (marked or (names and (apart or last.cells[index] == last.name))):
            fix = "delete the empty row above it" if apart else 'put this cell in "quotes"'
            cause = "a second table seems to begin here; give each a sheet or file of its own"
            raise table.error(filled[0][0], f"{cause}, or {fix} if the row is a rule", row)


def _is_name(text: str) -> bool:
    return (
        bool(_NAME.fullmatch(text))
        and not _is_blank(text)
        and not re.fullmatch(r"[A-Za-z]{1,3}-?[0-9]+", text)
    )
