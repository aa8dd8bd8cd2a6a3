"""Reads an output column, in which each cell is one value or one expression.

Among outputs that are percentages or sums of money, `free` and `nil` are 0, and `n/a` and `none` give no value, as
`{null}` does. Such a row is still a rule, so it can win under `first`, and it conflicts with a row that gives an
amount. Beside other words, such as `refer`, the amounts stay text.
"""

import re

from kbstore.formats.decision_table import cells, expressions, periods, wording
from kbstore.formats.decision_table.cells import ANY
from kbstore.formats.decision_table.layout import Context
from kbstore.formats.decision_table.units import require_one_unit
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import is_written_number, narrowed
from kbstore.formats.sheets.table import Column, folded
from kbstore.rules import Attribute, Conclusion, Formula
from kbstore.rules.formulas import NULL
from kbstore.rules.values import Quoted, check_text

_SUPPORTED = lazy_regex(r'(".*"|\{.*\})\s*+\[([^\[\]"]++)\]', re.DOTALL)


def conclusions_of(context: Context, column: Column, attribute: Attribute) -> dict[str, Conclusion | None]:
    """What each text concludes. Among amounts n/a gives no value, and among other words an amount stays text."""
    table, numbers = context.table, context.numbers
    if column.position in context.text:
        return table.parsed(
            column, lambda cell: None if cell in ANY else Conclusion(column.name, Quoted(cells.literal(cell)))
        )
    dates = context.dates.get(column.name)
    filled = set(column.texts) - ANY
    words = {cell for cell in filled if not (is_written_number(narrowed(cell)) or cells.is_amount(cell))}
    no_amounts = {word for word in words if wording.NOTHING.fullmatch(word) or wording.ZERO.fullmatch(word)}
    formulas = _formulas(context, column, words - no_amounts, words != filled) if not dates else {}
    computed = {word for word in words if word in formulas or word[0] == "{"}
    words -= computed
    if words == no_amounts and (computed or any(map(cells.is_amount, filled))):
        words = set()
    numeric = not words if attribute.inferred else attribute.kind.is_number
    if numeric:
        require_one_unit(table, column, [text for text in column.texts if text not in computed])

    def conclusion(cell: str) -> Conclusion | None:
        if cell in ANY:
            return None
        if numeric and cell in no_amounts:
            return Conclusion(column.name, "0" if wording.ZERO.fullmatch(cell) else NULL)
        supported = _SUPPORTED.fullmatch(cell)
        body, support = (supported[1], supported[2]) if supported else (cell, None)
        if expressions.is_braced(body):
            weight = numbers.number(support) if support else None
            return Conclusion(column.name, expressions.parsed(body[1:-1], cell), weight)
        if support and isinstance(value := cells.literal(body), Quoted):
            return Conclusion(column.name, str(value), numbers.number(support))
        if found := formulas.get(cell) or (dates and periods.day(cell, dates)):
            return Conclusion(column.name, found)
        if computed:
            cell = cells.truth(cell)
        amount = cells.amount(cell, numbers) if numeric else None
        return Conclusion(column.name, amount or check_text(cells.value(cell, numbers)))

    return table.parsed(column, conclusion)


def _formulas(context: Context, column: Column, words: set[str], has_numbers: bool) -> dict[str, Formula]:
    """Find the cells that are arithmetic, or that copy another column where the rest are numbers."""
    arithmetic = context.expressions.arithmetic
    words = {word for word in words if word[0] not in '{"“„'}
    others = arithmetic.columns - {folded(column.name)}
    sums = {word for word in words if arithmetic.judged(word, among_numbers=True)}
    is_computed = has_numbers or any(map(arithmetic.judged, sums))
    used = {name for word in sums for name in arithmetic.names_in(word)}
    among_numbers = is_computed and all(folded(word) in others | used for word in words - sums)

    def read(cell: str) -> Formula | None:
        if cell not in words:
            return None
        if among_numbers and cell not in sums:
            source = arithmetic.feel(cell, column.name)
        else:
            source = arithmetic.of_cell(cell, column.name, among_numbers)
        return context.expressions.noted(column, cell, expressions.parsed(source, cell)) if source else None

    return {cell: found for cell, found in context.table.parsed(column, read).items() if found}
