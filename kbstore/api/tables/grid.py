"""These plain values are a decision table, its columns, rows and cells, and a way to look at it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kbstore.review.items import QueueItem
from kbstore.rules import Policy, Rule


@dataclass(frozen=True)
class DecisionTable:
    """A table holds the rules that conclude one attribute, or one group of outputs."""

    name: str
    """This is the name of its group, or of its one output."""
    outputs: tuple[str, ...]
    """Its rules conclude these attributes."""
    policy: Policy
    """This says what happens when several rows apply."""


class TableColumn(NamedTuple):
    """A column holds the tests or the conclusions on one attribute, or something about each rule."""

    name: str
    """This is its heading."""
    role: Literal["input", "output", "about"] = "input"
    """The columns about a rule are its `priority`, `support`, `confidence` and `note`."""
    repeat: int = 0
    """An attribute that one rule uses twice has a second column, for which this is 1."""


class TableCell(NamedTuple):
    """A cell is what one rule says in one column."""

    text: str
    """This is the cell as an exported table spells it, and as it is typed."""
    label: str
    """This is the same, but a lone value has no quotes."""


@dataclass(frozen=True)
class TableRow:
    """A row is one rule, laid out in cells."""

    item: QueueItem
    """This is the rule with its findings, whose fixes are left to `kb.item`."""
    cells: Mapping[TableColumn, TableCell]
    """Blank cells are left out."""

    @property
    def rule(self) -> Rule:
        """This is the rule that it shows."""
        return self.item.rule


@dataclass(frozen=True)
class TableView:
    """A view chooses and orders rows, and never changes the rules. With no `table`, it has all of them."""

    table: DecisionTable | None = None
    """Only this table's rules are shown."""
    search: str = ""
    """Each of its words must be in the row's key or in one of its cells."""
    where: Mapping[TableColumn, str] = field(default_factory=dict)
    """These columns must have just this text, which is empty for a blank cell."""
    open_only: bool = False
    """Only the rules that are open in the queue are shown."""
    sort: TableColumn | None = None
    """The rows are ordered by this column."""
    descending: bool = False
    """This reverses the order."""

    @property
    def is_whole(self) -> bool:
        """Tells whether it has all the table's rules, in their own order."""
        return not (self.search.strip() or self.where or self.open_only or self.sort)


@dataclass(frozen=True)
class RowPage:
    """A page is a stretch of a view's rows, with the columns that they use: inputs, outputs, and the rest."""

    view: TableView
    revision: int
    """The rows are those of this revision."""
    offset: int
    """This many rows of the view come before the page."""
    rows: tuple[TableRow, ...]
    """These are the rows, in the view's order."""
    columns: tuple[TableColumn, ...]
    """The rows use these columns."""
    unused: tuple[TableColumn, ...]
    """A row could also have these."""
