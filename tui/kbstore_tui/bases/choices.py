"""This module turns what the user says about a file's columns into the options of its reader."""

from collections.abc import Sequence
from typing import Any

from kbstore import FileColumn, ImportPreview, InputError, Kind, RuleBase
from kbstore_tui.attributes.words import KINDS, POLICIES
from kbstore_tui.frame.forms import Answers, Field

Options = dict[str, Any]
ROLES = {
    "input": "Input: the rules test it",
    "output": "Output: the rules conclude it",
    "note": "Note: it is kept with each rule, and decides nothing",
}
READINGS = {
    "": "as its cells suggest",
    **KINDS,
    "text": "as written: each cell is one value, even 18-35 or <5",
    "lists": "lists: every comma separates values",
}
_LAYOUT = {
    "sheet": "A workbook's sheet, by name or number. Otherwise every table of rules is read.",
    "header_row": "The number of the row that names the columns.",
    "separator": "What stands between cells.",
    "decimal": "The decimal mark: . or ,",
    "dates": "The order in dates: dmy, mdy or ymd; or text.",
    "encoding": "The encoding of text, such as cp1250.",
    "format": "If the file's ending does not tell: text, csv, rses, dmn…",
}


def with_role(options: Options, columns: Sequence[FileColumn], column: FileColumn, role: str) -> Options:
    """An output that the reader only guessed is named too, or it would give way to the new one."""
    guessed = [each.name for each in columns if each.role == "output" and role == "output"]
    options = {"outputs": guessed} | _set(options)
    options = _naming(options, column, [f"{each}s" for each in ROLES], f"{role}s")
    return with_reading(options, column, "") if role == "note" else options


def with_reading(options: Options, column: FileColumn, reading: str) -> Options:
    name = _attribute(column)
    kinds = {other: kind for other, kind in options.get("kinds", {}).items() if other != name}
    if reading in KINDS:
        kinds[name] = reading
    return _naming(options | {"kinds": kinds}, column, ["text", "lists"], reading)


def reading_of(options: Options, column: FileColumn) -> str:
    named = [option for option in ("text", "lists") if column.name in options.get(option, ())]
    return str(named[0] if named else options.get("kinds", {}).get(_attribute(column), ""))


def as_in(base: RuleBase, preview: ImportPreview) -> Options:
    """Returns the options that read a user's own table again as the base has it. An export needs none."""
    if preview.base and preview.base.origin:
        return {}
    notes = {rule.note for rule in base if rule.note}
    options: dict[str, list[str]] = {"inputs": [], "outputs": [], "notes": [], "text": []}
    for column in preview.columns:
        name = column.name
        if name in base.outputs:
            options["outputs"].append(name)
        elif name in base.inputs:
            options["inputs"] += [name] * (column.role != "input")
        # A lone note is stored bare, and each of several after its column's name.
        elif notes.intersection(column.cells) or any(f"{name}: " in note for note in notes):
            options["notes"].append(name)
        if name in base.attributes and base.attributes[name].kind.is_text and column.kind is Kind.NUMERIC:
            options["text"].append(name)
    # In a chained table that marks its columns, one name is both tested and concluded.
    if {column.name for column in preview.columns if column.role == "output"} == set(options["outputs"]):
        del options["outputs"]
    return _set(options)


def fields_of(options: Options) -> list[Field]:
    policies = {"": "as the file says", **POLICIES}
    policy = Field(
        "policy", "Policy", "What happens when several rows apply.", options.get("policy", ""), policies
    )
    return [
        policy,
        *(
            Field(name, name.replace("_", " ").capitalize(), help, str(options.get(name, "")))
            for name, help in _LAYOUT.items()
        ),
    ]


def with_layout(options: Options, answers: Answers) -> Options:
    """Another sheet or header has other columns, so what was said of the old ones is dropped."""
    given: Options = dict(answers)
    if row := answers["header_row"]:
        if not (row.isdecimal() and len(row) < 10):
            raise InputError(f"the header row is {row!r}; type its number, such as 3, or leave it blank")
        given["header_row"] = int(row)
    moved = any(
        options.get(name, "") != given[name] for name in ("sheet", "header_row", "separator", "format")
    )
    return _set(given if moved else options | given)


def _attribute(column: FileColumn) -> str:
    return column.attributes[0] if len(column.attributes) == 1 else column.name


def _naming(options: Options, column: FileColumn, among: list[str], chosen: str) -> Options:
    others = {option: [name for name in options.get(option, ()) if name != column.name] for option in among}
    return _set(
        options | {option: names + [column.name] * (option == chosen) for option, names in others.items()}
    )


def _set(options: Options) -> Options:
    return {name: value for name, value in options.items() if value}
