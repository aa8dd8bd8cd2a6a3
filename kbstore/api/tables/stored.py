"""`kb.tables` reads the newest rules as decision tables, a page at a time."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from kbstore.api.handle import Handle
from kbstore.api.tables.cells import ABOUT, Layout, contents
from kbstore.api.tables.grid import DecisionTable, RowPage, TableCell, TableColumn, TableRow, TableView
from kbstore.errors import InputError
from kbstore.review import queue
from kbstore.review.items import QueueItem
from kbstore.rules import Attribute, Formula, Rule, equals
from kbstore.storage import queue as ranking
from kbstore.storage import rows, snapshots, tables
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection
from kbstore.storage.queue import Selection

_ALL = TableView()


class Tables:
    """This shows the newest rules as decision tables, a page at a time.

    A whole table is paged in the database. To search, filter or sort one, its base is loaded.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._layout: tuple[int, Layout] | None = None
        self._chosen: tuple[int, TableView, tuple[Rule, ...]] | None = None

    def of(self, key: str | None = None) -> DecisionTable | None:
        """Return the table of a rule, by default the first. A base without rules has none."""
        with self._handle.read() as (connection, head):
            for found in [key] if key else tables.keys(connection, head.id, (), 1, 0):
                output = self._handle.rule(connection, head, found).conclusions[0].attribute
                return _table(self._laid_out(connection, head).attributes, output)
        return None

    def page(self, view: TableView = _ALL, limit: int = 100, offset: int = 0) -> RowPage:
        """Return up to `limit` rows of a view, from `offset` on."""
        if min(limit, offset) < 0:
            raise InputError("a limit or offset cannot be negative")
        with self._handle.read_analysis() as (connection, head):
            layout = self._laid_out(connection, head)
            if view.table and view.table.outputs[0] in layout.attributes:  # It may have been declared anew.
                view = replace(view, table=_table(layout.attributes, view.table.outputs[0]))
            if view.is_whole:
                keys = tables.keys(connection, head.id, _outputs(view), limit, offset)
            else:
                keys = [rule.key for rule in self._rules(connection, head, view)[offset : offset + limit]]
            found = tuple(TableRow(item, layout.row(item.rule)) for item in _items(connection, head, keys))
        used = {column for row in found for column in row.cells}
        outputs = _outputs(view) or [column.name for column in used if column.role == "output"]
        inputs = (TableColumn(name) for name in layout.attributes if name not in outputs)
        possible = {*inputs, *(TableColumn(name, "output") for name in outputs), *ABOUT}
        return RowPage(view, head.revision, offset, found, *map(layout.in_order, (used, possible - used)))

    def count(self, view: TableView = _ALL) -> int:
        """Count the rows of a view."""
        with self._handle.read_analysis() as (connection, head):
            if view.is_whole:
                return tables.count(connection, head.id, _outputs(view))
            return len(self._rules(connection, head, view))

    def index(self, view: TableView, key: str) -> int | None:
        """Return the offset of a rule's row, or None if the view does not have it."""
        with self._handle.read_analysis() as (connection, head):
            if view.is_whole:
                return tables.index(connection, head.id, _outputs(view), key)
            rules = self._rules(connection, head, view)
        return next((index for index, rule in enumerate(rules) if rule.key == key), None)

    def values(self, view: TableView, column: TableColumn) -> dict[TableCell, int]:
        """Count the view's rows by their cell in a column, in the order that sorting gives."""
        with self._handle.read_analysis() as (connection, head):
            layout = self._laid_out(connection, head)
            rules = self._select(connection, head, replace(view, sort=column, descending=False))
        return Counter(layout.cell(contents(rule).get(column)) for rule in rules)

    def choices(self, column: TableColumn) -> tuple[str, ...]:
        """Return what a cell may well be: each declared value, then the column's cells from the commonest down."""
        with self._handle.read() as (connection, head):
            layout = self._laid_out(connection, head)
            base = self._handle.snapshots.at(connection, head.revision)
        used = Counter(contents(rule).get(column) for rule in base)
        if column.role == "input":  # What one table concludes, another may test.
            concluded = (c for rule in base for c in rule.conclusions if c.attribute == column.name)
            used.update(equals(c.attribute, c.value) for c in concluded if not isinstance(c.value, Formula))
        found = [*layout.declared(column), *(content for content, _ in used.most_common())]
        return tuple(dict.fromkeys(layout.cell(content).text for content in found if content is not None))

    def rule(self, cells: Mapping[TableColumn, str], old: Rule | None = None) -> Rule:
        """Read typed cells as a new rule, or as changes to an `old` one. Give the result to an `Edit` to save it."""
        with self._handle.read() as (connection, head):
            return self._laid_out(connection, head).rule(cells, old)

    def _laid_out(self, connection: Connection, head: Head) -> Layout:
        kept = self._layout
        if kept is None or kept[0] != head.revision:
            attributes = snapshots.typed_attributes(connection, head.id, head.revision)
            kept = self._layout = head.revision, Layout(attributes)
        return kept[1]

    def _rules(self, connection: Connection, head: Head, view: TableView) -> tuple[Rule, ...]:
        """The last view is kept for paging, unless it depends on verdicts, which make no revision."""
        kept = self._chosen
        if kept is None or kept[:2] != (head.revision, view) or view.open_only:
            copy = replace(view, where=dict(view.where))
            kept = self._chosen = head.revision, copy, self._select(connection, head, view)
        return kept[2]

    def _select(self, connection: Connection, head: Head, view: TableView) -> tuple[Rule, ...]:
        layout, outputs = self._laid_out(connection, head), set(_outputs(view))
        rules: Iterable[Rule] = self._handle.snapshots.at(connection, head.revision)
        if outputs:
            rules = (rule for rule in rules if any(c.attribute in outputs for c in rule.conclusions))
        if view.open_only:
            entries = ranking.page(connection, head.id, Selection("open", flagged=True), None, 0)
            waiting = {entry.key for entry in entries}
            rules = (rule for rule in rules if rule.key in waiting)
        if view.where or view.search:
            rules = (rule for rule in rules if _matches(layout, view, rule))
        if view.sort is None:
            return tuple(rules)
        keyed = [(contents(rule).get(view.sort), rule) for rule in rules]
        filled = [(layout.rank(content), rule) for content, rule in keyed if content is not None]
        filled.sort(key=lambda pair: pair[0], reverse=view.descending)
        return *(rule for _, rule in filled), *(rule for content, rule in keyed if content is None)

    def list(self) -> list[DecisionTable]:
        """List the tables that have rules."""
        with self._handle.read() as (connection, head):
            attributes = self._laid_out(connection, head).attributes
            concluded = tables.concluded(connection, head.id)
        return [*dict.fromkeys(_table(attributes, name) for name in attributes if name in concluded)]


def _table(attributes: Mapping[str, Attribute], output: str) -> DecisionTable:
    own = attributes[output]
    members = (
        [name for name, other in attributes.items() if other.group == own.group] if own.group else [output]
    )
    return DecisionTable(own.group or output, tuple(members), own.policy)


def _outputs(view: TableView) -> tuple[str, ...]:
    return view.table.outputs if view.table else ()


def _matches(layout: Layout, view: TableView, rule: Rule) -> bool:
    held = contents(rule)
    if any(layout.cell(held.get(column)).text != text for column, text in view.where.items()):
        return False
    words = view.search.casefold().split()
    labels = (layout.cell(content).label for content in held.values() if words)
    line = "\n".join([rule.key, *labels]).casefold()
    return all(word in line for word in words)


def _items(connection: Connection, head: Head, keys: list[str]) -> list[QueueItem]:
    """A rule that is newer than the analysis has no findings yet."""
    chosen = (Selection(keys=tuple(chunk)) for chunk in rows.chunks(keys))
    items = {i.rule.key: i.without_fixes() for some in chosen for i in queue.read(connection, head, some)}
    others = snapshots.some_rules(connection, head.id, head.revision, set(keys) - items.keys())
    return [items.get(key) or QueueItem(others[key], 0.0, (), (), "clear") for key in keys]
