"""Works out what the columns without marks are for.

An unmarked column holds the keys if it comes first and is called `id`, `key` or `rule`, or if it is called `row`,
`line`, `#` or the like and holds distinct whole numbers. `Priority`, over numbers, holds the priorities; as a last
column it is the output, unless the policy is `priority`. `Owner`, `Source` and `Tags` are those labels, after the
outputs or beside one another. `Comment`, `Notes` and `Citation` are notes, and after the outputs so are `Author`,
`Reason`, `Description` and the like. Any other column after the outputs is refused, where inputs precede them, until
`--notes` or `--outputs` names it.
"""

from collections.abc import Iterator

from kbstore.errors import InputError
from kbstore.formats.decision_table import cells, ends, headers, rows
from kbstore.formats.decision_table.layout import LABELS, OWN_FIGURES, Layout, Role, marked_layout
from kbstore.formats.decision_table.sentences.spelling import spell_out
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.numbers import is_written_number
from kbstore.formats.sheets.table import Column, Table, folded
from kbstore.rules import Policy


def first_layout(table: Table, options: ReadOptions) -> Layout:
    """Read what a table says of itself, before options or guesses give its other columns their roles."""
    try:
        layout = marked_layout(table)
    except InputError:
        rows.refuse_second_table(table)  # It would explain a cell under no name.
        raise
    if layout.table.columns and layout.table.rows:
        layout.table = rows.without_footnotes(layout, options)
        layout.is_spelt_out = spell_out(layout, options)
        if layout.is_spelt_out:
            layout.marks |= {Role.INPUT, Role.OUTPUT}
        else:
            rows.refuse_second_table(table)
            layout.table = rows.without_units(layout.table)
    return layout


def complete(layout: Layout, options: ReadOptions) -> None:
    """Give every column a role."""
    table, marks = layout.table, layout.marks
    layout.assign(layout.named(options.inputs), Role.INPUT)
    if not layout.is_spelt_out:
        layout.assign(layout.named(options.outputs), Role.OUTPUT)
    layout.assign(layout.named(options.notes), Role.NOTE)
    _find_own_columns(layout, marks)
    _find_labels(layout, Role.INPUT in marks)
    _find_row_numbers(layout)
    _find_priority(layout, options)
    if not layout.columns(Role.OUTPUT):
        _find_outputs(layout)
    literal = layout.quoted.union(column.position for column in layout.named(options.text))
    tested = [c for c in layout.table.columns if layout.roles.get(c.position, Role.INPUT) is Role.INPUT]
    if not (layout.declared or layout.is_spelt_out):
        ends.join_ends(layout, [column for column in tested if column.position not in literal])
    outputs, rest = layout.columns(Role.OUTPUT), layout.unassigned()
    if layout.has_corner:
        layout.assign((column for column in rest if column.position > outputs[-1].position), Role.NOTE)
    elif rest and {Role.INPUT, Role.OUTPUT} <= marks:
        cause = f"the column {rest[0].name[:60]!r} has no mark; begin its name with in:, out: or note:"
        raise table.error(rest[0], f"{cause}, or name it with --notes")
    else:
        _find_remarks(layout)
    seen: set[str] = set()
    for column in layout.unassigned():
        if column.name in seen:
            raise table.error(
                column,
                f"a second column is named {column.name[:60]!r}; rename one, or mark both with in: or out:",
            )
        seen.add(column.name)
    inputs = layout.unassigned()
    if len(inputs) > 1 and headers.counts_from_one(first := inputs[0]):
        layout.notes.append(
            f"{first.name!r} counts from 1, but is tested; name it with --notes if it numbers the rows."
        )
    layout.assign(layout.unassigned(), Role.INPUT)


def _find_own_columns(layout: Layout, marks: set[Role]) -> None:
    """Keys, figures and notes. In a table without marks, a name such as priority may be an attribute's."""
    if layout.has_corner or not (rest := layout.unassigned()):
        return
    first = layout.table.columns[0]
    sure = Role.INPUT in marks or (Role.OUTPUT in marks and any(folded(c.name) == Role.KEY for c in rest))
    for column in rest if sure else ():
        name = folded(column.name)
        if headers.KEY.fullmatch(name) and not layout.columns(Role.KEY):
            layout.roles[column.position] = Role.KEY
        elif name in OWN_FIGURES and Role.OUTPUT in layout.roles.values():
            layout.roles[column.position] = Role.FIGURE
        elif headers.NOTE.fullmatch(name) or (
            layout.is_spelt_out and headers.ABOUT.fullmatch(name) and name not in LABELS
        ):
            layout.roles[column.position] = Role.NOTE
    keys = [cell for cell in first.cells if cell]
    is_key = headers.KEY.fullmatch(folded(first.name)) and (len(set(keys)) == len(keys) or first.name == "#")
    if not sure and is_key and first is rest[0] and len(layout.table.columns) > 2:
        layout.roles[first.position] = Role.KEY
        layout.notes.append(f"The column {first.name!r} gives the keys; name it in:{first.name} to test it.")


def _find_labels(layout: Layout, inputs_are_marked: bool) -> None:
    """Owner, source and tags. One that stands alone before the outputs may well be an input."""
    rest, outputs = layout.unassigned(), layout.columns(Role.OUTPUT)
    named = [column for column in rest if folded(column.name) in LABELS]
    others = [c for c in rest if c not in named and not headers.NOTE.fullmatch(folded(c.name))]
    if not outputs and len(others) + len(layout.columns(Role.INPUT)) < 2:
        return
    last = (outputs or others or layout.columns(Role.INPUT))[-1]
    for column in named:
        role = Role(folded(column.name))
        if layout.columns(role):
            continue
        if inputs_are_marked or len(named) > 1 or column.position > last.position:
            layout.roles[column.position] = role
            if not inputs_are_marked:
                fix = f"name it in:{column.name} to test it, or with --outputs to conclude it"
                layout.notes.append(f"The column {column.name!r} gives each rule's {role}; {fix}.")
        else:
            fix = f"move it after the outputs if it gives each rule's {role}"
            layout.notes.append(f"The column {column.name!r} is tested; {fix}.")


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
    asked = folded(options.policy or layout.policy or "") == Policy.PRIORITY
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
        raise InputError(
            "a decision table needs inputs and outputs, and no column is left for the outputs; "
            "name them with --outputs, or give --separator if the cells were not split"
        )
    for source, roles in (("double lines", _by_lines(layout)), ("headings", _by_headings(layout))):
        found = {column.position: role for column, role in roles if column.position not in layout.roles}
        if Role.OUTPUT in found.values():
            layout.roles |= found
            names = ", ".join(repr(column.name) for column in layout.columns(Role.OUTPUT))
            layout.notes.append(f"The table's {source} mark the outputs: {names}.")
            return
    remark = headers.NOTE if layout.has_corner else headers.REMARK
    while len(rest) > 2 and (remark.fullmatch(folded(rest[-1].name)) or _is_empty(rest[-1])):
        if _is_empty(column := rest.pop()):
            layout.roles[column.position] = Role.NOTE
            layout.notes.append(f"The column {column.name!r} is empty, and was left out.")
        else:
            _take_as_note(layout, column)
    if not layout.has_corner and not layout.columns(Role.INPUT):
        headers.require_last_as_output(layout.table, rest)
    layout.roles[rest[-1].position] = Role.OUTPUT
    layout.notes.append(
        f"No column is marked out:, so the last column, {rest[-1].name!r}, is taken as the output; "
        "name others with --outputs."
    )


def _is_empty(column: Column) -> bool:
    return bool(column.cells) and not any(column.cells)


def _by_lines(layout: Layout) -> Iterator[tuple[Column, Role]]:
    """DMN draws a double line before the outputs, and another before the annotations."""
    table = layout.table
    if layout.has_corner:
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
        position: rows.HEADINGS.get(folded(cell))
        for row in above
        for position, cell in enumerate(row)
        if cell
    }
    if Role.INPUT in headings.values():
        role = None
        for column in table.columns:
            role = headings.get(column.position, role)
            if role in (Role.OUTPUT, Role.NOTE):
                yield column, role
