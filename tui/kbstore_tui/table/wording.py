"""This module words a table's name, its policy, and the row under the cursor."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from kbstore import DecisionTable, Policy, TableColumn, TableRow, TableView
from kbstore.findings.shortening import shortened
from kbstore.rules import Computed
from kbstore_tui.findings import reasons_of
from kbstore_tui.widgets.paragraphs import GAP, Paragraph, remark
from kbstore_tui.wording import KEYWORD, MUTED, one_line, plain

PARTS = {"input": "IF", "output": "THEN", "about": "WITH"}
_POLICIES = {
    Policy.CONFLICT: "matching rows must agree",
    Policy.UNIQUE: "only one row may match",
    Policy.FIRST: "the first matching row wins",
    Policy.PRIORITY: "the highest priority wins",
    Policy.PREFERENCE: "the preferred value wins",
    Policy.VOTE: "the most support wins",
    Policy.COLLECT: "all matching rows count",
    Policy.RULE_ORDER: "all matching rows count, in order",
    Policy.OUTPUT_ORDER: "all matching rows count, by value",
    Policy.SUM: "matching rows are added up",
    Policy.MIN: "the smallest value wins",
    Policy.MAX: "the largest value wins",
    Policy.COUNT: "the values are counted",
}


def heading(column: TableColumn) -> str:
    return one_line(shortened(column.name) if isinstance(column.name, Computed) else column.name)


def is_shortened(column: TableColumn) -> bool:
    return heading(column) != one_line(column.name)


def title(table: DecisionTable | None, cells: int = 30) -> Content:
    if table is None:
        return plain("All rules", "bold")
    return plain(one_line(table.name, cells), "bold") + plain(f" · {_POLICIES[table.policy]}")


def narrowing(view: TableView) -> Content:
    """Says how a view differs from the whole table."""
    parts = [f"{heading(column)}: {text or 'blank'}" for column, text in view.where.items()]
    parts += ["only rows to review"] * view.open_only
    if view.sort:
        parts.append(f"sorted by {heading(view.sort)}")
    return plain(one_line(" · ".join(parts), 1000))


def details(row: TableRow, columns: Sequence[TableColumn], at: TableColumn | None) -> Iterator[Paragraph]:
    """Yields the cursor's cell in full, the row's findings, and then all its cells, which may not fit the grid."""
    if at:
        yield _cell(row, at)
    yield from reasons_of(row.item, keys=False)
    yield GAP
    role = ""
    for column in (each for each in columns if each in row.cells):
        lead, role = PARTS[column.role] * (column.role != role), column.role
        yield plain(f"{lead:5}", KEYWORD), _cell(row, column)[1]
    if at and is_shortened(at):
        yield from (GAP, remark(f"{heading(at)} stands for {at.name}"))


def _cell(row: TableRow, column: TableColumn) -> Paragraph:
    cell, blank = row.cells.get(column), "any value" if column.role == "input" else "blank"
    return Content(), plain(f"{heading(column)}: ", "bold") + (
        plain(cell.label) if cell else plain(blank, MUTED)
    )


def nothing_here(view: TableView) -> list[Paragraph]:
    if view.is_whole:
        return [remark("There are no rows. Press a to add one, or N to write a rule.")]
    return [remark("No row matches. Esc shows them all again, and t leads to the other tables.")]
