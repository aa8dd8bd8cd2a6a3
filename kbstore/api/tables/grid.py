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
    outputs: tuple[str, ...]
    policy: Policy


class TableColumn(NamedTuple):
    name: str
    role: Literal["input", "output", "about"] = "input"
    """The columns about a rule are its `priority`, `support`, `confidence` and `note`."""
    repeat: int = 0
    """An attribute that one rule uses twice has a second column, for which this is 1."""


class TableCell(NamedTuple):
    text: str
    """This is the cell as an exported table spells it, and as it is typed."""
    label: str
    """This is the same, but a lone value has no quotes."""


@dataclass(frozen=True)
class TableRow:
    item: QueueItem
    """This is the rule with its findings, whose fixes are left to `kb.item`."""
    cells: Mapping[TableColumn, TableCell]
    """Blank cells are left out."""

    @property
    def rule(self) -> Rule:
        return self.item.rule


@dataclass(frozen=True)
class TableView:
    """A view chooses and orders rows, and never changes the rules. With no `table`, it has all of them."""

    table: DecisionTable | None = None
    search: str = ""
    """Each of its words must be in the row's key or in one of its cells."""
    where: Mapping[TableColumn, str] = field(default_factory=dict)
    """These columns must have just this text, which is empty for a blank cell."""
    open_only: bool = False
    """Only the rules that are open in the queue are shown."""
    sort: TableColumn | None = None
    descending: bool = False

    @property
    def is_whole(self) -> bool:
        """Tells whether it has all the table's rules, in their own order."""
        return not (self.search.strip() or self.where or self.open_only or self.sort)


@dataclass(frozen=True)
class RowPage:
    """A page is a stretch of a view's rows, with the columns that they use: inputs, outputs, and the rest."""

    view: TableView
    revision: int
    offset: int
    rows: tuple[TableRow, ...]
    columns: tuple[TableColumn, ...]
    unused: tuple[TableColumn, ...]
    """A row could also have these."""
