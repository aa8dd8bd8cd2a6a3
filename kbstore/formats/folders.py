"""This module finds the rule files under a folder, among whatever else a repository holds."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kbstore.errors import InputError, reason_for
from kbstore.formats.files import FilePath, opening, read_bytes
from kbstore.formats.foreign import SHARED_EXTENSIONS
from kbstore.formats.format import ReadOptions
from kbstore.formats.registry import claimants, format_of, read
from kbstore.rules import RuleBase

_OF_TOOLS = ("node_modules", "__pycache__", "__MACOSX")
_HIDDEN = (".", "~$")  # Excel locks an open workbook with a file whose name begins with the second.
_STATEMENT = re.compile(rb"(?i:(?:\S+:\s*)?IF\s.*(?:[=<>].*\sTHEN\s|\sTHEN\s.*=))|(?:ATTRIBUTE|BASE)\s")


def files_under(folder: FilePath) -> Iterator[str | InputError]:
    """Yield each file once, in the order of the names, and an error for a folder that cannot be listed.

    Hidden files and folders are passed over. Links to folders are not followed, so they cannot form a loop.
    """
    seen: set[str] = set()
    waiting = [os.fspath(folder)]
    while waiting:
        current = waiting.pop()
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield InputError(f"it cannot be read: {reason_for(error)}", file=current)
            continue
        entries = [e for e in entries if not e.name.startswith(_HIDDEN) and e.name not in _OF_TOOLS]
        waiting += [entry.path for entry in reversed(entries) if entry.is_dir(follow_symlinks=False)]
        for path in (entry.path for entry in entries):
            # A broken link stands for a file that has gone. Reading a pipe or a device would never end.
            if (os.path.isfile(path) or not os.path.exists(path)) and (
                real := os.path.realpath(path)
            ) not in seen:
                seen.add(real)
                yield path


def may_hold_rules(path: FilePath) -> bool:
    """Say whether the file has the extension of a format that is read."""
    return any(found.read for _, found in claimants(path))


def read_if_rules(path: FilePath, options: ReadOptions, format: str | None = None) -> RuleBase | None:
    """Read such a file with the options that its format takes, unless it holds no rules or is in another `format`."""
    data = read_bytes(path)
    name, found = format_of(path, data=data)
    if (format and name != format) or not (found.read and _holds_rules(path, data, options)):
        return None
    return read(path, **{name: getattr(options, name) for name in (*found.options, "policy")})


def _holds_rules(path: FilePath, data: bytes, options: ReadOptions) -> bool:
    """Say whether a file is meant to hold rules. One that is broken still is.

    Notes, settings and data share some extensions with rule files, and for these the content decides.
    """
    rivals, suffix = claimants(path), Path(path).suffix.lower()
    if rivals[0][1].tabular:
        return _is_rule_table(data, suffix, options)
    if suffix == ".txt":
        lines = [line for line in map(bytes.strip, opening(data).splitlines()) if line[:1] not in b"#"]
        statements = [bool(_STATEMENT.match(line)) for line in lines]
        return 2 * sum(statements) >= len(statements) > 0
    if suffix in SHARED_EXTENSIONS and len(rivals) > 1:
        return any(found.read and found.recognises and found.recognises(data) for _, found in rivals)
    return True


def _is_rule_table(data: bytes, suffix: str, options: ReadOptions) -> bool:
    """Only marks in its header or tests in its cells tell a decision table from a table of data."""
    from kbstore.formats import association
    from kbstore.formats.decision_table.books.purposes import TEST
    from kbstore.formats.decision_table.layout import header_score
    from kbstore.formats.sheets.sheet import TOP_ROWS, RowLimit
    from kbstore.formats.sheets.table import read_sheets

    def marks(cells: Sequence[str]) -> int:
        return header_score(cells, options) + association.header_score(cells)

    try:
        tops = [sheet.rows[:TOP_ROWS] for sheet in read_sheets(data, options, RowLimit())]
    except InputError:
        return suffix not in (".csv", ".tsv") or bool(re.search(rb"(?i)\b(?:in|out):", opening(data)))
    tests = (
        cell in ("-", "*") or TEST.match(cell) for rows in tops for row in rows[1:] for cell in row.cells
    )
    return any(marks(row.cells) for rows in tops for row in rows) or any(tests)
