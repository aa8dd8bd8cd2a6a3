"""This module reads the cells of a table of cases or records, which may come in many parts.

In cases and records, numbers lose their grouping and get a decimal point. One that could be read two ways stays as it
is written, for a numeric attribute to refuse. `15%`, `$1,200.50` and `EUR 40` are numbers for a numeric attribute and
text for a symbolic one, and `induce` and `outliers` take such a column as numeric if it has one unit. A column of
dates is read as `2024-03-15`, with any times, unless the base takes it as text or does not use it.

An error such as `#DIV/0!` refuses the file, but `infer --cases` sets only that row aside. In delimited text alone,
`#N/A` is a missing value.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

from kbstore.errors import InputError
from kbstore.formats.chunks import Chunk, Fault
from kbstore.formats.sheets.dates import MOMENT, Dates, Traits, are_dates, checked_order, traits
from kbstore.formats.sheets.layout import Layout
from kbstore.formats.sheets.numbers import Numbers, shown_marks
from kbstore.formats.sheets.sheet import FAILED_FORMULA, ErrorText, not_read
from kbstore.formats.sheets.table import Column, Table, folded, nameless
from kbstore.formats.sheets.totals import Totals
from kbstore.rules import Attribute
from kbstore.rules.amounts import Amount
from kbstore.rules.values import GAPS, is_number

_SAMPLE = 100
"""So many distinct cells show whether a column holds dates."""


class Records:
    """This goes through a table once to learn how it writes numbers, dates and totals, and again to read it."""

    def __init__(
        self, parts: Callable[[], Iterable[Table]], names: Mapping[int, str], layout: Layout
    ) -> None:
        self._parts, self._names = parts, names
        order, totals, separator = checked_order(layout.dates), Totals(), ""
        marks: dict[int, set[str]] = defaultdict(set)
        dated = {
            at: _Dated(name, order) for at, name in names.items() if _may_take_dates(name, layout.expected)
        }
        notes: dict[str, None] = {}
        self.count = 0
        for part in self._named_parts():
            self.count, separator = self.count + len(part.rows), part.sheet.separator
            notes |= dict.fromkeys(part.notes)
            totals.look(part)
            for column in part.columns:
                marks[column.position] |= shown_marks(column.texts)
                if column.position in dated:
                    dated[column.position].look(part, column)
        numbers = Numbers.showing(set().union(*marks.values()), separator, layout.decimal)
        self._totals = totals.rows(self._named_parts, numbers)
        self.count -= len(self._totals)
        self._dates = {at: dates for at, column in dated.items() if (dates := column.dates())}
        # Columns that were pasted together may each show a mark of their own.
        own = {at: Numbers.showing(marks[at], separator, None) for at in names}
        self._numbers = {at: own[at] if own[at].shown and not numbers.shown else numbers for at in names}
        on_dates = (note for dates in self._dates.values() for note in dates.notes)
        self.notes = (*notes, *numbers.notes, *on_dates, *not_read("of totals", self._totals))

    def _named_parts(self) -> Iterator[Table]:
        for part in self._parts():
            yield replace(part, columns=[column for column in part.columns if column.position in self._names])

    def chunks(self) -> Iterator[Chunk]:
        """Give columns of strings. A cell that cannot be read stays as it is written, and has a fault."""
        import numpy as np
        import pandas as pd

        for part in self._parts():
            values, faults = {}, []
            for column in part.columns:
                name = self._names.get(column.position)
                if name is None:
                    causes = {cell: nameless(cell, part) for cell in column.texts if cell}
                else:
                    read, causes = self._read(part, column)
                    code_of = dict(zip(read, count()))
                    codes = np.fromiter(map(code_of.__getitem__, column.cells), np.intp, len(column.cells))
                    values[name] = pd.array(list(read.values()), "string").take(codes)
                faults += [
                    Fault(row, name, part.error(column, causes[cell], row))
                    for row, cell in (zip(part.rows, column.cells, strict=True) if causes else ())
                    if cell in causes and row not in self._totals
                ]
            frame = pd.DataFrame(values, index=pd.Index(part.rows, name="row", dtype="int64"), dtype="string")
            frame.attrs["is_text"] = True
            yield Chunk(frame.drop(index=list(self._totals.intersection(part.rows))), faults)

    def _read(self, part: Table, column: Column) -> tuple[dict[str, str | None], dict[str, str]]:
        """Return what each distinct cell means, and what is wrong with those that mean nothing."""
        causes = {
            cell: f"{cell} is a spreadsheet's error, not a value; correct the cell or clear it"
            for cell in (column.cells if "#" in "".join(column.texts) else ())
            # In delimited text, #N/A is also how data sets mark a gap.
            if isinstance(cell, ErrorText) or (cell != "#N/A" and FAILED_FORMULA.fullmatch(cell))
        }
        dates = self._dates.get(column.position)
        if dates is None:
            numbers = self._numbers[column.position]
            return part.parsed(column, partial(_value, numbers, part.sheet.separator)), causes
        read = {cell: str(cell) or None for cell in column.texts}
        for cell in filter(MOMENT.fullmatch, read):
            try:
                read[cell] = dates.iso(cell)
            except InputError as error:
                causes[cell] = error.cause
        return read, causes


class _Dated:
    """This keeps the few cells of a column that show whether it holds dates, and in which order."""

    def __init__(self, name: str, order: str | None) -> None:
        self._name, self._order = name, order
        self._sample: dict[str, None] = {}
        self._telling: dict[Traits, tuple[str, Callable[[str], InputError]]] = {}

    def look(self, part: Table, column: Column) -> None:
        for cell in column.texts:
            if len(self._sample) == _SAMPLE:
                break
            if cell and cell.lower() not in GAPS:
                self._sample[cell] = None
        if len(self._sample) == _SAMPLE and not self._holds_dates():
            return
        for match in filter(None, map(MOMENT.fullmatch, column.texts)):
            if (kind := traits(match[1])) not in self._telling:
                error = partial(part.error, column, row=part.row_of(column, match.string))
                self._telling[kind] = match[1], error

    def _holds_dates(self) -> bool:
        dated = list(filter(MOMENT.fullmatch, self._sample))
        return 2 * len(dated) > len(self._sample) and are_dates(self._name, dated, self._order)

    def dates(self) -> Dates | None:
        """An order that nothing shows is a fault of the whole file, and not of one cell."""
        if not self._holds_dates():
            return None
        dates = Dates.of(self._name, (text for text, _ in self._telling.values()), self._order)
        for text, placed in self._telling.values():
            if dates.is_ambiguous(text):
                try:
                    dates.day(text)
                except InputError as error:
                    raise placed(error.cause) from None
        return dates


def _may_take_dates(name: str, expected: Iterable[str]) -> bool:
    """A base that has no use for a column, or compares it with text, needs it as it is written."""
    if not isinstance(expected, Mapping):
        return True
    matching = (attribute for known, attribute in expected.items() if folded(known) == folded(name))
    return any(not (isinstance(attribute, Attribute) and attribute.kind.is_text) for attribute in matching)


def _value(numbers: Numbers, separator: str, cell: str) -> str | None:
    """An ambiguous number may be a label, so it stays as it is written, for a numeric attribute to refuse."""
    try:
        return numbers.plain(cell) or _settled(cell, numbers) or str(cell) or None
    except InputError:
        # No attribute would refuse 1.200, and semicolons hint that it means 1200.
        if separator == ";" and is_number(cell):
            raise
        return cell


def _settled(cell: str, numbers: Numbers) -> str | None:
    """An amount may be a label, so it is respelt only if it would be misread away from its table."""
    amount = Amount.of(cell) if "," in cell or "." in cell else None
    figures = amount and numbers.figures(amount)
    if not (amount and figures):
        return None
    with suppress(InputError):
        if amount.usual_reading() == figures:
            return None
    if len(figures.partition(".")[2]) == 3:
        figures += "0"  # Three decimals could again be taken for thousands.
    leads = amount.unit_leads and amount.unit != "%"
    return f"{amount.unit}{figures}" if leads else f"{figures} {amount.unit}"
