"""Shares the columns that options name among the tables of a file.

An option that names columns applies to each table that has the column, and `--policy` replaces every table's policy.
An output that several tables have is concluded where it stands furthest right, and tested in the others.
"""

from collections.abc import Sequence
from dataclasses import replace

from kbstore.errors import not_found
from kbstore.formats.decision_table.layout import Layout, Role, likeness, unmarked
from kbstore.formats.format import ReadOptions

_NAMING = ("inputs", "outputs", "notes", "text", "lists")


def options_for(layouts: Sequence[Layout], options: ReadOptions) -> list[ReadOptions]:
    """Each table gets the names that it has. A name that none has is refused."""
    if len(layouts) == 1:
        return [options]
    known = {likeness(column.name): column.name for layout in layouts for column in layout.table.columns}
    named = {option: [unmarked(name) for name in getattr(options, option)] for option in _NAMING}
    for name in (name for names in named.values() for name in names):
        if likeness(name) not in known:
            raise not_found("column", name, known.values())

    def having(layout: Layout, option: str) -> list[str]:
        wanted = set(map(likeness, named[option]))
        return [column.name for column in layout.table.columns if likeness(column.name) in wanted]

    outputs = _concluded(layouts, [having(layout, "outputs") for layout in layouts])
    return [
        replace(
            options,
            inputs=having(t, "inputs"),
            outputs=own,
            notes=having(t, "notes"),
            text=having(t, "text"),
            lists=having(t, "lists"),
        )
        for t, own in zip(layouts, outputs, strict=True)
    ]


def _concluded(layouts: Sequence[Layout], named: list[list[str]]) -> list[list[str]]:
    """A name that several tables have is an output where it stands furthest right, and is tested elsewhere."""
    tails: list[dict[str, list[str]]] = []
    for layout, names in zip(layouts, named, strict=True):
        columns = [c for c in layout.table.columns if layout.roles.get(c.position) is not Role.NOTE]
        tails.append(
            {
                likeness(column.name): [likeness(later.name) for later in columns[at + 1 :]]
                for at, column in enumerate(columns)
                if column.name in names and layout.roles.get(column.position) is not Role.INPUT
            }
        )
    best: dict[str, tuple[tuple[bool, int], list[str]]] = {}
    for layout, own in zip(layouts, tails, strict=True):
        marked = set(map(likeness, layout.names(Role.OUTPUT)))
        for name, tail in own.items():
            is_first = len(tail) + 1 == len(layout.table.columns)
            rank = name not in marked and is_first, 0 if name in marked else len(tail)
            if name not in best or rank < best[name][0]:
                best[name] = rank, tail
    return [
        [name for name in names if likeness(name) in own and own[likeness(name)] == best[likeness(name)][1]]
        for names, own in zip(named, tails, strict=True)
    ]
