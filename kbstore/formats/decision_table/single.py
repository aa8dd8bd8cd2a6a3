"""This module spells and reads one cell at a time, for a table that is edited in place."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from kbstore.errors import InputError
from kbstore.formats.decision_table import periods
from kbstore.formats.decision_table.arithmetic import Arithmetic
from kbstore.formats.decision_table.expressions import Expressions
from kbstore.formats.decision_table.inputs import InputColumn
from kbstore.formats.decision_table.layout import Context
from kbstore.formats.decision_table.outputs import conclusions_of
from kbstore.formats.decision_table.writing import spelt_result, spelt_test
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.sheet import Sheet
from kbstore.formats.sheets.table import Column, Table
from kbstore.rules import Attribute, Computed, Conclusion, Condition, Formula, Kind
from kbstore.rules.values import spell

_NUMBERS = Numbers(".")
_OF_A_FILE = lazy_regex(r"^cell A[12]: |(?:[;,] (?:or )?| or )(?:name|give|choose|say)\b[^;]* --[a-z]+[^;]*")
"""The reader names a cell of its file and advises options of the import, and here there are neither."""


class Cells:
    """A cell is spelt as an export would, and read as an import would if it knew each column's kind."""

    def __init__(self, attributes: Mapping[str, Attribute]) -> None:
        self._attributes = attributes
        self._arithmetic = Arithmetic(attributes, _NUMBERS)
        self._spelt: dict[str, str] = {}

    def spell(self, part: Condition | Conclusion) -> str:
        # Parts that are equal, such as 1 and 1.0, may be written differently.
        if (written := f"{type(part).__name__} {part}") not in self._spelt:
            cell = (
                spelt_test(self._arithmetic, part)
                if isinstance(part, Condition)
                else spelt_result(self._arithmetic, part)
            )
            self._spelt[written] = cell if isinstance(cell, str) else spell(cell or 0)
        return self._spelt[written]

    def condition(self, name: str, text: str) -> Condition | None:
        """Read an input's cell. None stands for any value."""
        with self._reading(name, text, tested=True) as reading:
            return InputColumn(*reading).conditions()[text]

    def conclusion(self, name: str, text: str) -> Conclusion | None:
        with self._reading(name, text, tested=False) as (context, column, attribute):
            found = conclusions_of(context, column, attribute)[text]
            if found and not isinstance(found.value, Formula):
                attribute.typed(found.value)  # One slip must not turn a column of numbers into text.
            return found

    @contextmanager
    def _reading(self, name: str, text: str, *, tested: bool) -> Iterator[tuple[Context, Column, Attribute]]:
        attribute = self._attributes.get(name) or Attribute(name, inferred=True)
        if name in self._attributes and attribute.kind is not Kind.ANY and not isinstance(name, Computed):
            attribute = replace(attribute, inferred=False)
        else:
            attribute = replace(attribute, inferred=True)
        table = _alone(attribute.name, text)
        [column] = table.columns
        try:
            dates = periods.dates_of([column], attribute, None, tested=tested, ends=False)
            expressions = Expressions(table, list(self._attributes), _NUMBERS)
            context = Context(table, _NUMBERS, expressions, set(), set(), {name: dates} if dates else {})
            yield context, column, attribute
        except InputError as error:
            cause = _OF_A_FILE.sub("", error.cause)
            cause += "; write it as 2026-01-31" * cause.endswith("month first")
            raise InputError(f"{name[:60]}: {cause}") from error


def _alone(name: str, text: str) -> Table:
    return Table(Sheet([]), 1, [Column(0, name, [text])], [2], ())
