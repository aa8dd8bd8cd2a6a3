"""Chooses a file's format, and reads or writes a rule base with it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

from kbstore.bulk import collector_paused
from kbstore.errors import InputError, KBStoreError, LimitError, not_among, require_options
from kbstore.formats.files import FilePath, naming, read_bytes
from kbstore.formats.foreign import SHARED_EXTENSIONS, described, nature
from kbstore.formats.format import Format, ReadOptions, Rows
from kbstore.formats.neighbours import Folder, Located
from kbstore.registry import Registry
from kbstore.rules import Policy, RuleBase
from kbstore.saving import write_atomically, writing

# They are loaded in this order until one takes the file, so the light ones come first.
BUILT_IN = {
    "text": "kbstore.formats.text:FORMAT",
    "rses": "kbstore.formats.rses:FORMAT",
    "json": "kbstore.formats.json:FORMAT",
    "csv": "kbstore.formats.decision_table:CSV",
    "tsv": "kbstore.formats.decision_table:TSV",
    "xlsx": "kbstore.formats.decision_table:XLSX",
    "xls": "kbstore.formats.decision_table:XLS",
    "ods": "kbstore.formats.decision_table:ODS",
    "dmn": "kbstore.formats.dmn:FORMAT",
    "pmml": "kbstore.formats.pmml:FORMAT",
    "clips": "kbstore.formats.clips:FORMAT",
    "gorules": "kbstore.formats.gorules:FORMAT",
}
FORMATS: Registry[Format] = Registry("format", BUILT_IN, group="kbstore.formats")


def read(path: FilePath, *, format: str | None = None, **options: Any) -> RuleBase:
    """Read the rules in a file. `format` names its format, where the extension does not.

    The `options` are the fields of `ReadOptions`, such as `sheet="Loans"`. A file that cannot be read raises
    `InputError`, with the place and the cause.
    """
    return read_with_format(path, format=format, **options)[0]


def read_with_format(path: FilePath, *, format: str | None = None, **options: Any) -> tuple[RuleBase, Format]:
    """As `read`, and the format that the file was read in."""
    with naming(path), collector_paused():
        chosen = read_options(options)
        data = read_bytes(path)
        name, found = format_of(path, format, data)
        if found.read is None:
            raise InputError(
                f"the format {name} is written, but not read; "
                "import the rules from the file that they first came from"
            )
        for option, value in asdict(chosen).items():
            if value and option not in (*found.options, "policy"):
                raise InputError(f"--{option.replace('_', '-')} does not apply to the format {name}")
        try:
            base = found.read(data, Located(**vars(chosen), folder=Folder(Path(path).expanduser().parent)))
        except InputError as error:
            if format or isinstance(error, LimitError) or not _is_foreign(path, data, found):
                raise
            raise _not_read(path, data) from error
        if not (base.rules or (base.is_exact and base.outputs)):  # DMN has tables with no rows.
            raise InputError("it holds no rules")
        if chosen.policy:
            base = _with_policy(base, chosen.policy)
    origin = base.origin and replace(base.origin, format=name)
    return replace(base, name=base.name or Path(path).stem, origin=origin), found


def write(
    base: RuleBase,
    path: FilePath,
    *,
    format: str | None = None,
    into: FilePath | None = None,
    history: Iterable[RuleBase] = (),
) -> tuple[str, ...]:
    """Export a base, and return notes on what the format does not keep.

    With `into`, write that file with the base's edits. The base's earlier states, oldest first, are the `history`
    by which its edits are told from those that others have made in that file.
    """
    if into is not None:
        return _write_into(base, path, format, into, history)
    with naming(path), writing(path):
        name, found = format_of(path, format)
        if found.write is None:
            raise InputError(
                f"the format {name} is read, but not written; export to another, such as .xlsx or .rules"
            )
        if base.origin and base.origin.format not in ("", name):
            source = FORMATS[base.origin.format]
            if not (source.lossless or source.tabular):  # What the first format lost would pass for edits.
                base = replace(base, origin=None)
        data, losses = found.write(base), tuple(found.losses(base))
    write_atomically(path, data)
    return losses


def _write_into(
    base: RuleBase, path: FilePath, format: str | None, original: FilePath, history: Iterable[RuleBase]
) -> tuple[str, ...]:
    with naming(original):
        data = read_bytes(original)
        name, found = format_of(original, format, data)
        if found.write_into is None:
            raise InputError(f"--into does not apply to the format {name}; it takes a DMN file")
        if not format and (claims := dict(claimants(path))) and name not in claims:
            raise InputError(f"--into writes {name}, which this file's name does not say", file=str(path))
        options = Located(folder=Folder(Path(original).expanduser().parent))
        data, notes = found.write_into(base, data, options, history)
    write_atomically(path, data)
    return tuple(notes)


def write_table(header: Sequence[str], rows: Rows, path: FilePath) -> None:
    """Write rows in the tabular format of the file's extension, such as .csv or .xlsx. Any other is refused."""
    require_table_file(path)
    with naming(path), writing(path):
        data = table_writers()[Path(path).suffix.lower()](header, rows)
    write_atomically(path, data)


def require_table_file(path: FilePath) -> None:
    """Refuse a name that no tabular format claims, so that a table never replaces a store."""
    *others, last = endings = table_writers()
    if Path(path).suffix.lower() not in endings:
        raise InputError(
            f"a table is written as {', '.join(others)} or {last}; give the file one of these endings",
            file=str(path),
        )


def read_options(given: dict[str, Any]) -> ReadOptions:
    known = {field.name: field.default for field in fields(ReadOptions)}
    require_options(given, known)
    options: dict[str, Any] = {}
    for name, value in given.items():
        if value is not None:
            options[name] = (value,) if known[name] == () and isinstance(value, str) else value
    return ReadOptions(**options)


def _with_policy(base: RuleBase, name: str) -> RuleBase:
    policies = {policy.value: policy for policy in Policy}
    policy = policies.get(re.sub("[ _]", "-", name.lower()))
    if policy is None:
        raise not_among("policy", name, policies)
    changed = base.edited(
        declare=[replace(base.attributes[output], policy=policy) for output in base.outputs]
    )
    return replace(changed, notes=base.notes, generated_keys=base.generated_keys)


def format_of(path: FilePath, name: str | None = None, data: bytes | None = None) -> tuple[str, Format]:
    """The format that is named, or else the one with the longest extension that the file's name ends in.

    Of several, it is the first that recognises the `data`, or else the first of all, to say what is wrong.
    """
    if name:
        return FORMATS.resolve(name), FORMATS[name]
    rivals = []
    for known, found in _claiming(path):
        if data is None or found.recognises is None or found.recognises(data):
            return known, found
        rivals.append((known, found))
    if rivals:
        return rivals[0]
    if data is not None:
        raise _not_read(path, data)
    endings = dict.fromkeys(ending for _, found in _loadable() if found.write for ending in found.extensions)
    raise InputError(f"its extension is none of {', '.join(endings)}; name its format with --format")


def claimants(path: FilePath) -> list[tuple[str, Format]]:
    """List the formats that have the longest extension that the file's name ends in."""
    return list(_claiming(path))


def _claiming(path: FilePath) -> Iterator[tuple[str, Format]]:
    parts = Path(path).name.lower().split(".")
    for ending in ("." + ".".join(parts[start:]) for start in range(1, len(parts))):
        claimed = False
        for known, found in _loadable(first=ending[1:]):
            if ending in found.extensions:
                claimed = True
                yield known, found
        if claimed:
            return


def _is_foreign(path: FilePath, data: bytes, tried: Format) -> bool:
    """Say whether a file that a reader refused is of another format altogether, and not just faulty."""
    is_shared = Path(path).suffix.lower() in SHARED_EXTENSIONS and len(claimants(path)) > 1
    return bool(
        nature(data) or (is_shared and data.strip() and tried.recognises and not tried.recognises(data))
    )


def _not_read(path: FilePath, data: bytes) -> InputError:
    listed = ", ".join(f"{name} ({' '.join(found.extensions)})" for name, found in _loadable() if found.read)
    return InputError(
        f"it is {described(path, data)}, a format that kbstore does not read. It reads {listed}; "
        "if the file is one of these, name that with --format"
    )


def extensions() -> list[str]:
    """The usual extension of each format that is both written and read back."""
    return [usual for _, found in _loadable() if found.read and found.write for usual in found.extensions[:1]]


def table_writers() -> dict[str, Callable[[Sequence[str], Rows], bytes]]:
    """By extension, what writes a header and rows."""
    writers: dict[str, Callable[[Sequence[str], Rows], bytes]] = {}
    for _, found in _loadable():
        if found.write_rows:
            writers |= {ending: found.write_rows for ending in found.extensions if ending not in writers}
    return writers


def _loadable(first: str = "") -> Iterator[tuple[str, Format]]:
    """One broken plugin must not hide the others. A built-in format that is likely to serve can come `first`."""
    ahead = [first] if first in BUILT_IN else []
    for name in chain(ahead, (name for name in FORMATS if name not in ahead)):
        with suppress(KBStoreError):
            yield name, FORMATS[name]
