"""Works out what each column of a decision table is for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from kbstore.errors import InputError, not_found
from kbstore.formats.decision_table import cells, headers, rows
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.numbers import is_written_number
from kbstore.formats.sheets.table import Column, Table, folded, named_columns
from kbstore.rules import Attribute, Policy, parse_attribute
from kbstore.rules.origin import Origin, parse_origin


class Role(StrEnum):
    INPUT = "in"
    OUTPUT = "out"
    NOTE = "note"
    FIGURE = "figure"
    KEY = "key"
    NUMBER = "number"
    """Row numbers beside the keys, which say nothing."""


OWN_FIGURES = ("support", "confidence", "priority")

_MARKS = {"input": Role.INPUT, "if": Role.INPUT, "output": Role.OUTPUT, "then": Role.OUTPUT}
_MARKED = re.compile(r"(in|out|note|figure|input|output|if|then)\s*+:\s*+(.*)", re.IGNORECASE | re.DOTALL)
_DECLARATION = re.compile(r"ATTRIBUTE\s", re.IGNORECASE)
_HEADINGS = {
    **dict.fromkeys(("if", "when", "condition", "conditions", "input", "inputs"), Role.INPUT),
    **dict.fromkeys(
        ("then", "action", "actions", "conclusion", "conclusions", "output", "outputs"), Role.OUTPUT
    ),
    **dict.fromkeys(("annotation", "annotations", "notes", "comments"), Role.NOTE),
}
_HIT_POLICIES = {
    spelling: policy
    for policy, spellings in {
        Policy.UNIQUE: ("U", "UNIQUE"),
        Policy.CONFLICT: ("A", "ANY"),
        Policy.FIRST: ("F", "FIRST"),
        Policy.PREFERENCE: ("P",),
        Policy.COLLECT: ("C", "COLLECT"),
        Policy.RULE_ORDER: ("R", "RULE ORDER"),
        Policy.OUTPUT_ORDER: ("O", "OUTPUT ORDER"),
        Policy.SUM: ("C+",),
        Policy.MIN: ("C<",),
        Policy.MAX: ("C>",),
        Policy.COUNT: ("C#",),
    }.items()
    for spelling in spellings
}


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
    policy: Policy | None = None
    """The hit policy in the corner of a table that is drawn as in DMN."""
    notes: list[str] = field(default_factory=list)

    def columns(self, role: Role) -> list[Column]:
        return [column for column in self.table.columns if self.roles.get(column.position) is role]

    def named(self, names: Iterable[str]) -> list[Column]:
        """The columns that an option names, in any letter case."""
        found = []
        for name in names:
            columns = self.table.columns
            exact = [column for column in columns if column.name == _unmarked(name)]
            matches = exact or [
                column for column in columns if folded(column.name) == folded(_unmarked(name))
            ]
            if not matches:
                raise not_found("column", name, [column.name for column in columns])
            found += matches
        return found

    def unassigned(self) -> list[Column]:
        return [column for column in self.table.columns if column.position not in self.roles]

    def assign(self, columns: Iterable[Column], role: Role) -> None:
        self.roles.update((column.position, role) for column in columns)


def header_score(row: Sequence[str], options: ReadOptions) -> int:
    """How many cells of a row show that it is a decision table's header."""
    named = set(map(folded, (*options.outputs, *options.notes)))
    texts = [cell for cell in row if cell]
    corner = len(texts) > 2 and texts[0] in _HIT_POLICIES
    marks = [match[1].lower() for match in map(_MARKED.match, texts) if match]
    return corner + sum(mark != Role.NOTE for mark in marks) + sum(folded(cell) in named for cell in texts)


def layout_of(table: Table, options: ReadOptions) -> Layout:
    rows.refuse_second_table(table)
    layout = Layout(table)
    _read_header(layout, named_columns(table))
    marks = set(layout.roles.values())
    _read_corner(layout)
    if layout.table.columns and layout.table.rows:
        layout.table = rows.without_units(layout.table)
    layout.assign(layout.named(options.outputs), Role.OUTPUT)
    layout.assign(layout.named(options.notes), Role.NOTE)
    _find_own_columns(layout, marks)
    _find_row_numbers(layout)
    _find_priority(layout, options)
    if not layout.columns(Role.OUTPUT):
        _find_outputs(layout)
    outputs, rest = layout.columns(Role.OUTPUT), layout.unassigned()
    if layout.policy:
        layout.assign((column for column in rest if column.position > outputs[-1].position), Role.NOTE)
    elif rest and {Role.INPUT, Role.OUTPUT} <= marks:
        cause = f"the column {rest[0].name[:60]!r} has no mark; begin its name with in:, out: or note:"
        raise table.error(rest[0], f"{cause}, or name it with --notes")
    else:
        _find_remarks(layout)
    literal = layout.named(options.text)
    headers.refuse_bounds(layout.table, [column for column in layout.unassigned() if column not in literal])
    seen: set[str] = set()
    for column in layout.unassigned():
        if column.name in seen:
            raise table.error(column, f"a second column is named {column.name[:60]!r}")
        seen.add(column.name)
    layout.assign(layout.unassigned(), Role.INPUT)
    return layout


def _unmarked(name: str) -> str:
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
                attribute = parse_attribute(column.name)
                if layout.declared.setdefault(attribute.name, attribute) != attribute:
                    raise InputError(f"{attribute.name!r} is declared twice, in different ways")
                continue
            if marked := _MARKED.fullmatch(column.name):
                layout.roles[column.position] = _MARKS.get(marked[1].lower()) or Role(marked[1].lower())
            kept.append(replace(column, name=_unmarked(column.name)))
            if not kept[-1].name:
                raise InputError("the column has no name after its mark")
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
    if corner.name.upper() not in _HIT_POLICIES or lettered or numbers[:1] != ("1",) or not _counts(numbers):
        return
    layout.policy = _HIT_POLICIES[corner.name.upper()]
    layout.roles[corner.position] = Role.KEY
    layout.notes.append(f"{corner.name!r} in the corner is the hit policy, so the policy is {layout.policy}.")
    if skip:
        layout.allowed = {c.position: c.cells[0] for c in others if c.cells[0] not in ("", c.name)}
        columns = [replace(column, cells=column.cells[1:]) for column in table.columns]
        layout.table = replace(table, columns=columns, rows=table.rows[1:])


def _counts(numbers: Sequence[str]) -> bool:
    return all(map(str.isdigit, numbers)) and len(set(numbers)) == len(numbers)


def _find_own_columns(layout: Layout, marks: set[Role]) -> None:
    """Keys, figures and notes. In a table without marks, a name such as priority may be an attribute's."""
    if layout.policy or not (rest := layout.unassigned()):
        return
    first = layout.table.columns[0]
    sure = Role.INPUT in marks or (Role.OUTPUT in marks and any(folded(c.name) == Role.KEY for c in rest))
    for column in rest if sure else ():
        name = folded(column.name)
        if headers.KEY.fullmatch(name) and not layout.columns(Role.KEY):
            layout.roles[column.position] = Role.KEY
        elif name in OWN_FIGURES and Role.OUTPUT in layout.roles.values():
            layout.roles[column.position] = Role.FIGURE
        elif headers.NOTE.fullmatch(name):
            layout.roles[column.position] = Role.NOTE
    keys = [cell for cell in first.cells if cell]
    is_key = headers.KEY.fullmatch(folded(first.name)) and (len(set(keys)) == len(keys) or first.name == "#")
    if not sure and is_key and first is rest[0] and len(layout.table.columns) > 2:
        layout.roles[first.position] = Role.KEY
        layout.notes.append(f"The column {first.name!r} gives the keys; name it in:{first.name} to test it.")


def _find_row_numbers(layout: Layout) -> None:
    """Taken for an input, they would keep any two rows from matching one case."""
    for column in layout.unassigned() if len(layout.table.columns) > 2 else ():
        if headers.numbers_the_rows(column):
            layout.roles[column.position] = Role.NUMBER if layout.columns(Role.KEY) else Role.KEY
            layout.notes.append(
                f"The column {column.name!r} numbers the rows; name it in:{column.name} to test it."
            )


def _find_priority(layout: Layout, options: ReadOptions) -> None:
    """A ticket's priority may be an input or an output, so the name alone is not enough."""
    rest, has_outputs = layout.unassigned(), bool(layout.columns(Role.OUTPUT))
    asked = folded(options.policy or "") == Policy.PRIORITY
    others = len(rest) - 1 + len(layout.columns(Role.INPUT)) - (not has_outputs)
    for column in rest if others > 0 else ():
        if folded(column.name) != Policy.PRIORITY:
            continue
        ranks = all(text in cells.ANY or is_written_number(text) for text in column.cells)
        if asked or (ranks and (has_outputs or column is not rest[-1])):
            layout.roles[column.position] = Role.FIGURE
            layout.notes.append(
                f"The column {column.name!r} ranks the rules, and under --policy priority the highest number "
                f"wins; name it in:{column.name} to test it."
            )


def _find_remarks(layout: Layout) -> None:
    """Taken for an input, a remark would keep its rule from ever firing, and hide its conflicts."""
    rest, outputs = layout.unassigned(), layout.columns(Role.OUTPUT)
    inputs_lead = any(c.position < outputs[0].position for c in (*rest, *layout.columns(Role.INPUT)))
    for column in rest:
        name, follows = folded(column.name), column.position > outputs[-1].position
        about = headers.NOTE.fullmatch(name) or headers.ABOUT.fullmatch(name)
        if (headers.REMARK.fullmatch(name) and len(rest) > 1) or (follows and about):
            _take_as_note(layout, column)
        elif (follows and inputs_lead) or (len(rest) > 1 and headers.describes_the_rows(column)):
            raise layout.table.error(
                column,
                f"the column {column.name[:60]!r} {'follows the outputs, and ' * follows}may be no condition; "
                "name it with --notes or --outputs, or begin its name with in: to test it",
            )


def _take_as_note(layout: Layout, column: Column) -> None:
    layout.roles[column.position] = Role.NOTE
    layout.notes.append(f"The column {column.name!r} gives notes; name it in:{column.name} to test it.")


def _find_outputs(layout: Layout) -> None:
    rest = layout.unassigned()
    if len(layout.table.columns) < 2 or not rest:
        raise InputError("a decision table needs inputs and outputs, and no column is left for the outputs")
    for source, roles in (("double lines", _by_lines(layout)), ("headings", _by_headings(layout))):
        found = {column.position: role for column, role in roles if column.position not in layout.roles}
        if Role.OUTPUT in found.values():
            layout.roles |= found
            names = ", ".join(repr(column.name) for column in layout.columns(Role.OUTPUT))
            layout.notes.append(f"The table's {source} mark the outputs: {names}.")
            return
    remark = headers.NOTE if layout.policy else headers.REMARK
    while len(rest) > 2 and remark.fullmatch(folded(rest[-1].name)):
        _take_as_note(layout, rest.pop())
    if not layout.policy and not layout.columns(Role.INPUT):
        headers.require_last_as_output(layout.table, rest)
    layout.roles[rest[-1].position] = Role.OUTPUT
    layout.notes.append(
        f"No column is marked out:, so the last column, {rest[-1].name!r}, is taken as the output; "
        "name others with --outputs."
    )


def _by_lines(layout: Layout) -> Iterator[tuple[Column, Role]]:
    """DMN draws a double line before the outputs, and another before the annotations."""
    table = layout.table
    if layout.policy:
        lines = table.sheet.double_lines.get(table.header_row, set())
        starts = [column.position for column in table.columns[2:] if column.position in lines]
        for column in table.columns:
            if crossed := sum(start <= column.position for start in starts[:2]):
                yield column, Role.OUTPUT if crossed == 1 else Role.NOTE


def _by_headings(layout: Layout) -> Iterator[tuple[Column, Role]]:
    """A row such as Conditions, Actions above the header. A heading holds until the next."""
    table = layout.table
    above = [row.cells for row in table.sheet.rows if row.number < table.header_row][-1:]
    headings = {
        position: _HEADINGS.get(folded(cell)) for row in above for position, cell in enumerate(row) if cell
    }
    if Role.INPUT in headings.values():
        role = None
        for column in table.columns:
            role = headings.get(column.position, role)
            if role in (Role.OUTPUT, Role.NOTE):
                yield column, role
