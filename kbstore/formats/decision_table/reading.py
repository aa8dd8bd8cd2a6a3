"""Turns the rows of a decision table into rules."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, compress, repeat
from math import inf
from typing import TypeVar

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decision_table import blanks, cells, periods
from kbstore.formats.decision_table.cells import ANY
from kbstore.formats.decision_table.commas import single_numbers
from kbstore.formats.decision_table.expressions import Expressions
from kbstore.formats.decision_table.inputs import InputColumn
from kbstore.formats.decision_table.layout import OWN_FIGURES, Context, Layout, Role
from kbstore.formats.decision_table.outputs import conclusions_of
from kbstore.formats.decision_table.rows import refuse_totals
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.dates import Dates, checked_order
from kbstore.formats.sheets.numbers import Numbers, is_written_number
from kbstore.formats.sheets.sheet import cell_name
from kbstore.formats.sheets.table import Column, folded
from kbstore.progress import tracked
from kbstore.rules import (
    Attribute,
    Conclusion,
    Condition,
    Formula,
    Interval,
    Kind,
    Rule,
    RuleBase,
)
from kbstore.rules.formulas import NULL
from kbstore.rules.intervals import union
from kbstore.rules.values import Value, is_number

_FEW_VALUES = 4
"""So few may well be labels, such as 1, 2, 3 and more."""
_T = TypeVar("_T")
_Joined = TypeVar("_Joined")
_Figures = tuple[float | None, float | None, float | None, tuple[tuple[str, float], ...]]


def _is_label(value: Value) -> bool:
    is_text = isinstance(value, str) and not isinstance(value, Formula)
    return is_text and not is_number(str(value)) and str(value).lower() not in ("true", "false")


def _check_size(layout: Layout) -> None:
    """Check the limits before any cell is parsed, so that a refusal is quick."""
    inputs = [column.cells for column in layout.columns(Role.INPUT)]
    if len(inputs) > limits.CONDITIONS:
        for row, tests in zip(layout.table.rows, zip(*inputs, strict=True), strict=True):
            filled = len(tests) - sum(map(tests.count, ANY))
            limits.require(filled, limits.CONDITIONS, f"conditions in row {row}")


class Reader:
    """This reads one table of a file. It knows the `names` of all tables' columns, and adds to their attributes."""

    def __init__(
        self,
        layout: Layout,
        options: ReadOptions,
        text: set[int],
        lists: set[int],
        names: Sequence[str],
        stated: Mapping[str, Attribute],
        attributes: dict[str, Attribute],
    ) -> None:
        _check_size(layout)
        self._layout, self._table, self._attributes = layout, layout.table, attributes
        self.inputs, self._outputs = layout.columns(Role.INPUT), layout.columns(Role.OUTPUT)
        tested = (single_numbers(c) for c in self.inputs if c.position not in text | lists)
        results = (*self._outputs, *layout.columns(Role.FIGURE))
        given = (column.texts for column in results if column.position not in text)
        self._numbers = Numbers.of(chain(*tested, *given), self._table.sheet.separator, options.decimal)
        expressions = Expressions(self._table, names, self._numbers)
        literal = text | layout.quoted
        self.inputs = [c if c.position in literal else expressions.named(c) for c in self.inputs]
        self._declare(stated)
        dates = self._dates(text, checked_order(options.dates))
        self._context = Context(self._table, self._numbers, expressions, text, lists, dates)
        self._notes = [*self._table.notes, *layout.notes, *self._numbers.notes]
        self._notes += (note for written in dates.values() for note in written.notes)
        self._results = [conclusions_of(self._context, c, self._attribute(c.name)) for c in self._outputs]
        self.dated = set(dates)
        self.concluded = [
            conclusion for column in self._results for conclusion in column.values() if conclusion
        ]
        self.tests: list[Condition] = []
        self.labels = {c.attribute for c in self.concluded if _is_label(c.value) and c.attribute not in dates}
        """These outputs have text among their values, so that in another table's test 18-35 is no range."""

    def _dates(self, text: set[int], order: str | None) -> dict[str, Dates]:
        named: dict[str, list[Column]] = {}
        for column in (*self.inputs, *self._outputs):
            if column.position not in text:
                named.setdefault(column.name, []).append(column)
        found = {}
        for name, columns in named.items():
            tested, ends = columns[0] in self.inputs, columns[0].position in self._layout.signs
            found[name] = periods.dates_of(columns, self._attribute(name), order, tested=tested, ends=ends)
        return {name: dates for name, dates in found.items() if dates}

    def rules(self, labels: set[str]) -> list[Rule]:
        tests = [self._conditions(c, c.name in labels) for c in self.inputs]
        self.tests = [test for column in tests for test in column.values() if test]
        given = self._shared(self._outputs, self._results, tuple)
        if blank := [index for index, conclusions in enumerate(given) if not conclusions]:
            self._notes.append(blanks.admitted(self._layout, self.inputs, blank))
        nothing = tuple([Conclusion(column.name, NULL) for column in self._outputs])
        parts = self._keys(), self._across(self.inputs, tests), given
        numbers = tracked(self._table.rows, "Reading the rules")
        rows = zip(numbers, *parts, self._figures(), self._rule_notes(), self._labels(), strict=False)
        rules = [
            Rule(key, premise, results or nothing, support, confidence, priority, note, others, row, *about)
            for row, key, premise, results, (support, confidence, priority, others), note, about in rows
        ]
        refuse_totals(self._table, self.inputs)
        return rules

    def notes(self, base: RuleBase) -> list[str]:
        return [*self._notes, *self._context.expressions.notes(), *self._words_among_numbers(base)]

    def _across(
        self, columns: list[Column], meanings: list[dict[str, _T | None]]
    ) -> Iterator[tuple[_T, ...]]:
        """For each row, what its cells in these columns mean. Most are blank, and cost next to nothing."""
        rows: list[list[_T]] = [[] for _ in self._table.rows]
        for column, meaning in zip(columns, meanings, strict=True):
            for row, cell in zip(compress(rows, column.cells), filter(None, column.cells), strict=True):
                if found := meaning[cell]:
                    row.append(found)
        return map(tuple, rows)

    def _shared(
        self, columns: list[Column], meanings: list[dict[str, _T | None]], join: Callable[[list[_T]], _Joined]
    ) -> list[_Joined]:
        """As `_across`, with the meanings joined, and one object for all rows that have the same cells."""

        @cache
        def joined(*texts: str) -> _Joined:
            return join(list(filter(None, map(dict.__getitem__, meanings, texts))))

        return (
            list(map(joined, *(c.cells for c in columns))) if columns else [joined()] * len(self._table.rows)
        )

    def _declare(self, stated: Mapping[str, Attribute]) -> None:
        layout, attributes = self._layout, self._attributes
        if layout.declared:  # An export says all that there is to say about its attributes.
            return
        for column in (*self.inputs, *self._outputs):
            attribute = attributes.get(column.name) or stated.get(column.name) or self._attribute(column.name)
            # What one table allows for an input does not limit the table that concludes it.
            is_own = column in self._outputs or column.name not in stated
            if is_own and layout.allowed.get(column.position, "") not in ANY:
                attributes[column.name] = self._allowing(attribute, column)
            elif column.name in stated or not ANY.issuperset(column.texts):
                attributes[column.name] = attribute

    def _allowing(self, attribute: Attribute, column: Column) -> Attribute:
        text = self._layout.allowed[column.position]
        has_decimal_commas = self._numbers.mark == "," and '"' not in text
        spaced = re.split(r",\s|;", text) if has_decimal_commas else cells.split(text)
        try:
            items = [cells.item(part.strip(), self._numbers) for part in spaced if part]
        except InputError as error:
            raise self._table.error(column, f"its allowed values: {error.cause}") from error
        values = tuple(item for item in items if isinstance(item, str))
        spans = union(interval for item in items if not isinstance(item, str) for interval in item)
        if not spans:
            return replace(attribute, values=(*attribute.values, *values))
        bounded = not values and len(spans) == 1 and spans[0] != Interval(-inf, inf)
        return replace(attribute, range=spans[0] if bounded else None)

    def _attribute(self, name: str) -> Attribute:
        return self._attributes.get(name) or Attribute(name, inferred=True)

    def _conditions(self, column: Column, is_label: bool) -> dict[str, Condition | None]:
        sign = self._layout.signs.get(column.position, "")
        attribute = self._attribute(column.name)
        if is_label and attribute.inferred:
            attribute = replace(attribute, kind=Kind.SYMBOLIC, inferred=False)
        reader = InputColumn(self._context, column, attribute, sign)
        conditions = reader.conditions()
        self._notes += reader.notes()
        return conditions

    def _keys(self) -> Iterator[str]:
        for column in self._layout.columns(Role.KEY):
            keys = self._table.parsed(column, cells.literal)
            if len(keys) < len(column.cells):
                self._refuse_copied_key(column)
            return map(str, map(keys.__getitem__, column.cells))
        return repeat("")

    def _refuse_copied_key(self, column: Column) -> None:
        first_rows: dict[str, int] = {}
        for row, cell in zip(self._table.rows, column.cells, strict=True):
            if cell and (first := first_rows.setdefault(cell, row)) != row:
                cause = f"row {first} has the key {cell[:60]!r} too; clear the key of a copied row"
                raise self._table.error(column, cause, row)

    def _figures(self) -> list[_Figures]:
        def figure(name: str, text: str) -> tuple[str, float] | None:
            name = folded(name) if folded(name) in OWN_FIGURES else name
            return None if text in ANY else (name, self._numbers.number(text))

        def parted(figures: list[tuple[str, float]]) -> _Figures:
            named = dict(figures)
            support, confidence, priority = (named.pop(name, None) for name in OWN_FIGURES)
            return support, confidence, priority, tuple(named.items())

        return self._read(Role.FIGURE, figure, parted)

    def _rule_notes(self) -> list[str]:
        several = len(self._layout.columns(Role.NOTE)) > 1

        def note(name: str, text: str) -> str | None:
            said = str(cells.literal(text)) if text[:1] == '"' else text
            return f"{name}: {said}" if several and said else said

        return self._read(Role.NOTE, note, "; ".join)

    def _labels(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        def label(name: str, text: str) -> str | None:
            return None if text in ANY else str(cells.literal(text))

        def tags(name: str, text: str) -> tuple[str, ...]:
            return tuple(filter(None, (label(name, item) for item in cells.split(text))))

        owners, sources = (self._read(role, label, "".join) for role in (Role.OWNER, Role.SOURCE))
        return zip(owners, sources, self._read(Role.TAGS, tags, lambda each: sum(each, ())), strict=True)

    def _read(
        self, role: Role, parse: Callable[[str, str], _T | None], join: Callable[[list[_T]], _Joined]
    ) -> list[_Joined]:
        columns = self._layout.columns(role)
        return self._shared(columns, [self._table.parsed(c, partial(parse, c.name)) for c in columns], join)

    def _words_among_numbers(self, base: RuleBase) -> Iterator[str]:
        """One n/a, or a row of units, keeps a whole column from being numeric."""
        for column in (*self.inputs, *self._outputs):
            attribute = base.attributes.get(column.name)
            symbolic = attribute and attribute.inferred and attribute.kind.is_text
            if not symbolic or column.position in self._context.text or column.name in base.read:
                continue
            texts = [text for text in column.texts if text not in ANY]
            amounts = set(filter(cells.is_amount, texts))
            words = [text for text in texts if text not in amounts and not is_written_number(text)]
            if words and (amounts or (len(words) == 1 and len(texts) > _FEW_VALUES)):
                cell = cell_name(self._table.row_of(column, words[0]), column.position)
                yield f"In {cell}, {words[0][:60]!r} is no number, so all of {column.name!r} was read as text."
