"""Tells a rule whose output was left blank from a heading, a footnote or a wrongly chosen output column.

A row with no output is kept as a rule that gives no value, and gets the finding `no-value`. It is refused if its
other cells are unlike those of the rules, as a heading's are, or if over a quarter of the rows have no output. An
empty last column is never guessed to be the output.
"""

from collections import Counter
from collections.abc import Sequence

from kbstore.formats.decision_table.cells import ANY
from kbstore.formats.decision_table.layout import Layout, Role
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.table import Column

_ROWS_FOR_EACH = 4
"""A column with more blanks than one in so many is more likely a remark than the output."""
_NAMED = 10
_FIGURES = lazy_regex(r"[\W\d_]*\d(?:[\W\d_]|to|and)*")


def admitted(layout: Layout, inputs: Sequence[Column], blank: Sequence[int]) -> str:
    """Give a note on the rows without an output, which are at these indexes. One that may be no rule is refused."""
    table, outputs, skipped = layout.table, layout.columns(Role.OUTPUT), set(blank)
    sound = [index for index in range(len(table.rows)) if index not in skipped]
    known = [{_form(column.cells[index]) for index in sound} - {""} for column in inputs]
    widths = Counter(sum(column.cells[index] not in ANY for column in inputs) for index in sound)
    is_seldom = _ROWS_FOR_EACH * len(blank) <= len(table.rows)
    for index in blank:
        row = [column.cells[index] for column in inputs]
        is_rule = is_seldom and _is_like_the_others(row, known, widths)
        if not is_rule or table.rows[index] in table.sheet.merged_across:
            names = ", ".join(repr(column.name[:60]) for column in outputs[:_NAMED])
            fix = "fill it in, delete the row if it is no rule, or name the output columns with --outputs"
            raise table.error(outputs[0], f"the row has no output in {names}; {fix}", table.rows[index])
    numbers = ", ".join([str(table.rows[index]) for index in blank[:_NAMED]] + ["…"] * (len(blank) > _NAMED))
    if blank[1:]:
        return f"Rows {numbers} have no output, and were kept as rules that give no value."
    return f"Row {numbers} has no output, and was kept as a rule that gives no value."


def _is_like_the_others(row: list[str], known: list[set[str]], widths: Counter[int]) -> bool:
    """Say whether at least half of a row's tests are of a form that their columns have in the rules."""
    tests = [(cell, forms) for cell, forms in zip(row, known, strict=True) if cell not in ANY]
    if len(tests) == 1:
        # A cell alone is a heading, unless it is a band or a number and rules with one test are usual.
        ((cell, forms),) = tests
        return _form(cell) == "0" and "0" in forms and 2 * widths[1] > widths.total()
    strange = [forms for cell, forms in tests if _form(cell) not in forms]
    has_word_for_number = {"0"} in strange
    is_total = any(cell.lower().rstrip(":").endswith(("total", "totals")) for cell, _ in tests[:1])
    return 2 * len(strange) <= len(tests) > 0 and not has_word_for_number and not is_total


def _form(cell: str) -> str:
    """All numbers and bands have one form, and each word has its own."""
    return "" if cell in ANY else "0" if _FIGURES.fullmatch(cell) else cell.casefold()
