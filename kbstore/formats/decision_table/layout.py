"""What each column of a decision table is for, as far as its header says so.

The marks `if:` and `then:` do as well as `in:` and `out:`. `note:why` holds the rule's note, and `figure:lift` a
number to keep with it. Where the inputs are marked, the columns `key`, `support`, `confidence`, `priority`, `owner`,
`source`, `tags` and `note` hold those parts of the rule, and commas or semicolons separate tags. A header such as
`ATTRIBUTE offer POLICY first`, over an empty column, is a declaration.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from kbstore.errors import InputError, not_found
from kbstore.formats.decision_table import cells
from kbstore.formats.decision_table.expressions import Expressions
from kbstore.formats.decision_table.titles import HIT_POLICIES, above, said, stated_policy
from kbstore.formats.format import ReadOptions
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.dates import Dates
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.table import Column, Table, folded, is_count, named_columns
from kbstore.rules import Attribute, Policy, parse_attribute
from kbstore.rules.origin import Origin, parse_origin
from kbstore.rules.values import Quoted


class Role(StrEnum):
    INPUT = "in"
    OUTPUT = "out"
    NOTE = "note"
    FIGURE = "figure"
    KEY = "key"
    OWNER = "owner"
    SOURCE = "source"
    TAGS = "tags"
    NUMBER = "number"
    """Row numbers beside the keys, which say nothing."""


LABELS = (Role.OWNER, Role.SOURCE, Role.TAGS)
OWN_FIGURES = ("support", "confidence", "priority")

_MARKS = {"input": Role.INPUT, "if": Role.INPUT, "output": Role.OUTPUT, "then": Role.OUTPUT}
_MARKED = lazy_regex(r"(in|out|note|figure|input|output|if|then)\s*+:\s*+(.*)", re.IGNORECASE | re.DOTALL)
_DECLARATION = lazy_regex(r"ATTRIBUTE\s", re.IGNORECASE)


@dataclass
class Layout:
    table: Table
    """Without the row of allowed values."""
    roles: dict[int, Role] = field(default_factory=dict)
    """By column position."""
    declared: dict[str, Attribute] = field(default_factory=dict)
    origins: list[Origin] = field(default_factory=list)
    allowed: dict[int, str] = field(default_factory=dict)
    """By column position, the cell that lists its allowed values."""
    signs: dict[int, str] = field(default_factory=dict)
    """By the position of a column that is one end of a range, how its values are compared."""
    quoted: set[int] = field(default_factory=set)
    """The positions of the columns whose names are in quotes, and so mean nothing more than a name."""
    policy: Policy | None = None
    """This is what its corner or its title states."""
    has_corner: bool = False
    """It is drawn as in DMN, with its hit policy above the numbers of its rules."""
    marks: set[Role] = field(default_factory=set)
    """These are the kinds of mark that its header uses."""
    is_spelt_out: bool = False
    """Its columns were made out of a column of conditions."""
    notes: list[str] = field(default_factory=list)

    def columns(self, role: Role) -> list[Column]:
        return [column for column in self.table.columns if self.roles.get(column.position) is role]

    def names(self, role: Role) -> list[str]:
        return list(dict.fromkeys(column.name for column in self.columns(role)))

    def named(self, names: Iterable[str]) -> list[Column]:
        """The columns that an option names, in any letter case."""
        found = []
        for name in names:
            columns = self.table.columns
            exact = [column for column in columns if column.name == unmarked(name)]
            matches = exact or [c for c in columns if likeness(c.name) == likeness(unmarked(name))]
            if not matches:
                raise not_found("column", name, [column.name for column in columns])
            found += matches
        return found

    def unassigned(self) -> list[Column]:
        return [column for column in self.table.columns if column.position not in self.roles]

    def assign(self, columns: Iterable[Column], role: Role) -> None:
        self.roles.update((column.position, role) for column in columns)


class Context(NamedTuple):
    """What the whole table and the options say about how to read a column."""

    table: Table
    numbers: Numbers
    expressions: Expressions
    text: set[int]
    """The positions of the columns that --text names, as `lists` has those of --lists."""
    lists: set[int]
    dates: dict[str, Dates]
    """By name, how the columns that hold dates write them."""


def likeness(name: str) -> str:
    """Reduce a name to what stays the same in any letter case and spacing."""
    return folded(name).replace(" ", "")


def header_score(row: Sequence[str], options: ReadOptions) -> int:
    """How many cells of a row show that it is a decision table's header."""
    named = set(map(folded, (*options.outputs, *options.notes)))
    texts = [cell for cell in row if cell]
    corner = len(texts) > 2 and texts[0] in HIT_POLICIES
    marks = [match[1].lower() for match in map(_MARKED.match, texts) if match]
    return corner + sum(mark != Role.NOTE for mark in marks) + sum(folded(cell) in named for cell in texts)


def marked_layout(table: Table) -> Layout:
    """What the header and the lines above it say."""
    layout = Layout(table)
    _read_header(layout, named_columns(table))
    layout.marks = set(layout.roles.values())
    _read_corner(layout)
    if not layout.policy and (stated := stated_policy(table)):
        layout.policy = stated[0]
        layout.notes.append(f"Row {stated[1].number} states the policy {layout.policy}.")
    for row in above(table):
        for text in (text for text in said(row) if text.startswith("ATTRIBUTE ")):
            try:
                _declare(layout, text)
            except InputError as error:
                raise InputError(error.cause, line=row.number) from error
    return layout


def _declare(layout: Layout, text: str) -> None:
    attribute = parse_attribute(text)
    if layout.declared.setdefault(attribute.name, attribute) != attribute:
        raise InputError(
            f"{attribute.name!r} is declared twice, in different ways; make the two agree, or delete one"
        )


def unmarked(name: str) -> str:
    match = _MARKED.fullmatch(name)
    return str(cells.literal(match[2] if match else name))


def _read_header(layout: Layout, columns: list[Column]) -> None:
    """Take the marks off the names, and the declarations and the origin out of the header."""
    kept = []
    for column in columns:
        try:
            if not any(column.cells) and (origin := parse_origin(column.name)):
                layout.origins.append(origin)
                continue
            if _DECLARATION.match(column.name) and not any(column.cells):
                _declare(layout, column.name)
                continue
            if marked := _MARKED.fullmatch(column.name):
                layout.roles[column.position] = _MARKS.get(marked[1].lower()) or Role(marked[1].lower())
            if isinstance(cells.literal(marked[2] if marked else column.name), Quoted):
                layout.quoted.add(column.position)
            kept.append(replace(column, name=unmarked(column.name)))
            if not kept[-1].name:
                raise InputError("the column has no name after its mark; give it one, as in in:age")
        except InputError as error:
            raise layout.table.error(column, error.cause) from error
    layout.table = replace(layout.table, columns=kept)


def _read_corner(layout: Layout) -> None:
    """DMN draws the hit policy above the rule numbers, and may list allowed values under the header."""
    table = layout.table
    if len(table.columns) < 2 or table.columns[0].position in layout.roles or not table.rows:
        return
    corner, *others = table.columns
    skip = int(corner.cells[0] in ("", corner.name))
    numbers = corner.cells[skip:]
    lettered = len(corner.name) == 1 and all(len(column.name) == 1 for column in others)
    if corner.name.upper() not in HIT_POLICIES or lettered or numbers[:1] != ("1",) or not is_count(numbers):
        return
    layout.policy, layout.has_corner = HIT_POLICIES[corner.name.upper()], True
    layout.roles[corner.position] = Role.KEY
    layout.notes.append(f"{corner.name!r} in the corner is the hit policy, so the policy is {layout.policy}.")
    if skip:
        layout.allowed = {c.position: c.cells[0] for c in others if c.cells[0] not in ("", c.name)}
        layout.table = table.without_first_row()
