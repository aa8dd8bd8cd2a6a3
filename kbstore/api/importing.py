"""This module makes a new base from rules or from the bundled example."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kbstore import formats
from kbstore.api.knowledge_base import KnowledgeBase
from kbstore.api.reports import BaseStatus
from kbstore.api.store import Store
from kbstore.errors import InputError, refuse_file_options, sheet_of
from kbstore.formats.files import FilePath, read_bytes
from kbstore.formats.format import FileColumn
from kbstore.formats.registry import format_of, read_options
from kbstore.progress import Progress, listening, silent
from kbstore.rules import Rule, RuleBase, printable, quote
from kbstore.storage.bases import name_taken


@dataclass(frozen=True)
class ImportReport:
    """A report describes a new base, with notes on what was found or assumed. A dry run has no `status`."""

    name: str
    """This is the name of the new base."""
    rules: int
    """It has this many rules."""
    inputs: tuple[str, ...]
    """Cases give these attributes."""
    outputs: tuple[str, ...]
    """The rules conclude these attributes."""
    notes: tuple[str, ...]
    """These sentences say what the reader found or assumed."""
    status: BaseStatus | None
    """This is how the new base stands, or None after a dry run."""

    def to_json(self) -> dict[str, Any]:
        unsaved = {"name": self.name, "rules": self.rules, "revision": None}
        described = {"inputs": self.inputs, "outputs": self.outputs, "notes": self.notes}
        return (self.status.to_json() if self.status else unsaved) | described


@dataclass(frozen=True)
class ImportPreview:
    """A preview has the rules that a file gives, or else the `error` that refuses it."""

    columns: tuple[FileColumn, ...]
    """A decision table's columns are listed even if it is refused, so that their roles can be settled."""
    base: RuleBase | None
    """These are the rules, or None if the file is refused."""
    error: InputError | None
    """This is why the file is refused, or None."""


def preview_import(
    path: FilePath, *, rows: int = 5, format: str | None = None, **options: Any
) -> ImportPreview:
    """Read a file as `import_rules` would, with no store, and say how each column and its first `rows` were read.

    The `options` are those of `kbstore.read`.
    """
    columns: list[FileColumn] = []
    with suppress(InputError):  # Reading the rules meets the same fault, and says where it is.
        data = read_bytes(path)
        if describe := format_of(path, format, data)[1].columns:
            columns = describe(data, read_options(options), rows)
    try:
        base = formats.read(path, format=format, **options)
    except InputError as error:
        return ImportPreview(tuple(columns), None, error)
    wanted = {row for column in columns for row in column.rows}
    first = [rule for rule in base if rule.line in wanted]
    return ImportPreview(tuple(_as_read(column, base, first) for column in columns), base, None)


def _as_read(column: FileColumn, base: RuleBase, rules: list[Rule]) -> FileColumn:
    def meaning(row: int) -> str:
        """A cell with alternatives may have become several rules, and a row of units none."""
        own = (rule for rule in rules if rule.line == row and sheet_of(rule.line) == sheet_of(row))
        sides = (rule.conclusions if column.role == "output" else rule.conditions for rule in own)
        texts = (" AND ".join(str(p) for p in side if p.attribute in column.attributes) for side in sides)
        return " OR ".join(dict.fromkeys(filter(None, texts)))

    if not column.attributes:
        return column
    attribute = base.attributes.get(column.attributes[0]) if len(column.attributes) == 1 else None
    return replace(
        column, meanings=tuple(map(meaning, column.rows)), kind=attribute.kind if attribute else None
    )


def import_rules(
    store: Store,
    source: FilePath | RuleBase,
    name: str,
    *,
    message: str = "",
    deferred: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> ImportReport:
    """Make a base from rules, or from a file that is read with the `options`, and report on it."""
    from kbstore.findings.checks.spelling import case_variants

    if isinstance(source, RuleBase):
        refuse_file_options(options)
    else:
        message = message or f"Import {printable(Path(source).name)}"
    with listening(progress):
        base = source if isinstance(source, RuleBase) else formats.read(source, **options)
    if name in store:
        raise name_taken(name)
    kb = None if dry_run else store.create(name, base, message=message, deferred=deferred, progress=progress)
    twins = (
        f"These {f'values of {quote(attribute)}' if attribute else 'attributes'} differ only in letter case, "
        f"and stay distinct: {', '.join(map(quote, spellings))}."
        for attribute, spellings in case_variants(base)
    )
    status = kb.status() if kb else None
    return ImportReport(name, len(base), base.inputs, base.outputs, (*base.notes, *twins), status)


def load_demo(store: Store, progress: Progress = silent) -> KnowledgeBase:
    """Return the base `demo`, which is made from the bundled example unless the store has it.

    Revision 1 is sound, and is the live release. Revision 2 is a draft with slips, one of which fails a test.
    """
    from kbstore import example
    from kbstore.example.release import released

    if example.NAME in store:
        return store.kb(example.NAME)
    draft = formats.read(example.RULES)
    # Nothing slow happens until the base can be taken away again, so that Ctrl-C leaves no half of a demo.
    kb = store.create(example.NAME, released(draft), message="The rules for 2026", deferred=True)
    try:
        kb.cases.add(example.TESTS)
        kb.release(example.RELEASE, "Prices for the autumn", progress=progress)
        kb.update(draft, message="Draft the rules for 2027", accept=True)
        kb.configure(deferred=False, progress=progress)
    except BaseException:
        store.delete(example.NAME, confirm=True)
        raise
    return kb
