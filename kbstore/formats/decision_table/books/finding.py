"""Finds all the tables of rules in a file, and says what was skipped."""

from itertools import groupby
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decision_table.books.purposes import Candidate
from kbstore.formats.decision_table.books.stacks import blocks_of
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.sheet import RowLimit, Sheet
from kbstore.formats.sheets.table import Recogniser, Table, read_sheets, table_in

TABLES = 500
"""A file has at most this many decision tables."""


class Found(NamedTuple):
    tables: list[Table]
    notes: list[str]


def find_tables(data: bytes, options: ReadOptions, recognise: Recogniser) -> Found:
    sheets = read_sheets(data, options, RowLimit(limits.RULES, "rules in one base"))
    candidates: list[Candidate] = []
    for sheet in (sheet for sheet in sheets if sheet.rows):
        lacks_row = len(sheets) > 1 and all(row.number != options.header_row for row in sheet.rows)
        for block in blocks_of(sheet, None if lacks_row else options.header_row, recognise):
            candidates.append(Candidate(block, recognise))
            limits.require(len(candidates), TABLES, "tables in one file")
    skipped = _skipped(candidates, chosen=bool(options.sheet))
    kept = [candidate for candidate in candidates if candidate not in skipped]
    used = {candidate.block.sheet.name for candidate in kept}
    for sheet in sheets:
        # Formulas without results may be all that keeps a sheet from looking like a table.
        own = {skipped.get(c) for c in candidates if c.block.sheet.name == sheet.name}
        if sheet.fault and (sheet.name in used or not kept or (own == {"no table"} and _is_wide(sheet))):
            raise sheet.fault
    if not kept:
        raise InputError("it is empty")
    tables = [table_in(c.block.sheet, c.block.header_row, recognise, _doubts(c)) for c in kept]
    limits.require(sum(len(table.rows) for table in tables), limits.RULES, "rules in one base")
    return Found(tables, _notes(sheets, used, skipped))


def _doubts(candidate: Candidate) -> tuple[str, ...]:
    sheet, row = candidate.block.sheet, candidate.block.header_row
    if candidate.is_marked or not candidate.block.is_later or sheet.rows[0].number != row:
        return ()
    return (
        f"Row {row} was read as the header of a new table; delete the empty row above it if it is a rule.",
    )


def _is_wide(sheet: Sheet) -> bool:
    return len(sheet.rows) > 1 and sum(map(bool, sheet.rows[0].cells)) > 1


def _skipped(candidates: list[Candidate], *, chosen: bool) -> dict[Candidate, str]:
    """Say what each block is that is no table of rules. A sheet that the user chose is taken at their word."""
    skipped = {}
    sheets = [list(own) for _, own in groupby(candidates, lambda candidate: candidate.block.sheet.name)]
    for own in sheets:
        for candidate in own if len(own) > 1 or not chosen else ():
            if purpose := candidate.other_purpose([other for other in candidates if other is not candidate]):
                skipped[candidate] = purpose
    tables = [candidate for candidate in candidates if candidate not in skipped]
    for first, *later in sheets:
        others = [table for table in tables if table is not first]
        if first in tables and first.stands_alone(others):
            if later and first.is_preamble_to(later[0]):
                skipped[first] = "notes"
            elif not later and not chosen and any(other.is_marked for other in others):
                skipped[first] = "no marks, tests or columns of the other tables"
    if len(skipped) == len(candidates) > 0:  # With nothing better, the likeliest is read, or says why not.
        del skipped[max(candidates, key=lambda c: (c.is_grid, len(c.block.sheet.rows)))]
    return skipped


def _notes(sheets: list[Sheet], used: set[str], skipped: dict[Candidate, str]) -> list[str]:
    read = [sheet for sheet in sheets if sheet.name in used]
    names = ", ".join(repr(sheet.name) for sheet in read)
    notes = [f"Read the sheet{'s' * (len(read) > 1)} {names}."] if read[0].name else []
    for sheet in read:
        notes += (f"Sheet {sheet.name!r}: {note}" if len(read) > 1 else note for note in sheet.notes)
    purposes = {
        sheet.name: "hidden" if sheet.hidden else "empty" for sheet in sheets if sheet.name not in used
    }
    for candidate, purpose in skipped.items():
        sheet = candidate.block.sheet
        if sheet.name in used:
            where = f" of {sheet.name!r}" if len(read) > 1 else ""
            notes.append(
                f"Skipped rows {sheet.rows[0].number} to {sheet.rows[-1].number}{where} ({purpose})."
            )
        else:
            purposes[sheet.name] = purpose
    if purposes:
        listed = ", ".join(f"{name!r} ({purpose})" for name, purpose in purposes.items())
        notes.append(f"Skipped the sheet{'s' * (len(purposes) > 1)} {listed}; --sheet names those to read.")
    return notes
