"""This module words a table's name, its policy, and the row under the cursor."""

from collections.abc import Iterator

from textual.content import Content

from kbstore import DecisionTable, Policy, TableColumn, TableRow, TableView
from kbstore_tui.findings import reasons_of
from kbstore_tui.widgets.paragraphs import GAP, Paragraph, remark
from kbstore_tui.wording import MUTED, one_line, plain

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


def title(table: DecisionTable | None, cells: int = 30) -> Content:
    if table is None:
        return plain("All rules", "bold")
    return plain(one_line(table.name, cells), "bold") + plain(f" · {_POLICIES[table.policy]}")


def narrowing(view: TableView) -> Content:
    """Says how a view differs from the whole table."""
    parts = [f"{column.name}: {text or 'blank'}" for column, text in view.where.items()]
    parts += ["only rows to review"] * view.open_only
    if view.sort:
        parts.append(f"sorted by {view.sort.name}")
    return plain(one_line(" · ".join(parts), 1000))


def details(row: TableRow, column: TableColumn | None, *, roomy: bool) -> Iterator[Paragraph]:
    """Yields the cursor's cell in full, and what is known about its row."""
    if column:
        cell, blank = row.cells.get(column), "any value" if column.role == "input" else "blank"
        text = plain(cell.label) if cell else plain(blank, MUTED)
        yield Content(), plain(f"{one_line(column.name, 60)}: ", "bold") + text
    yield from [GAP] * roomy
    yield from reasons_of(row.item, keys=False)


def nothing_here(view: TableView) -> list[Paragraph]:
    if view.is_whole:
        return [remark("There are no rows. Press a to add one, or N to write a rule.")]
    return [remark("No row matches. Esc shows them all again, and t leads to the other tables.")]
