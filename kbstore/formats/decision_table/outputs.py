"""Reads an output column, in which each cell is one value."""

import re

from kbstore.formats.decision_table import cells, periods, wording
from kbstore.formats.decision_table.cells import ANY
from kbstore.formats.decision_table.layout import Context
from kbstore.formats.decision_table.refusals import refusal
from kbstore.formats.decision_table.units import require_one_unit
from kbstore.formats.sheets.numbers import is_written_number, narrowed
from kbstore.formats.sheets.table import Column, folded
from kbstore.rules import Attribute, Conclusion
from kbstore.rules.values import Quoted, check_text

_SUPPORTED = re.compile(r'(".*")\s*+\[([^\[\]"]++)\]', re.DOTALL)


def conclusions_of(context: Context, column: Column, attribute: Attribute) -> dict[str, Conclusion | None]:
    """What each text concludes. Among amounts n/a is a blank, and among other words an amount stays text."""
    table, numbers, arithmetic = context.table, context.numbers, context.arithmetic
    text = column.position in context.text
    dates = context.dates.get(column.name)
    filled = set(column.cells) - ANY
    words = {cell for cell in filled if not (is_written_number(narrowed(cell)) or cells.is_amount(cell))}
    no_amounts = {word for word in words if wording.NOTHING.fullmatch(word) or wording.ZERO.fullmatch(word)}
    if words and words == no_amounts and any(map(cells.is_amount, filled)):
        words = set()
    numeric = not text and (not words if attribute.inferred else attribute.kind.is_number)
    if numeric:
        require_one_unit(table, column)
    others = arithmetic.columns - {folded(column.name)}
    copies = words != filled and others.issuperset(map(folded, words))

    def conclusion(cell: str) -> Conclusion | None:
        if cell in ANY:
            return None
        if numeric and cell in no_amounts:
            return Conclusion(column.name, "0") if wording.ZERO.fullmatch(cell) else None
        if text:
            return Conclusion(column.name, Quoted(cells.literal(cell)))
        if dates and (day := periods.day(cell, dates)):
            return Conclusion(column.name, day)
        if supported := _SUPPORTED.fullmatch(cell):
            value = cells.literal(supported[1])
            if isinstance(value, Quoted):
                return Conclusion(column.name, str(value), numbers.number(supported[2]))
        if cell in words:
            arithmetic.refuse(cell)
            if copies:
                raise refusal(cell, "names a column, whose value a rule cannot copy; give the value")
        amount = cells.amount(cell, numbers) if numeric else None
        return Conclusion(column.name, amount or check_text(cells.value(cell, numbers)))

    return table.parsed(column, conclusion)
