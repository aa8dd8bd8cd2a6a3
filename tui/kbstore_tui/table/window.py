"""A window is the stretch of a table that is in memory, so that a table may have any length."""

from contextlib import suppress
from dataclasses import dataclass

from kbstore import KnowledgeBase, NotFoundError, RowPage, TableView

SIZE = 240
MARGIN = 60
"""The window moves once the cursor is this near to its edge."""


@dataclass(frozen=True)
class Window:
    page: RowPage

    @classmethod
    def read(cls, kb: KnowledgeBase, view: TableView | None, around: int, key: str | None) -> "Window":
        """Reads the rows around an index or, with a key, around that rule in whichever view has it."""
        tables = kb.tables
        if key:
            with suppress(NotFoundError):
                for tried in filter(None, (view, TableView(tables.of(key)))):
                    if (index := tables.index(tried, key)) is not None:
                        return cls.read(kb, tried, index, None)
        view = view or TableView(tables.of())
        page = tables.page(view, SIZE, 0 if around < SIZE - MARGIN else around - SIZE // 2)
        if page.offset and not page.rows:
            return cls.read(kb, view, tables.count(view) - 1, None)
        return cls(page)

    @property
    def total(self) -> int | None:
        """The number of rows is known only if the last of them is here."""
        return self.page.offset + len(self.page.rows) if len(self.page.rows) < SIZE else None

    def index(self, key: str | None) -> int | None:
        rows = enumerate(self.page.rows, self.page.offset)
        return next((index for index, row in rows if row.rule.key == key), None)


def is_near_edge(page: RowPage, cursor: int, total: int) -> bool:
    end = page.offset + len(page.rows)
    return (page.offset > 0 and cursor < page.offset + MARGIN) or (
        len(page.rows) == SIZE and end < total and cursor >= end - MARGIN
    )
